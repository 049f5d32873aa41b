// Annealing is deterministic annealing EM (Ueda and Nakano 1998): the E-step's scores are
// multiplied by β, which rises to 1, so that the early responsibilities are soft.
//
//	go run ./examples/annealing testdata/faithful.csv
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/gaussian"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/rows"
)

// tempered is EM at the inverse temperature β.
func tempered(beta float64) infer.RuleFunc {
	return func(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
		return &infer.Model{Weights: infer.Counts(moments), Components: gaussian.Estimate(moments), Reweigh: func(t *family.Tile) {
			for k := range t.Components {
				floats.Scale(beta, t.Line(k))
			}
		}}, nil
	}
}

func main() {
	ctx := context.Background()
	table, err := dataset.ReadFiles(ctx, os.Args[1:], nil)
	if err != nil {
		log.Fatal(err)
	}
	settings := &infer.Settings{Components: 2, Control: fit.Control{Without: fit.Moves}}
	for _, beta := range []float64{0.6, 0.8, 1} {
		result, err := infer.Fit(ctx, tempered(beta), table.X, nil, settings)
		if err != nil {
			log.Fatal(err)
		}
		settings.Start.Model = result.Mixture
		fmt.Printf("β = %.1f: log-likelihood %.2f\n", beta, result.LogLikelihood)
	}
}
