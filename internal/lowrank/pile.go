package lowrank

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

// A column has a pile, such as a pixel's zeros, if over PileTies of the pairs of rows tie in it.
const PileTies = 0.05

// PileVariance returns the least noise of a column with a pile, given its variance and its share of
// ties: a twentieth of the variance among the pairs that do not tie. A component that sat on
// piles would gain many nats from each, and rows would be sorted by their piles alone.
func PileVariance(variance, ties float64) float64 {
	const share = 0.05
	return share * variance / max(1-ties, share)
}

// On a grid of FewSteps or fewer, the error of rounding leaves a pile too little to gain.
const FewSteps = 20

// abovePiles raises the least variances of the columns that have a pile.
func abovePiles(least []float64, data *profile.Profile, ties []float64) []float64 {
	for j, share := range ties {
		if c := data.Columns[j]; share > PileTies && c.Max-c.Min > FewSteps*c.Step {
			least[j] = max(least[j], PileVariance(data.Total.Scatter[j]/data.Total.Count, share))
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
