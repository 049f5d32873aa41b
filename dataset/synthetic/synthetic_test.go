package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestNeighboursAreAtTheSeparation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(60) {
		d, k, separation := 1+rng.IntN(6), 2+rng.IntN(19), uniform(rng, 1, 8)
		p, err := NewPopulation(Design{Columns: d, Components: k, Rows: k, Separation: separation, Elongation: 10}, seed)
		require.NoError(t, err)
		_, means, covariances := p.Parameters()
		for i := range k {
			nearest := math.Inf(1)
			for j := range k {
				if j == i {
					continue
				}
				line := mat.NewVecDense(d, floats.SubTo(make([]float64, d), means[i], means[j]))
				spread := func(c int) float64 { return math.Sqrt(mat.Inner(line, mat.NewDense(d, d, covariances[c]), line)) }
				nearest = min(nearest, 2*mat.Dot(line, line)/(spread(i)+spread(j)))
			}
			require.InEpsilon(t, separation, nearest, 1e-8)
		}
	}
}

func TestDrawFollowsTheParameters(t *testing.T) {
	p, err := NewPopulation(Design{Columns: 3, Components: 2, Rows: 60000, SizeRatio: 2}, 4)
	require.NoError(t, err)
	weights, means, covariances := p.Parameters()
	assert.InDeltaSlice(t, []float64{2. / 3, 1. / 3}, weights, 1e-12)
	sample := p.Draw(1)
	member := make([]float64, len(sample.Labels))
	for i, label := range sample.Labels {
		member[i] = float64(label)
	}
	assert.Equal(t, 20000.0, floats.Sum(member))
	assert.InDelta(t, means[1][2], stat.Mean(mat.Col(nil, 2, sample.X), member), 0.03)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, sample.X, member)
	assert.True(t, mat.EqualApprox(&covariance, mat.NewDense(3, 3, covariances[1]), 0.03))
	assert.Equal(t, sample, p.Draw(1))
	assert.False(t, mat.Equal(sample.X, p.Draw(2).X))
}

func TestSizes(t *testing.T) {
	assert.Equal(t, []int{900, 300, 100}, Design{Components: 3, Rows: 1300, SizeRatio: 9}.sizes())
	assert.Equal(t, []int{2, 1, 1}, Design{Components: 3, Rows: 4, SizeRatio: 1000}.sizes())
}

func TestBadDesigns(t *testing.T) {
	for want, design := range map[string]Design{
		"columns":    {Components: 2, Rows: 9},
		"components": {Columns: 2, Rows: 9},
		"too few":    {Columns: 2, Components: 3, Rows: 2},
		"either":     {Columns: 2, Rows: 9, Sizes: []int{4, 5}},
		"positive":   {Columns: 2, Sizes: []int{4, 0}},
		"limit":      {Columns: 2, Components: 1, Rows: math.MaxInt},
		"separation": {Columns: 2, Components: 2, Rows: 9, Separation: math.NaN()},
		"elongation": {Columns: 2, Components: 2, Rows: 9, Elongation: 0.5},
	} {
		_, err := Gaussians(design, 0)
		assert.ErrorContains(t, err, want)
	}
}

func TestHardCases(t *testing.T) {
	cases := HardCases(3)
	require.Len(t, cases, 27)
	assert.Equal(t, cases, HardCases(3))
	assert.False(t, mat.Equal(cases[0].X, HardCases(4)[0].X))

	// In these the noise, not the clusters, dominates plain distances.
	skewed := []string{"mixed_units", "loud_noise_column", "parallel_bands"}
	for _, c := range cases {
		n, d := c.X.Dims()
		require.Len(t, c.Labels, n, c.Name)
		if slices.Contains(skewed, c.Name) {
			continue
		}
		means, counts := mat.NewDense(c.K, d, nil), make([]float64, c.K)
		for i, k := range c.Labels {
			if k != Outlier {
				counts[k]++
				step := floats.SubTo(make([]float64, d), c.X.RawRowView(i), means.RawRowView(k))
				floats.AddScaled(means.RawRowView(k), 1/counts[k], step)
			}
		}
		for i, label := range c.Labels {
			distances := make([]float64, c.K)
			for k := range distances {
				distances[k] = floats.Distance(c.X.RawRowView(i), means.RawRowView(k), 2)
			}
			require.Contains(t, []int{Outlier, floats.MinIdx(distances)}, label, c.Name)
		}
	}
}
