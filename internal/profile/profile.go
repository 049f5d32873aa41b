// Package profile finds out what the defaults need to know about a table: each column's
// scale and step, and which columns add no dimension. All of it follows a shift or a
// rescaling of a column.
package profile

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/rows"
)

const (
	sampleRows = 2048

	// Variances as shares of the square of a column's Fine scale.
	leastVariance     = 1e-10
	redundantVariance = 1e-6 // given to a constant or collinear column, which has none of its own

	// A column is collinear when the ones before it leave less than this share of its variance,
	// which is a few dozen times the rounding error of a scatter.
	collinearResidual = 2e-14

	// Where a column is all but collinear, the least variance is this share of what is left of it.
	belowResidual = 1e-3

	// farMean is how many times its spread a column's mean may lie from its median. A prior
	// that is centred farther out charges so much for each component that clusters merge.
	farMean = 1e4
)

// A Profile describes a table.
type Profile struct {
	Columns []Column

	// Total summarises all the rows. A missing value counts as an independent draw with its
	// column's mean and variance.
	Total rows.Moments

	// RowWeight is the mean weight of the rows that have any, but at most 1: the unit for
	// thresholds on counts.
	RowWeight float64

	least float64 // the smallest variance that counts, as a share of the square of a column's Fine
}

// New describes data. With diagonal set it looks at each column alone.
func New(ctx context.Context, data *pass.Data, diagonal bool, threads int) (*Profile, error) {
	type key struct{ diagonal bool }
	return pass.Note(data, key{diagonal}, func() (*Profile, error) { return examine(ctx, data, diagonal, threads) })
}

func examine(ctx context.Context, data *pass.Data, diagonal bool, threads int) (*Profile, error) {
	_, d := data.Dims()
	size := sampleRows
	if !diagonal {
		size = max(size, 4*d)
	}
	return fromSample(ctx, data, size, diagonal, threads)
}

// OfColumns is New for each column alone, with its scale and step taken from so many rows.
func OfColumns(ctx context.Context, data *pass.Data, size, threads int) (*Profile, error) {
	return fromSample(ctx, data, size, true, threads)
}

