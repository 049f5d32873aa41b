package gibbs

import (
	"slices"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// batchRows are summed at a time, which keeps them in the cache.
const batchRows = 4 * kernel.Strip

// A batch is the scratch space in which chosen rows are summed by the vector kernels.
type batch struct {
	members              [][]int32 // of each cluster
	picked               []int32
	lines, weights, work []float64
	first                []float64
	part                 rows.Moments
}

func (m *model) newBatch() batch {
	return batch{
		lines: kernel.Aligned(m.d * batchRows), weights: kernel.Aligned(batchRows), work: kernel.Aligned(kernel.ScatterWork * batchRows),
		first: make([]float64, m.d), part: m.noRows(),
	}
}

// sum sets the cluster's moments to those of the rows, which are in ascending order.
func (c *chain) sum(k *cluster, members []int32) {
	k.empty()
	for chunk := range slices.Chunk(members, batchRows) {
		switch {
		case len(chunk) <= 2:
			for _, i := range chunk {
				k.add(c.row(int(i)), 1)
			}
		case k.Count == 0:
			c.sumBatch(&k.Moments, chunk)
		default:
			c.sumBatch(&c.batch.part, chunk)
			k.Add(c.batch.part, 1)
		}
	}
}

// sumBatch sets m to the moments of at most batchRows rows. It takes their mean first, so that no digits cancel.
func (c *chain) sumBatch(m *rows.Moments, members []int32) {
	b := &c.batch
	b.picked = append(b.picked[:0], members...)
	for len(b.picked)%kernel.Vector != 0 {
		b.picked = append(b.picked, members[len(members)-1])
	}
	weights := b.weights[:len(b.picked)]
	for i := range members {
		weights[i] = 1
	}
	clear(weights[len(members):])
	x := kernel.Lines{Data: b.lines, Stride: batchRows, Count: c.d, Len: len(b.picked)}
	c.kernels.Transpose(x, c.x, c.d, b.picked)

	m.Count = float64(len(members))
	for j := range m.Mean {
		m.Mean[j] = linalg.Dot(weights, x.Line(j)) / m.Count
	}
	if clear(m.Scatter); c.form != priors.Full {
		c.kernels.ScatterDiagonal(b.first, m.Scatter, &x, m.Mean, weights)
		return
	}
	c.kernels.Scatter(b.first, m.Scatter, &x, m.Mean, weights, b.work)
	linalg.Mirror(m.Scatter, c.d)
}
