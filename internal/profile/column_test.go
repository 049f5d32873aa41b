package profile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSortedAgreesWithTheStandardSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"normal":      rng.NormFloat64,
		"constant":    func() float64 { return 3 },
		"levels":      func() float64 { return float64(rng.IntN(4)) },
		"heavy tails": func() float64 { return math.Pow(rng.NormFloat64(), -15) },
		"denormal":    func() float64 { return float64(rng.IntN(9)) * math.SmallestNonzeroFloat64 },
	} {
		for _, n := range []int{0, 1, 63, 64, 1000} {
			values := make([]float64, n)
			for i := range values {
				values[i] = draw()
			}
			want := slices.Clone(values)
			slices.Sort(want)
			assert.Equal(t, want, sorted(values), "%s, %d", name, n)
		}
	}
}
