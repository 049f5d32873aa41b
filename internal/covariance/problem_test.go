package covariance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

func TestFloorClipsOnlyWhatIsBelowIt(t *testing.T) {
	// The eigenvalues are 2 along (1, 1) and 0 along (1, -1).
	moments := []rows.Moments{{Count: 3, Mean: []float64{0, 0}, Scatter: repeat(3, 4)}}
	f := maximize(t, Problem{Floor: repeat(0.5, 2)}, moments, nil).Factors[0]
	assert.InDeltaSlice(t, []float64{1.25, 0.75, 0.75, 1.25}, f.Covariance, 1e-14)
	require.Len(t, f.Floored, 1)
	assert.InDelta(t, -1, f.Floored[0][0]*f.Floored[0][1], 1e-14)

	forEachStructure(t, func(t *testing.T, structure mixture.Structure, rng *rand.Rand) {
		moments := randomMoments(rng, 3, 4, 20)
		want := maximize(t, Problem{Structure: structure}, moments, nil)
		got := maximize(t, Problem{Structure: structure, Floor: repeat(1e-6, 4)}, moments, nil)
		assert.Equal(t, want.Factors, got.Factors)
		assert.Equal(t, isTied(structure.Code()), &got.Factors[0].Whiten[0] == &got.Factors[2].Whiten[0])
	})
}

func TestSingularErrorNamesTheComponent(t *testing.T) {
	tables := hardTables(rand.New(rand.NewPCG(8, 9)))
	for _, c := range []struct {
		table      string
		component  int
		structures []mixture.Structure
	}{
		{"one single row", 1, []mixture.Structure{"VII", "VEI", "EVI", "VVI", "VEE", "EVE", "VVE", "VEV", "EVV", "VVV"}},
		{"far pair", 2, []mixture.Structure{"EVV", "VVV"}},
		{"constant", 0, mixture.Structures()[2:]},
		{"collinear", 0, mixture.Structures()[6:]},
		{"single rows", 0, mixture.Structures()},
	} {
		var moments []rows.Moments
		for _, table := range tables[c.table] {
			moments = append(moments, momentsOf(table, nil))
		}
		for _, structure := range c.structures {
			err := (&Problem{Structure: structure}).Maximize(new(Estimate), moments, nil)
			var singular *SingularError
			if assert.ErrorAs(t, err, &singular, "%s, %s", c.table, structure) && c.component > 0 {
				assert.Equal(t, c.component, singular.Component, "%s, %s", c.table, structure)
			}
		}
	}
}

func TestFixed(t *testing.T) {
	moments := randomMoments(rand.New(rand.NewPCG(10, 11)), 3, 2, 10)
	held := []float64{2, 0, 0, 2}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Diagonal, mixture.Spherical} {
		free := maximize(t, Problem{Structure: structure}, moments, nil)
		got := maximize(t, Problem{Structure: structure, Fixed: [][]float64{nil, held, nil}}, moments, free)
		assert.Equal(t, free.Factors[0], got.Factors[0])
		assert.Equal(t, free.Factors[2], got.Factors[2])
		assert.InDelta(t, math.Log(4), got.Factors[1].LogDet, 1e-15)
	}
	tied := maximize(t, Problem{Structure: mixture.Tied, Fixed: [][]float64{nil, held, nil}}, moments, nil)
	assert.Equal(t, held, tied.Factors[2].Covariance)
	all := maximize(t, Problem{Structure: mixture.VEV, Fixed: [][]float64{held, held, held}}, moments, nil)
	assert.Equal(t, held, all.Factors[2].Covariance)

	clear(moments[2].Scatter)
	err := (&Problem{Fixed: [][]float64{held, nil, nil}}).Maximize(new(Estimate), moments, nil)
	assert.Equal(t, &SingularError{Component: 2}, err)
}

func TestBadProblems(t *testing.T) {
	moments := randomMoments(rand.New(rand.NewPCG(12, 13)), 2, 2, 10)
	for want, p := range map[string]Problem{
		"unknown covariance structure": {Structure: "round"},
		"1 entries for 2 columns":      {Floor: []float64{1}},
		"floor of column 2 is 0":       {Floor: []float64{1, 0}},
		"1 fixed covariances":          {Fixed: [][]float64{{1, 1}}},
		"has 3 entries":                {Fixed: [][]float64{{1, 1, 1}, nil}},
		"1 is not positive definite":   {Fixed: [][]float64{nil, {1, 2, 2, 1}}},
		"is not diagonal":              {Structure: mixture.Diagonal, Fixed: [][]float64{{2, 1, 1, 2}, nil}},
		"is not spherical":             {Structure: mixture.Spherical, Fixed: [][]float64{{1, 2}, nil}},
		"components 0 and 1 differ":    {Structure: mixture.Tied, Fixed: [][]float64{{1, 1}, {2, 2}}},
		"fix all of them or none":      {Structure: mixture.VEV, Fixed: [][]float64{{1, 1}, nil}},
	} {
		err := p.Maximize(new(Estimate), moments, nil)
		assert.ErrorContains(t, err, want)
	}
	err := (&Problem{}).Maximize(new(Estimate), nil, nil)
	require.ErrorContains(t, err, "no rows")

	moments[1].Scatter[0] = math.NaN()
	for _, structure := range mixture.Structures() {
		err := (&Problem{Structure: structure, Floor: repeat(1, 2)}).Maximize(new(Estimate), moments, nil)
		assert.ErrorContains(t, err, "is not finite", structure)
	}
}
