package mle

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// A Sweep fits many models to the same rows, in far less time than a Fit for each. The models
// share their starts and start from each other's solutions, so each result depends on which
// others are in the sweep. Package compare builds its tables on it.
type Sweep struct {
	Models []Model
	Effort Effort

	// These mean what they do in Settings.
	Hard, Noise bool
	Prior       *priors.Spec
	Seed        uint64
	Threads     int

	// Tick, if not nil, is called as each model is solved, from any goroutine.
	Tick func()
}

// A Model is one of the models of a sweep.
type Model struct {
	Components int
	Covariance mixture.Structure
	Start      *mixture.Mixture // if not nil, it takes the place of the shared starts
}

// Effort says how hard a sweep searches.
type Effort int

// The efforts.
const (
	// Searching has the models learn from each other over several rounds, and converges each
	// to within about 0.002 nats. Those that might win on BIC get more rounds, and the
	// tolerance of Fit.
	Searching Effort = iota

	// Brief has them learn from each other by splits alone, and converges to about 0.05 nats.
	Brief

	// Rough runs each model for a few iterations from the best of the shared starts.
	Rough

	// Glancing makes three iterations from k-means, which is enough to see a model collapse.
	Glancing
)

var efforts = map[Effort]engine.Sweep{
	Searching: {
		TreeRows: 300, Finalists: 2, Steps: 16, FinalSteps: 100,
		Rounds: 8, Splits: 2, Merges: 2, Borrowings: 2, Tolerance: 0.2, Polish: true,
	},
	Brief:    {Heat: 6, Finalists: 1, Steps: 20, Rounds: 1, Splits: 4, Tolerance: 5},
	Glancing: {Finalists: 1, Steps: 2, Tolerance: 20},
	Rough:    {TreeRows: 100, Heat: 2, Finalists: 1, Steps: 12, Tolerance: 20},
}

// Fit returns, for each of the models, its result or the reason for its failure. The error is
// one that they all share.
func (w *Sweep) Fit(ctx context.Context, x mat.Matrix, weights []float64) (results []*Result, failures []error, _ error) {
	sweep, known := efforts[w.Effort]
	if !known {
		return nil, nil, fmt.Errorf("unknown effort %d", w.Effort)
	}
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, nil, err
	}
	settings, entries := make([]Settings, len(w.Models)), make([]engine.Entry, len(w.Models))
	for i, m := range w.Models {
		settings[i] = Settings{
			Components: m.Components, Covariance: m.Covariance, Hard: w.Hard, Noise: w.Noise, Prior: w.Prior,
			Control: fit.Control{Seed: w.Seed, Threads: w.Threads, Start: fit.Start{Model: m.Start}},
		}
		entries[i] = settings[i].entry(ctx, data)
	}
	sweep.Threads, sweep.Tick = w.Threads, w.Tick
	if err := sweep.Solve(ctx, entries); err != nil {
		return nil, nil, err
	}

	results, failures = make([]*Result, len(entries)), make([]error, len(entries))
	err = parallel.For(ctx, w.Threads, len(entries), func(_, i int) error {
		e := &entries[i]
		if failures[i] = e.Err; e.Err == nil {
			results[i], failures[i] = settings[i].result(ctx, e.Problem, e.Solution)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, nil, err
	}
	return results, failures, nil
}

// entry puts the settings in the terms of the engine's sweep, at the price that BIC sets.
func (s *Settings) entry(ctx context.Context, data *pass.Data) (e engine.Entry) {
	if s.Covariance, e.Err = mixture.ParseStructure(s.Covariance.String()); e.Err != nil {
		return e
	}
	if s.Components, e.Err = engine.ExactComponents(s.Components, s.Control, data); e.Err != nil {
		return e
	}
	if s.Components == 0 {
		return engine.Entry{Err: errors.New("a model in a sweep needs its number of components")}
	}
	if e.Problem, e.Err = s.problem(ctx, data); e.Err != nil {
		return e
	}
	e.Threads = 1 // the sweep spreads the models over the cores
	_, d := data.Dims()
	parameters := s.Components*(d+1) + s.Covariance.Parameters(s.Components, d)
	e.Family, e.Price = s.Covariance.Code(), float64(parameters)*math.Log(max(2, data.Weight()))/2
	return e
}
