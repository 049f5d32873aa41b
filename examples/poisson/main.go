// Poisson adds a family, in poisson.go, and with no further code finds the number of its
// components, fits a stream, and takes part in an experiment.
//
//	go run ./examples/poisson REPORT-FOLDER
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/priors"
)

var bayes = rule{weights: priors.StickBreaking{Concentration: 1}, prior: distuv.Gamma{Alpha: 1, Beta: 0.1}}

// counts is a stream of that many rows, which come in turn from three components.
type counts int

func (c counts) Dims() (rows, columns int) { return int(c), 3 }

func (counts) ReadRows(dst []float64, first int) error {
	for i := range dst {
		row, column := first+i/3, i%3
		rate := []float64{1, 6, 20}[(row+column)%3]
		dst[i] = distuv.Poisson{Lambda: rate, Src: rand.NewPCG(uint64(row), uint64(column))}.Rand()
	}
	return nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: poisson REPORT-FOLDER")
	}
	ctx := context.Background()
	result, err := infer.FitSource(ctx, bayes, counts(900), &infer.Settings{Diagonal: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("components in the stream:", result.Density().Len())

	data := experiments.Data{Name: "counts", Generate: func(_ context.Context, _ experiments.Params, seed uint64) (*experiments.Sample, error) {
		sample := &experiments.Sample{X: mat.NewDense(300, 3, nil), Components: 3}
		for row := range 300 {
			sample.Labels = append(sample.Labels, row%3)
		}
		return sample, counts(300).ReadRows(sample.X.RawMatrix().Data, 300*int(seed%1000))
	}}
	poisson := experiments.Method{Name: "Poisson", Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		return infer.Fit(ctx, bayes, task.X, task.Weights, &infer.Settings{Diagonal: true, Control: task.Control})
	}}
	results, err := experiments.Run(ctx, os.Args[1], nil, experiments.Study{Experiments: []experiments.Experiment{{
		Seeds: 1, Data: []experiments.Data{data}, Metrics: experiments.Metrics("ari"),
		Methods: []experiments.Method{poisson, {Params: experiments.Params{"method": "vb"}}},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ARI of the Poisson mixture: %.2f\n", results.Cells[0].Values["ari"])
}
