package gibbs

import (
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A crossing is the scratch space of a move over a bridge.
type crossing struct {
	anchors    [2][]int // a row for each cluster at the near end, and at the far one
	old, fresh []*cluster
	places     []int     // of the old clusters' rows, among the bridge's
	dealt      [][]int32 // the rows of each fresh cluster
	chances    []float64 // with which each row is dealt
}

// cross proposes to replace the clusters at one end of a bridge with those at the other.
//
// An anchor is drawn from each cluster of both ends. Those of the near end name the clusters to
// replace. Their rows are dealt anew by the far end's claims, and each of its anchors keeps to its
// own cluster. The same anchors lead back, and their choice does not depend on the state. So the
// Metropolis-Hastings ratio has only the two partitions, and the probabilities of dealing them.
func (c *chain) cross(b *bridge) (accepted bool, err error) {
	x, side := &c.crossing, c.random.IntN(2)
	near, far := &b.ends[side], &b.ends[1-side]
	if !c.anchor(near, far) {
		return false, nil
	}
	back, ok := c.dealtAlready(b, near)
	if !ok {
		return false, nil
	}
	forth, ok := c.dealAnew(b, far)
	if !ok {
		return false, nil
	}
	for len(x.fresh) < len(x.dealt) {
		x.fresh = append(x.fresh, c.newSketch())
	}
	fresh := x.fresh[:len(x.dealt)]
	for k, members := range x.dealt {
		if c.sum(fresh[k], members); !c.tied && !fresh[k].refactor() {
			return false, nil
		}
	}
	gain, err := c.gainOf(x.old, fresh)
	if err != nil || !(-c.random.ExpFloat64() < gain+back-forth) {
		return false, err
	}

	for _, k := range x.old {
		c.close(k)
	}
	for k, members := range x.dealt {
		opened := c.open()
		opened.Add(fresh[k].Moments, 1)
		for _, i := range members {
			c.of[i] = opened
		}
	}
	return true, c.refactor(c.clusters[len(c.clusters)-len(fresh):]...)
}

// anchor draws the anchors. It reports whether those of the near end are in different clusters,
// and those of the far end in the same ones.
func (c *chain) anchor(near, far *end) bool {
	x := &c.crossing
	x.old, x.anchors[0], x.anchors[1] = x.old[:0], x.anchors[0][:0], x.anchors[1][:0]
	for _, members := range near.members {
		i := members[c.random.IntN(len(members))]
		if slices.Contains(x.old, c.of[i]) {
			return false
		}
		x.old, x.anchors[0] = append(x.old, c.of[i]), append(x.anchors[0], i)
	}
	for _, members := range far.members {
		i := members[c.random.IntN(len(members))]
		if !slices.Contains(x.old, c.of[i]) {
			return false
		}
		x.anchors[1] = append(x.anchors[1], i)
	}
	return len(c.clusters)-len(near.members)+len(far.members) <= rows.MaxComponents
}

// dealtAlready lists the rows of the old clusters, and returns the log probability that the end
// deals them as they are. It reports false if some are out of reach, or that is below the floor.
// Both directions have the same rule, so it only saves time.
func (c *chain) dealtAlready(b *bridge, e *end) (logProb float64, ok bool) {
	x := &c.crossing
	x.places, x.chances = x.places[:0], x.chances[:0]
	for r, i := range b.rows {
		if k := slices.Index(x.old, c.of[i]); k >= 0 {
			if x.places = append(x.places, r); int(i) != x.anchors[0][k] {
				x.chances = append(x.chances, e.chance(r, k))
			}
		}
	}
	var count float64
	for _, k := range x.old {
		count += k.Count
	}
	logProb = linalg.LogProduct(x.chances)
	return logProb, len(x.places) == int(count) && logProb >= e.floor
}

// dealAnew deals the listed rows to the clusters of the end, and returns the log probability of that.
func (c *chain) dealAnew(b *bridge, e *end) (logProb float64, ok bool) {
	x := &c.crossing
	x.dealt = lists.Resize(x.dealt, len(e.members))
	for k := range x.dealt {
		x.dealt[k] = x.dealt[k][:0]
	}
	x.chances = x.chances[:0]
	for _, r := range x.places {
		k := slices.Index(x.anchors[1], int(b.rows[r]))
		if k < 0 {
			k = e.deal(r, c.random.Float64())
			x.chances = append(x.chances, e.chance(r, k))
		}
		x.dealt[k] = append(x.dealt[k], b.rows[r])
	}
	logProb = linalg.LogProduct(x.chances)
	return logProb, logProb >= e.floor
}
