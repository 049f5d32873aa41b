package pass

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/rows"
)

// Data is a table whose values have been checked. It never changes, and any number of
// passes may run over it at once.
//
// If it was opened from a rows.Shard, its methods are about the whole table. Those that take
// a context are then collective, as is Exchange: every process must make the same calls in
// the same order, and an error in one is returned in all.
type Data struct {
	n, d           int // this process's rows, and the columns
	side           int // further columns, after those, which only a family looks at
	height, stride int // rows in a full tile, and the distance between its lines

	origin  *origin   // where to read rows, or nil if they are held in the fields below
	tiles   []float64 // one after another
	weights []float64 // padded with zeros; nil means ones
	gaps    []*gaps   // for each tile; nil for a complete one
	hints   *hints    // for sparse passes, whose results do not depend on them

	notes *sync.Map // see Note

	group        rows.Group
	first, total int // this process's first row in the whole table, and that table's rows

	scale    float64 // multiplies the weights in all that is reported
	weight   float64 // before scaling
	columns  []Column
	labels   []int // for the whole table
	topLabel int
}

func newData(from *origin, n, d int) *Data {
	t := &Data{origin: from, n: n, total: n, d: d, height: tileHeight(d), topLabel: -1, scale: 1, notes: new(sync.Map)}
	// The extra cache line keeps the lines of a tile from competing for the same cache sets.
	t.stride = kernel.InStrips(min(n, t.height)) + kernel.Vector
	return t
}

func (t *Data) beside(side int) *Data {
	t.d, t.side = t.d-side, side
	return t
}

// width returns the number of values in a row.
func (t *Data) width() int { return t.d + t.side }

// Side returns the number of side columns.
func (t *Data) Side() int { return t.side }

// Load checks x and copies it. NaN marks a missing value, and nil weights mean ones.
func Load(x mat.Matrix, weights []float64) (*Data, error) { return LoadBeside(x, weights, 0) }

// LoadBeside is Load for rows whose last columns are side columns, such as the codes of
// categories. They have no moments, and Dims does not count them.
func LoadBeside(x mat.Matrix, weights []float64, side int) (*Data, error) {
	t, err := unchecked(x, weights, side)
	if err != nil {
		return nil, err
	}
	if err := t.keep(); err != nil {
		return nil, err
	}
	return t.unlessWeightless()
}

// unchecked returns the table of x, whose values have yet to be inspected.
func unchecked(x mat.Matrix, weights []float64, side int) (*Data, error) {
	from, n, d := matrixOrigin(x)
	if err := checkShape(n, d-side); err != nil {
		return nil, err
	}
	if weights != nil && len(weights) != n {
		return nil, fmt.Errorf("there are %d weights for %d rows", len(weights), n)
	}
	if _, err := kernel.Active(); err != nil {
		return nil, err
	}
	from.weights = weights
	return newData(from, n, d).beside(side), nil
}

// FromRows copies row-major rows that are known to be valid, such as those from Gather.
// Weights and labels may be nil. It keeps the labels without copying them.
func FromRows(x []float64, d int, weights []float64, labels []int) *Data {
	return FromRowsBeside(x, d, 0, weights, labels)
}

// FromRowsBeside is FromRows for rows of d columns of which the last are side columns.
func FromRowsBeside(x []float64, d, side int, weights []float64, labels []int) *Data {
	t := newData(&origin{values: x, stride: d, weights: weights, trusted: true}, len(x)/d, d).beside(side)
	_ = t.keep() // trusted rows in memory cannot fail
	t.setLabels(labels)
	return t
}

// Open checks a source in one pass. Its rows are read again at each pass, and never held.
func Open(ctx context.Context, src rows.Source) (*Data, error) { return OpenBeside(ctx, src, 0) }

