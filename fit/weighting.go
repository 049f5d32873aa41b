package fit

import (
	"errors"
	"fmt"

	"github.com/gmm/gmm/fit/option"
)

// A Weighting says what the weights of the rows stand for. The zero value takes whole numbers
// for counts, and any others for survey weights, which it rescales only if they are shares.
type Weighting string

// The kinds of weights.
const (
	// Counts are copies: a row of weight 3 is as much evidence as three rows.
	Counts Weighting = "counts"

	// Survey weights, and shares, say how much of the population a row stands for. Each row
	// is the evidence of one, so the weights are rescaled to a mean of 1.
	Survey Weighting = "survey"
)

// ErrAmbiguousWeights reports weights that could be of either kind, where that decides the
// number of components. Control.Weighting settles it.
var ErrAmbiguousWeights error = &option.Error{Name: weightingOption, Err: errors.New("the weights are large whole numbers, " +
	"which would give far more components as counts of rows than as survey weights; say which they are: counts or survey")}

const weightingOption = "weights-are"

// Check returns an error unless w is one of the kinds, or zero.
func (w Weighting) Check() error {
	if w != "" && w != Counts && w != Survey {
		return fmt.Errorf("unknown kind of weights %q: choose %s or %s", w, Counts, Survey)
	}
	return nil
}
