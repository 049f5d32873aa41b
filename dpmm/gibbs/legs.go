package gibbs

import "math/bits"

// A run is made in legs. Between two, the chains learn from each other which moves to propose.
// Within one the proposals are fixed, so every move keeps the posterior exactly. The legs grow
// with the run, so the learning dies down.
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
	pairsPerSnapshot = 4
	bridgeClaims     = 1 << 24

	// crossingsPerBridge are proposed in a sweep, for each bridge that two snapshots have on average.
	// Together they then cost about half as much as the rest of the sweep.
	crossingsPerBridge = 40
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
	if room == 0 || done%max(snapshotSpacing, span(done-1)/2/mostSnapshots) != 0 {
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
	var snapshots []*snapshot
	for _, w := range walks {
		w.takeGuides(walks)
		snapshots = append(snapshots, w.snapshots...)
	}
	var bridges []*bridge
	n, random, pairs := len(snapshots), walks[0].random, 0
	for claims := 0; pairs < min(pairsPerSnapshot*n, n*(n-1)/2) && claims < bridgeClaims; pairs++ {
		first := random.IntN(n)
		for _, b := range bridgesBetween(snapshots[first], snapshots[(first+1+random.IntN(n-1))%n]) {
			bridges, claims = append(bridges, b), claims+len(b.ends[0].odds)+len(b.ends[1].odds)
		}
	}
	for _, w := range walks {
		w.bridges, w.crossings = bridges, crossingsPerBridge*len(bridges)/max(1, pairs)
	}
}
