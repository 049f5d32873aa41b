package ward

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// GaussianTree clusters rows by model-based agglomeration: each merge is the one that costs
// least in the classification likelihood of Gaussians with free covariances (Fraley 1998).
// A cluster of weight n and scatter W costs
//
//	n log(|W/n| + (tr W + τ)/n),
//
// where τ, the mean variance of a column, keeps that finite for small clusters. The rows are
// first put through scaledSVD, so their units do not matter. Memory is O(nd + d²).
func GaussianTree(x []float64, d int, weights []float64) *Dendrogram {
	tree := &Dendrogram{rows: len(x) / d}
	if tree.rows == 0 {
		return tree
	}
	points, weights, squares := prepare(x, d, weights)
	points, d = scaledSVD(points, weights, squares)
	if d == 0 { // the rows are all the same
		return Tree(make([]float64, tree.rows), 1, nil)
	}
	f := newForest(points, d, weights)
	for range tree.rows - 1 {
		a := f.cheapest()
		b := f.clusters[a].partner
		tree.merges = append(tree.merges, merge{a: f.clusters[a].rows[0], b: f.clusters[b].rows[0]})
		f.join(a, b)
	}
	return tree
}

// scaledSVD returns U D^½, where U D Vᵀ is the table of standardised points, without the
// directions in which that does not vary (Scrucca and Raftery 2015). It overwrites points.
func scaledSVD(points, weights, squares []float64) (scores []float64, rank int) {
	d, n := len(squares), len(weights)
	cross := make([]float64, d*d)
	for i, w := range weights {
		row := points[i*d : (i+1)*d]
		for j, square := range squares {
			if square > 0 {
				row[j] *= math.Sqrt(float64(n-1) / square)
			}
			linalg.AddScaled(cross[j*d:], w*row[j], row[:j+1])
		}
	}
	linalg.Mirror(cross, d)
	values, vectors, ok := linalg.Eigen(cross, d)
	for ok && rank < d && values[d-1-rank] > 1e-12*values[d-1] {
		rank++
	}
	scores = make([]float64, n*rank)
	for r := range rank {
		j := d - 1 - r
		axis := vectors[j*d : (j+1)*d]
		floats.Scale(math.Pow(values[j], -0.25), axis)
		for i := range n {
			scores[i*rank+r] = linalg.Dot(axis, points[i*d:])
		}
	}
	return scores, rank
}

type cluster struct {
	rows    []int // nil once it has been merged
	weight  float64
	trace   float64   // tr W
	cost    float64   // as in GaussianTree
	scatter []float64 // W, kept only for more than d rows, and once it has been needed
	partner int       // the cheapest older cluster to merge with
}

// A forest holds every cluster made so far, oldest first. Each knows its best partner among
// the older ones. Their number only falls, so the price of a lost partner remains a lower
// bound, and the search is repeated only if that bound becomes the lowest of all.
type forest struct {
	d        int
	tau      float64
	centres  []float64
	clusters []cluster // the first are the single rows
	prices   []float64 // the rise in cost from merging each with its partner
	active   []int     // the clusters not yet merged, ascending

	sum, whiten, offset []float64 // scratch
}

func newForest(points []float64, d int, weights []float64) *forest {
	n := len(weights)
	f := &forest{
		d: d, centres: slices.Grow(points, n*d), clusters: make([]cluster, 0, 2*n),
		sum: make([]float64, d*d), whiten: make([]float64, d*d), offset: make([]float64, d),
	}
	for i, w := range weights {
		f.tau += w * linalg.Dot(f.centre(i), f.centre(i)) / float64(n*d)
	}
	for i, w := range weights {
		f.add(cluster{rows: []int{i}, weight: w, cost: w * math.Log(f.tau/w)})
	}
	return f
}

func (f *forest) centre(i int) []float64 { return f.centres[i*f.d : (i+1)*f.d] }

// add appends a cluster whose centre is already in place.
func (f *forest) add(c cluster) {
	a := len(f.clusters)
	f.clusters, f.prices, f.active = append(f.clusters, c), append(f.prices, 0), append(f.active, a)
	f.findPartner(a)
}

// cheapest returns the cluster whose merge with its partner is the cheapest of all.
func (f *forest) cheapest() int {
	for {
		best, lowest := f.active[1], math.Inf(1)
		for _, a := range f.active[1:] {
			if f.prices[a] < lowest {
				best, lowest = a, f.prices[a]
			}
		}
		if f.clusters[f.clusters[best].partner].rows != nil {
			return best
		}
		f.findPartner(best)
	}
}

