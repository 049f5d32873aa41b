package gibbs

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

// settlingSweeps are made from a dispersed start before a run's own, and are not recorded. They
// undo what is plainly wrong with it, so that a run with little burn-in is not spoiled.
const settlingSweeps = 20

// wander gives the chain of that number a start of its own, with the present partition as a guide.
func (w *walk) wander(ctx context.Context, p plan, number int) error {
	if number%startKinds == asFitted {
		return nil
	}
	labels, prior := w.labels(), w.prior
	w.guides = [][]int32{labels}
	err := w.disperse(number % startKinds)
	if err == nil {
		err = w.advance(ctx, p, schedule{burnIn: settlingSweeps}, settlingSweeps)
	}
	*w = walk{chain: w.chain}
	if errors.Is(err, errSingular) { // a far outlier was put with other rows, where it has no chance
		w.setPrior(prior)
		return load(w.chain, labels)
	}
	return err
}

// The kinds of start.
const (
	asFitted = iota
	coarser  // the clusters are joined in pairs
	finer    // each is cut in two
	atRandom // as many cells are drawn anew
	startKinds
)

// disperse moves the chain away from its partition, so that chains which end up in agreement
// have come from both sides.
func (c *chain) disperse(kind int) error {
	labels, k := c.labels(), len(c.clusters)

	if most := min(2*k, c.n); kind == finer && (most > rows.MaxComponents || math.IsInf(c.logV(most), -1)) {
		kind = atRandom // there is no room for more clusters
	}
	switch kind {
	case coarser:
		joined := make([]int32, k)
		for left := c.random.Perm(k); len(left) > 0; {
			first := left[0]
			if joined[first], left = int32(first), left[1:]; len(left) > 0 {
				n := c.nearest(c.clusters[first].Mean, left, func(g int) []float64 { return c.clusters[g].Mean })
				joined[left[n]] = int32(first)
				left = slices.Delete(left, n, n+1)
			}
		}
		for i, own := range c.of {
			labels[i] = joined[own.index]
		}
	case finer:
		anchors := make([][]int, k)
		for _, i := range c.random.Perm(c.n) {
			if g := c.of[i].index; len(anchors[g]) < 2 {
				anchors[g] = append(anchors[g], i)
			}
		}
		for i, own := range c.of {
			labels[i] = int32(2*own.index + c.nearest(c.row(i), anchors[own.index], c.row))
		}
	case atRandom:
		anchors := c.random.Perm(c.n)[:k]
		for i := range labels {
			labels[i] = int32(c.nearest(c.row(i), anchors, c.row))
		}
	}
	return load(c, labels)
}

// nearest returns the place among the candidates of the one whose point is nearest to x, by the
// prior's expected precision. That does not depend on the partition.
func (c *chain) nearest(x []float64, candidates []int, point func(int) []float64) (best int) {
	least := math.Inf(1)
	for n, candidate := range candidates {
		if far := linalg.Distance(c.prior.Precision.MeanRoot(), x, point(candidate)); far < least {
			best, least = n, far
		}
	}
	return best
}
