package gibbs

import (
	"math"
	"slices"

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
	groupOf := [2][]int{lists.UpTo(len(s.members)), slices.Repeat([]int{-1}, len(t.members))}
	shared := make([]float64, len(t.members))
	for a, members := range s.members {
		clear(shared)
		for _, i := range members {
			shared[t.labels[i]]++
		}
		for b, count := range shared {
			smaller := min(len(members), len(t.members[b]))
			if smaller < 2 || count < leastOverlap*float64(smaller) {
				continue
			}
			if joined := groupOf[1][b]; joined >= 0 {
				for _, groups := range groupOf {
					for k, group := range groups {
						if group == joined {
							groups[k] = a
						}
					}
				}
			}
			groupOf[1][b] = a
		}
	}
	groups := make([][2][]int, len(s.members))
	for side, of := range groupOf {
		for k, group := range of {
			if group >= 0 {
				groups[group][side] = append(groups[group][side], k)
			}
		}
	}
	return groups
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
		var dealt product
		for r, i := range b.rows {
			var sum float32
			for _, line := range claims[side] {
				sum += line[i] + leastClaim/100
				e.odds = append(e.odds, sum)
			}
			if k := slices.Index(clusters[side], s.labels[i]); k >= 0 {
				dealt.times(e.chance(r, k))
			}
		}
		e.floor = 2*dealt.log() - negligible/2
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

// A product is one of many probabilities, which takes a logarithm only before it would underflow.
type product struct{ logs, rest float64 }

func (p *product) times(factor float64) {
	if p.rest == 0 {
		p.rest = 1
	}
	if p.rest *= factor; p.rest < 1e-200 {
		p.logs, p.rest = p.logs+math.Log(p.rest), 1
	}
}

func (p *product) log() float64 {
	if p.rest == 0 {
		return p.logs
	}
	return p.logs + math.Log(p.rest)
}
