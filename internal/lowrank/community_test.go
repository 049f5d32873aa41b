package lowrank

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

func TestEachPointIsLinkedToItsNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 0}, {3, 1}, {33, 3}, {300, 10}} {
		n, count := size[0], size[1]
		points := linalg.NewRect(n, 1+random.IntN(12))
		for i := range points.Data {
			points.Data[i] = random.NormFloat64()
		}
		g, err := neighbourGraph(t.Context(), points, slices.Repeat([]float64{1}, n), 3)
		require.NoError(t, err)
		want := make([][]int, n)
		for i := range n {
			nearness := make([]float64, n)
			for j := range n {
				nearness[j] = -floats.Distance(points.Row(i), points.Row(j), 2)
			}
			for _, j := range lists.Descending(nearness)[1:][:count] {
				want[i], want[j] = append(want[i], j), append(want[j], i)
			}
		}
		for i, links := range g {
			var got []int
			for _, l := range links {
				got = append(got, l.to)
			}
			assert.ElementsMatch(t, want[i], got)
		}
	}
}

// Cliques of five in a ring of c have the volume 22 and one link to the next, where chance would
// give 22/c. So pairs of them are joined just if c > 22 × resolution (Fortunato and Barthélemy 2007).
func TestCliquesAreJoinedAtTheResolutionLimit(t *testing.T) {
	for _, cliques := range []int{10, 12} {
		g := make(graph, 5*cliques)
		join := func(i, j int) { g[i], g[j] = append(g[i], link{j, 1}), append(g[j], link{i, 1}) }
		for i := range g {
			for j := i / 5 * 5; j < i; j++ {
				join(i, j)
			}
			if i%5 == 4 {
				join(i, (i+1)%len(g))
			}
		}
		labels := g.communities(0.5)
		for i, label := range labels {
			assert.Equal(t, labels[i/5*5], label)
		}
		assert.Equal(t, map[int]int{10: 10, 12: 6}[cliques], slices.Max(labels)+1)
	}
}
