package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

const (
	// tolerance is the relative error allowed in an equality among parameters.
	tolerance = 1e-6

	// roundoff bounds the relative error that arithmetic leaves in one entry of a matrix.
	roundoff = 1e-13
)

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// checkMeans returns the number of columns.
func checkMeans(means [][]float64) (int, error) {
	if len(means) == 0 || len(means[0]) == 0 {
		return 0, errors.New("a mixture needs at least one component and one column")
	}
	d := len(means[0])
	if d > rows.MaxColumns {
		return 0, fmt.Errorf("%d columns: the limit is %d", d, rows.MaxColumns)
	}
	for k, mean := range means {
		if len(mean) != d {
			return 0, fmt.Errorf("the mean of component %d has %d columns, want %d", k, len(mean), d)
		}
		for j, x := range mean {
			if !finite(x) {
				return 0, rows.Errorf("the mean of component %d is %g in %v", k, x, rows.Column(j))
			}
		}
	}
	return d, nil
}

// A factor is a covariance LLᵀ with L⁻¹ and its log determinant.
type factor struct {
	covariance, whiten []float64
	logDet             float64
}

// newFactor checks that c is a covariance, and a diagonal one if asked. Its errors read
// as the end of a sentence about c.
func newFactor(c []float64, d int, diagonal bool) (factor, error) {
	if len(c) != d && len(c) != d*d {
		return factor{}, fmt.Errorf("has %d entries, want %d × %d or a diagonal of %d", len(c), d, d, d)
	}
	if i := slices.IndexFunc(c, func(x float64) bool { return !finite(x) }); i >= 0 {
		return factor{}, fmt.Errorf("holds %g", c[i])
	}
	variances := linalg.Diagonal(c, d)
	if j := floats.MinIdx(variances); variances[j] <= 0 {
		return factor{}, rows.Errorf("is not positive definite: the variance of %v is %g", rows.Column(j), variances[j])
	}
	if len(c) != d {
		if err := checkOffDiagonal(c, variances, diagonal); err != nil {
			return factor{}, err
		}
	}
	if diagonal {
		c = variances
	}
	whiten, logDet, ok := linalg.Whiten(c, d)
	if !ok {
		return factor{}, errors.New("is not positive definite")
	}
	return factor{covariance: c, whiten: whiten, logDet: logDet}, nil
}

// checkOffDiagonal compares entries as correlations, so that units do not matter.
func checkOffDiagonal(c, variances []float64, zero bool) error {
	d := len(variances)
	for i := range d {
		for j := range i {
			slack := tolerance * math.Sqrt(variances[i]) * math.Sqrt(variances[j])
			below, above := c[i*d+j], c[j*d+i]
			if math.Abs(below-above) > slack {
				return fmt.Errorf("is not symmetric: entry (%d, %d) is %g, but (%d, %d) is %g", i, j, below, j, i, above)
			}
			if zero && math.Abs(below) > slack {
				return fmt.Errorf("is not diagonal: entry (%d, %d) is %g", i, j, below)
			}
		}
	}
	return nil
}

// factorize checks covariances against a structure. Tied ones share one factor.
func factorize(s Structure, covariances [][]float64, d int) ([]factor, error) {
	diagonal := s.AxisAligned()
	factors := make([]factor, len(covariances))
	for k, c := range covariances {
		if !diagonal && len(c) != d*d {
			return nil, fmt.Errorf("the covariance of component %d has %d entries, but structure %v needs %d × %d", k, len(c), s, d, d)
		}
		if k > 0 && slices.Equal(c, covariances[k-1]) {
			factors[k] = factors[k-1]
			continue
		}
		var err error
		if factors[k], err = newFactor(c, d, diagonal); err != nil {
			return nil, fmt.Errorf("the covariance of component %d %w", k, err)
		}
	}
	for _, rule := range rulesOf(s.Code(), factors, d) {
		for k, f := range factors {
			if !rule.holds(f) {
				return nil, fmt.Errorf("the covariance of component %d %s, which structure %v forbids", k, rule.breach, s)
			}
		}
	}
	return factors, nil
}

