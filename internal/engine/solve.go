package engine

import (
	"context"
	"math"
	"sync"

	"github.com/gmm/gmm/fit"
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
	return best.conclude()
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
	err := p.climbStages(ctx, func(s *stage, first bool) (err error) {
		if first {
			best, err = s.bestRun()
		} else {
			best, err = s.resume(best)
		}
		if err != nil {
			return err
		}
		return best.grow()
	})
	return best, err
}

// conclude finishes the run and reports it.
func (r *run) conclude() (*Solution, error) {
	if err := r.finish(); err != nil {
		return nil, err
	}
	return r.solution(), nil
}

// concludeAt climbs to a goal of the caller's in place of the user's, and reports the run.
func (r *run) concludeAt(g goal) (*Solution, error) {
	if err := r.climb(g); err != nil {
		return nil, err
	}
	return r.solution(), nil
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

	best, err := s.winner(race{entrants: count, finalists: finalists, begin: starts.begin, follow: (*run).search, standing: (*run).merit})
	if err != nil {
		return nil, err
	}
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

// begin makes start number id and iterates from it, until it can be ranked.
func (st *starter) begin(s *stage, id int) (*run, error) {
	summary, err := st.summary(s, id)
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

// carry takes a run from a smaller stage on to this one.
func (s *stage) carry(earlier *run) (*run, error) {
	r := &run{stage: s, id: earlier.id, watched: earlier.watched, moves: earlier.moves, refining: true, largestStart: earlier.largestStart}
	r.restartTrace()
	summary, err := s.summarizeModel(&earlier.Model.Scorer, earlier.Model.lineage)
	if err != nil {
		return nil, err
	}
	return r, r.startFrom(summary, earlier.Model)
}

// resume carries a run on to this stage, and goes on with its search.
func (s *stage) resume(earlier *run) (*run, error) {
	r, err := s.carry(earlier)
	if err != nil {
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
