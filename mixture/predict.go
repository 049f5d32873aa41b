package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/pass"
)

// A Prediction has one entry in each slice for each row.
type Prediction struct {
	Cluster     []int     // the most probable cluster, or NoiseCluster
	Probability []float64 // of that cluster
	LogDensity  []float64

	// Component is the most probable component of that cluster. It is nil unless some cluster
	// has several.
	Component []int
}

// Predict labels and scores the rows of x in parallel, without storing a probability for
// every row and component. A value that is infinite, or beyond ±1e150, is an error.
func (d *density) Predict(ctx context.Context, x mat.Matrix) (*Prediction, error) {
	n, err := countRows(x, d.dim)
	if err != nil {
		return nil, err
	}
	p := &Prediction{Cluster: make([]int, n), Probability: make([]float64, n), LogDensity: make([]float64, n)}
	err = d.scan(ctx, x, func(t *pass.Tile) {
		copy(p.LogDensity[t.First:], t.LogNormalizer[:t.Rows])
		best, probability := t.Likeliest(d.choices())
		copy(p.Probability[t.First:], probability)
		clusters := p.Cluster[t.First:][:len(best)]
		for i, k := range best {
			clusters[i] = int(k)
		}
		if d.noise != nil { // apart, so that the usual loop has no branch
			for i, k := range clusters {
				clusters[i] = d.cluster(k)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Responsibilities stores in dst the probability of each cluster given each row of x: Len
// columns, and then one for the noise if there is any. Each row sums to 1. An empty dst is
// resized; any other of the wrong shape panics.
func (d *density) Responsibilities(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	n, err := countRows(x, d.dim)
	if err != nil {
		return err
	}
	reuse(dst, n, d.choices())
	return d.scan(ctx, x, func(t *pass.Tile) {
		for i := range t.Rows {
			row := dst.RawRowView(t.First + i)
			for k := range row {
				row[k] = t.Resp[k*t.Stride+i]
			}
		}
	})
}

// reuse gives an empty dst a shape, and panics if any other lacks it.
func reuse(dst *mat.Dense, rows, columns int) {
	if r, c := dst.Dims(); r == 0 && rows > 0 {
		dst.ReuseAs(rows, columns)
	} else if r != rows || r > 0 && c != columns {
		panic(mat.ErrShape)
	}
}

// countRows returns the number of rows of x, which must have the given number of columns
// unless it is empty.
func countRows(x mat.Matrix, columns int) (int, error) {
	if dense, ok := x.(*mat.Dense); x == nil || ok && dense == nil {
		return 0, errors.New("the data are nil")
	}
	n, c := x.Dims()
	if n > 0 && c != columns {
		return 0, fmt.Errorf("the data have %d columns, want %d", c, columns)
	}
	return n, nil
}

// scan visits the tiles of x concurrently, with responsibilities that sum to 1 over the choices.
func (d *density) scan(ctx context.Context, x mat.Matrix, visit func(*pass.Tile)) error {
	if n, _ := x.Dims(); n == 0 {
		return ctx.Err()
	}
	return pass.Score(ctx, x, &d.scorer, d.threads, func(t *pass.Tile) {
		// Below this, the listed components' shares may have been rounded away.
		const faint = 1e-3
		if d.terms() > d.choices() {
			d.confine(t, faint)
		}
		d.rescore(t, x, d.posterior)
		visit(t)
	})
}

// confine conditions the responsibilities of a tile on the choices. A row in which those have a
// faint share loses its log density, so that it is scored again.
func (d *density) confine(t *pass.Tile, faint float64) {
	space := borrow(t.Rows)
	defer scratch.Put(space)
	mass := *space
	clear(mass)
	for k := range d.choices() {
		floats.Add(mass, t.Resp[k*t.Stride:][:t.Rows])
	}
	for k := range d.choices() {
		floats.Div(t.Resp[k*t.Stride:][:t.Rows], mass)
	}
	for i, m := range mass {
		if !(m > faint) {
			t.LogNormalizer[i] = math.NaN()
		}
	}
}

// rescore replaces each row of a tile whose log density is not finite by what posterior gives,
// which is slow, but safe at any distance.
func (d *density) rescore(t *pass.Tile, x mat.Matrix, posterior func(scores, row []float64) ([]float64, float64)) {
	if finite(floats.Sum(t.LogNormalizer[:t.Rows])) {
		return
	}
	scores := make([]float64, d.terms())
	for i := range t.Rows {
		if !finite(t.LogNormalizer[i]) {
			var resp []float64
			resp, t.LogNormalizer[i] = posterior(scores, mat.Row(nil, t.First+i, x))
			for k, r := range resp {
				t.Resp[k*t.Stride+i] = r
			}
		}
	}
}
