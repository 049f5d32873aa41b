package engine

import (
	"errors"
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
)

// A run is a sequence of states with a rising objective.
type run struct {
	*stage
	State

	owner   bool             // nobody else holds the state
	earlier [2]*pass.Summary // of the last states that it owned, which its pace may still read
	members [][]member       // of its last neighbourhood
	around  *neighbourhood   // which is that of the state, unless it is nil
	ledger  ledger

	id       int
	watched  bool // the hook sees it and MaxIterations limits it; not so for a trial
	refining bool // it has already been searched on a smaller sample

	// surprised says that this stage's rows fit clearly worse than the smaller sample's did.
	surprised bool

	largestStart int // the most components that a start has had

	trace     []float64
	moves     []fit.Move
	pace      pace
	converged bool // the last climb met its tolerance
	finished  bool // and that was the final one
}

// A goal says when a climb ends.
type goal struct {
	tolerance float64 // in nats; negative for none
	steps     int

	// slowness is the least that is assumed of the slowest direction, as 1/(1 - rate).
	slowness float64

	projected bool // even a coarse fit stops on the gain to come, and not on the last one

	// With a rival, the climb is given up when its merit cannot hope to pass the rival's,
	// and with sprint it ends as soon as it has.
	hasRival, sprint bool
	rival            float64
}

// advance makes one iteration from a summary: the M-step, and the pass that scores it.
func (r *run) advance(summary *pass.Summary, previous *Model) (State, error) {
	model, err := update(r.rule, summary, previous)
	if err != nil {
		if collapse, ok := errors.AsType[*fit.CollapseError](err); ok {
			collapse.Iteration = len(r.trace) + 1
		}
		return State{}, updateError{err}
	}
	model.lineage = lineageOf(r.ctx, model, summary, previous)
	next, err := r.summarizeModel(&model.Scorer, model.lineage)
	if errors.Is(err, pass.ErrNaNScore) {
		err = updateError{err}
	}
	if err != nil {
		return State{}, err
	}
	state := State{model, next}
	if objective := state.Objective(); math.IsNaN(objective) || math.IsInf(objective, 0) {
		return State{}, updateError{errors.New("the objective is not finite: a covariance has collapsed, or some row is too far from every component that may take it")}
	}
	return state, nil
}

// startFrom records the run's first iteration.
func (r *run) startFrom(summary *pass.Summary, previous *Model) error {
	state, err := r.advance(summary, previous)
	if err != nil {
		return err
	}
	return r.record(state)
}

// record makes state the run's current one, reached by the given moves if any.
func (r *run) record(state State, moves ...fit.MoveKind) error {
	if len(moves) > 0 {
		r.pace = pace{}
		if state.Objective() < r.Objective() {
			r.restartTrace() // it gave up a collapse, so in effect it is a new start
		}
	}
	for _, kind := range moves {
		r.moves = append(r.moves, fit.Move{Iteration: len(r.trace), Kind: kind, Components: state.components()})
	}
	r.moveTo(state)
	r.converged, r.finished = false, false
	r.trace = append(r.trace, state.Objective())
	if !r.watched || r.Hook == nil {
		return nil
	}
	n, _ := r.data.Dims()
	return r.Hook(fit.Progress{
		Run: r.id, Iteration: len(r.trace), Rows: n, Objective: state.Objective(),
		Counts: Counts(state.Summary.Moments), Mixture: r.share().Model.Parameters.Mixture,
	})
}

func (r *run) restartTrace() {
	r.trace = nil
	for i := range r.moves {
		r.moves[i].Iteration = -1
	}
}

func (r *run) exhausted() bool { return r.watched && len(r.trace) >= r.MaxIterations }

// settle iterates until the state can be compared with another.
func (r *run) settle(steps int) error {
	return r.climb(goal{tolerance: max(r.margin(), r.Tolerance*r.data.Weight()), steps: steps})
}

// finalGoal is the user's tolerance.
func (s *stage) finalGoal() goal {
	g := goal{tolerance: s.Tolerance * s.data.Weight(), steps: s.MaxIterations}
	if s.Has(fit.Acceleration) && !s.Hard && s.Tolerance <= fit.DefaultTolerance {
		g.slowness = finalSlowness
	}
	return g
}

