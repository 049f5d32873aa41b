package fit

import (
	"fmt"
	"strings"

	"github.com/gmm/gmm/fit/option"
)

// A Family is the kind of the components of the numeric columns. The zero value leaves it to
// the estimator, and all but auto then take Gaussians.
type Family string

// The families.
const (
	Gaussian Family = "gaussian"
	StudentT Family = "t" // each component learns its own degrees of freedom
)

// Option returns the option that chooses the family.
func (f *Family) Option() option.Option {
	return option.Choice(f, "family", "the `kind` of the components: gaussian, or t for heavy tails", Gaussian, StudentT).
		Or("gaussian; auto chooses")
}

// DofScore returns the summary's line on the degrees of freedom of Student-t components.
func DofScore(dofs []float64) Score {
	return Score{Name: "Student-t dof", Text: strings.Trim(fmt.Sprintf("%.3g", dofs), "[]")}
}
