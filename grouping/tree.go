package grouping

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// A Tree joins K components, two nodes at a time, until one is left. Nodes 0 to K-1 are
// the components, and join i makes node K+i.
type Tree struct {
	Joins []Join `json:"joins"` // in ascending order of Separation

	// Clusters is the number of clusters in the default cut.
	Clusters int `json:"clusters"`

	// Alternatives are other numbers of clusters that are nearly as good, the best first.
	Alternatives []int `json:"alternatives,omitempty"`
}

// A Join makes one node of two.
type Join struct {
	Left  int `json:"left"`
	Right int `json:"right"`

	// Separation is the case for keeping the two apart, as a multiple of what it takes:
	// the default cut makes the joins that are below 1.
	Separation float64 `json:"separation"`
}

// Components returns the number of components, K.
func (t *Tree) Components() int { return len(t.Joins) + 1 }

// Default returns the cluster of each component in the default cut, or nil if the tree is
// not valid.
func (t *Tree) Default() []int {
	clusters, _ := t.Cut(t.Clusters)
	return clusters
}

// Cut returns the cluster of each component when there are exactly n clusters. They are
// numbered in the order of their first components.
func (t *Tree) Cut(n int) ([]int, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	k := t.Components()
	if n < 1 || n > k {
		return nil, fmt.Errorf("cannot group the components into %d clusters: want from 1 to %d", n, k)
	}
	top := lists.UpTo(2*k - n)
	for i, join := range slices.Backward(t.Joins[:k-n]) {
		top[join.Left], top[join.Right] = top[k+i], top[k+i]
	}
	clusters, numbers := top[:k:k], make(map[int]int, n)
	for c, node := range clusters {
		if _, seen := numbers[node]; !seen {
			numbers[node] = len(numbers)
		}
		clusters[c] = numbers[node]
	}
	return clusters, nil
}

// Validate returns an error unless the fields describe a tree. Group's always do.
func (t *Tree) Validate() error {
	k, previous := t.Components(), 0.0
	joined := make([]bool, 2*k)
	for i, join := range t.Joins {
		for _, node := range []int{join.Left, join.Right} {
			if node < 0 || node >= k+i || joined[node] {
				return fmt.Errorf("join %d of the tree takes node %d, which does not exist or is already joined", i, node)
			}
			joined[node] = true
		}
		if !(join.Separation >= previous) || math.IsInf(join.Separation, 0) {
			return fmt.Errorf("join %d of the tree has a separation of %g: want a finite number of at least %g", i, join.Separation, previous)
		}
		previous = join.Separation
	}
	for _, n := range append([]int{t.Clusters}, t.Alternatives...) {
		if n < 1 || n > k {
			return fmt.Errorf("the tree names a cut into %d clusters: want from 1 to %d", n, k)
		}
	}
	return nil
}

// An edge joins the groups that hold two components.
type edge struct {
	a, b       int
	separation float64
}

// newTree returns the tree of edges that span the components.
func newTree(edges []edge) *Tree {
	slices.SortStableFunc(edges, func(e, f edge) int { return cmp.Compare(e.separation, f.separation) })
	k := len(edges) + 1
	t := &Tree{Joins: make([]Join, k-1), Clusters: k}
	groups, node := lists.Groups(lists.UpTo(k)), lists.UpTo(k)
	for i, e := range edges {
		a, b := node[groups[e.a]], node[groups[e.b]]
		t.Joins[i] = Join{Left: min(a, b), Right: max(a, b), Separation: e.separation}
		groups.Merge(e.a, e.b)
		node[groups[e.a]] = k + i
		if e.separation < 1 {
			t.Clusters--
		}
	}
	t.findAlternatives()
	return t
}

// findAlternatives names at most one finer and one coarser cut: of those that a threshold
// within a factor of doubt would give, the one that holds over the widest range of thresholds.
func (t *Tree) findAlternatives() {
	k := t.Components()
	span := func(n int) float64 {
		low, high := 1/doubt, doubt
		if n < k {
			low = max(low, t.Joins[k-n-1].Separation)
		}
		if n > 1 {
			high = min(high, t.Joins[k-n].Separation)
		}
		return high / low
	}
	wider := func(m, n int) int { return cmp.Compare(span(m), span(n)) }
	counts := lists.UpTo(k + 1)
	for _, side := range [][]int{counts[1:t.Clusters], counts[t.Clusters+1:]} {
		if len(side) > 0 && span(slices.MaxFunc(side, wider)) > 1 {
			t.Alternatives = append(t.Alternatives, slices.MaxFunc(side, wider))
		}
	}
	slices.SortStableFunc(t.Alternatives, func(m, n int) int { return wider(n, m) })
}
