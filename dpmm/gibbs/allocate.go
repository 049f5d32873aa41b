package gibbs

import (
	"math"
	"slices"

	"github.com/gmm/gmm/priors"
)

// closelyFollowed is the size up to which a growing side is updated for every row. Past it one
// row changes little, and the side is refactorised when it has grown by a quarter.
const closelyFollowed = 32

// A proposal is the scratch space of a split or a merge.
type proposal struct {
	sides   [2]*cluster
	whole   *cluster
	members []int      // the rows, of which the first two are the anchors
	side    []int      // of each member: 0, 1, or -1 for none yet
	due     [2]float64 // the size at which each side is next refactorised
}

// gather lists the rows of two clusters, or of one, in random order. The anchors are from the
// first and the second. It reports false if the guide has them together, and so is no help.
func (c *chain) gather(p pair, guide []int32) bool {
	c.members = c.members[:0]
	for row, k := range c.of {
		if k == p.first || k == p.second {
			c.members = append(c.members, row)
		}
	}
	m := c.members
	for place, k := range [2]*cluster{p.first, p.second} {
		at := -1
		if p.anchors != nil {
			at = slices.Index(m, p.anchors[place])
		}
		for at < 0 || c.of[m[at]] != k {
			at = place + c.random.IntN(len(m)-place)
		}
		m[place], m[at] = m[at], m[place]
	}
	if guide != nil && guide[m[0]] == guide[m[1]] {
		return false
	}
	m = m[2:]
	c.random.Shuffle(len(m), func(a, b int) { m[a], m[b] = m[b], m[a] })
	return true
}

// allocate deals the members to the side of one anchor or the other, and returns log q. Those
// that the guide has with an anchor begin on its side, and are each drawn again given the rest
// (Jain and Neal 2004). The others are then drawn given those before them (Dahl 2003).
//
// If there is a second cluster, each row is dealt to the side that it is on already, until
// log q falls below least. It reports false if the sides could not be computed with.
//
// Any rule for q is valid if it is the same in both directions, so the sides are sketches.
func (c *chain) allocate(guide []int32, second *cluster, least float64) (logProposal float64, ok bool) {
	if !c.launch(guide) {
		return 0, false
	}
	for _, launched := range [2]bool{true, false} {
		for m := 2; m < len(c.members) && logProposal >= least; m++ {
			from := c.side[m]
			if launched != (from >= 0) {
				continue
			}
			x := c.row(c.members[m])
			lead := c.sides[1].scoreAs(x, from == 1) - c.sides[0].scoreAs(x, from == 0)
			odds := math.Exp(-math.Abs(lead)) // of the less likely side
			toSecond := c.of[c.members[m]] == second
			if second == nil {
				toSecond = (c.random.Float64()*(1+odds) < 1) == (lead > 0)
			}
			if logProposal -= math.Log(1 + odds); toSecond != (lead > 0) {
				logProposal -= math.Abs(lead)
			}
			if c.side[m] = 0; toSecond {
				c.side[m] = 1
			}
			if math.IsNaN(logProposal) || !c.deal(x, from, c.side[m]) {
				return 0, false
			}
		}
	}
	return logProposal, true
}

// launch puts on each side its anchor, and the members that the guide has with it.
func (c *chain) launch(guide []int32) bool {
	c.side = c.side[:0]
	c.sides[0].empty()
	c.sides[1].empty()
	for m, row := range c.members {
		side := -1
		for anchor := range 2 {
			if m == anchor || guide != nil && guide[row] == guide[c.members[anchor]] {
				side = anchor
				c.sides[side].add(c.row(row), 1)
			}
		}
		c.side = append(c.side, side)
	}
	return c.refresh(0) && c.refresh(1)
}

// deal moves a row to a side, from the other or from none.
func (c *chain) deal(x []float64, from, to int) bool {
	switch side := c.sides[to]; {
	case from == to:
		return true
	case from >= 0:
		return side.update(x, 1, nil) && c.sides[from].update(x, -1, nil)
	case side.Count < closelyFollowed && (side.Count < c.due[to] || c.form != priors.Full):
		return side.update(x, 1, nil)
	default:
		side.add(x, 1)
		return side.Count <= c.due[to] || c.refresh(to)
	}
}

// refresh refactorises a side, which also brings in the rounding term of its rows so far.
func (c *chain) refresh(index int) bool {
	side := c.sides[index]
	if c.due[index] = side.Count * 5 / 4; side.Count < closelyFollowed {
		c.due[index] = min(4*side.Count, closelyFollowed)
	}
	ok := side.refactor()
	side.prepare(nil)
	return ok
}

// scoreAs returns the score of a row that is in the cluster, or of one that would join it.
func (c *cluster) scoreAs(x []float64, member bool) float64 {
	if member {
		return c.stay.score(x, c.centre)
	}
	return c.join.score(x, c.centre)
}
