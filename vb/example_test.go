package vb_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

func ExampleFit() {
	sample, err := synthetic.Gaussians(synthetic.Design{Columns: 3, Sizes: []int{500, 300, 200}, Separation: 8}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := vb.Fit(context.Background(), sample.X, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with the weights %.2f\n", result.Status, result.Mixture.Weights())
	// Output: converged, with the weights [0.50 0.30 0.20]
}

// With one component the bound is the exact log evidence.
func ExampleELBO() {
	ctx := context.Background()
	table, err := dataset.Read(ctx, "../testdata/iris.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := vb.Fit(ctx, table.X, nil, &vb.Settings{MaxComponents: 1, Control: fit.Control{Without: fit.Textbook}})
	if err != nil {
		log.Fatal(err)
	}
	e := result.ELBO
	fmt.Printf("%.4f = %.4f for the rows, %.4f for the mean, %.4f for the precision\n", e.Total, e.Likelihood, e.Means, e.Precisions)
	// Output:
	// -415.8433 = -386.8756 for the rows, -8.0478 for the mean, -20.9199 for the precision
}

// equalWeights is a prior under which all the components in use are certain to weigh the same.
type equalWeights struct{}

func (equalWeights) Ordered() bool { return false }

func (equalWeights) Posterior(counts []float64) (priors.WeightPosterior, error) {
	k := len(counts)
	return priors.WeightPosterior{
		Mean:        slices.Repeat([]float64{1 / float64(k)}, k),
		ExpectedLog: slices.Repeat([]float64{-math.Log(float64(k))}, k),
		KL:          0, // the data teach it nothing
	}, nil
}

func ExampleSettings_ownWeightPrior() {
	sample, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Sizes: []int{110, 100, 90}, Separation: 8}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := vb.Fit(context.Background(), sample.X, nil, &vb.Settings{Weights: equalWeights{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("weights %.2f\n", result.Mixture.Weights())
	// Output: weights [0.33 0.33 0.33]
}
