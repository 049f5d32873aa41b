package compare

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

const (
	// fewestValues is the count of a cluster's observed values under which they show no spread:
	// it is nearer to one than to two.
	fewestValues = 1.5

	// manyValues is the count from which Student's correction is under 7%, and is left out.
	manyValues = 30
)

// allowForFewValues corrects the intervals of parameters that rest on few observed values. A
// resample only repeats those, so it sees too little of their spread, and of one value none.
// With n values, a mean's interval is widened by √(n/(n-1)) t/z, as Student's is over the normal
// one. With one value, or one pair for a covariance, the standard error is infinite.
func (p *ParameterIntervals) allowForFewValues(ctx context.Context, density mixture.Density, structure mixture.Structure, data rowSet) error {
	prediction, err := density.Predict(ctx, data.x)
	if err != nil {
		return err
	}
	members := lists.Members(prediction.Cluster, len(p.Means))
	shared := structure.Code()[1] != 'V' // variances of a column borrow from other clusters or columns
	unknown, upper := 0, (1+p.Level)/2
	forget := func(v *Interval) {
		v.StdErr, v.Low, v.High, unknown = math.Inf(1), math.Inf(-1), math.Inf(1), unknown+1
	}
	for k, means := range p.Means {
		for j := range means {
			switch v, n := &means[j], data.observed(members[k], j, j, manyValues); {
			case n < fewestValues:
				forget(v)
			case n < manyValues:
				unbiased := math.Sqrt(n / (n - 1))
				wider := unbiased * distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(upper) / distuv.UnitNormal.Quantile(upper)
				v.StdErr, v.Low, v.High = unbiased*v.StdErr, v.Estimate+wider*(v.Low-v.Estimate), v.Estimate+wider*(v.High-v.Estimate)
			}
		}
		for place := 0; !shared && place < len(p.Covariances[k]); place++ {
			i, j := place/len(means), place%len(means)
			if len(p.Covariances[k]) == len(means) {
				i = j
			}
			if data.observed(members[k], i, j, fewestValues) < fewestValues {
				forget(&p.Covariances[k][place])
			}
		}
	}
	if unknown > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("no interval can be given for %s, each resting on one observed value or none", english.Count(unknown, "parameter")))
	}
	return nil
}

// observed counts the copies of the given rows that have both columns, until there are enough.
func (r rowSet) observed(members []int, i, j int, enough float64) (n float64) {
	for _, row := range members {
		if !math.IsNaN(r.x.At(row, i) + r.x.At(row, j)) {
			if n += r.copies(row); n >= enough {
				break
			}
		}
	}
	return n
}
