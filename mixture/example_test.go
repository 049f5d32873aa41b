package mixture_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// geyser models the length of an eruption and the wait for the next, in minutes.
var geyser = must(mixture.New(mixture.Full,
	[]float64{0.64, 0.36},
	[][]float64{{4.3, 80}, {2, 54.5}},
	[][]float64{{0.17, 0.94, 0.94, 36}, {0.07, 0.44, 0.44, 34}}))

func ExampleNew() {
	m := must(mixture.New(mixture.Diagonal, []float64{0.75, 0.25}, [][]float64{{0, 0}, {4, 8}}, [][]float64{{1, 1}, {1, 4}}))
	fmt.Printf("mean %v, log density at the origin %.3f\n", m.Mean(nil), m.LogProb([]float64{0, 0}))
	// Output: mean [1 2], log density at the origin -2.126
}

func ExampleMixture_Predict() {
	x := mat.NewDense(2, 2, []float64{4.5, 83, math.NaN(), 65})
	p := must(geyser.Predict(context.Background(), x))
	fmt.Printf("%v %.2f\n", p.Cluster, p.Probability)
	// Output: [0 1] [1.00 0.72]
}

func ExampleMixture_Sample() {
	src, short := rand.NewPCG(1, 2), 0
	for range 100 { // a large sample, a block at a time
		_, labels := geyser.Sample(1000, src)
		for _, k := range labels {
			short += k
		}
	}
	fmt.Printf("%.0f%% are short\n", float64(short)/1000)
	// Output: 36% are short
}

func ExampleMixture_Marginal() {
	wait := must(geyser.Marginal(1))
	fmt.Printf("median wait %.1f\n", must(wait.Quantile(0, 0.5)))
	// Output: median wait 75.3
}

func ExampleMixture_Conditional() {
	length := must(geyser.Conditional([]int{1}, []float64{65}))
	fmt.Printf("weights %.2f, means %.2f and %.2f\n", length.Weights(), length.ComponentMean(0), length.ComponentMean(1))
	// Output: weights [0.28 0.72], means [3.91] and [2.14]
}

func ExampleMixture_Regress() {
	lengths := mat.NewDense(2, 1, []float64{2, 4.3})
	r := must(geyser.Regress(context.Background(), lengths, []int{0}, []int{1}, 0.95))
	for i := range 2 {
		fmt.Printf("wait %.1f, from %.1f to %.1f\n", r.Mean.At(i, 0), r.Lower.At(i, 0), r.Upper.At(i, 0))
	}
	// Output:
	// wait 54.5, from 43.5 to 65.5
	// wait 80.0, from 69.1 to 90.9
}

func ExampleMixture_Impute() {
	filled := must(geyser.Impute(context.Background(), mat.NewDense(1, 2, []float64{4.3, math.NaN()})))
	fmt.Printf("%.1f\n", filled.RawRowView(0))
	// Output: [4.3 80.0]
}

func ExampleCalibrate() {
	ctx := context.Background()
	heldOut, _ := geyser.Sample(2000, rand.NewPCG(1, 2)) // in practice, rows left out of the fit
	detector := must(mixture.Calibrate(ctx, geyser, heldOut, 0.05))

	found := must(detector.Detect(ctx, mat.NewDense(2, 2, []float64{4.4, 78, 2, 90})))
	fmt.Println(found.Anomalous)
	// Output: [false true]
}

func ExampleNewPredictive() {
	p := must(mixture.NewPredictive([]float64{0.99, 0.01}, []mixture.Student{
		{Mean: []float64{0}, Scale: []float64{1}, Dof: 100}, // a cluster
		{Mean: []float64{0}, Scale: []float64{100}, Dof: 1}, // clusters not yet seen
	}, 1))
	cluster, probability, logDensity := p.Label([]float64{30})
	fmt.Printf("%d %g %.2f\n", cluster, probability, logDensity)
	// Output: 0 1 -10.36
}
