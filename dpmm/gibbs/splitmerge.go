package gibbs

import (
	"math"

	"github.com/gmm/gmm/rows"
)

// A pair names the clusters to merge or, if they are the same, the one to split.
type pair struct {
	first, second *cluster
	anchors       []int // the rows by which they were picked, or nil if they were picked as clusters
}

// splitMerge picks two clusters, each uniformly, so that small ones have their turn. A guide, which
// may be nil, is some other partition of the rows; the proposal then follows it.
func (c *chain) splitMerge(guide []int32) (accepted bool, err error) {
	return c.splitOrMerge(pair{first: c.clusters[c.random.IntN(len(c.clusters))], second: c.clusters[c.random.IntN(len(c.clusters))]}, guide)
}

// splitMergeNear picks the clusters of a random row and of the nearest to it of so many others. Among
// many clusters, two random ones are hardly ever neighbours.
func (c *chain) splitMergeNear(candidates int) (accepted bool, err error) {
	i, others := c.random.IntN(c.n), make([]int, 0, candidates)
	for range candidates {
		if j := c.random.IntN(c.n); j != i {
			others = append(others, j)
		}
	}
	if len(others) == 0 {
		return false, nil
	}
	j := others[c.nearest(c.row(i), others, c.row)]
	return c.splitOrMerge(pair{c.of[i], c.of[j], []int{i, j}}, nil)
}

func (c *chain) splitOrMerge(p pair, guide []int32) (bool, error) {
	logUniform := -c.random.ExpFloat64()
	if p.first != p.second {
		return c.merge(p, guide, logUniform)
	}
	if p.first.Count < 2 || len(c.clusters) == rows.MaxComponents {
		return false, nil
	}
	return c.split(p, guide, logUniform)
}

func (c *chain) split(p pair, guide []int32, logUniform float64) (bool, error) {
	whole := p.first
	if !c.gather(p, guide) {
		return false, nil
	}
	logProposal, ok := c.allocate(guide, nil, math.Inf(-1))
	if !ok || !c.tied && (!c.sides[0].refactor() || !c.sides[1].refactor()) {
		return false, nil
	}
	gain, err := c.gainOf([]*cluster{whole}, c.sides[:])
	if err != nil || !(logUniform < gain+p.anchorOdds(c.sides[0], c.sides[1], len(c.clusters))-logProposal) {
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

func (c *chain) merge(p pair, guide []int32, logUniform float64) (bool, error) {
	first, second := p.first, p.second
	c.whole.empty()
	c.whole.Add(first.Moments, 1)
	c.whole.Add(second.Moments, 1)
	if !c.tied && !c.whole.refactor() {
		return false, nil // so long and thin that it has no chance
	}
	gain, err := c.gainOf([]*cluster{first, second}, []*cluster{c.whole})
	odds := p.anchorOdds(first, second, len(c.clusters)-1) - gain // of the split, but for the q of dealing the rows
	if err != nil || logUniform >= -odds {                        // q ≤ 1, so most merges fail without a look at the rows
		return false, err
	}
	if !c.gather(p, guide) {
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
func (p pair) anchorOdds(first, second *cluster, k int) float64 {
	if p.anchors != nil {
		return 0
	}
	choices, n := float64(k)/float64(k+1), first.Count+second.Count
	return math.Log(choices * choices * n * (n - 1) / (first.Count * second.Count))
}
