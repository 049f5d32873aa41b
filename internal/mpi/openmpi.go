//go:build mpi

package mpi

/*
#cgo pkg-config: ompi-c
#include <mpi.h>

// MPI's handles are macros, which Go cannot name.

static int start(int *threads, int *rank, int *size) {
	int status = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, threads);
	if (!status) status = MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	if (!status) status = MPI_Comm_rank(MPI_COMM_WORLD, rank);
	if (!status) status = MPI_Comm_size(MPI_COMM_WORLD, size);
	return status;
}

static int gatherCounts(long long count, long long *counts) {
	return MPI_Allgather(&count, 1, MPI_LONG_LONG, counts, 1, MPI_LONG_LONG, MPI_COMM_WORLD);
}

static int gatherInPlace(double *all, int *counts, int *offsets) {
	return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, counts, offsets, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void abortAll(int code) { MPI_Abort(MPI_COMM_WORLD, code); }
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Enabled reports whether the program was built with MPI.
const Enabled = true

// Init starts MPI, once, if a launcher started this process. Otherwise it returns a world
// of one process and leaves MPI alone, which would take a while and open sockets.
func Init() (*World, error) { return initOnce() }

var initOnce = sync.OnceValues(func() (*World, error) {
	launched := slices.ContainsFunc(rankVariables, func(name string) bool { return os.Getenv(name) != "" })
	if !launched {
		return &World{size: 1}, nil
	}
	l := &library{stop: make(chan struct{}), status: make(chan error)}
	go l.run()
	if err := <-l.status; err != nil {
		return nil, err
	}
	return &World{rank: int(l.rank), size: int(l.size), link: l}, nil
})

type library struct {
	rank, size C.int
	stop       chan struct{}
	status     chan error // of starting, and then of stopping

	mu        sync.Mutex // one collective call at a time
	finalized atomic.Bool
}

// run holds a thread, because the one that starts MPI must be the one that stops it.
func (l *library) run() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var threads, rank, size C.int
	err := statusError(C.start(&threads, &rank, &size))
	if err == nil && threads < C.MPI_THREAD_SERIALIZED {
		err = errors.New("MPI: the library was built without support for threads")
	}
	l.rank, l.size = rank, size
	if l.status <- err; err == nil {
		<-l.stop
		l.status <- statusError(C.MPI_Finalize())
	}
}

func (l *library) allGather(values []float64) ([][]float64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.finalized.Load() {
		return nil, errors.New("MPI: used after Finalize")
	}
	lengths := make([]C.longlong, l.size)
	if err := statusError(C.gatherCounts(C.longlong(len(values)), &lengths[0])); err != nil {
		return nil, err
	}
	counts, offsets, total := make([]C.int, l.size), make([]C.int, l.size), 0
	for rank, length := range lengths {
		counts[rank], offsets[rank] = C.int(length), C.int(total)
		total += int(length)
	}
	if total > math.MaxInt32 {
		return nil, fmt.Errorf("MPI: %d values are more than the limit of %d for one exchange", total, math.MaxInt32)
	}
	all := make([]float64, total+1) // never empty, so that it has an address
	copy(all[offsets[l.rank]:], values)
	if err := statusError(C.gatherInPlace((*C.double)(&all[0]), &counts[0], &offsets[0])); err != nil {
		return nil, err
	}
	parts := make([][]float64, l.size)
	for rank, count := range counts {
		parts[rank] = all[offsets[rank]:][:count:count]
	}
	return parts, nil
}

func (l *library) finalize() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.finalized.Swap(true) {
		return nil
	}
	close(l.stop)
	return <-l.status
}

// abort takes no lock, so as to work while another goroutine waits in a collective call.
func (l *library) abort(code int) {
	if !l.finalized.Load() {
		C.abortAll(C.int(code))
	}
}

func statusError(status C.int) error {
	if status == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(status, &text[0], &length)
	return errors.New("MPI: " + C.GoStringN(&text[0], length))
}
