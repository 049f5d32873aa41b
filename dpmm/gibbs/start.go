package gibbs

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

// disperse moves the chain away from its partition, so that chains which end up in agreement
// have come from both sides. By the chain's number it leaves the partition as it is, joins the
// clusters in pairs, cuts each in two, or draws as many cells anew. Distances are those of the
// prior's expected precision.
func (c *chain) disperse(number int) error {
	labels, k := c.labels(), len(c.clusters)
	distance := func(x, y []float64) float64 { return linalg.Distance(c.prior.Precision.MeanRoot(), x, y) }
	nearest := func(x []float64, candidates []int, point func(int) []float64) (best int) {
		least := math.Inf(1)
		for n, candidate := range candidates {
			if far := distance(x, point(candidate)); far < least {
				best, least = n, far
			}
		}
		return best
	}

	kind := number % 4
	if finer := min(2*k, c.n); kind == 2 && (finer > rows.MaxComponents || math.IsInf(c.logV(finer), -1)) {
		kind = 3 // there is no room for more clusters
	}
	switch kind {
	case 0:
		return nil
	case 1:
		joined := make([]int32, k)
		for left := c.random.Perm(k); len(left) > 0; {
			first := left[0]
			if joined[first], left = int32(first), left[1:]; len(left) > 0 {
				n := nearest(c.clusters[first].Mean, left, func(g int) []float64 { return c.clusters[g].Mean })
				joined[left[n]] = int32(first)
				left = slices.Delete(left, n, n+1)
			}
		}
		for i, own := range c.of {
			labels[i] = joined[own.index]
		}
	case 2:
		anchors := make([][]int, k)
		for _, i := range c.random.Perm(c.n) {
			if g := c.of[i].index; len(anchors[g]) < 2 {
				anchors[g] = append(anchors[g], i)
			}
		}
		for i, own := range c.of {
			labels[i] = int32(2*own.index + nearest(c.row(i), anchors[own.index], c.row))
		}
	case 3:
		anchors := c.random.Perm(c.n)[:k]
		for i := range labels {
			labels[i] = int32(nearest(c.row(i), anchors, c.row))
		}
	}
	return load(c, labels)
}
