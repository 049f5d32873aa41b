package gibbs

import (
	"math"

	"github.com/gmm/gmm/rows"
)

// splitMerge picks two clusters, each uniformly, so that small ones have their turn. If they
// are the same it proposes to split it, and otherwise to merge them. A guide, which may be nil,
// is some other partition of the rows; the proposal then follows it.
func (c *chain) splitMerge(guide []int32) (accepted bool, err error) {
	first, second := c.clusters[c.random.IntN(len(c.clusters))], c.clusters[c.random.IntN(len(c.clusters))]
	logUniform := -c.random.ExpFloat64()
	if first != second {
		return c.merge(first, second, guide, logUniform)
	}
	if first.Count < 2 || len(c.clusters) == rows.MaxComponents {
		return false, nil
	}
	return c.split(first, guide, logUniform)
}

func (c *chain) split(whole *cluster, guide []int32, logUniform float64) (bool, error) {
	if !c.gather(whole, whole, guide) {
		return false, nil
	}
	logProposal, ok := c.allocate(guide, nil, math.Inf(-1))
	if !ok || !c.tied && (!c.sides[0].refactor() || !c.sides[1].refactor()) {
		return false, nil
	}
	gain, err := c.gainOf([]*cluster{whole}, c.sides[:])
	if err != nil || !(logUniform < gain+anchorOdds(c.sides[0], c.sides[1], len(c.clusters))-logProposal) {
		return false, err
	}
	second := c.open()
	for m, row := range c.members {
		if c.side[m] == 1 {
			c.of[row] = second
		}
	}
	return true, c.resum(whole, second)
}

func (c *chain) merge(first, second *cluster, guide []int32, logUniform float64) (bool, error) {
	c.whole.empty()
	c.whole.Add(first.Moments, 1)
	c.whole.Add(second.Moments, 1)
	if !c.tied && !c.whole.refactor() {
		return false, nil // so long and thin that it has no chance
	}
	gain, err := c.gainOf([]*cluster{first, second}, []*cluster{c.whole})
	odds := anchorOdds(first, second, len(c.clusters)-1) - gain // of the split, but for the q of dealing the rows
	if err != nil || logUniform >= -odds {                      // q ≤ 1, so most merges fail without a look at the rows
		return false, err
	}
	if !c.gather(first, second, guide) {
		return false, nil
	}
	if logProposal, ok := c.allocate(guide, second, logUniform+odds); !ok || logUniform >= logProposal-odds {
		return false, nil
	}
	for _, row := range c.members {
		c.of[row] = first
	}
	c.close(second)
	return true, c.resum(first)
}

// resum sums the clusters again from the proposal's members, which are all their rows.
func (c *chain) resum(changed ...*cluster) error {
	for _, k := range changed {
		k.empty()
	}
	for _, row := range c.members {
		c.of[row].add(c.row(row), 1)
	}
	return c.refactor(changed...)
}

// anchorOdds returns the log odds of picking two anchors for a merge, against picking them for the
// split from k clusters that it undoes.
func anchorOdds(first, second *cluster, k int) float64 {
	choices, n := float64(k)/float64(k+1), first.Count+second.Count
	return math.Log(choices * choices * n * (n - 1) / (first.Count * second.Count))
}
