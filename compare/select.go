package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mle"
)

// Select fits every combination of a number of components and a covariance structure, and
// returns the whole table. NaN in x marks a missing value, and [fit.Weighting] says what the
// weights stand for. The criteria take survey weights at their effective number of rows.
//
// A model that cannot be fitted is a cell with its reason. The error is for bad data, bad
// settings, or a sweep in which every model fails.
func Select(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Table, error) {
	s, data, err := prepare(x, weights, settings)
	if err != nil {
		return nil, err
	}
	if s, data, err = s.asCounts(ctx, data); err != nil {
		return nil, err
	}
	if err := s.Criterion.checkWeights(data); err != nil {
		return nil, err
	}
	return s.tabulate(ctx, data)
}

// prepare checks the data, and resolves the settings for them.
func prepare(x mat.Matrix, weights []float64, settings *Settings) (*Settings, rowSet, error) {
	data, err := newRowSet(x, weights)
	if err != nil {
		return nil, data, err
	}
	s, err := settings.resolved(x.Dims())
	return s, data, err
}

func (s *Settings) tabulate(ctx context.Context, data rowSet) (*Table, error) {
	var models []mle.Model
	for _, structure := range s.Structures {
		for _, k := range s.Components {
			models = append(models, mle.Model{Components: k, Covariance: structure})
		}
	}
	validated := len(models)
	if s.onlyLeadersGet(CrossValidation) {
		validated = min(validated, s.Leaders)
	}
	tick := newTicker(s.Progress, len(models)+s.Folds*validated)
	cells, err := s.fitByProspect(ctx, data, models, tick)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(cells, func(c Cell) bool { return c.Err == nil }) {
		return nil, fmt.Errorf("no model could be fitted: %w", cells[0].Err)
	}
	t := &Table{Method: s.Method, Criterion: s.Criterion, Structures: s.Structures, Components: s.Components, Folds: s.Folds, Cells: cells}
	t.markOverfitted(data)
	if err := s.refitContenders(ctx, data, t); err != nil {
		return nil, err
	}
	if err := s.addScores(ctx, data, t, tick); err != nil {
		return nil, err
	}
	t.decide()
	s.qualifyELBO(t)
	return t, nil
}

// fitByProspect returns a cell for each model. One that is sure to collapse gets only a few
// iterations: it cannot be chosen, and it would creep towards the floor for hundreds.
func (s *Settings) fitByProspect(ctx context.Context, data rowSet, models []mle.Model, tick func()) ([]Cell, error) {
	_, d := data.x.Dims()
	places := map[mle.Effort][]int{}
	for i, m := range models {
		effort := mle.Searching
		if s.sharesWork() && s.Method != method.MAP && !m.Covariance.AxisAligned() && data.len() < m.Components+d {
			effort = mle.Glancing // even the pooled scatter is singular
		}
		places[effort] = append(places[effort], i)
	}
	cells := make([]Cell, len(models))
	for effort, indices := range places {
		fitted, err := s.fitAll(ctx, data, lists.Pick(models, indices), effort, tick)
		if err != nil {
			return nil, err
		}
		for i, place := range indices {
			cells[place] = fitted[i]
		}
	}
	return cells, nil
}

// refitContenders fits by itself each model that the shared work has left near the best, and
// keeps the better of the two fits. No contender is then worse than a fit of that model alone.
// That longer search can find a few rows that lie near a line, which must not make a winner.
func (s *Settings) refitContenders(ctx context.Context, data rowSet, t *Table) error {
	const contention = 10 // in BIC, beyond which the evidence is very strong (Kass and Raftery 1995)
	if !s.sharesWork() {
		return nil
	}
	var contenders []*Cell
	for _, criterion := range []Criterion{BIC, s.Criterion} {
		ranking := t.Ranking(criterion) // empty for scores that are still to come
		for _, c := range ranking {
			if c.Value(criterion) <= ranking[0].Value(criterion)+contention && c.Components > 1 && !slices.Contains(contenders, c) {
				contenders = append(contenders, c)
			}
		}
	}
	if contenders == nil {
		return nil
	}
	loaded, err := pass.Load(data.x, data.weights) // once, so that the fits share their profile and their trees
	if err != nil {
		return err
	}
	leader := *t.Choose(BIC)
	outer, inner := s.spread(data, len(contenders))
	return parallel.For(ctx, outer, len(contenders), func(_, i int) error {
		c := contenders[i]
		result, err := inner.specFor(c.Components, c.Structure).FitSource(ctx, loaded.Source())
		if alone := newCell(mle.Model{Components: c.Components, Covariance: c.Structure}, result, err); alone.Sound() && alone.BIC < c.BIC {
			*c = alone
			c.Overfitted = c.Components > leader.Components && c.BIC < leader.BIC && c.lucklessBIC() > leader.lucklessBIC()
		}
		return ctx.Err()
	})
}

