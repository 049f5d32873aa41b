package engine

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gmm/gmm/internal/sample"
)

func TestUnionAndSharedEntropyAgreeWithTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		h := &neighbourhood{State: State{Model: new(Model)}, pool: new(sample.Rows), members: make([][]member, 2)}
		both, entropy := []member{}, 0.0
		for row := range rng.IntN(500) {
			weight, r := rng.Float64(), [2]float64{}
			for k := range r {
				if rng.IntN(3) > 0 {
					r[k] = leastResponsibility + rng.Float64()/2
					h.members[k] = append(h.members[k], member{row, r[k]})
				}
			}
			p, q := r[0], r[1]
			if h.pool.Weights = append(h.pool.Weights, weight); p+q > 0 {
				both = append(both, member{row, p + q})
			}
			if p*q > 0 {
				entropy += weight * ((p+q)*math.Log(p+q) - p*math.Log(p) - q*math.Log(q))
			}
		}
		assert.Equal(t, both, union(h.members[0], h.members[1]))
		assert.InDelta(t, entropy, h.sharedEntropy(0, 1), 1e-10)
	}
}
