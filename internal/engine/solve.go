package engine

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	firstSampleRows = 4096
	sampleGrowth    = 8

	// poolValues bounds the numbers in any sample after the first, and so the memory in use.
	poolValues = 1 << 20
)

// A Solution is the winning run.
type Solution struct {
	State
	Trace  []float64
	Moves  []fit.Move
	Status fit.Status
}

// A stage is a problem on one set of rows: a sample, the whole data, or the rows that a
// move touches.
type stage struct {
	*Problem
	ctx     context.Context
	data    *pass.Data
	rows    *sample.Rows // the same rows, if they are few enough to hold
	whole   *pass.Data   // all of the problem's rows, if the stage began with them
	rule    Rule
	threads int
}

// Solve fits the problem. It tries its starts on the data or, if that is large, on a
// sample, and carries the best through ever larger samples to the whole.
func Solve(ctx context.Context, problem Problem) (*Solution, error) {
	p := problem.withDefaults()
	if hook := p.Hook; hook != nil {
		var lock sync.Mutex
		p.Hook = func(progress fit.Progress) error {
			lock.Lock()
			defer lock.Unlock()
			return hook(progress)
		}
	}

	var best *run
	for _, size := range p.stageSizes() {
		s, err := p.newStage(ctx, size)
		if err != nil {
			return nil, err
		}
		if best == nil {
			best, err = s.bestRun()
		} else {
			best, err = s.resume(best)
		}
		if err == nil {
			err = best.grow()
		}
		if err != nil {
			return nil, err
		}
	}
	if err := best.finish(); err != nil {
		return nil, err
	}
	status := fit.IterationLimit
	if best.converged {
		status = fit.Converged
	}
	return &Solution{State: best.State, Trace: best.trace, Moves: best.moves, Status: status}, nil
}

// firstSample returns the number of rows that starts are made from.
func (p *Problem) firstSample() int {
	_, d := p.Data.Dims()
	perComponent := 40
	if !p.Diagonal {
		perComponent += 4 * d
	}
	return max(firstSampleRows, perComponent*max(p.startComponents(), 10))
}

// poolRows returns the most rows that are ever held apart from the data.
func (p *Problem) poolRows() int {
	_, d := p.Data.Dims()
	return max(min(poolValues/d, 1<<17), 3*p.firstSample())
}

// stageSizes returns the number of rows at each stage. The last is all of them.
func (p *Problem) stageSizes() []int {
	n, _ := p.Data.Dims()
	var sizes []int
	for size := p.firstSample(); p.Has(fit.Sampling) && 3*size < n && size <= p.poolRows(); size *= sampleGrowth {
		sizes = append(sizes, size)
	}
	return append(sizes, n)
}

func (p *Problem) newStage(ctx context.Context, size int) (*stage, error) {
	s := &stage{Problem: p, ctx: ctx, data: p.Data, rule: p.Rule, threads: p.Threads}
	n, _ := p.Data.Dims()
	if size == n && (n > p.poolRows() || !p.Has(fit.Moves) && n > p.firstSample()) {
		return s, nil
	}
	var err error
	if s.rows, err = sample.Draw(ctx, p.Data, size, p.Seed); err != nil {
		return nil, err
	}
	switch {
	case size == n && n > 3*p.firstSample():
	case s.rows.Len() == n && p.Data.InMemory():
		s.data = p.Data.Labelled(s.rows.Labels) // the same rows, but private
	default:
		s.data = s.rows.Data()
	}
	if size == n {
		s.whole = s.data
	}
	return s, nil
}

// private reports whether passes over the stage's data may run side by side. Those over
// the original data may be shared with other processes, which must all take them in step.
func (s *stage) private() bool { return s.data != s.Data }

// each calls f for 0 to n-1, with a stage for it to work on. The calls run side by side if
// they can.
func (s *stage) each(n int, f func(s *stage, i int) error) error {
	threads, inner := 1, *s
	if s.private() && n > 1 {
		threads, inner.threads = s.threads, 1
	}
	return parallel.For(s.ctx, threads, n, func(_, i int) error { return f(&inner, i) })
}

// passCost estimates the multiplications in a pass with k components.
func (s *stage) passCost(k int) float64 {
	n, d := s.data.Dims()
	perRow := 3 * d
	if !s.Diagonal {
		perRow += d * d
	}
	return float64(n+20*d) * float64(k) * float64(perRow+20)
}

// affordable returns how many of something that takes a run of iterations with k components
// fit into a budget of multiplications per pass.
func (s *stage) affordable(budget float64, k, least, most int) int {
	return int(max(float64(least), min(float64(most), budget/s.passCost(k))))
}