// OpenBeside is Open for rows whose last columns are side columns.
func OpenBeside(ctx context.Context, src rows.Source, side int) (*Data, error) {
	if o, ok := src.(opened); ok && o.side == side {
		return o.Data, nil
	}
	if src == nil {
		return nil, errNoRows
	}
	n, d := src.Dims()
	from := &origin{source: src}
	from.weighted, _ = src.(rows.Weighted)
	t := newData(from, n, d).beside(side)
	if shard, ok := src.(rows.Shard); ok {
		t.group = shard.Group()
	}
	if err := t.locate(); err != nil {
		return nil, err
	}
	if err := checkShape(t.total, t.d); err != nil {
		return nil, err
	}
	_, err := kernel.Active()
	if err == nil {
		err = t.inspect(ctx)
	}
	if err := t.poolInspections(err); err != nil {
		return nil, err
	}
	return t.unlessWeightless()
}

var errNoRows = errors.New("the data have no rows")

func checkShape(n, d int) error {
	switch {
	case n <= 0:
		return errNoRows
	case d <= 0:
		return errors.New("the data have no columns")
	case d > rows.MaxColumns:
		return fmt.Errorf("the data have %d columns, and the limit is %d", d, rows.MaxColumns)
	}
	return nil
}

func (t *Data) unlessWeightless() (*Data, error) {
	if t.weight == 0 {
		return nil, errors.New("all weights are zero")
	}
	return t, nil
}

// keep inspects the rows and holds them in memory.
func (t *Data) keep() error {
	t.tiles = kernel.Aligned(t.tileCount() * t.width() * t.stride)
	t.hints = new(hints)
	t.gaps = make([]*gaps, t.tileCount())
	if !slices.ContainsFunc(t.origin.weights, func(w float64) bool { return w != 1 }) {
		t.origin.weights = nil
	} else {
		t.weights = kernel.Aligned(kernel.InStrips(t.n))
		copy(t.weights, t.origin.weights)
	}
	err := t.inspect(context.Background())
	t.origin = nil
	return err
}

// WithLabels returns the same rows with a label each. A label k ≥ 0 confines its row to
// component k, and -1 leaves it free. Nil labels leave all rows free.
func (t *Data) WithLabels(labels []int) (*Data, error) {
	if labels != nil && len(labels) != t.total {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), t.total)
	}
	if i := slices.IndexFunc(labels, func(k int) bool { return k < -1 }); i >= 0 {
		return nil, rows.Errorf("%v has the label %d: want a component from 0, or -1 for none", rows.Row(i), labels[i])
	}
	return t.Labelled(slices.Clone(labels)), nil
}

// Labelled is WithLabels for labels that are known to be valid. It keeps them without a copy.
func (t *Data) Labelled(labels []int) *Data {
	labelled := *t
	labelled.setLabels(labels)
	return &labelled
}

func (t *Data) setLabels(labels []int) {
	t.labels, t.topLabel = labels, -1
	if len(labels) > 0 {
		t.topLabel = slices.Max(labels)
	}
}

// Dims returns the number of rows and of columns.
func (t *Data) Dims() (rows, columns int) { return t.total, t.d }

// Weight returns the total weight of the rows.
func (t *Data) Weight() float64 { return t.scale * t.weight }

// Scale returns the factor by which the weights have been multiplied.
func (t *Data) Scale() float64 { return t.scale }

// Scaled returns the same rows with every weight multiplied by a positive factor.
func (t *Data) Scaled(factor float64) *Data {
	scaled := *t
	scaled.scale *= factor
	return &scaled
}

// Note returns what find says of the table, and remembers it under the key for other fits of the
// same rows in memory. They must not change it.
func Note[T any](t *Data, key any, find func() (T, error)) (T, error) {
	if !t.InMemory() || t.labels != nil || t.scale != 1 {
		return find()
	}
	if found, known := t.notes.Load(key); known {
		return found.(T), nil
	}
	found, err := find()
	if err == nil {
		t.notes.Store(key, found)
	}
	return found, err
}

// InMemory reports whether the rows are held in memory.
func (t *Data) InMemory() bool { return t.origin == nil }

// Columns describes each column.
func (t *Data) Columns() []Column { return slices.Clone(t.columns) }
