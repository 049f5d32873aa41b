package gibbs

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gmm/gmm/internal/mcmc"
)

// A run is made in legs. Between two, the chains learn from each other which moves to propose.
// Within one the proposals are fixed, so every move keeps the posterior exactly. The legs grow
// with the run, so the learning dies down.
//
// A chain learns only from the others. From its own past it would learn the way out of a rare mode
// just when it was in that mode, and so would give it too little time.
const (
	firstLeg = 16

	// Legs double up to steadyLeg. From then on there are legsToDouble as the run doubles.
	steadyLeg, legsToDouble = 64, 4

	// A chain takes a snapshot every snapshotSpacing sweeps, and at most mostSnapshots times as the
	// run doubles. It keeps that many, and no more claims than snapshotClaims.
	snapshotSpacing = 64
	mostSnapshots   = 32
	snapshotClaims  = 1 << 22

	// Bridges are built between pairsPerSnapshot random pairs for each, until they hold bridgeClaims.
	pairsPerSnapshot = 6
	bridgeClaims     = 1 << 24

	// In a sweep each bridge that two snapshots have on average is proposed crossingsPerLag times for
	// each sweep by which K lags, past the quickLag that it has at best. At mostCrossings they cost
	// about as much as the rest of the sweep.
	crossingsPerLag, quickLag, mostCrossings = 3, 3, 60
)

// span returns the power of 2 that follows that many sweeps.
func span(done int) int { return max(firstLeg, 1<<bits.Len(uint(done))) }

// legEnd returns the end of the leg that follows that many sweeps.
func legEnd(done int) int {
	half := span(done) / 2
	length := max(firstLeg, min(half, steadyLeg), half/legsToDouble)
	return (done/length + 1) * length
}

// note keeps the partition for the legs to come, as a guide or as a snapshot, if one is due.
func (w *walk) note() error {
	done := len(w.Clusters)
	if done%(span(done-1)/firstLeg) == 0 {
		w.seen = keepLatest(w.seen, w.labels(), min(mostSeen, seenLabels/w.n+1))
	}
	room := min(mostSnapshots, snapshotClaims/(w.n*len(w.clusters)))
	if room == 0 || !w.teaching || done%max(snapshotSpacing, span(done-1)/2/mostSnapshots) != 0 {
		return nil
	}
	s, err := w.snapshot()
	w.snapshots = keepLatest(w.snapshots, s, room)
	return err
}

func keepLatest[T any](kept []T, next T, most int) []T {
	return append(kept[max(0, len(kept)+1-most):], next)
}

// exchange gives the chains their guides and bridges for a leg.
func exchange(walks []*walk) {
	effort := int(min(max(0, crossingsPerLag*(lag(walks)-quickLag)), mostCrossings))
	var snapshots []*snapshot
	var owners []*walk
	for _, w := range walks {
		w.takeGuides(walks)
		w.lagging, w.teaching, w.bridges = effort > 0, effort > 0 && len(walks) > 1, nil
		if w.teaching {
			snapshots, owners = append(snapshots, w.snapshots...), append(owners, slices.Repeat([]*walk{w}, len(w.snapshots))...)
		}
	}
	n, random, pairs := len(snapshots), walks[0].random, make([]int, len(walks))
	for left, claims := min(pairsPerSnapshot*n, n*(n-1)/2), 0; left > 0 && claims < bridgeClaims; left-- {
		first := random.IntN(n)
		second := (first + 1 + random.IntN(n-1)) % n
		bridges := bridgesBetween(snapshots[first], snapshots[second])
		for _, b := range bridges {
			claims += len(b.ends[0].odds) + len(b.ends[1].odds)
		}
		for number, w := range walks {
			if w != owners[first] && w != owners[second] {
				w.bridges, pairs[number] = append(w.bridges, bridges...), pairs[number]+1
			}
		}
	}
	for number, w := range walks {
		w.crossings = effort * len(w.bridges) / max(1, pairs[number])
	}
}

// lag returns the sweeps that an independent draw of K has taken in the later half of the run. It is
// large also where the chains keep to different values.
func lag(walks []*walk) float64 {
	done := len(walks[0].Clusters)
	if done/2 < mcmc.MinDraws {
		return math.Inf(1)
	}
	var counts [][]float64
	for _, w := range walks {
		counts = append(counts, convert[float64](w.Clusters[done/2:]))
	}
	return float64(len(walks)*len(counts[0])) / mcmc.Effective(counts)
}
