package main

import (
	"bufio"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gmm/gmm/internal/kernel"
)

//go:embed peers/worker.py peers/worker.R peers/worker.cpp
var sources embed.FS

type peer string

const (
	python    peer = "Python"
	mclust    peer = "R"
	armadillo peer = "C++"
)

// A contender is a peer with its settings.
type contender struct {
	peer    peer
	threads int
	avx2    bool
}

// newContender holds the peer to AVX2 whenever we are.
func newContender(p peer, threads int) contender {
	return contender{p, threads, kernel.Name() == "avx2"}
}

// environment returns base with the contender's settings in place of any that would
// limit it. Where a variable is given twice, the last one counts.
func (c contender) environment(base []string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "OPENBLAS_CORETYPE" || name == "OPENBLAS_L2_SIZE" || name == "NPY_DISABLE_CPU_FEATURES"
	})
	blasThreads := c.threads
	if c.peer == armadillo {
		blasThreads = 1 // it calls BLAS from its own threads
	}
	env = append(env, fmt.Sprint("OMP_NUM_THREADS=", c.threads), fmt.Sprint("OPENBLAS_NUM_THREADS=", blasThreads))
	if c.avx2 {
		// OpenBLAS's Haswell kernels can crash when they size their blocks for a larger cache.
		env = append(env, "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512", "NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR")
	}
	return env
}

// A worker is a peer's process. It prints its versions, and then answers each line of words
// with a line of numbers, so that starting it is never timed.
type worker struct {
	version string
	err     error // why it cannot answer

	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	stderr   bytes.Buffer
}

// worker returns the contender's process, which it starts at first use and after a failure.
func (b *bench) worker(c contender) *worker {
	if b.workers[c] == nil {
		w := &worker{}
		if err := b.start(w, c); err != nil {
			w.err = fmt.Errorf("the %s peer is missing: %w", c.peer, err)
		}
		b.workers[c] = w
	}
	return b.workers[c]
}

func (b *bench) start(w *worker, c contender) error {
	args, err := b.program(c)
	if err != nil {
		return err
	}
	w.cmd = exec.CommandContext(b.ctx, args[0], args[1:]...)
	w.cmd.Dir, w.cmd.Env, w.cmd.Stderr = b.dir, c.environment(os.Environ()), &w.stderr
	if w.requests, err = w.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := w.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	w.answers = bufio.NewReader(stdout)
	if err := w.cmd.Start(); err != nil {
		return err
	}
	w.version, err = w.line()
	return err
}

// program returns the command line of a worker.
func (b *bench) program(c contender) ([]string, error) {
	if b.peers == "" {
		return nil, errors.New("give its environment with -peers, or leave it out with -ours")
	}
	if _, err := os.Stat(b.path("peers")); err != nil {
		if err := os.CopyFS(b.dir, sources); err != nil {
			return nil, err
		}
	}
	switch c.peer {
	case python:
		return []string{filepath.Join(b.peers, "bin", "python"), "peers/worker.py"}, nil
	case mclust:
		return []string{filepath.Join(b.peers, "bin", "Rscript"), "--vanilla", "peers/worker.R"}, nil
	}
	binary, err := b.compile(c.avx2)
	return []string{binary}, err
}

// compile builds Armadillo's worker with the environment's own compiler.
func (b *bench) compile(avx2 bool) (string, error) {
	binary, target := b.path("armadillo"), []string{"-march=native"}
	if avx2 {
		binary, target = binary+"-avx2", []string{"-mavx2", "-mfma", "-mtune=native"}
	}
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	compilers, _ := filepath.Glob(filepath.Join(b.peers, "bin", "*-g++")) // a bad pattern finds none
	if len(compilers) == 0 {
		return "", errors.New("the environment has no g++")
	}
	lib := filepath.Join(b.peers, "lib")
	cmd := exec.CommandContext(b.ctx, compilers[0], append(target,
		"-O3", "-fopenmp", "-std=c++17", "-DNDEBUG", "-DARMA_DONT_CHECK_CONFORMANCE", "-DARMA_DONT_USE_WRAPPER",
		"-I"+filepath.Join(b.peers, "include"), b.path("peers/worker.cpp"), "-o", binary, "-L"+lib, "-Wl,-rpath,"+lib, "-llapack", "-lblas")...)
	output, err := cmd.CombinedOutput()
	return binary, explained(err, output)
}

// explained adds to a child's error the end of what the child said.
func explained(err error, output []byte) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(string(output[max(0, len(output)-300):])), " "))
}

func (w *worker) line() (string, error) {
	line, err := w.answers.ReadString('\n')
	if err != nil {
		w.stop()
		return "", explained(err, w.stderr.Bytes())
	}
	return strings.TrimSpace(line), nil
}

// stop ends the worker by closing its input. Its status adds nothing to what it has said.
func (w *worker) stop() {
	if w.cmd != nil && w.cmd.Process != nil {
		_ = w.requests.Close()
		_ = w.cmd.Wait()
	}
}

// spinning is how long a peer's idle threads may keep their cores after an answer.
const spinning = 200 * time.Millisecond

// settle lets the last measurement die down before the next.
func (b *bench) settle() {
	runtime.GC()
	time.Sleep(time.Until(b.busyUntil))
}

// request returns the trial in which a contender does a task.
func (b *bench) request(c contender, words ...any) trial {
	return func() (reading, error) {
		w := b.worker(c)
		if w.err != nil {
			return nothing, w.err
		}
		fmt.Fprintln(w.requests, words...)
		line, err := w.line()
		if err != nil {
			delete(b.workers, c)
			return nothing, fmt.Errorf("the %s peer failed at %v: %w", c.peer, words, err)
		}
		if c.threads > 1 {
			b.busyUntil = time.Now().Add(spinning)
		}
		fields := strings.Split(line, " ")
		numbers := make([]float64, len(fields))
		for i, field := range fields {
			if numbers[i], err = strconv.ParseFloat(field, 64); err != nil {
				return nothing, fmt.Errorf("the %s peer's answer to %v: %w", c.peer, words, err)
			}
		}
		return reading{numbers[0], numbers[1:], c.threads}, nil
	}
}

// ask has a peer do a task once, for its numbers and not for its time.
func (b *bench) ask(p peer, words ...any) reading {
	if b.ours {
		return nothing
	}
	r, err := b.request(newContender(p, 1), words...)()
	b.ok(err)
	return r
}

// A heat is a peer at one thread count on one kind and size of work.
type heat struct {
	peer    peer
	threads int
	work    string
}

// race times a task on one thread and on all, and repeats the faster. A thread count that
// has taken half as long again as the other is not tried on the same work a second time.
func (b *bench) race(p peer, work string, words ...any) reading {
	if b.ours {
		return nothing
	}
	heats := map[int]*series{}
	leader := nothing
	for _, threads := range slices.Compact([]int{1, cores()}) {
		c := newContender(p, threads)
		if b.beaten[heat{p, threads, work}] || !b.ok(b.worker(c).err) {
			continue
		}
		b.settle()
		s, t := &series{}, b.request(c, words...)
		if b.try(s, t); s.spent.Seconds() < 0.1 {
			b.complete(s, t) // one short trial is too noisy to choose by
		}
		heats[threads], leader = s, faster(leader, s.best)
	}
	if !leader.taken() {
		return nothing
	}
	for threads, s := range heats {
		b.beaten[heat{p, threads, work}] = s.best.seconds > 1.5*leader.seconds
	}
	b.settle()
	return b.complete(heats[leader.threads], b.request(newContender(p, leader.threads), words...))
}
