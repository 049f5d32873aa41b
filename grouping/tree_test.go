package grouping

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATreeJoinsInOrderOfSeparation(t *testing.T) {
	tree := newTree([]edge{{1, 2, 9}, {3, 1, 0.9}, {0, 2, 0.2}, {4, 0, 1.2}})
	assert.Equal(t, []Join{{0, 2, 0.2}, {1, 3, 0.9}, {4, 5, 1.2}, {6, 7, 9}}, tree.Joins)
	assert.Equal(t, []int{0, 1, 0, 1, 2}, tree.Default())
	assert.Equal(t, []int{4, 2}, tree.Alternatives, "0.9 holds from 1/1.3, which is longer than 1.2 holds to 1.3")
	for n, want := range [][]int{{0, 0, 0, 0, 0}, {0, 1, 0, 1, 0}, {0, 1, 0, 1, 2}, {0, 1, 0, 2, 3}, {0, 1, 2, 3, 4}} {
		assert.Equal(t, want, must(tree.Cut(n+1)))
	}
	for _, n := range []int{0, 6} {
		_, err := tree.Cut(n)
		assert.ErrorContains(t, err, "want from 1 to 5")
	}
	assert.Empty(t, newTree([]edge{{0, 1, 0.2}, {1, 2, 5}}).Alternatives)

	var read Tree
	require.NoError(t, json.Unmarshal(must(json.Marshal(tree)), &read))
	assert.Equal(t, *tree, read)
}

func TestADamagedTreeIsRefused(t *testing.T) {
	for name, tree := range map[string]Tree{
		"no cut":          {},
		"too many":        {Clusters: 2},
		"bad alternative": {Clusters: 1, Alternatives: []int{3}},
		"its own node":    {Clusters: 1, Joins: []Join{{0, 2, 1}}},
		"negative node":   {Clusters: 1, Joins: []Join{{-1, 1, 1}}},
		"node used twice": {Clusters: 1, Joins: []Join{{0, 1, 1}, {1, 2, 2}}},
		"descending":      {Clusters: 1, Joins: []Join{{0, 1, 2}, {2, 3, 1}}},
		"NaN":             {Clusters: 1, Joins: []Join{{0, 1, math.NaN()}}},
	} {
		assert.Error(t, tree.Validate(), name)
		assert.Nil(t, tree.Default(), name)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
