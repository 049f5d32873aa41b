package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// blockValues is about how many responsibilities are held at a time.
const blockValues = 1 << 18

// A Classification says how sharply a model divides some rows. Each row is assigned to its most
// probable class. The classes are the clusters, and then the noise if there is any.
type Classification struct {
	// Entropy is 1 + Σ r log r / (N log K): 1 if every row is certain, and 0 if none says
	// anything. With one class it is 1.
	Entropy float64

	// Counts is the weight of the rows that are assigned to each class.
	Counts []float64

	// Smallest is the least share of the rows that a cluster is assigned.
	Smallest float64

	// Joint has, for the rows assigned to class i, the sum of their probabilities of class j.
	Joint *mat.Dense
}

// Average returns the mean probability of class j among the rows assigned to class i, or NaN if
// there are none.
func (c *Classification) Average(i, j int) float64 { return c.Joint.At(i, j) / c.Counts[i] }

// Classify returns the classification of the rows of x. Nil weights are all 1.
func Classify(ctx context.Context, density mixture.Density, x mat.Matrix, weights []float64) (*Classification, error) {
	data, err := newRowSet(x, weights)
	if err != nil {
		return nil, err
	}
	return data.classify(ctx, density, func(int, int) {})
}

// classify also tells visit the class of each row.
func (r rowSet) classify(ctx context.Context, density mixture.Density, visit func(row, class int)) (*Classification, error) {
	c, all, size := &Classification{}, lists.UpTo(r.len()), max(blockValues/density.Len(), 1)
	var resp mat.Dense
	var entropy float64
	for block := range slices.Chunk(all, size) {
		resp.Reset()
		if err := density.Responsibilities(ctx, &resp, linalg.PickRows(r.x, block)); err != nil {
			return nil, rows.Locate(err, nil, block[0])
		}
		if _, k := resp.Dims(); c.Joint == nil {
			c.Joint, c.Counts = mat.NewDense(k, k, nil), make([]float64, k)
		}
		for i, row := range block {
			probabilities, weight := resp.RawRowView(i), lists.Weight(r.weights, row)
			class := floats.MaxIdx(probabilities)
			floats.AddScaled(c.Joint.RawRowView(class), weight, probabilities)
			c.Counts[class] += weight
			entropy += weight * stat.Entropy(probabilities)
			visit(row, class)
		}
	}
	total := floats.Sum(c.Counts)
	c.Entropy, c.Smallest = 1, floats.Min(c.Counts[:density.Len()])/total
	if k := len(c.Counts); k > 1 {
		c.Entropy -= entropy / (total * math.Log(float64(k)))
	}
	return c, nil
}

// Classify gives a Classification to the cells of the given structures, or to all if none is
// given. The rows are those of the sweep.
func (t *Table) Classify(ctx context.Context, x mat.Matrix, weights []float64, threads int, structures ...mixture.Structure) error {
	data, err := newRowSet(x, weights)
	if err != nil {
		return err
	}
	cells := slices.DeleteFunc(t.fitted(), func(c *Cell) bool { return structures != nil && !slices.Contains(structures, c.Structure) })
	return parallel.For(ctx, threads, len(cells), func(_, i int) (err error) {
		cells[i].Classification, err = data.classify(ctx, cells[i].Fit.Density().WithThreads(1), func(int, int) {})
		return err
	})
}
