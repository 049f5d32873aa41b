package lowrank

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

// A column has a pile, such as a pixel's zeros, if over pileTies of the pairs of rows tie in it.
const pileTies = 0.05

// pileVariance returns the least noise of a column with a pile, given its variance and its share of
// ties: a twentieth of the variance among the pairs that do not tie. A component that sat on
// piles would gain many nats from each, and rows would be sorted by their piles alone.
func pileVariance(variance, ties float64) float64 {
	const share = 0.05
	return share * variance / max(1-ties, share)
}

// On a grid of fewSteps or fewer, the error of rounding leaves a pile too little to gain.
const fewSteps = 20

// abovePiles raises the least variances of the columns that have a pile.
func abovePiles(least []float64, data *profile.Profile, ties []float64) []float64 {
	for j, share := range ties {
		if c := data.Columns[j]; share > pileTies && c.Max-c.Min > fewSteps*c.Step {
			least[j] = max(least[j], pileVariance(data.Total.Scatter[j]/data.Total.Count, share))
		}
	}
	return least
}

// ties returns, for each column, the share of some pairs of distant rows that have equal values.
func ties(some *sample.Rows) []float64 {
	const pairs = 256 // tell a share to within 3%
	shares, n := make([]float64, some.D), some.Len()
	chosen := sample.Stratified(n, pairs, 0)
	for _, i := range chosen {
		other := some.Row((i + n/3 + 1) % n)
		for j, value := range some.Row(i) {
			if value == other[j] {
				shares[j]++
			}
		}
	}
	floats.Scale(1/float64(len(chosen)), shares)
	return shares
}
