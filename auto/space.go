package auto

import (
	"context"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/transform"
)

// A Space is how rows are put to the components: each value is spread over its cell, and the row
// is then encoded.
//
// A rounded value stands for a cell. Its density at the centre would let a logarithm win nats that
// are not there, by stretching the cells around a pile of equal values. A value drawn from within
// the cell has an expected log density that bounds the cell's probability from below, under any
// transform (Theis, van den Oord and Bethge 2016). So bounds in different spaces can be compared.
type Space struct {
	Encoding *mixture.Encoding

	// Cells has the width over which each column's values are spread, or 0 where they are left as
	// they are. The draw follows from the row's values alone, so equal rows stay equal, and
	// neither the order of the rows nor their division among processes matters.
	Cells []float64

	inPlace bool // its rows are for a low-rank fit
}

func newSpace(columns []mixture.Column, shares *transform.LogRatios, cells []float64) (Space, error) {
	encoding, err := mixture.NewEncoding(columns, shares)
	return Space{Encoding: encoding, Cells: cells}, err
}

// isPlain reports whether rows are left as they are.
func (s Space) isPlain() bool { return s.Encoding.IsIdentity() && slices.Max(s.Cells) == 0 }

// transforms reports whether any column has a Jacobian.
func (s Space) transforms() bool {
	return s.Encoding.Shares() != nil || slices.ContainsFunc(s.Encoding.Columns(), isTransformed)
}

func isTransformed(c mixture.Column) bool { return !c.Transform.IsIdentity() }

func (s Space) equals(other Space) bool {
	return slices.Equal(s.Cells, other.Cells) && reflect.DeepEqual(s.Encoding.Columns(), other.Encoding.Columns())
}

// locate puts the column that an error about the space names in the data's terms.
func (s Space) locate(err error) error { return rows.InColumns(err, s.Encoding.Sources()) }

// load holds encoded rows in the form that their fit passes over.
func (s Space) load(encoded mat.Matrix, weights []float64) (_ rows.Source, err error) {
	side := len(s.Encoding.Codes())
	if s.Encoding.Numeric() == 0 {
		side = 0
	}
	var data *pass.Data
	if s.inPlace {
		data, err = pass.View(encoded, weights)
	} else {
		data, err = pass.LoadBeside(encoded, weights, side)
	}
	if err != nil {
		return nil, s.locate(err)
	}
	return data.Source(), nil
}

// width returns the number of columns in the space.
func (s Space) width() int { return s.Encoding.Numeric() + len(s.Encoding.Codes()) }

// encode stores the encoding of the row-major x in dst, and any log Jacobians in logJacobians.
func (s Space) encode(dst, x, logJacobians []float64) {
	d, width, columns := s.Encoding.Dim(), s.width(), s.Encoding.Columns()
	spread, anyCells := make([]float64, d), slices.Max(s.Cells) > 0
	for i := range len(x) / d {
		if copy(spread, x[i*d:]); anyCells {
			spreadOverCells(spread, s.Cells, columns, hashRow(spread))
		}
		if logJacobian := s.Encoding.Encode(dst[i*width:][:width], spread); logJacobians != nil {
			logJacobians[i] = logJacobian
		}
	}
}

// spreadOverCells moves each value of a row, but for those in piles, to some place in its cell.
func spreadOverCells(row, cells []float64, columns []mixture.Column, key uint64) {
	for j, cell := range cells {
		if cell > 0 && !slices.Contains(columns[j].Piles, row[j]) {
			row[j] += cell * (special.Uniform(key, j) - 0.5)
		}
	}
}

func hashRow(row []float64) (key uint64) {
	for _, v := range row {
		if math.IsNaN(v) {
			v = math.Inf(1) // NaN has many patterns of bits
		}
		key = special.Mix(key ^ math.Float64bits(v+0)) // and zero has two
	}
	return key
}

// ofMatrix is of for all the rows of x, of which it returns a copy even in a plain space.
func (s Space) ofMatrix(x mat.Matrix) (encoded *mat.Dense, logJacobians []float64) {
	n, d := x.Dims()
	z, logJacobians := s.of(&sample.Rows{D: d, X: mat.DenseCopyOf(x).RawMatrix().Data}, 1)
	return mat.NewDense(n, z.D, z.X), logJacobians
}

// of returns some rows in the space, and the log Jacobian of each.
func (s Space) of(some *sample.Rows, threads int) (encoded *sample.Rows, logJacobians []float64) {
	const batchValues = 1 << 18 // repay handing them to a thread
	n := len(some.X) / some.D
	if logJacobians = make([]float64, n); s.isPlain() {
		return some, logJacobians
	}
	encoded = &sample.Rows{D: s.width(), X: make([]float64, n*s.width()), Weights: some.Weights}
	step := max(1, batchValues/some.D)
	_ = parallel.For(context.Background(), threads, (n+step-1)/step, func(_, batch int) error { // nothing can fail
		from, to := batch*step, min(n, (batch+1)*step)
		s.encode(encoded.X[from*encoded.D:], some.X[from*some.D:to*some.D], logJacobians[from:])
		return nil
	})
	return encoded, logJacobians
}

// An encodedSource is a source whose rows are encoded as they are read.
type encodedSource struct {
	rows.Source
	space Space
}

func (e encodedSource) Dims() (n, d int) {
	n, _ = e.Source.Dims()
	return n, e.space.width()
}

func (e encodedSource) ReadRows(dst []float64, first int) error {
	x := make([]float64, len(dst)/e.space.width()*e.space.Encoding.Dim())
	err := e.Source.ReadRows(x, first)
	e.space.encode(dst, x, nil)
	return err
}

// ReadWeights implements [rows.Weighted].
func (e encodedSource) ReadWeights(dst []float64, first int) error {
	if weighted, ok := e.Source.(rows.Weighted); ok {
		return weighted.ReadWeights(dst, first)
	}
	lists.Fill(dst, 1)
	return nil
}

// Group implements [rows.Shard].
func (e encodedSource) Group() rows.Group {
	if shard, ok := e.Source.(rows.Shard); ok {
		return shard.Group()
	}
	return nil
}
