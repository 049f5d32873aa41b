package profile

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/sample"
)

// A sorter is the scratch memory for one column after another. Its zero value is ready.
type sorter struct {
	values, weights, gaps, widths, dealt []float64
	starts                               []int32
}

// eachColumn calls f on the columns side by side, with a sorter for each thread.
func eachColumn(ctx context.Context, some *sample.Rows, threads int, f func(s *sorter, j int) error) error {
	const batchValues = 2048 // repay handing their columns to a thread
	batch := max(1, batchValues/some.Len())
	batches := (some.D + batch - 1) / batch
	sorters := make([]sorter, parallel.Workers(threads, batches))
	return parallel.For(ctx, threads, batches, func(worker, b int) (err error) {
		for j := b * batch; j < min(some.D, (b+1)*batch) && err == nil; j++ {
			err = f(&sorters[worker], j)
		}
		return err
	})
}

// levels returns the distinct values of column j in ascending order, and the weight of each.
// They last until the next call.
func (s *sorter) levels(some *sample.Rows, j int) (values, weights []float64) {
	s.values, s.weights = lists.Resize(s.values, some.Len()), lists.Resize(s.weights, some.Len())
	all, unit := s.values[:0], true
	for i, w := range some.Weights {
		if x := some.X[i*some.D+j]; !math.IsNaN(x) {
			all, unit = append(all, x), unit && w == 1
		}
	}
	s.sort(all)
	values, weights = all[:0], s.weights[:0]
	for _, x := range all {
		if len(values) == 0 || x != values[len(values)-1] {
			values, weights = append(values, x), append(weights, 0)
		}
		weights[len(weights)-1]++
	}
	if unit {
		return values, weights
	}
	for i, w := range some.Weights {
		if level, found := slices.BinarySearchFunc(values, some.Row(i)[j], cmp.Compare); found {
			weights[level] += w - 1
		}
	}
	for level, w := range weights {
		weights[level] = max(w, 1e-16) // a tiny weight is lost in the sum above
	}
	return values, weights
}

// sort puts values that are not NaN in ascending order. It first deals them into even bins,
// which leaves few comparisons to make unless outliers stretch the bins.
func (s *sorter) sort(values []float64) {
	const crowded = 16 // values in a bin
	n := len(values)
	if n <= crowded {
		slices.Sort(values)
		return
	}
	low, high := floats.Min(values), floats.Max(values)
	if low == high {
		return
	}
	scale := min(float64(n-1)/(high-low), math.MaxFloat64)
	bin := func(x float64) int { return min(int((x-low)*scale), n-1) }
	s.starts, s.dealt = lists.Resize(s.starts, n+1), lists.Resize(s.dealt, n)
	starts, dealt := s.starts, s.dealt
	clear(starts)
	for _, x := range values {
		starts[bin(x)]++
	}
	for b := range n {
		starts[b+1] += starts[b]
	}
	for _, x := range values {
		b := bin(x)
		starts[b]--
		dealt[starts[b]] = x
	}
	for b := range n {
		if starts[b+1]-starts[b] > crowded {
			slices.Sort(dealt[starts[b]:starts[b+1]])
		}
	}
	for i, x := range dealt { // an insertion sort, in which no value goes far
		for ; i > 0 && values[i-1] > x; i-- {
			values[i] = values[i-1]
		}
		values[i] = x
	}
}

// sorted returns a copy of the values in ascending order.
func sorted(values []float64) []float64 {
	values = slices.Clone(values)
	new(sorter).sort(values)
	return values
}
