package lowrank

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// As sectors are joined they close around those that are left, whose means come ever nearer to theirs.
func TestTheSectorsOfOneClassAreJoinedAndAnotherIsLeft(t *testing.T) {
	const n, far = 3000, 300
	for sectors := 3; sectors <= 7; sectors++ {
		random := rand.New(rand.NewPCG(uint64(sectors), 1))
		z, weights, labels := linalg.NewRect(n, 2), make([]float64, n), make([]int, n)
		for i := range n {
			x, y := random.NormFloat64(), random.NormFloat64()
			labels[i] = int((math.Atan2(y, x)/math.Pi + 1) / 2 * float64(sectors))
			if i < far {
				x, labels[i] = x+20, sectors
			}
			z.Row(i)[0], z.Row(i)[1], weights[i] = x, y, 1
		}
		joined := joinPieces(z, weights, labels, false)
		assert.Len(t, lists.Distinct(joined[far:]), 1, "%d sectors", sectors)
		assert.NotEqual(t, joined[0], joined[far])
	}
}