// finish iterates until the user's tolerance is met.
func (r *run) finish() error {
	if r.finished {
		return nil
	}
	// The parameters of a few components will be read. Many are pieces of shapes, which creep for long.
	if r.loose && r.components() <= fewSketched {
		if err := r.climb(goal{tolerance: fewTolerance * r.data.Weight(), steps: trialSteps, projected: true}); err != nil {
			return err
		}
	}
	err := r.climb(r.finalGoal())
	r.finished = true
	return err
}

// climb iterates towards the goal.
func (r *run) climb(g goal) error {
	for step := 0; ; step++ {
		remaining := r.pace.remaining(r.Has(fit.ProjectedStop) && (g.projected || !r.loose), g.slowness)
		if r.converged = remaining < g.tolerance; r.converged || step == g.steps || r.exhausted() {
			return nil
		}
		if g.hasRival {
			lead := r.merit() - g.rival
			if g.sprint && lead > 0 || step >= 2 && lead+r.pace.hope(g.steps-step) < 0 {
				return nil
			}
		}
		if err := r.step(g.tolerance >= 0); err != nil {
			return err
		}
	}
}

// step makes one iteration: by tidying the components or by extrapolating if either gains,
// and otherwise a plain one. With guard set, one that loses by rounding error is not kept.
func (r *run) step(guard bool) error {
	if tidied, kinds := r.tidy(r.Summary); kinds != nil {
		if done, err := r.attempt(tidied, kinds...); done || err != nil {
			return err
		}
	}
	if r.Has(fit.Acceleration) && !r.Model.Scorer.Hard {
		if leap := r.pace.extrapolate(r.Model); leap != nil {
			before := r.Objective()
			done, err := r.attempt(leap)
			leap.Release()
			r.pace.leapt(done, r.Objective()-before)
			if done || err != nil {
				return err
			}
		}
	}

	next, err := r.advance(r.Summary, r.Model)
	if err != nil {
		return err
	}
	gain := next.Objective() - r.Objective()
	if r.Erratic {
		gain = math.Abs(gain)
	}
	r.pace.stepped(r.Summary, next.Summary, gain)
	if gain < 0 && guard {
		return nil
	}
	return r.record(next)
}

// attempt iterates from another summary than the run's own, and keeps the result if it gains.
func (r *run) attempt(summary *pass.Summary, moves ...fit.MoveKind) (kept bool, err error) {
	next, err := r.advance(summary, r.Model)
	switch {
	case isUpdateError(err):
		return false, nil
	case err != nil:
		return false, err
	case next.Objective() < r.Objective() || len(next.Model.Collapsed) > len(r.Model.Collapsed):
		next.release()
		return false, nil
	}
	return true, r.record(next, moves...)
}

// tidy returns the summary without its emptied components and in the order that the rule
// prefers, with the moves that this amounts to.
func (s *stage) tidy(summary *pass.Summary) (*pass.Summary, []fit.MoveKind) {
	reorders := s.Ordered && s.Has(fit.Reordering)
	if s.Exact && !reorders {
		return summary, nil
	}
	var kinds []fit.MoveKind
	counts := Counts(summary.Moments)
	keep := lists.UpTo(len(counts))
	if reorders {
		if keep = lists.Descending(counts); !slices.IsSorted(keep) {
			kinds = append(kinds, fit.Reorder)
		}
	}
	if !s.Exact && s.Has(fit.Moves) {
		empty := min(emptyRows*s.Profile.RowWeight, slices.Max(counts))
		if keep = slices.DeleteFunc(keep, func(k int) bool { return counts[k] < empty }); len(keep) < len(counts) {
			kinds = append(kinds, fit.Delete)
		}
	}
	if kinds == nil {
		return summary, nil
	}
	return &pass.Summary{Moments: lists.Pick(summary.Moments, keep), Noise: summary.Noise}, kinds
}

// trial iterates from a summary in a run of its own, which nobody watches.
func (s *stage) trial(summary *pass.Summary, previous *Model, g goal) (*run, error) {
	r := s.newRun()
	summary, _ = s.tidy(summary)
	state, err := r.advance(summary, previous)
	if err != nil {
		return nil, err
	}
	r.moveTo(state)
	return r, r.climb(g)
}
