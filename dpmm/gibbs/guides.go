package gibbs

// A split that grows from two rows seldom finds a good division of a large cluster, and the merge
// that undoes one is refused as often. So a chain is guided by partitions that the others have been in.
const (
	// A chain notes its partition at even spacing, firstLeg/2 times as the run doubles. It keeps the
	// latest mostSeen, and no more labels than seenLabels.
	mostSeen   = 64
	seenLabels = 1 << 22

	// guidedShare of the proposals have a guide. The rest can find what no chain has seen.
	guidedShare = 0.75
)

// takeGuides takes the partitions that the others have seen, and some cuts along single columns. Those
// find the clusters that differ in one column alone, which a proposal that grows from two rows seldom does.
func (w *walk) takeGuides(walks []*walk) {
	w.guides = nil
	for _, other := range walks {
		if other != w {
			w.guides = append(w.guides, other.seen...)
		}
	}
	for range min(max(2*firstLeg, len(w.guides)/4), seenLabels/w.n+1) {
		w.guides = append(w.guides, w.cut())
	}
}

// cut divides the rows halfway between two of them, in a random column.
func (c *chain) cut() []int32 {
	j, labels := c.random.IntN(c.d), make([]int32, c.n)
	threshold := c.row(c.random.IntN(c.n))[j]/2 + c.row(c.random.IntN(c.n))[j]/2
	for i := range labels {
		if c.row(i)[j] > threshold {
			labels[i] = 1
		}
	}
	return labels
}

// guide returns a random guide, or nil.
func (w *walk) guide() []int32 {
	if len(w.guides) == 0 || w.random.Float64() >= guidedShare {
		return nil
	}
	return w.guides[w.random.IntN(len(w.guides))]
}
