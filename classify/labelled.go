package classify

import (
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
)

// A labelled is a set of rows of positive weight, in which every class occurs.
type labelled struct {
	x       *mat.Dense
	weights []float64
	class   []int
	names   []string
	rows    []int // where each row is in the caller's data
}

// newLabelled returns the chosen rows.
func newLabelled(x mat.Matrix, labels []string, weights []float64, chosen []int) *labelled {
	set := &labelled{x: linalg.PickRows(x, chosen), weights: lists.Pick(weights, chosen), rows: chosen}
	labels = lists.Pick(labels, chosen)
	set.names, set.class = lists.Distinct(labels), lists.Compact(labels)
	return set
}

func (set *labelled) data() *pass.Data {
	raw := set.x.RawMatrix()
	return pass.FromRows(raw.Data, raw.Cols, set.weights, nil)
}

// members returns the rows of each class.
func (set *labelled) members() [][]int { return lists.Members(set.class, len(set.names)) }
