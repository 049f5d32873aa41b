package gibbs

import (
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

const (
	// leastOverlap is the share of the smaller one's rows from which two clusters of different
	// snapshots belong to one bridge. Less is the usual traffic between neighbours.
	leastOverlap = 0.2

	// leastClaim is the probability from which a row counts as within a bridge's reach. Every
	// cluster has a hundredth of it on every such row, so that nothing is impossible.
	leastClaim = 1e-4

	// mostBridged limits the clusters at both ends together. Larger changes are hardly ever accepted.
	mostBridged = 10
)

// A bridge joins two ways to divide about the same rows, which chains have been in. It may stand for
// a split, for a small cluster that draws on several others, or for three clusters recut as four.
type bridge struct {
	rows []int32 // all that its clusters may have, in ascending order
	ends [2]end
}

// An end is some clusters of a snapshot.
type end struct {
	members [][]int // of each cluster

	// odds has, for each of the bridge's rows, the running sum of the clusters' claims on it.
	odds []float32

	// floor is far below the log probability with which the end is likely to deal the rows.
	floor float64
}

// bridgesBetween returns a bridge for each group of overlapping clusters in which two snapshots differ.
func bridgesBetween(s, t *snapshot) (bridges []*bridge) {
	for _, group := range overlapping(s, t) {
		if size := len(group[0]) + len(group[1]); size > 2 && size <= mostBridged {
			bridges = append(bridges, newBridge([2]*snapshot{s, t}, group))
		}
	}
	return bridges
}

// overlapping returns the clusters of s and of t in each connected group. A cluster of one row is
// left on its own: a sweep opens and closes those at less cost.
func overlapping(s, t *snapshot) [][2][]int {
	groupOf := lists.Groups(lists.UpTo(len(s.members) + len(t.members))) // those of s come first
	shared := make([]float64, len(t.members))
	for a, members := range s.members {
		clear(shared)
		for _, i := range members {
			shared[t.labels[i]]++
		}
		for b, count := range shared {
			if smaller := min(len(members), len(t.members[b])); smaller >= 2 && count >= leastOverlap*float64(smaller) {
				groupOf.Merge(a, len(s.members)+b)
			}
		}
	}
	groups := make([][2][]int, len(groupOf))
	for side, of := range [2][]int{groupOf[:len(s.members)], groupOf[len(s.members):]} {
		for k, group := range of {
			groups[group][side] = append(groups[group][side], k)
		}
	}
	return groups[:len(s.members)] // the rest are clusters of t on their own
}

func newBridge(snapshots [2]*snapshot, clusters [2][]int) *bridge {
	b := new(bridge)
	claims := [2][][]float32{lists.Pick(snapshots[0].claims, clusters[0]), lists.Pick(snapshots[1].claims, clusters[1])}
	reach := make([]float32, len(snapshots[0].labels))
	for _, line := range slices.Concat(claims[0], claims[1]) {
		for i, claim := range line {
			reach[i] += claim
		}
	}
	for i, claim := range reach {
		if claim >= leastClaim {
			b.rows = append(b.rows, int32(i))
		}
	}
	for side, s := range snapshots {
		e := end{members: lists.Pick(s.members, clusters[side]), odds: make([]float32, 0, len(b.rows)*len(clusters[side]))}
		var chances []float64
		for r, i := range b.rows {
			var sum float32
			for _, line := range claims[side] {
				sum += line[i] + leastClaim/100
				e.odds = append(e.odds, sum)
			}
			if k := slices.Index(clusters[side], s.labels[i]); k >= 0 {
				chances = append(chances, e.chance(r, k))
			}
		}
		e.floor = 2*linalg.LogProduct(chances) - negligible/2
		b.ends[side] = e
	}
	return b
}

// oddsOf returns the running sum of the claims on the bridge's row r.
func (e *end) oddsOf(r int) []float32 { return e.odds[r*len(e.members):][:len(e.members)] }

// chance returns the probability that the bridge's row r is dealt to cluster k.
func (e *end) chance(r, k int) float64 {
	odds := e.oddsOf(r)
	own := float64(odds[k])
	if k > 0 {
		own -= float64(odds[k-1])
	}
	return own / float64(odds[len(odds)-1])
}

// deal returns the cluster for the bridge's row r, given a uniform number.
func (e *end) deal(r int, uniform float64) (k int) {
	odds := e.oddsOf(r)
	for target := uniform * float64(odds[len(odds)-1]); k < len(odds)-1 && float64(odds[k]) <= target; {
		k++
	}
	return k
}
