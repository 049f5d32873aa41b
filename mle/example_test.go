package mle_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

func ExampleFit() {
	ctx := context.Background()
	table, err := dataset.Read(ctx, "../testdata/faithful.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.VEV} {
		result, err := mle.Fit(ctx, table.X, nil, &mle.Settings{Components: 2, Covariance: structure})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: weights %.2f, %d parameters, BIC %.1f\n", structure, result.Mixture.Weights(), result.Parameters, result.BIC)
	}
	// Output:
	// full: weights [0.64 0.36], 11 parameters, BIC 2322.2
	// tied: weights [0.64 0.36], 8 parameters, BIC 2325.2
	// VEV: weights [0.64 0.36], 10 parameters, BIC 2325.4
}

// The published algorithm alone, with a look at each iteration.
func ExampleFit_textbook() {
	x := mat.NewDense(6, 1, []float64{0, 1, 2, 6, 7, 9})
	_, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Control: fit.Control{
		Without: fit.Textbook, MaxIterations: 3, Start: fit.Start{Labels: []int{0, 0, 1, 1, 1, 1}},
		Hook: func(p fit.Progress) error {
			fmt.Printf("iteration %d: %.2f\n", p.Iteration, p.Objective)
			return nil
		},
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// iteration 1: -14.47
	// iteration 2: -14.33
	// iteration 3: -14.11
}

// A prior keeps the variance of three equal rows away from zero.
func ExampleFit_posteriorMode() {
	x := mat.NewDense(7, 1, []float64{0, 1, 2, 3, 20, 20, 20})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Components: 2, Prior: &priors.Spec{Scale: []float64{1}}})
	if err != nil {
		log.Fatal(err)
	}
	_, means, variances := result.Mixture.Parameters()
	fmt.Printf("means %.1f, variances %.2f\n", means, variances)
	// Output:
	// means [[1.5] [20.0]], variances [[0.66] [0.23]]
}

func ExampleFit_hard() {
	x := mat.NewDense(7, 1, []float64{0.1, 1.3, 1.8, 2.8, 7.2, 8.1, 8.7})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Components: 2, Hard: true})
	if err != nil {
		log.Fatal(err)
	}
	_, means, _ := result.Mixture.Parameters()
	fmt.Printf("%s: means %.1f\n", result.Method, means)
	// Output: cem: means [[1.5] [8.0]]
}

func ExampleFit_noise() {
	x := mat.NewDense(10, 1, []float64{4.1, 4.6, 4.8, 5, 5.1, 5.2, 5.5, 5.7, -70, 90})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Components: 1, Noise: true})
	if err != nil {
		log.Fatal(err)
	}
	noise, _ := result.Mixture.Noise()
	fmt.Printf("mean %.1f, share of noise %.1f\n", result.Mixture.ComponentMean(0), noise.Weight)
	// Output: mean [5.0], share of noise 0.2
}

// Component 0 is a known background, N(0, 1), and the last row is known to be of component 1.
func ExampleFit_partlyKnown() {
	x := mat.NewDense(8, 1, []float64{-1.2, -0.3, 0.1, 0.4, 0.9, 5.5, 6.1, 6.4})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{
		Components: 2,
		Fixed:      mle.Fixed{Means: map[int][]float64{0: {0}}, Covariances: map[int][]float64{0: {1}}},
		Labels:     []int{-1, -1, -1, -1, -1, -1, -1, 1},
	})
	if err != nil {
		log.Fatal(err)
	}
	weights, means, _ := result.Mixture.Parameters()
	fmt.Printf("weights %.3f, means %.1f\n", weights, means)
	// Output: weights [0.625 0.375], means [[0.0] [6.0]]
}

// The second column's own values average 4, but the rows that lack it are the large ones.
func ExampleFit_missingValues() {
	x := mat.NewDense(5, 2, []float64{1.1, 2.3, 2, 3.7, 2.9, 6, 4.3, math.NaN(), 5, math.NaN()})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Components: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.1f\n", result.Mixture.ComponentMean(0))
	// Output: mean [3.1 6.2]
}

// Two urns hold 30% and 70% red balls. Each of 100 balls came from one of them, and 46 are red.
func ExampleProportions() {
	logLikelihoods := mat.NewDense(2, 2, []float64{
		math.Log(0.3), math.Log(0.7), // of a red ball, under each urn
		math.Log(0.7), math.Log(0.3), // of any other
	})
	result, err := mle.Proportions(context.Background(), logLikelihoods, []float64{46, 54}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the urns were chosen %.2f\n", result.Weights)
	// Output: the urns were chosen [0.60 0.40]
}
