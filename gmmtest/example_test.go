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
	// this does not hold: the posterior is finite, and its KL is not negative
	// seed 0; smallest failing case: rows 2, columns 1, components 2
	// for the counts [0.44 1.04], the prior on the weights says that the KL is -0.1168, but it must be finite and not negative
}
