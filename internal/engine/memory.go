package engine

import (
	"sync"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// On a small table, collecting the garbage of an iteration would take as long as the
// iteration. So a run gives back the states that it has left behind, unless it has shared them.
// Giving back is optional, but must happen at most once: the pools serve the whole process.

var (
	models = sync.Pool{New: func() any { return new(Model) }}
	runs   = sync.Pool{New: func() any { return new(run) }}
)

// update returns the rule's M-step.
func update(rule Rule, summary *pass.Summary, previous *Model) (*Model, error) {
	m := models.Get().(*Model)
	components := lists.Resize(m.Scorer.Components, len(summary.Moments))
	clear(components)
	*m = Model{Scorer: pass.Scorer{Components: components}, Parameters: m.Parameters}
	if err := rule.Update(m, summary, previous); err != nil {
		return nil, err
	}
	if m.Scorer.Outlines {
		outline(m.Scorer.Components, summary.Moments)
	}
	return m, nil
}

// Reuse gives m parameters of the type P, and returns them. They are its spent ones if possible.
func Reuse[P any, Pointer interface {
	*P
	Parameters
}](m *Model) Pointer {
	p, ok := m.Parameters.(Pointer)
	if !ok {
		p = new(P)
		m.Parameters = p
	}
	return p
}

// CopyMeans returns the means of the moments, in the memory of an earlier result if they fit.
func CopyMeans(spent [][]float64, moments []rows.Moments) [][]float64 {
	var values []float64
	if len(spent) > 0 {
		values = spent[0] // its capacity reaches over all
	}
	d := len(moments[0].Mean)
	means, values := lists.Resize(spent, len(moments)), lists.Resize(values, len(moments)*d)
	for k := range means {
		means[k] = values[k*d : (k+1)*d]
		copy(means[k], moments[k].Mean)
	}
	return means
}

// release lets a later model have the memory of m, of which no part may be used again.
func (m *Model) release() { models.Put(m) }

func (s State) release() {
	s.Model.release()
	s.Summary.Release()
}

// newRun returns a run on the stage that has no state yet.
func (s *stage) newRun() *run {
	r := runs.Get().(*run)
	r.stage = s
	return r
}

// share returns the run's state, for use beyond the run's next step.
func (r *run) share() State {
	r.owner = false
	return r.State
}

// moveTo makes state, which nobody else may hold, the run's own.
func (r *run) moveTo(state State) {
	r.earlier[0].Release()
	r.earlier = [2]*pass.Summary{r.earlier[1], nil}
	if r.owner {
		r.Model.release()
		r.earlier[1] = r.Summary
	}
	r.State, r.owner, r.around = state, true, nil
}

// discard ends the run, if there is one. It may not be used again.
func (r *run) discard() {
	if r == nil {
		return
	}
	r.earlier[0].Release()
	r.earlier[1].Release()
	if r.owner {
		r.release()
	}
	*r = run{trace: r.trace[:0]}
	runs.Put(r)
}
