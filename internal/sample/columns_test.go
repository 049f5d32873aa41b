package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func randomRows(rng *rand.Rand) *Rows {
	n, d := 1+rng.IntN(100), 1+rng.IntN(20)
	r := &Rows{D: d, X: normals(rng, n*d), Weights: normals(rng, n)}
	floats.Mul(r.Weights, r.Weights)
	return r
}

func TestColumnsAgreeWithTheRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		r := randomRows(rng)
		origin, u, whiten := normals(rng, r.D), normals(rng, r.D), normals(rng, r.D)
		if trial%2 == 0 {
			whiten = make([]float64, r.D*r.D)
			for j := range r.D {
				copy(whiten[j*r.D:], normals(rng, j+1))
			}
		}
		c, mapped, along := r.Columns(), r.Columns(), make([]float64, r.Len())
		mapped.Map(origin, whiten)
		c.Along(along, u)
		projections, distances := c.Project(origin, u), c.Distances(origin, whiten)
		for i := range r.Len() {
			want := linalg.Distance(whiten, r.Row(i), origin)
			assert.Equal(t, r.Row(i), c.Row(i))
			assert.InDelta(t, floats.Dot(u, r.Row(i)), along[i], 1e-12)
			assert.InDelta(t, along[i]-floats.Dot(u, origin), projections[i], 1e-12)
			assert.InEpsilon(t, want, distances[i], 1e-12)
			assert.InEpsilon(t, want, floats.Dot(mapped.Row(i), mapped.Row(i)), 1e-12)
		}
	}
}

func TestNearestKeepsTheCandidateThatLeavesTheLeast(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		r := randomRows(rng)
		nearest, want := NewNearest(r.Columns(), 3), slices.Repeat([]float64{math.Inf(1)}, r.Len())
		for count := range 3 {
			candidates := slices.Collect(slices.Chunk(normals(rng, (1+count)*r.D), r.D))
			with := func(centre []float64) []float64 {
				distances := slices.Clone(want)
				for i := range distances {
					distances[i] = min(want[i], math.Pow(floats.Distance(r.Row(i), centre, 2), 2))
				}
				return distances
			}
			best := with(nearest.AddBest(candidates...))
			for _, other := range candidates {
				assert.LessOrEqual(t, floats.Dot(r.Weights, best), floats.Dot(r.Weights, with(other))+1e-9)
			}
			want = best
			for i, distance := range want {
				assert.InEpsilon(t, distance, nearest.Distance(i), 1e-12)
			}
		}
	}
}
