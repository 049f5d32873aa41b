// Package mpi joins the processes that mpirun or srun started.
//
// The binding needs cgo, Open MPI and the build tag mpi. Without the tag, or without a
// launcher, the world is this one process.
package mpi

import (
	"os"
	"slices"

	"github.com/gmm/gmm/rows"
)

// rankVariables are where launchers put the rank of each process that they start.
var rankVariables = []string{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}

// A World is all the processes of a job. It is a rows.Group, and safe for concurrent use,
// though every process must make its collective calls in the same order.
type World struct {
	rank, size int
	link       link // nil if MPI was not started
}

// A link is a started MPI library.
type link interface {
	allGather(values []float64) ([][]float64, error)
	finalize() error
	abort(code int)
}

// Rank returns this process's place in the world, from 0.
func (w *World) Rank() int { return w.rank }

// Size returns the number of processes.
func (w *World) Size() int { return w.size }

// Group returns the world, or nil if there is no other process to share rows with.
func (w *World) Group() rows.Group {
	if w.size == 1 {
		return nil
	}
	return w
}

// AllGather returns what each process passed, in order of rank. The lengths may differ.
func (w *World) AllGather(values []float64) ([][]float64, error) {
	if w.link == nil {
		return [][]float64{slices.Clone(values)}, nil
	}
	return w.link.allGather(values)
}

// Finalize ends the use of MPI. It waits for the other processes, so after an error that
// they do not know of, call Abort instead.
func (w *World) Finalize() error {
	if w.link == nil {
		return nil
	}
	return w.link.finalize()
}

// Abort ends every process with the given exit status, even those that are waiting in
// AllGather. It does not return.
func (w *World) Abort(code int) {
	if w.link != nil {
		w.link.abort(code)
	}
	os.Exit(code)
}
