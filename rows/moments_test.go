package rows_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/rows"
)

func TestMomentsMergeAndComeApart(t *testing.T) {
	for seed := range 20 {
		random, d, diagonal := fittest.NewRand(seed), 1+seed%5, seed%2 == 0
		x, weights := fittest.Blobs(seed, d, 3, 10, 10).X, make([]float64, 20)
		var parts [2]rows.Moments
		for i, row := range fittest.Rows(x) {
			weights[i] = fittest.Choose(random, 0, 0.25, 1, 7)
			floats.AddConst(1e6, row) // raw second moments would lose twelve digits
			parts[i%2] = parts[i%2].Merge(rows.MomentsOf(row, weights[i], diagonal))
		}
		before := parts[0].Scale(1)
		all := parts[0].Merge(parts[1])
		assert.Equal(t, before, parts[0], "Merge leaves its operands alone")

		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, x, weights)
		covariance.ScaleSym(floats.Sum(weights)-1, &covariance)
		want := fittest.Flat(&covariance)
		if diagonal {
			want = want[:d]
		}
		for j := range d {
			assert.InDelta(t, 1e6+stat.Mean(mat.Col(nil, j, x), weights), all.Mean[j], 1e-8)
			if diagonal {
				want[j] = covariance.At(j, j)
			}
		}
		assert.Equal(t, floats.Sum(weights), all.Count)
		fittest.Close(t, want, all.Scatter, 1e-7, "scatter")

		all.Add(parts[1], -1)
		fittest.Close(t, before.Mean, all.Mean, 1e-14, "mean of the rest")
		fittest.Close(t, before.Scatter, all.Scatter, 1e-7, "scatter of the rest")
	}
}