func (f *forest) findPartner(a int) {
	older, _ := slices.BinarySearch(f.active, a)
	ca, centre := &f.clusters[a], f.centre(a)
	price := math.Inf(1)
	// Among single rows of one weight, the bound below rises with distance. So once one of
	// them has failed it, so do all that are farther.
	singleWeight, reach := f.clusters[0].weight, math.Inf(1)
	for _, b := range f.active[:older] {
		cb := &f.clusters[b]
		distance := squaredDistance(centre, f.centres[b*f.d:])
		single := cb.trace == 0 && cb.weight == singleWeight
		if single && distance >= reach {
			continue
		}
		weight, trace := union(ca, cb, distance)
		if weight*logLowerBound((trace+f.tau)/weight)-ca.cost-cb.cost >= price {
			if single {
				reach = distance
			}
			continue
		}
		if p := f.unionCost(a, b, weight, trace) - ca.cost - cb.cost; p < price {
			ca.partner, price = b, p
		}
	}
	f.prices[a] = price
}

// union returns the weight and the trace of two clusters together.
func union(a, b *cluster, squaredDistance float64) (weight, trace float64) {
	weight = a.weight + b.weight
	return weight, a.trace + b.trace + a.weight*b.weight/weight*squaredDistance
}

// logLowerBound returns a number at most 0.002 below log x, at a fraction of its cost.
// For m in [1, 2) and z = (m-1)/(m+1), log m = 2 (z + z³/3 + ...).
func logLowerBound(x float64) float64 {
	bits := math.Float64bits(x)
	m := math.Float64frombits(bits&(1<<52-1) | 1023<<52)
	z := (m - 1) / (m + 1)
	return float64(int(bits>>52)-1023)*math.Ln2 + z*(2+z*z*(2.0/3))
}

// unionCost returns the cost of clusters a and b together.
func (f *forest) unionCost(a, b int, weight, trace float64) float64 {
	spread, d := (trace+f.tau)/weight, float64(f.d)
	logSpread := math.Log(spread)
	// |W/n| is zero for d rows or fewer. It is at most (spread/d)^d, which is often lost in
	// rounding beside the spread.
	if len(f.clusters[a].rows)+len(f.clusters[b].rows) <= f.d || d*(logSpread-math.Log(d)) < logSpread-37 {
		return weight * logSpread
	}
	clear(f.sum)
	f.addScatter(f.sum, a)
	f.addScatter(f.sum, b)
	f.addOuter(f.sum, f.clusters[a].weight*f.clusters[b].weight/weight, a, b)
	logDet, ok := linalg.WhitenTo(f.whiten, f.sum, f.d)
	if !ok {
		return weight * logSpread
	}
	return weight * math.Log(spread+math.Exp(logDet-d*math.Log(weight)))
}

// addScatter adds the lower triangle of the scatter of cluster a to dst.
func (f *forest) addScatter(dst []float64, a int) {
	c := &f.clusters[a]
	if c.scatter == nil && len(c.rows) > 1 {
		into := dst
		if len(c.rows) > f.d {
			c.scatter = make([]float64, len(dst))
			into = c.scatter
		}
		for _, i := range c.rows {
			f.addOuter(into, f.clusters[i].weight, i, a)
		}
	}
	linalg.AddScaled(dst, 1, c.scatter)
}

// addOuter adds the lower triangle of alpha δδᵀ to dst, where δ joins two centres.
func (f *forest) addOuter(dst []float64, alpha float64, a, b int) {
	for j, v := range floats.SubTo(f.offset, f.centre(a), f.centre(b)) {
		linalg.AddScaled(dst[j*f.d:], alpha*v, f.offset[:j+1])
	}
}

func (f *forest) join(a, b int) {
	ca, cb := &f.clusters[a], &f.clusters[b]
	weight, trace := union(ca, cb, squaredDistance(f.centre(a), f.centre(b)))
	joined := cluster{rows: append(ca.rows, cb.rows...), weight: weight, trace: trace, cost: ca.cost + cb.cost + f.prices[a]}
	f.centres = append(f.centres, f.centre(a)...)
	moveToward(f.centre(len(f.clusters)), f.centre(b), cb.weight/weight)
	for _, i := range []int{a, b} {
		f.clusters[i].rows, f.clusters[i].scatter = nil, nil
		place, _ := slices.BinarySearch(f.active, i)
		f.active = slices.Delete(f.active, place, place+1)
	}
	f.add(joined)
}