func (c *Cell) lucklessBIC() float64 {
	o := c.Fit.Common()
	counts := o.Mixture.Weights()
	floats.Scale(o.Weight, counts)
	return c.BIC + 2*engine.Luck(engine.ScorerOf(o.Mixture), counts, 1)
}

// onlyLeadersGet reports whether a score is for the best few cells. One that chooses is for all.
func (s *Settings) onlyLeadersGet(score Criterion) bool { return s.Leaders > 0 && score != s.Criterion }

// addScores adds cross-validation and silhouettes to the table.
func (s *Settings) addScores(ctx context.Context, data rowSet, t *Table, tick func()) (err error) {
	scores := []Criterion{CrossValidation, MeanSilhouette}
	if s.Criterion == MeanSilhouette { // it says who the leaders are
		slices.Reverse(scores)
	}
	for _, score := range scores {
		cells := t.fitted()
		if s.onlyLeadersGet(score) {
			cells = t.Ranking(s.Criterion)
			cells = cells[:min(len(cells), s.Leaders)]
		}
		switch {
		case score == CrossValidation && !s.NoCrossValidation:
			err = s.crossValidate(ctx, data, t, cells, tick)
		case score == MeanSilhouette && !s.NoSilhouette:
			err = s.addSilhouettes(ctx, data, cells)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fitAll returns a cell for each model.
func (s *Settings) fitAll(ctx context.Context, data rowSet, models []mle.Model, effort mle.Effort, tick func()) ([]Cell, error) {
	cells := make([]Cell, len(models))
	if s.sharesWork() {
		spec := s.spec().MLE()
		sweep := mle.Sweep{Models: models, Effort: effort, Hard: spec.Hard, Noise: s.Noise, Prior: spec.Prior, Seed: s.Seed, Threads: s.Threads, Tick: tick}
		results, failures, err := sweep.Fit(ctx, data.x, data.weights)
		for i, result := range results {
			cells[i] = newCell(models[i], result, failures[i])
		}
		return cells, err
	}

	outer, inner := s.spread(data, len(models))
	return cells, parallel.For(ctx, outer, len(models), func(_, i int) error {
		i = len(models) - 1 - i // the dearest first
		spec := inner.specFor(models[i].Components, models[i].Covariance)
		if effort != mle.Searching {
			spec.Restarts = cmp.Or(spec.Restarts, 1)
		}
		result, err := spec.Fit(ctx, data.x, data.weights)
		cells[i] = newCell(models[i], result, err)
		tick()
		return ctx.Err()
	})
}

// addSilhouettes scores the clusters of each cell, all on the same rows.
func (s *Settings) addSilhouettes(ctx context.Context, data rowSet, cells []*Cell) error {
	settings := SilhouetteSettings{MaxRows: 1000, Seed: s.Seed, Threads: s.Threads}
	if s.Criterion == MeanSilhouette {
		settings.MaxRows = 3000
	}
	silhouette, err := data.silhouette(ctx, settings)
	if err != nil {
		return err
	}
	scored := linalg.PickRows(data.x, silhouette.Rows())
	return parallel.For(ctx, s.Threads, len(cells), func(_, i int) error {
		prediction, err := cells[i].Fit.Density().WithThreads(1).Predict(ctx, scored)
		if err != nil {
			return err
		}
		score, err := silhouette.Score(prediction.Cluster)
		if err == nil {
			cells[i].Silhouette = score
		} else if !errors.Is(err, ErrOneCluster) {
			return err
		}
		return nil
	})
}
