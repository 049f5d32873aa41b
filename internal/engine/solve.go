package engine

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
)

// A Solution is the winning run.
type Solution struct {
	State
	Trace  []float64
	Moves  []fit.Move
	Status fit.Status

	Searched       *Model  // what the search found, if other rows stood in for the data
	HeaviestWeight float64 // if not zero, larger weights had to be cut down to it
}

// Solve fits the problem. It tries its starts on the data or, if that is large, on a
// sample, and carries the best through ever larger samples to the whole.
func Solve(ctx context.Context, problem Problem) (*Solution, error) {
	best, err := solve(ctx, problem)
	switch {
	case err != nil:
		return nil, err
	case problem.Copies > 1: // the components that the search has found are refitted at full weight
		return best.refit(ctx, problem.Data)
	}
	if err := best.finish(); err != nil {
		return nil, err
	}
	return best.solution(), nil
}

// solve returns the winning run of the search, which has yet to be finished.
func solve(ctx context.Context, problem Problem) (*run, error) {
	p := problem.tempered().withDefaults()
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
	return best, nil
}

// solution reports the run as it stands.
func (r *run) solution() *Solution {
	s := &Solution{State: r.State, Trace: r.trace, Moves: r.moves, Status: fit.IterationLimit}
	if len(r.trace) == 0 { // a trial does not record its start
		s.Trace = []float64{r.Objective()}
	}
	if r.converged {
		s.Status = fit.Converged
	}
	return s
}

// bestRun makes the starts, searches from the most promising, and returns the best.
func (s *stage) bestRun() (*run, error) {
	starts, err := s.newStarter(s.startComponents())
	if err != nil {
		return nil, err
	}
	count := s.startCount()
	finalists := 1
	if s.Exact && !s.Frugal && !s.Coarse {
		finalists = s.affordable(exactFinalists, s.Components)
	} else if !s.Exact && s.Restarts > 0 {
		finalists = count
	}

	// Only the finalists so far are kept, so that memory does not grow with the restarts.
	var runs []*run
	var failure error
	for batch := range slices.Chunk(lists.UpTo(count), startBatch) {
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
	if !IsGiven(s.Start) || s.trustsStart {
		best.largestStart = s.startComponents()
	}
	return best, nil
}

// startCount returns the number of starts: more where they are cheap.
func (s *stage) startCount() int {
	switch {
	case s.Restarts > 0:
		return s.Restarts
	case !s.Has(fit.MultiStart) || s.Components == 1 || s.Start.Method == fit.Ward || s.Coarse:
		return 1
	case s.Frugal:
		// Starts on a sample may also cost as much as a few iterations on all the rows.
		all, _ := s.Data.Dims()
		some, _ := s.data.Dims()
		return max(s.affordable(frugalStarts, s.Components), min(all/some/worthSampling, frugalStarts.most))
	case s.Exact:
		return s.affordable(exactStarts, s.Components)
	}
	return s.affordable(freeStarts, s.startComponents())
}

// bestDistinct returns the n runs of highest merit, counting those that have met as one.
func bestDistinct(runs []*run, n int) []*run {
	merits := make([]float64, len(runs))
	for i, r := range runs {
		merits[i] = r.merit()
	}
	runs = slices.CompactFunc(lists.Pick(runs, lists.Descending(merits)), func(a, b *run) bool {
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
	if err := r.startFrom(summary, nil); err != nil {
		return nil, err
	}
	switch {
	case !s.Has(fit.Moves) && s.data.Weight() == s.Data.Weight():
		err = r.finish()
	case s.Exact:
		err = r.settle(settleSteps)
	default:
		err = r.prune()
	}
	if err == nil && !s.Exact && !s.Coarse { // a start that has only been pruned may still be far from its best
		err = r.settle(pruneSteps)
	}
	return r, err
}

// resume carries a run from a smaller stage on to this one.
func (s *stage) resume(earlier *run) (*run, error) {
	r := &run{stage: s, id: earlier.id, watched: true, moves: earlier.moves, refining: true, largestStart: earlier.largestStart}
	r.restartTrace()
	summary, err := s.summarizeModel(&earlier.Model.Scorer, earlier.Model.lineage)
	if err != nil {
		return nil, err
	}
	if err := r.startFrom(summary, earlier.Model); err != nil {
		return nil, err
	}
	r.surprised = r.fitsWorseThan(earlier)
	if s.Has(fit.Moves) && !s.Frugal && !s.Coarse && earlier.crowded() {
		if err := r.settle(trialSteps); err != nil {
			return nil, err
		}
		if _, err := r.overhaul(); err != nil {
			return nil, err
		}
	}
	return r, r.search()
}

// fitsWorseThan reports whether the run's rows fit clearly worse than those of a run on a sample.
func (r *run) fitsWorseThan(earlier *run) bool {
	expected := earlier.Objective() * r.data.Weight() / earlier.data.Weight()
	// Centres flatter the rows that they were fitted to, by about 2K/n of the sum of squares,
	// and by as much again when the rows also choose their centres.
	n, _ := earlier.data.Dims()
	flattery := 4 * float64(earlier.components()) / float64(n)
	return r.Objective() < expected-(surprise+flattery)*math.Abs(expected)
}