// A rule is something that a structure asks of every covariance.
type rule struct {
	holds  func(factor) bool
	breach string
}

func rulesOf(code string, factors []factor, d int) []rule {
	volume, shape, orientation := code[0], code[1], code[2]
	var rules []rule
	switch {
	case shape == 'I':
		rules = append(rules, rule{isSpherical, "has unequal variances"})
	case len(factors) == 1:
	case shape == 'E' && orientation == 'V':
		rules = append(rules, rule{sameShape(factors[0], d), "differs from that of component 0 in shape"})
	case shape == 'E':
		rules = append(rules, rule{proportional(factors[0], d), "differs from that of component 0 in shape or orientation"})
	case orientation == 'E':
		rules = append(rules, rule{sameAxes(factors, d), "differs from the others in orientation"})
	}
	if volume == 'E' {
		rules = append(rules, rule{sameVolume(factors[0], d), "differs from that of component 0 in volume"})
	}
	return rules
}

func isSpherical(f factor) bool {
	return floats.Min(f.covariance) >= (1-2*tolerance)*floats.Max(f.covariance)
}

// proportional tests whether a covariance is a multiple of the first.
func proportional(first factor, d int) func(factor) bool {
	deviations := linalg.Diagonal(first.covariance, d)
	for j, v := range deviations {
		deviations[j] = math.Sqrt(v)
	}
	return func(f factor) bool {
		ratio := first.covariance[0] / f.covariance[0]
		for i, want := range first.covariance {
			scale := want
			if len(f.covariance) != d {
				scale = deviations[i/d] * deviations[i%d]
			}
			if !(math.Abs(ratio*f.covariance[i]-want) <= 4*tolerance*scale) {
				return false
			}
		}
		return true
	}
}

// sameShape tests whether a covariance's eigenvalues are proportional to the first's.
func sameShape(first factor, d int) func(factor) bool {
	shapeOf := func(f factor) []float64 {
		values, _, ok := linalg.Eigen(f.covariance, d)
		if !ok {
			return nil
		}
		floats.Scale(1/values[d-1], values)
		return values
	}
	want := shapeOf(first)
	return func(f factor) bool {
		// Rounding the entries moves every eigenvalue by a share of the largest.
		return floats.EqualApprox(shapeOf(f), want, 4*tolerance)
	}
}

// sameAxes tests whether a covariance commutes with an uneven blend of them all. Symmetric
// matrices commute exactly when they share eigenvectors. No single one could stand for the
// blend, since it may be spherical.
func sameAxes(factors []factor, d int) func(factor) bool {
	trace := func(f factor) float64 { return floats.Sum(linalg.Diagonal(f.covariance, d)) }
	blend := make([]float64, d*d)
	for k, f := range factors {
		floats.AddScaled(blend, math.Sqrt(float64(k+1)/float64(len(factors)))/trace(f), f.covariance)
	}
	b := mat.NewDense(d, d, blend)
	var product mat.Dense
	return func(f factor) bool {
		product.Mul(mat.NewDense(d, d, f.covariance), b)
		slack := 2 * tolerance * trace(f) * b.Trace()
		for i := range d {
			for j := range i {
				if math.Abs(product.At(i, j)-product.At(j, i)) > slack {
					return false
				}
			}
		}
		return true
	}
}

// sameVolume tests whether a covariance has the determinant of the first.
func sameVolume(first factor, d int) func(factor) bool {
	return func(f factor) bool {
		gap := math.Abs(f.logDet-first.logDet) - 2*tolerance*float64(d)
		return gap <= 0 || gap <= roundoff*(f.sensitivity(d)+first.sensitivity(d))
	}
}

// sensitivity returns d Σⱼ Σⱼⱼ (Σ⁻¹)ⱼⱼ, which bounds how many times the log determinant
// magnifies a relative error in the entries. It is large near a singularity.
func (f factor) sensitivity(d int) float64 {
	precisions := linalg.Diagonal(linalg.Gram(f.whiten, d), d)
	return float64(d) * floats.Dot(linalg.Diagonal(f.covariance, d), precisions)
}
