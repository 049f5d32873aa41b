package transform

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// LogRatios maps D shares with a fixed sum to D - 1 free numbers, yⱼ = Log(xⱼ) - Log(x_D), which
// are Aitchison's additive log-ratios. The last share is the reference. The others determine it,
// so densities and the Jacobian are those of the first D - 1.
type LogRatios struct {
	Columns []int   // of a row
	Total   float64 // their sum
	Log     Map     // shifted if a share can be zero
}

const (
	// sumSlack is how far, as a part of the total, a row of shares may sum from it. Shares that
	// are printed as whole percentages miss it by a point or two.
	sumSlack = 0.025

	// sumSpread is the most that the sum may vary, as a part of what it would if the columns were
	// independent. Any measurements that are large beside their spread have a steady sum.
	sumSpread = 0.2
)

// FitLogRatios returns the log-ratios of some columns of x, with the one of the greatest mean as the
// reference. It is an error unless they are shares: not negative, and of a constant sum.
func FitLogRatios(x mat.Matrix, columns []int) (*LogRatios, error) {
	n, d := x.Dims()
	if err := checkShares(columns, d); err != nil {
		return nil, err
	}
	var values, sums []float64
	complete := make([][]float64, len(columns))
	totals, shares := make([]float64, len(columns)), make([]float64, len(columns))
	for i := range n {
		for position, j := range columns {
			if shares[position] = x.At(i, j); shares[position] < 0 {
				return nil, rows.Errorf("%v, %v holds %g: a share cannot be negative", rows.Row(i), rows.Column(j), shares[position])
			}
		}
		values = append(values, shares...)
		if !floats.HasNaN(shares) {
			sums = append(sums, floats.Sum(shares))
			floats.Add(totals, shares)
			for position, share := range shares {
				complete[position] = append(complete[position], share)
			}
		}
	}
	if len(sums) == 0 {
		return nil, errors.New("no row has all of the shares")
	}
	slices.Sort(sums)
	total := stat.Quantile(0.5, stat.Empirical, sums, nil)
	var independent float64
	for _, column := range complete {
		independent = math.Hypot(independent, stat.PopStdDev(column, nil))
	}
	least, greatest := sums[0], sums[len(sums)-1]
	if max(total-least, greatest-total) > sumSlack*total || stat.PopStdDev(sums, nil) > sumSpread*independent {
		return nil, fmt.Errorf("the shares sum to anything from %g to %g: want a constant", least, greatest)
	}
	log, err := Fit(Log, values, nil, nil)
	if err != nil {
		return nil, err
	}
	log.High = max(log.High, total)
	reference := floats.MaxIdx(totals)
	return &LogRatios{Columns: slices.Concat(columns[:reference], columns[reference+1:], columns[reference:reference+1]), Total: total, Log: log}, nil
}

func checkShares(columns []int, d int) error {
	sorted := lists.Distinct(columns)
	if len(sorted) < 2 || len(sorted) != len(columns) || sorted[0] < 0 || sorted[len(sorted)-1] >= d {
		return fmt.Errorf("the shares are the columns of index %v: want two or more different ones, from 0 to %d", columns, d-1)
	}
	return nil
}

// Validate returns an error unless r is a bijection, for rows of d columns.
func (r *LogRatios) Validate(d int) error {
	if r.Log.Kind != Log || !(r.Total > 0) || !finite(r.Total) {
		return fmt.Errorf("the shares have total %g and transform %v: want a positive total and a log", r.Total, r.Log)
	}
	return errors.Join(checkShares(r.Columns, d), r.Log.Validate())
}

// Reference returns the column that the others are divided by.
func (r *LogRatios) Reference() int { return r.Columns[len(r.Columns)-1] }

// Apply replaces the shares in a row by their log-ratios, and returns the log Jacobian. One missing
// share follows from the total. With more, the ratios are those that can be formed, and the Jacobian
// is that of the shares that are there, given their sum.
//
// With L′ for the slope of Log, the Jacobian is |diag(L′ⱼ) + L′_D 11ᵀ| = Π L′ⱼ · Σ 1/L′ⱼ over all shares.
func (r *LogRatios) Apply(row []float64) (logJacobian float64) {
	r.Complete(row)
	base, inverseSlopes := r.Log.Forward(row[r.Reference()]), 0.0
	for _, j := range r.Columns {
		y, logSlope := r.Log.Apply(row[j])
		if row[j] = y - base; !math.IsNaN(row[j]) {
			logJacobian += logSlope
			inverseSlopes += math.Exp(-logSlope)
		}
	}
	if math.IsNaN(base) {
		return 0
	}
	return logJacobian + math.Log(inverseSlopes)
}

// Complete fills in the share that a row lacks, if it lacks just one.
func (r *LogRatios) Complete(row []float64) {
	missing, rest := -1, r.Total
	for _, j := range r.Columns {
		switch {
		case !math.IsNaN(row[j]):
			rest -= row[j]
		case missing >= 0:
			return
		default:
			missing = j
		}
	}
	if missing >= 0 {
		row[missing] = max(rest, 0) // rounding can leave less
	}
}

// Invert replaces the log-ratios in a row by the shares. It ignores the reference's entry.
func (r *LogRatios) Invert(row []float64) {
	row[r.Reference()] = 0
	least, greatest := 0.0, 0.0
	for _, j := range r.Columns {
		least, greatest = min(least, row[j]), max(greatest, row[j])
	}
	shortfall := func(base float64) float64 {
		rest := r.Total
		for _, j := range r.Columns {
			rest -= r.Log.Inverse(base + row[j])
		}
		return rest
	}
	// The least share is at most the average, and the greatest at least that.
	average := r.Log.Forward(r.Total / float64(len(r.Columns)))
	base := special.Root(shortfall, average-greatest-1, average-least+1)
	for _, j := range r.Columns {
		row[j] = r.Log.Inverse(base + row[j])
	}
}