// bestRun makes the starts, searches from the most promising, and returns the best.
func (s *stage) bestRun() (*run, error) {
	starts, err := s.newStarter(s.startComponents())
	if err != nil {
		return nil, err
	}
	count := s.startCount()
	finalists := count
	if s.Frugal {
		finalists = 1
	} else if s.Exact {
		finalists = s.affordable(2e7, s.Components, 1, 3)
	}

	// Only the finalists so far are kept, so that memory does not grow with the restarts.
	var runs []*run
	var failure error
	for batch := range slices.Chunk(lists.UpTo(count), 32) {
		started, failures := make([]*run, len(batch)), make([]error, len(batch))
		err := s.each(len(batch), func(s *stage, i int) (err error) {
			started[i], err = s.begin(starts, batch[i])
			if isUpdateError(err) {
				failures[i], started[i], err = err, nil, nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for i, r := range started {
			if r != nil {
				runs = append(runs, r)
			} else if failure == nil {
				failure = failures[i]
			}
		}
		runs = bestDistinct(runs, finalists)
	}
	if len(runs) == 0 {
		return nil, failure
	}

	err = s.each(len(runs), func(s *stage, i int) error {
		runs[i].stage = s
		return runs[i].search()
	})
	if err != nil {
		return nil, err
	}
	best := bestDistinct(runs, 1)[0]
	best.stage = s
	if s.Start.Model == nil && s.Start.Labels == nil {
		best.largestStart = s.startComponents()
	}
	return best, nil
}

// startCount returns the number of starts: more where they are cheap.
func (s *stage) startCount() int {
	switch {
	case s.Restarts > 0:
		return s.Restarts
	case !s.Has(fit.MultiStart) || s.Components == 1 || s.Start.Method == fit.Ward:
		return 1
	case s.Frugal:
		return s.affordable(2e5, s.Components, 1, 10)
	case s.Exact:
		return s.affordable(1e8, s.Components, 4, 16)
	}
	return s.affordable(3e7, s.startComponents(), 2, 4)
}

// bestDistinct returns the n runs of highest merit, counting those that have met as one.
func bestDistinct(runs []*run, n int) []*run {
	merits := make([]float64, len(runs))
	for i, r := range runs {
		merits[i] = r.merit()
	}
	runs = slices.CompactFunc(lists.Pick(runs, descending(merits)), func(a, b *run) bool {
		return math.Abs(a.merit()-b.merit()) < a.margin()
	})
	return runs[:min(n, len(runs))]
}

// begin makes start number id and iterates from it, until it can be ranked.
func (s *stage) begin(starts *starter, id int) (*run, error) {
	summary, err := starts.summary(s, id)
	if err != nil {
		return nil, err
	}
	r := &run{stage: s, id: id, watched: true}
	state, err := r.advance(summary, nil)
	if err != nil {
		return nil, err
	}
	if err := r.record(state); err != nil {
		return nil, err
	}
	switch {
	case !s.Has(fit.Moves) && s.data.Weight() == s.Data.Weight():
		err = r.finish()
	case s.Exact:
		err = r.settle(settleSteps)
	default:
		err = r.pruneAndSettle()
	}
	return r, err
}

// resume carries a run from a smaller stage on to this one.
func (s *stage) resume(earlier *run) (*run, error) {
	r := &run{stage: s, id: earlier.id, watched: true, moves: earlier.moves, refining: true, largestStart: earlier.largestStart}
	r.restartTrace()
	summary, err := s.summarize(&earlier.Model.Scorer)
	if err != nil {
		return nil, err
	}
	state, err := r.advance(summary, earlier.Model)
	if err != nil {
		return nil, err
	}
	if err := r.record(state); err != nil {
		return nil, err
	}
	expected := earlier.Objective() * s.data.Weight() / earlier.data.Weight()
	// Centres flatter the rows that they were fitted to, by about 2K/n of the sum of squares,
	// and by as much again when the rows also choose their centres.
	n, _ := earlier.data.Dims()
	flattery := 4 * float64(earlier.components()) / float64(n)
	r.surprised = r.Objective() < expected-(0.02+flattery)*math.Abs(expected)
	if earlier.crowded() && !s.Frugal {
		if err := r.settle(trialSteps); err != nil {
			return nil, err
		}
		if _, err := r.overhaul(); err != nil {
			return nil, err
		}
	}
	return r, r.search()
}

func (s *stage) summarize(scorer *pass.Scorer) (*pass.Summary, error) {
	request := pass.Request{Diagonal: s.Diagonal, Threads: s.threads}
	if s.data == s.whole || !s.private() {
		return summarizeOnce(s.ctx, s.data, scorer, request)
	}
	return s.data.Summarize(s.ctx, scorer, request)
}

// An updateError is a failure of the rule, such as a collapse. It ends one run or trial,
// where any other error ends the fit.
type updateError struct{ error }

func (e updateError) Unwrap() error { return e.error }

func isUpdateError(err error) bool {
	_, is := errors.AsType[updateError](err)
	return is
}
