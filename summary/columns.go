package summary

import (
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// tellingColumns is how many are shown of a table that has too many for a page.
const tellingColumns = 15

// shownColumns returns all the columns if they fit on a page. Otherwise it returns those that
// tell the clusters apart most, by the variance between the clusters over that within them.
func shownColumns(m *mixture.Mixture) []int {
	d := m.Dim()
	if d <= shownLines {
		return lists.UpTo(d)
	}
	weights, means, covariances := m.Parameters()
	centre, ratios := m.Mean(nil), make([]float64, d)
	for j := 0; j < d && len(weights) > 1; j++ {
		var between, within float64
		for k, weight := range weights {
			between += weight * (means[k][j] - centre[j]) * (means[k][j] - centre[j])
			within += weight * covariances[k][j*linalg.DiagonalStride(covariances[k], d)]
		}
		ratios[j] = between / within
	}
	return lists.Descending(ratios)[:tellingColumns]
}
