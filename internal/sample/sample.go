// Package sample holds a bounded number of rows in memory, for the work that cannot be done
// from summaries: quantiles, seeding and trying out moves. Rows are chosen by their index in
// the whole table, so a sample is the same in memory, from a stream and on every process.
package sample

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
)

// Rows is a set of rows, all of positive weight.
type Rows struct {
	D       int
	X       []float64 // row after row
	Weights []float64
	Labels  []int // nil if no row is confined to a component
	Side    *Rows // the side columns of the same rows, or nil
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Weights) }

// Row returns row i.
func (r *Rows) Row(i int) []float64 { return r.X[i*r.D : (i+1)*r.D] }

// Data returns the rows in the form that passes run over.
func (r *Rows) Data() *pass.Data {
	if r.Side == nil {
		return pass.FromRows(r.X, r.D, r.Weights, r.Labels)
	}
	x := make([]float64, 0, len(r.X)+len(r.Side.X))
	for i := range r.Len() {
		x = append(append(x, r.Row(i)...), r.Side.Row(i)...)
	}
	return pass.FromRowsBeside(x, r.D+r.Side.D, r.Side.D, r.Weights, r.Labels)
}

// splitSide moves all but the first d columns to Side.
func (r *Rows) splitSide(d int) {
	r.Side = &Rows{D: r.D - d, Weights: r.Weights}
	x := make([]float64, 0, r.Len()*d)
	for i := range r.Len() {
		x, r.Side.X = append(x, r.Row(i)[:d]...), append(r.Side.X, r.Row(i)[d:]...)
	}
	r.D, r.X = d, x
}

// Subset returns a copy of the given rows.
func (r *Rows) Subset(indices []int) *Rows {
	x := make([]float64, 0, len(indices)*r.D)
	for _, i := range indices {
		x = append(x, r.Row(i)...)
	}
	some := &Rows{D: r.D, X: x, Weights: lists.Pick(r.Weights, indices), Labels: lists.Pick(r.Labels, indices)}
	if r.Side != nil {
		some.Side = r.Side.Subset(indices)
		some.Side.Weights = some.Weights
	}
	return some
}

// Where returns the rows that keep accepts, without a copy if that is all of them.
func (r *Rows) Where(keep func(i int) bool) *Rows {
	indices := make([]int, 0, r.Len())
	for i := range r.Len() {
		if keep(i) {
			indices = append(indices, i)
		}
	}
	if len(indices) == r.Len() {
		return r
	}
	return r.Subset(indices)
}

// Thin returns at most n of the rows.
func (r *Rows) Thin(n int, seed uint64) *Rows {
	if r.Len() <= n {
		return r
	}
	return r.Subset(Stratified(r.Len(), n, seed))
}

// Filled returns the rows with each missing value replaced by the fill for its column.
func (r *Rows) Filled(fill []float64) *Rows {
	if !math.IsNaN(floats.Sum(r.X)) { // values are too small to overflow a sum
		return r
	}
	filled := *r
	filled.X = slices.Clone(r.X)
	for i, x := range filled.X {
		if math.IsNaN(x) {
			filled.X[i] = fill[i%r.D]
		}
	}
	return &filled
}

// Stratified returns one random index from each of n equal stretches of [0, total), so
// that a sorted table is covered evenly.
func Stratified(total, n int, seed uint64) []int {
	if total <= n {
		return lists.UpTo(total)
	}
	indices := make([]int, n)
	for i := range indices {
		low, high := i*total/n, (i+1)*total/n
		indices[i] = low + int(special.Uniform(seed, i)*float64(high-low))
	}
	return indices
}

// Gather returns the rows at the given ascending indices, less those of weight zero.
func Gather(ctx context.Context, data *pass.Data, indices []int) (*Rows, error) {
	x, weights, labels, err := data.Gather(ctx, indices)
	if err != nil {
		return nil, err
	}
	_, d := data.Dims()
	rows := &Rows{D: d + data.Side(), X: x, Weights: weights, Labels: labels}
	if data.Side() > 0 {
		rows.splitSide(d)
	}
	if !slices.Contains(weights, 0) {
		return rows, nil
	}
	return rows.Where(func(i int) bool { return weights[i] > 0 }), nil
}

// Draw returns about n rows, or all if there are no more. Rows keep their weights.
func Draw(ctx context.Context, data *pass.Data, n int, seed uint64) (*Rows, error) {
	total, d := data.Dims()
	rows, err := Gather(ctx, data, Stratified(total, n, seed))
	if err != nil || total <= n || 2*rows.Len() >= n {
		return rows, err
	}

	// Most rows have no weight, so look among the others.
	flat := &pass.Scorer{Components: []pass.Component{{Mean: make([]float64, d), Whiten: slices.Repeat([]float64{1e-150}, d)}}}
	indices, err := Highest(ctx, data, flat, n, 1, func(dst []float64, tile *pass.Tile) {
		for i := range dst {
			dst[i] = special.Uniform(seed, tile.First+i)
		}
	})
	if err != nil {
		return nil, err
	}
	return Gather(ctx, data, indices)
}

// Highest returns, in ascending order, the indices of the n rows of positive weight with
// the highest priority. It takes one pass and memory in proportion to n.
func Highest(ctx context.Context, data *pass.Data, scorer *pass.Scorer, n, threads int, prioritize func(dst []float64, tile *pass.Tile)) ([]int, error) {
	var (
		lock sync.Mutex
		best = leaders{size: n, bar: math.Inf(-1)}
	)
	err := data.Scan(ctx, scorer, threads, func(tile *pass.Tile) {
		priorities := make([]float64, tile.Rows)
		prioritize(priorities, tile)
		lock.Lock()
		defer lock.Unlock()
		for i, p := range priorities {
			if tile.Weight == nil || tile.Weight[i] > 0 {
				best.offer(tile.First+i, p)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return best.ofAllProcesses(data)
}
