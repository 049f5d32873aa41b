package pass

import (
	"context"

	"github.com/gmm/gmm/rows"
)

// Source returns the table as a source that Open turns back into it, weights and all, without
// a copy. That lets one estimator hand its data to another.
func (t *Data) Source() rows.Source { return opened{t} }

type opened struct{ *Data }

func (o opened) Dims() (rows, columns int) { return o.total, o.width() }

func (o opened) ReadRows(dst []float64, first int) error {
	_, d := o.Dims()
	indices := make([]int, len(dst)/d)
	for i := range indices {
		indices[i] = first + i
	}
	x, _, _, err := o.Gather(context.Background(), indices)
	copy(dst, x)
	return err
}
