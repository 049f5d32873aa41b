package ward

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Tree clusters rows by Ward's method: each merge is the one that adds least to the sum of
// squares within clusters. It follows chains of nearest neighbours (Murtagh 1983), in O(n²d)
// time and O(nd) memory.
func Tree(x []float64, d int, weights []float64) *Dendrogram {
	tree := &Dendrogram{rows: len(x) / d}
	if tree.rows == 0 {
		return tree
	}
	clusters := newLine(prepare(x, d, weights))
	chain := []int{0}
	for len(tree.merges) < tree.rows-1 {
		a, behind := chain[len(chain)-1], none
		if len(chain) > 1 {
			behind = chain[len(chain)-2]
		}
		b, cost := clusters.nearest(a, behind)
		if b != behind {
			// Rounding can lead back into the chain. Starting afresh keeps it a simple path.
			if slices.Contains(chain, b) {
				chain = append(chain[:0], a)
			}
			chain = append(chain, b)
			continue
		}
		tree.merges = append(tree.merges, merge{clusters.nodes[a].row, clusters.nodes[b].row, cost})
		joined := clusters.join(a, b)
		if chain = chain[:len(chain)-2]; len(chain) == 0 {
			chain = append(chain, joined)
		}
	}
	slices.SortStableFunc(tree.merges, func(a, b merge) int { return cmp.Compare(a.cost, b.cost) })
	return tree
}

const none = -1

// A line keeps clusters in order along the widest column, so that a search for a neighbour
// can stop where that column alone puts the rest too far away.
type line struct {
	d, column int
	centres   []float64
	nodes     []node
	lightest  float64
}

type node struct {
	row    int // any one of its rows
	weight float64
	beside [2]int // the clusters below and above
}

func newLine(points, weights, squares []float64) *line {
	d := len(squares)
	l := &line{d: d, column: floats.MaxIdx(squares), nodes: make([]node, len(weights)), lightest: slices.Min(weights)}
	for i, w := range weights {
		l.nodes[i] = node{row: i, weight: w}
	}
	slices.SortFunc(l.nodes, func(a, b node) int {
		return cmp.Or(cmp.Compare(points[a.row*d+l.column], points[b.row*d+l.column]), a.row-b.row)
	})
	l.centres = make([]float64, len(points))
	for i, n := range l.nodes {
		copy(l.centre(i), points[n.row*d:])
		l.nodes[i].beside = [2]int{i - 1, i + 1}
	}
	l.nodes[len(l.nodes)-1].beside[1] = none
	return l
}

func (l *line) centre(i int) []float64 { return l.centres[i*l.d : (i+1)*l.d] }
func (l *line) position(i int) float64 { return l.centres[i*l.d+l.column] }

// cost returns the rise in the sum of squares from a merge: |ca - cb|² wa wb / (wa + wb).
func (l *line) cost(a, b int) float64 {
	wa, wb := l.nodes[a].weight, l.nodes[b].weight
	return squaredDistance(l.centre(a), l.centre(b)) * (wa * wb / (wa + wb))
}

// nearest returns the cheapest cluster to merge with a. A tie goes to favourite, if any.
func (l *line) nearest(a, favourite int) (best int, cost float64) {
	if best = favourite; best == none {
		best = max(l.nodes[a].beside[0], l.nodes[a].beside[1])
	}
	cost = l.cost(a, best)
	centre, position := l.centre(a), l.position(a)
	stretch := 1/l.nodes[a].weight + 1/l.lightest
	reach := cost * stretch // no cluster at this squared distance or more can be cheaper
	for side, b := range l.nodes[a].beside {
		for ; b != none; b = l.nodes[b].beside[side] {
			if gap := l.position(b) - position; gap*gap >= reach {
				break
			}
			if squaredDistance(centre, l.centres[b*l.d:]) >= reach {
				continue
			}
			if c := l.cost(a, b); c < cost {
				best, cost, reach = b, c, c*stretch
			}
		}
	}
	return best, cost
}

// join merges two clusters, and returns the place of the result.
func (l *line) join(a, b int) int {
	if l.position(a) > l.position(b) {
		a, b = b, a
	}
	l.nodes[a].weight += l.nodes[b].weight
	moveToward(l.centre(a), l.centre(b), l.nodes[b].weight/l.nodes[a].weight)
	l.link(l.nodes[b].beside[0], l.nodes[b].beside[1])

	below, above := l.nodes[a].beside[0], l.nodes[a].beside[1]
	l.link(below, above)
	for above != none && l.position(above) < l.position(a) {
		below, above = above, l.nodes[above].beside[1]
	}
	l.link(below, a)
	l.link(a, above)
	return a
}

func (l *line) link(below, above int) {
	if below != none {
		l.nodes[below].beside[1] = above
	}
	if above != none {
		l.nodes[above].beside[0] = below
	}
}
