package compare

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// A Change is a cluster of one mixture with its partner in another.
type Change struct {
	// Before and After are the cluster's numbers. One is -1 if it has no partner, and the
	// figures that need that side are then NaN.
	Before, After int

	Weights  [2]float64 // before and after
	Distance float64    // Bhattacharyya's: 0 for the same Gaussian, and 1 for means 2.8 deviations apart
	Columns  []ColumnChange
}

// A ColumnChange is what moved in one column of a cluster.
type ColumnChange struct {
	Means, Deviations [2]float64 // before and after
	Shift             float64    // of the mean, in root mean squares of the two deviations
}

// Changes pairs the clusters of two mixtures by [Match], and says what moved. Those of before
// come first, in their order.
func Changes(before, after *mixture.Mixture) ([]Change, error) {
	partners, err := Match(before, after)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for k, partner := range partners {
		changes = append(changes, Change{Before: k, After: partner})
	}
	for k := range after.Len() {
		if !slices.Contains(partners, k) {
			changes = append(changes, Change{Before: -1, After: k})
		}
	}
	diagonal := before.Structure().AxisAligned() && after.Structure().AxisAligned()
	gaussians, weights := [2][]gaussian{gaussiansOf(before, diagonal), gaussiansOf(after, diagonal)}, [2][]float64{before.Weights(), after.Weights()}
	d, none := before.Dim(), [2]float64{math.NaN(), math.NaN()}
	for i := range changes {
		c := &changes[i]
		c.Weights, c.Distance, c.Columns = none, math.NaN(), slices.Repeat([]ColumnChange{{Means: none, Deviations: none}}, d)
		for side, k := range []int{c.Before, c.After} {
			if k < 0 {
				continue
			}
			c.Weights[side] = weights[side][k]
			for j, variance := range linalg.Diagonal(gaussians[side][k].covariance, d) {
				c.Columns[j].Means[side], c.Columns[j].Deviations[side] = gaussians[side][k].mean[j], math.Sqrt(variance)
			}
		}
		for j, column := range c.Columns {
			c.Columns[j].Shift = (column.Means[1] - column.Means[0]) * math.Sqrt2 / math.Hypot(column.Deviations[0], column.Deviations[1])
		}
		if min(c.Before, c.After) >= 0 {
			c.Distance = gaussians[0][c.Before].bhattacharyya(gaussians[1][c.After])
		}
	}
	return changes, nil
}

// OrderBy returns the clusters in the order of their means in a column, lowest first.
func OrderBy(m *mixture.Mixture, column int) []int {
	means := make([]float64, m.Len())
	for k := range means {
		means[k] = m.ComponentMean(k)[column]
	}
	return lists.Ascending(means)
}
