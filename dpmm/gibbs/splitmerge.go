package gibbs

import (
	"math"

	"github.com/gmm/gmm/rows"
)

// splitMerge picks two rows. If they share a cluster it proposes to split it between them,
// and otherwise to merge their clusters. With q the probability of proposing the split, the
// Metropolis-Hastings ratio is p(split) / (p(merged) q), or its reciprocal.
func (c *chain) splitMerge() (accepted bool, err error) {
	if c.n < 2 {
		return false, nil
	}
	i := c.random.IntN(c.n)
	j := (i + 1 + c.random.IntN(c.n-1)) % c.n
	logUniform := -c.random.ExpFloat64()
	if c.of[i] == c.of[j] {
		return c.split(i, j, logUniform)
	}
	return c.merge(i, j, logUniform)
}

func (c *chain) split(i, j int, logUniform float64) (bool, error) {
	whole := c.of[i]
	logProposal, err := c.allocate(i, j)
	if err != nil {
		return false, err
	}
	gain, err := c.splitGain(c.sides[0].Moments, c.sides[1].Moments, whole.Moments, whole)
	if err != nil || logUniform >= gain-logProposal || len(c.clusters) == rows.MaxComponents {
		return false, err
	}
	second := c.open()
	whole.Moments, second.Moments = c.sides[0].Scale(1), c.sides[1].Scale(1)
	c.of[j] = second
	for m, row := range c.members {
		if c.second[m] {
			c.of[row] = second
		}
	}
	return true, c.refactor(whole, second)
}

func (c *chain) merge(i, j int, logUniform float64) (bool, error) {
	first, second := c.of[i], c.of[j]
	whole := first.Merge(second.Moments)
	gain, err := c.splitGain(first.Moments, second.Moments, whole, first, second)
	if err != nil || logUniform >= -gain { // q ≤ 1, so most merges fail without a look at the rows
		return false, err
	}
	logProposal, err := c.allocate(i, j)
	if err != nil || logUniform >= logProposal-gain {
		return false, err
	}
	first.Moments, c.of[j] = whole, first
	for _, row := range c.members {
		c.of[row] = first
	}
	c.close(second)
	return true, c.refactor(first)
}

// splitGain returns log p(split) - log p(merged), where the parts take the place of the
// given clusters.
func (c *chain) splitGain(first, second, whole rows.Moments, replaced ...*cluster) (float64, error) {
	var others []rows.Moments
	if c.tied {
		others = c.moments(replaced...)
	}
	split, err := c.logJoint(append(others, first, second), c.alpha)
	if err != nil {
		return 0, err
	}
	merged, err := c.logJoint(append(others, whole), c.alpha)
	return split - merged, err
}

// allocate deals the other rows of i's and j's clusters, in random order, to the side of i
// or of j, each by its predictive probability given those before it, and returns log q. If
// i and j are apart, each row is dealt to the side that it is on already.
//
// Any rule for q is valid if it is the same in both directions. So a side has a precision of
// its own even in a tied model, and is refactorised only when it has grown by an eighth.
func (c *chain) allocate(i, j int) (logProposal float64, err error) {
	c.members, c.second = c.members[:0], c.second[:0]
	for row, k := range c.of {
		if (k == c.of[i] || k == c.of[j]) && row != i && row != j {
			c.members = append(c.members, row)
		}
	}
	c.random.Shuffle(len(c.members), func(a, b int) { c.members[a], c.members[b] = c.members[b], c.members[a] })

	var due [2]float64
	deal := func(row, to int) {
		side := c.sides[to]
		if side.add(c.row(row), 1); side.Count > due[to] {
			if !side.refactor() {
				err = errSingular
			}
			side.prepare(nil)
			due[to] = side.Count * 9 / 8
		}
	}
	for to, row := range [2]int{i, j} {
		c.sides[to].empty()
		deal(row, to)
	}
	first, second := c.sides[0], c.sides[1]
	for _, row := range c.members {
		lead := second.join.score(c.row(row), second.centre) - first.join.score(c.row(row), first.centre)
		odds := math.Exp(-math.Abs(lead)) // of the less likely side
		toSecond := c.of[row] == c.of[j]
		if c.of[i] == c.of[j] {
			toSecond = (c.random.Float64()*(1+odds) < 1) == (lead > 0)
		}
		if logProposal -= math.Log(1 + odds); toSecond != (lead > 0) {
			logProposal -= math.Abs(lead)
		}
		if c.second = append(c.second, toSecond); toSecond {
			deal(row, 1)
		} else {
			deal(row, 0)
		}
	}
	if math.IsNaN(logProposal) {
		err = errSingular
	}
	return logProposal, err
}
