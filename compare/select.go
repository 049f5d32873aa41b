package compare

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// Select fits every combination of a number of components and a covariance structure, and
// returns the whole table.
func Select(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Table, error) {
	s, err := settings.resolved()
	if err != nil {
		return nil, err
	}
	if _, err := pass.Load(x, weights); err != nil {
		return nil, err
	}
	t := &Table{Method: s.Method, Criterion: s.Criterion, Structures: s.Structures, Components: s.Components, Folds: s.Folds}
	t.Cells = make([]Cell, len(s.Structures)*len(s.Components))
	var silhouette *Silhouette
	if !s.NoSilhouette {
		if silhouette, err = NewSilhouette(ctx, x, weights, &SilhouetteSettings{MaxRows: 500, Seed: s.Seed, Threads: s.Threads}); err != nil {
			return nil, err
		}
	}
	n, _ := x.Dims()
	order := rand.New(rand.NewPCG(s.Seed, 1)).Perm(n)
	err = parallel.For(ctx, s.Threads, len(t.Cells), func(_, i int) error {
		structure, k := s.Structures[i/len(s.Components)], s.Components[i%len(s.Components)]
		result, err := s.fit(ctx, x, weights, structure, k, 0)
		c := &t.Cells[i]
		if *c = newCell(structure, k, result, err); err != nil {
			return ctx.Err()
		}
		if silhouette != nil {
			p, err := result.Density().Predict(ctx, x)
			if err != nil {
				return err
			}
			if score, err := silhouette.Score(p.Cluster); err == nil {
				c.Silhouette = score
			}
		}
		var sum float64
		for fold := range s.Folds {
			training, held := make([]float64, n), make([]float64, n)
			for row := range training {
				if training[row] = 1; weights != nil {
					training[row] = weights[row]
				}
				if order[row]%s.Folds == fold {
					training[row], held[row] = 0, training[row]
				}
			}
			refit, err := s.fit(ctx, x, training, structure, k, fit.Moves|fit.MultiStart)
			if err != nil {
				sum = math.NaN()
				break
			}
			p, err := refit.Density().Predict(ctx, x)
			if err != nil {
				return err
			}
			for row, w := range held {
				sum += w * p.LogDensity[row]
			}
		}
		if s.Folds > 0 {
			c.CrossValidated = sum / result.Common().Weight
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	t.decide()
	return t, nil
}

func (s *Settings) fit(ctx context.Context, x mat.Matrix, weights []float64, structure mixture.Structure, k int, without fit.Feature) (fit.Result, error) {
	control := s.Control
	control.Threads, control.Without = 1, control.Without|without
	switch s.Method {
	case "vb":
		return vb.Fit(ctx, x, weights, &vb.Settings{MaxComponents: k, Covariance: structure, Prior: s.Prior, Control: control})
	case "dpmm":
		return dpmm.Fit(ctx, x, weights, &dpmm.Settings{MaxComponents: k, Covariance: structure, Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Control: control})
	}
	settings := &mle.Settings{Components: k, Covariance: structure, Noise: s.Noise, Hard: s.Method == "cem", Control: control}
	if s.Method == "map" {
		settings.Prior = &s.Prior
	}
	return mle.Fit(ctx, x, weights, settings)
}
