package experiments

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// A preparation holds the parameters that all built-in data have.
type preparation struct {
	Generator           string  `param:"generator"`
	Seed                *uint64 `param:"seed,zero"` // the same rows for every replicate
	Holdout             float64 `param:"holdout,zero"`
	Standardize         bool    `param:"standardize"`
	PrincipalComponents int     `param:"principal_components"`
}

func (p preparation) apply(s Sample, seed uint64) (_ *Sample, err error) {
	if s.Levels != nil && (p.Standardize || p.PrincipalComponents > 0) {
		return nil, errors.New("categories cannot be standardized, or have principal components")
	}
	if p.Holdout > 0 {
		if s, err = s.holdOut(p.Holdout, seed); err != nil {
			return nil, err
		}
	}
	if p.Standardize {
		scaler, err := dataset.FitScaler(s.X, s.Weights)
		if err == nil {
			err = s.transform(scaler.Apply)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.PrincipalComponents > 0 {
		pca, err := dataset.FitPCA(s.X, s.Weights, p.PrincipalComponents)
		if err == nil {
			err = s.transform(pca.Apply)
		}
		if err != nil {
			return nil, err
		}
		s.Columns = nil
		for j := range p.PrincipalComponents {
			s.Columns = append(s.Columns, fmt.Sprintf("principal component %d", j+1))
		}
	}
	return &s, nil
}

// transform maps the fitted and the held-out rows, whose true density is then no longer known.
func (s *Sample) transform(f func(mat.Matrix) (*mat.Dense, error)) (err error) {
	if s.X, err = f(s.X); err == nil && s.Test != nil {
		s.Test, err = f(s.Test)
	}
	s.TestLogDensity = nil
	return err
}

// holdOut moves a random share of the rows to Test.
func (s Sample) holdOut(share float64, seed uint64) (Sample, error) {
	n, _ := s.X.Dims()
	held := int(math.Round(share * float64(n)))
	if held == 0 || held == n {
		return s, fmt.Errorf("a holdout of %g leaves no rows on one side, since there are only %d", share, n)
	}
	order := rand.New(rand.NewPCG(seed, holdoutStream)).Perm(n)
	test, train := order[:held], order[held:]
	slices.Sort(train)
	s.Test, s.TestWeights, s.TestLogDensity = linalg.PickRows(s.X, test), lists.Pick(s.Weights, test), nil
	s.X, s.Weights, s.Labels = linalg.PickRows(s.X, train), lists.Pick(s.Weights, train), lists.Pick(s.Labels, train)
	return s, nil
}
