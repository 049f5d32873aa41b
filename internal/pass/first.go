// Package pass scores rows against a set of components and summarises them.
package pass

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/rows"
)

// Data is a checked table.
type Data struct {
	x, w   []float64
	labels []int
	n, d   int
}

// Load copies and checks x.
func Load(x mat.Matrix, weights []float64) (*Data, error) {
	if x == nil {
		return nil, errors.New("the data have no rows")
	}
	n, d := x.Dims()
	if n == 0 || d == 0 {
		return nil, errors.New("the data have no rows")
	}
	if weights != nil && len(weights) != n {
		return nil, fmt.Errorf("there are %d weights for %d rows", len(weights), n)
	}
	for i, w := range weights {
		if !(w >= 0 && w <= 1e150) {
			return nil, fmt.Errorf("row %d has the weight %v", i+1, w)
		}
	}
	v := mat.DenseCopyOf(x).RawMatrix().Data
	for i, a := range v {
		if math.Abs(a) > 1e150 {
			return nil, fmt.Errorf("row %d, column %d holds %v", i/d+1, i%d+1, a)
		}
	}
	return FromRows(v, d, slices.Clone(weights), nil), nil
}

// Open checks a source.
func Open(_ context.Context, src rows.Source) (*Data, error) {
	n, d := src.Dims()
	x := make([]float64, n*d)
	if err := src.ReadRows(x, 0); err != nil {
		return nil, err
	}
	var w []float64
	if s, ok := src.(rows.Weighted); ok {
		w = make([]float64, n)
		if err := s.ReadWeights(w, 0); err != nil {
			return nil, err
		}
	}
	return Load(mat.NewDense(n, d, x), w)
}

// FromRows wraps checked rows.
func FromRows(x []float64, d int, weights []float64, labels []int) *Data {
	return &Data{x: slices.Clone(x), w: weights, labels: labels, n: len(x) / d, d: d}
}

// WithLabels confines rows to components.
func (t *Data) WithLabels(labels []int) (*Data, error) {
	if len(labels) != t.n {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), t.n)
	}
	c := *t
	c.labels = labels
	return &c, nil
}

// Dims returns the size of the table.
func (t *Data) Dims() (rows, columns int) { return t.n, t.d }

// InMemory reports whether the rows are held in memory.
func (t *Data) InMemory() bool { return true }

func (t *Data) weight(i int) float64 {
	if t.w == nil {
		return 1
	}
	return t.w[i]
}

// Weight returns the total weight.
func (t *Data) Weight() (sum float64) {
	for i := range t.n {
		sum += t.weight(i)
	}
	return sum
}

// Columns describes the columns.
func (t *Data) Columns() []Column {
	cs := slices.Repeat([]Column{{Min: math.Inf(1), Max: math.Inf(-1)}}, t.d)
	for i, v := range t.x {
		switch c := &cs[i%t.d]; {
		case t.weight(i/t.d) == 0:
		case math.IsNaN(v):
			c.Missing++
		default:
			c.Min, c.Max = min(c.Min, v), max(c.Max, v)
		}
	}
	return cs
}

// Gather returns chosen rows.
func (t *Data) Gather(_ context.Context, indices []int) (x, weights []float64, labels []int, err error) {
	for _, i := range indices {
		x, weights = append(x, t.x[i*t.d:][:t.d]...), append(weights, t.weight(i))
		if t.labels != nil {
			labels = append(labels, t.labels[i])
		}
	}
	return x, weights, labels, nil
}

// Exchange returns the values of each process.
func (t *Data) Exchange(values []float64) ([][]float64, error) { return [][]float64{values}, nil }

// Summarize makes one pass.
func (t *Data) Summarize(ctx context.Context, s *Scorer, req Request) (*Summary, error) {
	size := t.d * t.d
	if req.Diagonal {
		size = t.d
	}
	sum := &Summary{}
	for _, c := range s.Components {
		sum.Moments = append(sum.Moments, rows.Moments{Mean: slices.Clone(c.Mean), Scatter: make([]float64, size)})
	}
	err := t.Scan(ctx, s, 1, func(tile *Tile) {
		for i := range tile.Rows {
			w, top := t.weight(tile.First+i), 0.0
			if w == 0 {
				continue
			}
			for k := range s.scores() {
				r := tile.Resp[k*tile.Stride+i]
				top = max(top, r)
				if k == len(s.Components) {
					sum.Noise += w * r
				} else if r > 1e-200 {
					sum.Moments[k].Add(rows.Moments{Count: w * r, Mean: t.x[(tile.First+i)*t.d:][:t.d]}, 1)
				}
			}
			sum.LogNormalizer += w * tile.LogNormalizer[i]
			sum.LogMax += w * math.Log(top)
		}
	})
	return sum, err
}

// Scan visits the tiles.
func (t *Data) Scan(ctx context.Context, s *Scorer, _ int, visit func(*Tile)) error {
	const size = 128
	scores, resp, norm := make([]float64, s.scores()), make([]float64, size*s.scores()), make([]float64, size)
	for first := 0; first < t.n && ctx.Err() == nil; first += size {
		n := min(size, t.n-first)
		for i := range n {
			norm[i] = s.ScoreRow(scores, t.x[(first+i)*t.d:][:t.d])
			best := slices.Index(scores, slices.Max(scores))
			hard := s.Hard
			if t.labels != nil && t.labels[first+i] >= 0 {
				best, hard = t.labels[first+i], true
				norm[i] = scores[best]
			}
			for k, v := range scores {
				if resp[k*size+i] = 0; !hard {
					resp[k*size+i] = math.Exp(v - norm[i])
				} else if k == best {
					resp[k*size+i] = 1
				}
			}
		}
		tile := &Tile{First: first, Rows: n, Stride: size, Resp: resp, LogNormalizer: norm[:n]}
		if t.w != nil {
			tile.Weight = t.w[first:][:n]
		}
		visit(tile)
	}
	return ctx.Err()
}

// Score is Scan for new rows.
func Score(ctx context.Context, x mat.Matrix, s *Scorer, threads int, visit func(*Tile)) error {
	if n, _ := x.Dims(); n == 0 {
		return nil
	}
	t, err := Load(x, nil)
	if err != nil {
		return err
	}
	return t.Scan(ctx, s, threads, visit)
}

// ScoreRow fills scores, unless it is nil, with the row's scores before normalising.
func (s *Scorer) ScoreRow(scores, x []float64) (logNormalizer float64) {
	if scores == nil {
		scores = make([]float64, s.scores())
	}
	d := len(x)
	for k, c := range s.Components {
		q := 0.0
		for i := range x {
			z := 0.0
			if len(c.Whiten) == d {
				z = c.Whiten[i] * (x[i] - c.Mean[i])
			} else {
				for j, w := range c.Whiten[i*d:][:i+1] {
					z += w * (x[j] - c.Mean[j])
				}
			}
			if s.Tails == IndependentStudent {
				q += (c.Dof + 1) * math.Log1p(z*z/c.Dof)
			} else {
				q += z * z
			}
		}
		if s.Tails == Student {
			q = (c.Dof + float64(d)) * math.Log1p(q/c.Dof)
		}
		scores[k] = c.Offset - q/2
	}
	if s.HasNoise {
		scores[len(s.Components)] = s.Noise
	}
	top, sum := slices.Max(scores), 0.0
	if s.Hard || math.IsInf(top, -1) {
		return top
	}
	for _, v := range scores {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum)
}
