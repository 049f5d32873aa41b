package synthetic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestShapesKeepTheMeanAndVariance(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	w := math.Exp(0.4 * 0.4)
	for shape, want := range map[Shape][2]float64{ // skewness and excess kurtosis
		{Skew: 0.4}: {(w + 2) * math.Sqrt(w-1), w*w*w*w + 2*w*w*w + 3*w*w - 6},
		{Dof: 12}:   {0, 6.0 / (12 - 4)},
	} {
		z := make([]float64, 200_000)
		for i := range z {
			shape.standard(rng, z[i:i+1])
		}
		assert.InDeltaSlice(t, []float64{0, 1, want[0]}, []float64{stat.Mean(z, nil), stat.Variance(z, nil), stat.Skew(z, nil)}, 0.04)
		assert.InEpsilon(t, want[1], stat.ExKurtosis(z, nil), 0.15)
	}
}

func TestWideDataHaveTheirFactorsAndUnitNoise(t *testing.T) {
	s, err := Gaussians(Design{Rows: 4000, Columns: 30, Components: 2, Shape: Shape{Factors: 3}}, 1)
	require.NoError(t, err)
	var pc stat.PC
	require.True(t, pc.PrincipalComponents(s.X, nil))
	variances := pc.VarsTo(nil)
	assert.Greater(t, variances[2], 2.0)
	assert.InDeltaSlice(t, []float64{1, 1}, []float64{variances[3], variances[29]}, 0.2)
}

func TestCategoriesFollowTheClusters(t *testing.T) {
	p, err := NewPopulation(Design{Rows: 6000, Columns: 2, Components: 2, Shape: Shape{Categories: 2, Levels: 4}}, 1)
	require.NoError(t, err)
	s := p.Draw(1)
	var loyal float64
	for i, level := range mat.Col(nil, 3, s.X) {
		if int(level) == p.columns.favourites[s.Labels[i]][1] {
			loyal++
		}
	}
	assert.InDelta(t, loyalty+(1-loyalty)/4, loyal/6000, 0.02)
}
