package classify

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/rows"
)

// leastShare is the smallest share of a row that a component is given.
const leastShare = 1e-3

// A layout divides the classes into components.
type layout struct {
	classOf []int    // for each component, ascending
	parts   [][]part // for each row
	moments []rows.Moments
}

// A part is the share of a row that one component has.
type part struct {
	component int
	share     float64
}

// newLayout numbers the components that some row has a share in.
func newLayout(members [][]int, responsibilities []*mat.Dense) *layout {
	l := &layout{parts: make([][]part, len(slices.Concat(members...)))}
	for class, own := range members {
		numbers := map[int]int{}
		for m, i := range own {
			shares := []float64{1}
			if responsibilities[class] != nil {
				shares = responsibilities[class].RawRowView(m)
			}
			least := leastShare * slices.Max(shares)
			for k, share := range shares {
				if share < least {
					continue
				}
				if _, seen := numbers[k]; !seen {
					numbers[k], l.classOf = len(l.classOf), append(l.classOf, class)
				}
				l.parts[i] = append(l.parts[i], part{numbers[k], share})
			}
		}
	}
	return l
}

// componentsOf returns the range of a class's components.
func (l *layout) componentsOf(class int) (first, end int) {
	first, _ = slices.BinarySearch(l.classOf, class)
	end, _ = slices.BinarySearch(l.classOf, class+1)
	return first, end
}
