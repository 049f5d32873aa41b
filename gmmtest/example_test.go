package gmmtest_test

import (
	"fmt"

	"github.com/gmm/gmm/gmmtest"
	"github.com/gmm/gmm/priors"
)

// wrongSign is a Dirichlet prior with a planted bug.
type wrongSign struct{ priors.SymmetricDirichlet }

func (p wrongSign) Posterior(counts []float64) (priors.WeightPosterior, error) {
	q, err := p.SymmetricDirichlet.Posterior(counts)
	q.KL = -q.KL
	return q, err
}

// silent stands in for the *testing.T of a test, which would fail with the same report.
type silent struct{}

func (silent) Errorf(string, ...any) {}

func ExampleWeights() {
	fmt.Println(gmmtest.Weights(silent{}, wrongSign{priors.SymmetricDirichlet{Concentration: 1}}, nil))
	// Output:
	// X
}
