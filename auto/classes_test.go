package auto_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/internal/fittest"
)

// With one class the bound is exact: the probability of the rows, drawn one by one from Pólya urns.
func TestOneLatentClassHasTheExactEvidence(t *testing.T) {
	random, x := fittest.NewRand(1), mat.NewDense(200, 6, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return fittest.Choose(random, 0, 0, 1, 2, math.NaN()) }, x)
	result := fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Levels: abc}))
	classes := result.Components.(*auto.Classes)
	assert.Len(t, classes.Counts, 1)
	var want float64
	for j, prior := range classes.Posterior.Prior {
		urn := append([]float64(nil), prior...)
		for _, code := range mat.Col(nil, j, x) {
			if !math.IsNaN(code) {
				want += math.Log(urn[int(code)] / floats.Sum(urn))
				urn[int(code)]++
			}
		}
	}
	assert.InDelta(t, want, result.ELBO, 1e-8)
}

func TestLatentClassesNeverFallAndHaveMassOne(t *testing.T) {
	for n := 20; n < 200; n += 30 {
		x, _ := kinds["categories"].draw(n)
		result := fittest.Must(auto.Fit(t.Context(), fittest.WithGaps(fittest.NewRand(n), x, 0.2), nil, &auto.Settings{Levels: abc}))
		fittest.NeverFalls(t, result.Trace)
		mass, row := 0.0, make([]float64, 6)
		for cell := range 729 {
			for j := range row {
				row[j], cell = float64(cell%3), cell/3
			}
			mass += math.Exp(result.Density().LogProb(row))
		}
		assert.InDelta(t, 1, mass, 1e-12)
	}
}

func TestClassesAreJoinedWhereAnswersGoTogetherWithinThem(t *testing.T) {
	// Of 30 answers, ten tell two camps apart. The rest follow two traits that vary within each.
	random, x := fittest.NewRand(1), mat.NewDense(800, 30, nil)
	camps := make([]int, 800)
	for i := range camps {
		camps[i] = i % 2
		leanings := []float64{6*float64(camps[i]) - 3, 2 * random.NormFloat64(), 2 * random.NormFloat64()}
		for j := range 30 {
			if random.Float64() < 1/(1+math.Exp(leanings[j/10])) {
				x.Set(i, j, 1)
			}
		}
	}
	result := fittest.Must(auto.Fit(t.Context(), x, nil, nil))
	assert.Greater(t, len(result.Clusters), 6)
	assert.Greater(t, ari(t, result, x, camps), 0.7, "the classes themselves have under 0.3")
}
