package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
)

func TestProfilesAreInDeviationsOfTheWhole(t *testing.T) {
	// The first column has the mean 100 and the variance 9 + 16.
	m := must(mixture.New(mixture.Diagonal, []float64{0.5, 0.5}, [][]float64{{97, 1}, {103, 1}}, [][]float64{{16, 1}, {16, 1}}))
	f := must(Profiles(t.Context(), m, Data{Clusters: []string{"low", "high"}}, mat.NewDense(2, 2, []float64{95, 0, 102, 0}), mat.NewDense(2, 2, []float64{100, 2, 104, 2})))
	assert.Equal(t, []estimate{{0, -0.6, -1, 0}, {1, 0, -1, 1}}, plotterOf[*curve](f).runs[0])
	assert.Equal(t, []string{"low (50%)", "high (50%)"}, f.legend.shares())
}

func TestTheLegendHasTheSharesOfTheRowsShown(t *testing.T) {
	m := must(mixture.New(mixture.Diagonal, []float64{0.95, 0.05}, [][]float64{{0, 0}, {9, 9}}, [][]float64{{1, 1}, {1, 1}}))
	data := Data{X: mat.NewDense(2, 2, []float64{0, 0, 9, 9}), Weights: []float64{1, 3}}
	for _, f := range []*Figure{must(Clusters(t.Context(), m, data, 0, 1)), must(Histogram(m, data, 0)), must(Profiles(t.Context(), m, data, nil, nil))} {
		assert.Equal(t, []string{"cluster 0 (25%)", "cluster 1 (75%)"}, f.legend.shares())
	}
}

func TestAGroupedModelIsDrawnFromItsDensity(t *testing.T) {
	// Cluster 0 lies on both sides of cluster 1, so its moments alone would give it the middle.
	parts := must(mixture.New(mixture.Diagonal, []float64{0.495, 0.495, 0.01}, [][]float64{{-9, 0}, {9, 0}, {0, 0}}, [][]float64{{1, 1}, {1, 1}, {1, 1}}))
	grouped := must(mixture.NewComposite(mixture.Parts{Numeric: parts, Clusters: []int{0, 0, 1}}))
	m, data := must(mixture.Moments(grouped)), Data{X: mat.NewDense(2, 2, []float64{0, 0, 9, 0}), Density: grouped}
	assert.Equal(t, []string{"cluster 0 (50%)", "cluster 1 (50%)"}, must(Clusters(t.Context(), m, data, 0, 1)).legend.shares())
	assert.Equal(t, 1, plotterOf[*Regions](must(Boundaries(t.Context(), m, data, 0, 1))).Label(0, 0))
	assert.InDelta(t, grouped.LogProb([]float64{9, 0}), plotterOf[*Isolines](must(Contours(t.Context(), m, data, 0, 1))).F(9, 0), 1e-12)
}
