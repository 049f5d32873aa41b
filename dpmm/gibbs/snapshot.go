package gibbs

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// snapshotSweeps are averaged. One partition alone is too sure of the rows between its clusters.
const snapshotSweeps = 8

// A snapshot is a partition that a chain has been in, with the partitions near it.
type snapshot struct {
	labels  []int
	members [][]int     // of each cluster
	claims  [][]float32 // of each cluster on each row: the probability that it has the row
}

// snapshot finds the claims by sweeps of a copy of the chain, in which no cluster opens or closes.
func (c *chain) snapshot() (*snapshot, error) {
	s := &snapshot{labels: convert[int](c.labels()), claims: make([][]float32, len(c.clusters))}
	s.members = lists.Members(s.labels, len(c.clusters))
	for k := range s.claims {
		s.claims[k] = make([]float32, c.n)
	}
	twin := newChain(newModel(c.n, c.prior, c.weights, c.tied, c.rounding), c.table, c.random.Uint64())
	twin.keepClusters = true
	err := load(twin, s.labels) // which lists the clusters in the order of the labels
	for step := 0; step < snapshotSweeps*c.n && err == nil; step++ {
		twin.claim(step%c.n, s.claims)
		err = twin.reassign(step % c.n)
	}
	return s, err
}

// claim adds one sweep's part of the probability that each cluster has row i. A tied cluster
// and one of a single row are scored with the row in them, which is near enough for a proposal.
func (c *chain) claim(i int, claims [][]float32) {
	c.scoreRow(i, nil)
	if own := c.of[i]; !c.tied && own.Count > 1 {
		c.scores[own.index] = own.stay.score(c.row(i), own.centre)
	}
	best, total := slices.Max(c.scores), 0.0
	if math.IsNaN(best) {
		return
	}
	for k, score := range c.scores {
		if c.scores[k] = 0; score > best-faint {
			c.scores[k] = expAbove(score - best)
		}
		total += c.scores[k]
	}
	for k, odds := range c.scores[:len(claims)] {
		if odds > 0 {
			claims[k][i] += float32(odds / total / snapshotSweeps)
		}
	}
}
