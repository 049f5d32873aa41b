package dpmm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/priors"
)

func ExampleFit() {
	sample, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Sizes: []int{400, 300, 200, 100}, Separation: 8}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := dpmm.Fit(context.Background(), sample.X, nil, &dpmm.Settings{ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("weights %.1f, concentration %.1f\n", result.Mixture.Weights(), result.Prior.Concentration)
	fmt.Printf("the next row starts a new cluster with probability %.4f\n", result.Posterior.Weights.Unused)
	// Output:
	// weights [0.4 0.3 0.2 0.1], concentration 0.5
	// the next row starts a new cluster with probability 0.0005
}
