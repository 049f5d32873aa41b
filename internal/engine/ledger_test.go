package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/rows"
)

func TestALedgerRecallsWhatHasNotChanged(t *testing.T) {
	at := func(mean, count float64) rows.Moments {
		return rows.Moments{Count: count, Mean: []float64{mean}, Scatter: []float64{count}}
	}
	var l ledger
	l.update([]rows.Moments{at(0, 100), at(5, 100), at(10, 100), at(15, 100), at(20, 100)})
	noted := make([][]proposal, 5)
	for k := range noted {
		noted[k] = []proposal{{remove: []int{k}, gain: -1}}
	}
	noted[4][0].gain = 1
	for k := range noted {
		l.note(peeling, []int{k}, noted[k])
	}
	*noted[3][0].tried = true

	// The first has drifted a little and changed places, the second has moved, and the third has grown.
	l.update([]rows.Moments{at(5.5, 100), at(0.05, 103), at(10, 130), at(15, 100), at(20, 100)})
	proposals, known := l.recall(peeling, []int{1})
	require.True(t, known)
	assert.Equal(t, []int{1}, proposals[0].remove)
	proposals, known = l.recall(peeling, []int{3})
	assert.True(t, known && len(proposals) == 0, "a proposal is tried once")
	for _, k := range []int{0, 2, 4} {
		_, known = l.recall(peeling, []int{k})
		assert.False(t, known, "component %d", k)
	}
	_, known = l.recall(deleting, []int{1})
	assert.False(t, known)
}
