package gibbs

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

func TestOverlappingClustersAreGrouped(t *testing.T) {
	of := func(labels ...int) *snapshot {
		return &snapshot{labels: labels, members: lists.Members(labels, slices.Max(labels)+1)}
	}
	// A cluster is drawn from two others, one is unchanged, and a single row leaves it.
	groups := overlapping(of(0, 0, 0, 1, 1, 1, 2, 2, 2), of(0, 0, 1, 1, 2, 2, 3, 3, 4))
	assert.Equal(t, [][2][]int{{}, {{0, 1}, {0, 1, 2}}, {{2}, {3}}}, groups)
}

func TestAChainLearnsOnlyFromTheOthers(t *testing.T) {
	var walks []*walk
	for _, labels := range [][]int{{0, 0, 0, 0, 0, 0, 0, 0}, {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}} {
		w := &walk{chain: eightChain(t, eightModel(t, mixture.Full, nil), labels, 1)}
		s, err := w.snapshot()
		require.NoError(t, err)
		w.snapshots, walks = slices.Repeat([]*snapshot{s}, 4), append(walks, w)
	}
	exchange(walks)
	assert.Empty(t, walks[0].bridges, "the others agree")
	assert.NotEmpty(t, walks[1].bridges)
	assert.Positive(t, walks[1].crossings)
}
