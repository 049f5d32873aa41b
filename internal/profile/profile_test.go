package profile_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
)

// The columns of table.
const (
	smooth = iota
	stepped
	sum
	flag
	inflated
	spoiled
	constant
)

func table() *mat.Dense {
	random, x := fittest.NewRand(1), mat.NewDense(1000, 7, nil)
	for i := range 1000 {
		a, b := random.NormFloat64(), float64(float32(math.Round(30*random.NormFloat64())/10))
		x.SetRow(i, []float64{a, b, a - 2*b, fittest.Choose(random, 0.0, 0, 0, 0, 1), max(0, random.NormFloat64()), random.NormFloat64(), 7})
	}
	x.Set(0, spoiled, 1e6)
	return x
}

func describe(t *testing.T, x mat.Matrix) *profile.Profile {
	return fittest.Must(profile.New(t.Context(), fittest.Must(pass.Load(x, nil)), false, 0))
}

func TestKindsOfColumn(t *testing.T) {
	p := describe(t, table())
	for j, c := range p.Columns {
		assert.InDelta(t, map[int]float64{stepped: 0.1, flag: 1}[j], c.Step, 1e-6, "column %d", j)
		assert.Equal(t, [3]bool{j == sum, j == inflated, j == constant}, [3]bool{c.Collinear, c.PointMass, c.Constant()}, "column %d", j)
		assert.Positive(t, p.Floor()[j])
	}
	assert.InEpsilon(t, p.Columns[smooth].Spread, p.Columns[spoiled].Spread, 0.25, "an outlier does not set the scale")
	assert.Zero(t, p.Rounding()[smooth])
	assert.InEpsilon(t, 0.01/12, p.Rounding()[stepped], 1e-5)
	assert.InEpsilon(t, 0.01/12, p.Floor()[stepped], 1e-5)
	assert.Less(t, p.Floor()[smooth], 1e-8)
	assert.Less(t, p.Floor()[flag], 0.2*0.8, "the floor does not bind on a whole column")
}

func TestProfileFollowsTheUnits(t *testing.T) {
	p := describe(t, table())
	for _, unit := range []float64{1e-60, 0.3, 1e60} {
		q := describe(t, fittest.Map(table(), func(_ int, v float64) float64 { return unit * v }))
		for _, variances := range []func(*profile.Profile) []float64{(*profile.Profile).Floor, (*profile.Profile).Rounding, (*profile.Profile).LeastVariances} {
			want, got := variances(p), variances(q)
			floats.Scale(unit*unit, want)
			for j := range want {
				assert.InDelta(t, want[j], got[j], 1e-9*want[j], "column %d", j)
			}
		}
	}
}

func TestRowsWithoutWeightChangeNothing(t *testing.T) {
	x, weights := table(), make([]float64, 1000)
	for i := range 50 {
		weights[i] = 1
	}
	want, got := describe(t, x.Slice(0, 50, 0, 7)), fittest.Must(profile.New(t.Context(), fittest.Must(pass.Load(x, weights)), false, 0))
	assert.Equal(t, want.RowWeight, got.RowWeight)
	assert.Equal(t, want.Rounding(), got.Rounding())
}

func TestAVarianceThatOverflowsIsRefusedByColumn(t *testing.T) {
	x := mat.NewDense(3, 2, []float64{1, 1e140, 2, 3e140, 4, 4e140})
	_, err := profile.New(t.Context(), fittest.Must(pass.Load(x, []float64{1e100, 1e100, 1e100})), false, 0)
	assert.ErrorContains(t, err, "column 2 has weighted squares that overflow")
}