func fromSample(ctx context.Context, data *pass.Data, size int, diagonal bool, threads int) (*Profile, error) {
	_, d := data.Dims()
	some, err := sample.Draw(ctx, data, size, 0)
	if err != nil {
		return nil, err
	}
	p := &Profile{Columns: make([]Column, d), RowWeight: min(1, stat.Mean(some.Weights, nil)), least: leastVariance}
	extents := data.Columns()
	err = eachColumn(ctx, some, threads, func(s *sorter, j int) (err error) {
		if p.Columns[j], err = s.describe(some, j, extents[j], p.RowWeight); err != nil {
			return rows.Errorf("%v %w", rows.Column(j), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Columns, func(c Column) bool { return c.codeGap > 0 }) && some.Distinct().Len() < fewestCopied {
		for j := range p.Columns {
			p.Columns[j].codeGap = 0 // the levels are the groups themselves
		}
	}
	if p.Total, err = p.moments(ctx, data, pass.Request{Diagonal: diagonal, Threads: threads}); err != nil {
		return nil, err
	}
	if !diagonal {
		err = p.markCollinear(ctx, some, threads)
	}
	return p, err
}

// Wide reports whether the table has no more rows than columns, so that its covariance is
// singular whatever the rows are.
func (p *Profile) Wide() bool { return p.Total.Count/p.RowWeight < float64(len(p.Columns))+0.5 }

// Independent returns the Gaussian with each column's own mean and variance.
func (p *Profile) Independent() pass.Component {
	return pass.Component{
		Mean:   p.each(func(c Column, _ float64) float64 { return c.mean }),
		Whiten: p.each(func(c Column, _ float64) float64 { return 1 / max(c.deviation, 1e-5*c.Fine) }),
	}
}

func (p *Profile) moments(ctx context.Context, data *pass.Data, request pass.Request) (rows.Moments, error) {
	summary, err := data.Summarize(ctx, &pass.Scorer{Components: []pass.Component{p.Independent()}}, request)
	if err != nil {
		return rows.Moments{}, err
	}
	return summary.Moments[0], nil
}

// markCollinear finds the columns that are linear functions of earlier ones, by Gaussian
// elimination on the scatter of the complete rows.
func (p *Profile) markCollinear(ctx context.Context, some *sample.Rows, threads int) error {
	d := len(p.Columns)
	complete := some.Where(func(i int) bool { return !slices.ContainsFunc(some.Row(i), math.IsNaN) })
	if complete.Len() <= d {
		return nil // so few rows are always collinear
	}
	moments, err := p.moments(ctx, complete.Data(), pass.Request{Threads: threads})
	if err != nil {
		return err
	}
	scatter := moments.Scatter
	original := linalg.Diagonal(scatter, d)
	for j := range d {
		column, pivot := &p.Columns[j], scatter[j*d+j]
		if original[j] <= leastVariance*column.Fine*column.Fine {
			continue
		}
		if column.Collinear = pivot <= collinearResidual*original[j]; column.Collinear {
			column.Collinear = !p.Swamped(j) // or it is only the outliers that lie on a line
			continue
		}
		p.least = min(p.least, belowResidual*pivot/original[j])
		for i := j + 1; i < d; i++ {
			linalg.AddScaled(scatter[i*d+i:], -scatter[j*d+i]/pivot, scatter[j*d+i:(j+1)*d])
		}
	}
	return ctx.Err()
}

// each returns f of every column and its variance.
func (p *Profile) each(f func(c Column, variance float64) float64) []float64 {
	values := make([]float64, len(p.Columns))
	if p.Total.Count > 0 {
		floats.ScaleTo(values, 1/p.Total.Count, linalg.Diagonal(p.Total.Scatter, len(values)))
	}
	for j, c := range p.Columns {
		values[j] = f(c, values[j])
	}
	return values
}

// Swamped reports whether outliers have dragged the mean of column j far from all the other rows.
func (p *Profile) Swamped(j int) bool {
	c := p.Columns[j]
	return !c.Constant() && math.Abs(p.Total.Mean[j]-c.median) > farMean*c.Spread
}

// Centre returns the mean of each column, or its median if it is swamped.
func (p *Profile) Centre() []float64 {
	centre := slices.Clone(p.Total.Mean)
	for j, c := range p.Columns {
		if p.Swamped(j) {
			centre[j] = c.median
		}
	}
	return centre
}

// Spreads returns the unit in which starts measure each column. With common set, it is the
// same for all.
func (p *Profile) Spreads(common bool) []float64 {
	spreads := p.each(func(c Column, _ float64) float64 { return c.Spread })
	if !common {
		return spreads
	}
	var widest float64
	for _, c := range p.Columns {
		if !c.Constant() {
			widest = max(widest, c.Spread)
		}
	}
	if widest == 0 {
		return spreads
	}
	return slices.Repeat([]float64{widest}, len(spreads))
}

// LeastVariances returns the smallest variance in each column that counts as more than none.
func (p *Profile) LeastVariances() []float64 {
	return p.each(func(c Column, _ float64) float64 { return p.least * c.Fine * c.Fine })
}

// Floor returns the least variance that maximum likelihood may give each column. A step h
// sets h²/12, unless that would bind on the column as a whole, as for a rare flag.
func (p *Profile) Floor() []float64 {
	return p.each(func(c Column, variance float64) float64 {
		step := max(c.Step, c.codeGap)
		return max(p.least*c.Fine*c.Fine, c.redundancy(), min(step*step/12, variance/3))
	})
}

// Rounding returns the variance of the error with which each column is taken to be recorded.
func (p *Profile) Rounding() []float64 {
	return p.each(func(c Column, _ float64) float64 {
		// An error uniform within the step h has the variance h²/12. Where a cluster can sit
		// almost wholly on one level, a component for each level would still score better than
		// one for the cluster. A triangular error, of h²/6, prevents that at any share of levels.
		variance := c.resolution * c.resolution / 12
		if c.coarse {
			variance *= 2
		}
		return max(variance, c.codeGap*c.codeGap/6, c.redundancy())
	})
}
