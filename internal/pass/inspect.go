package pass

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/rows"
)

func emptyColumns(columns []Column) []Column {
	for j := range columns {
		columns[j] = Column{Min: math.Inf(1), Max: math.Inf(-1)}
	}
	return columns
}

func (c *Column) merge(other Column) {
	*c = Column{Min: min(c.Min, other.Min), Max: max(c.Max, other.Max), Missing: c.Missing + other.Missing}
}

// inspect checks every tile, and finds the total weight and the columns' ranges.
func (t *Data) inspect(ctx context.Context) error {
	set, _ := kernel.Active()
	t.columns = emptyColumns(make([]Column, t.d))
	cut := t.partition(2 * float64(t.d))
	weights := make([]float64, cut.blocks)
	var mu sync.Mutex
	err := parallel.For(ctx, 0, cut.blocks, func(_, block int) error {
		w := borrowWorker()
		defer w.release()
		w.columns = emptyColumns(lists.Resize(w.columns, t.d))
		from, to := cut.tilesOf(block)
		for i := from; i < to; i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			f, err := w.fetchChecked(set, t, i, to, w.columns)
			if err != nil {
				return err
			}
			_, _, weight := set.Extent(f.weights)
			weights[block] += weight
			if t.gaps != nil {
				t.gaps[i] = f.gaps
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for j, c := range w.columns {
			t.columns[j].merge(c)
		}
		return nil
	})
	t.weight = floats.Sum(weights)
	return err
}

// fetchChecked returns tile i of an origin, ready for a pass. It widens columns, if there
// are any, to take in the tile.
func (r *reader) fetchChecked(set *kernel.Set, t *Data, i, limit int, columns []Column) (tile, error) {
	f, err := r.fetch(set, t, i, limit)
	if err != nil {
		return f, err
	}
	valid, complete, allCount := true, true, true
	if f.weighted {
		low, high, sum := set.Extent(f.weights)
		valid, allCount = low >= 0 && high <= rows.MaxMagnitude && !math.IsNaN(sum), low > 0
	}
	for j := range t.d {
		line := f.x.Line(j)
		low, high, sum := set.Extent(line)
		all := Column{Min: low, Max: high}
		if math.IsNaN(sum) {
			all, complete = describe(line[:f.rows], unitWeights(f.rows)), false
		}
		valid = valid && all.Min >= -rows.MaxMagnitude && all.Max <= rows.MaxMagnitude
		if columns != nil {
			if !allCount {
				all = describe(line[:f.rows], f.weights)
			}
			columns[j].merge(all)
		}
	}
	if !valid && !t.origin.trusted {
		return f, f.firstFault(t.first)
	}
	if !complete {
		f.gaps = takeGaps(set, f.x)
	}
	return f, nil
}

// describe returns the Column of the values of positive weight.
func describe(line, weights []float64) Column {
	c := Column{Min: math.Inf(1), Max: math.Inf(-1)}
	for i, v := range line {
		switch {
		case weights[i] == 0:
		case math.IsNaN(v):
			c.Missing++
		case v < c.Min || v > c.Max:
			c.Min, c.Max = min(c.Min, v), max(c.Max, v)
		}
	}
	return c
}

// firstFault names the first weight or value that is out of range. The process's rows begin
// at offset in the whole table.
func (f *tile) firstFault(offset int) error {
	for i, w := range f.weights[:f.rows] {
		row := rows.Row(offset + f.first + i)
		if !(w >= 0 && w <= rows.MaxMagnitude) {
			return rows.Errorf("%v has the weight %g: want a number from 0 to %g", row, w, rows.MaxMagnitude)
		}
		for j := range f.x.Count {
			if v := f.x.Line(j)[i]; math.Abs(v) > rows.MaxMagnitude {
				return rows.Errorf("%v, %v holds %g: want a number of size at most %g", row, rows.Column(j), v, rows.MaxMagnitude)
			}
		}
	}
	return nil
}
