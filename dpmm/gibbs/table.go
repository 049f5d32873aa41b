package gibbs

import (
	"github.com/gmm/gmm/internal/kernel"
)

// A table holds the rows that all chains share: one after another, and again in tiles of
// kernel.Strip rows, column by column, for the vector kernels.
type table struct {
	columns  int
	x, tiles []float64
	kernels  *kernel.Set
}

func newTable(x []float64, d int) (*table, error) {
	kernels, err := kernel.Active()
	n := len(x) / d
	t := &table{columns: d, x: x, tiles: kernel.Aligned(kernel.InStrips(n) * d), kernels: kernels}
	for i := range len(t.tiles) / d {
		lines := t.tile(i / kernel.Strip)
		for j, value := range t.row(min(i, n-1)) {
			lines.Line(j)[i%kernel.Strip] = value
		}
	}
	return t, err
}

func (t *table) row(i int) []float64 { return t.x[i*t.columns : (i+1)*t.columns] }

func (t *table) tile(index int) kernel.Lines {
	size := kernel.Strip * t.columns
	return kernel.Lines{Data: t.tiles[index*size:][:size], Stride: kernel.Strip, Count: t.columns, Len: kernel.Strip}
}

// score sets the cluster's scores for joining it to those of a tile's rows. It must have a
// full factor.
func (t *table) score(k *cluster, tile int) {
	lines := t.tile(tile)
	t.kernels.Triangular(k.scores[:], &lines, k.centre, k.join.factor.whiten, 0)
	k.exponents = k.scores
	t.kernels.Log1p(k.scores[:], -2*k.join.c, -k.join.power, k.join.offset)
	k.scored = tile
}
