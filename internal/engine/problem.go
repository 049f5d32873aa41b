package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/rows"
)

// maxModelValues limits K times the size of a scatter. A fit holds a few dozen such arrays.
const maxModelValues = 1 << 26

// A Problem is a rule to be fitted to data.
type Problem struct {
	Data    *pass.Data
	Profile *profile.Profile
	Rule    Rule
	fit.Control

	// Components is the number of components if Exact is set, and otherwise the most that
	// there may be, with zero for no limit.
	Components int
	Exact      bool

	Diagonal    bool // the rule needs only diagonal scatters
	CommonScale bool // the model depends on the columns' units, so starts keep them
	Ordered     bool // the objective is higher with the heaviest components first
	Erratic     bool // an iteration may lower the objective
	Hard        bool // each row goes wholly to one component

	// Student and Statistics say which sums the rule needs beyond the moments, as in a pass.Request.
	Student    bool
	Statistics family.Statistics

	// Frugal is for a rule whose iterations cost less than a wide search would: it gets few
	// starts, and only the moves that plainly gain.
	Frugal bool

	// Copies, if above 1, is how often a typical row occurs beyond chance. Copies make every
	// chance feature look real, so the search divides the weights by it.
	Copies float64
	Pooled bool // Copies counts equal rows as one

	// Anchors, if not nil, says that each component has an identity, so that none may be
	// moved or reordered. Those entries that are not nil are where their components start.
	Anchors [][]float64

	loose       bool // the tolerance is that of a coarse fit, and not the user's
	trustsStart bool // a given start is not put up against a fresh one, unless the fit outgrows that

	given *pass.Data // Data at full weight, if it has been divided by Copies
}

// CheckSize refuses a problem that is too large to hold, before anything is allocated.
func CheckSize(data *pass.Data, components int, diagonal bool) error {
	n, d := data.Dims()
	switch {
	case components < 0:
		return fmt.Errorf("the number of components is %d, but must be positive", components)
	case components > rows.MaxComponents:
		return fmt.Errorf("%d components are past the limit of %d", components, rows.MaxComponents)
	case components > n:
		return fmt.Errorf("%d components are more than the %d rows; ask for fewer", components, n)
	case max(components, 1) > mostComponents(d, diagonal):
		return fmt.Errorf("%d covariances in %d columns are past the limit of %d numbers; use low-rank or diagonal covariances, or fewer columns or components",
			max(components, 1), d, maxModelValues)
	}
	return nil
}

func mostComponents(d int, diagonal bool) int {
	if !diagonal {
		d *= d
	}
	return min(rows.MaxComponents, maxModelValues/d)
}

// StartComponents checks the control against the data, and returns the number of
// components that its start dictates, or zero.
func StartComponents(c fit.Control, data *pass.Data) (int, error) {
	n, d := data.Dims()
	start := c.Start
	switch {
	case c.MaxIterations < 0:
		return 0, fmt.Errorf("MaxIterations is %d, but must be positive", c.MaxIterations)
	case c.Tolerance != fit.NoTolerance && !(c.Tolerance >= 0 && c.Tolerance < math.Inf(1)):
		return 0, fmt.Errorf("the tolerance is %g, but must be positive and finite", c.Tolerance)
	case c.Restarts < 0 || c.Restarts > fit.MaxRestarts:
		return 0, fmt.Errorf("%d restarts: there must be from 1 to %d", c.Restarts, fit.MaxRestarts)
	case c.Threads < 0:
		return 0, fmt.Errorf("%d threads: there must be at least 1", c.Threads)
	case !slices.Contains([]fit.StartMethod{"", fit.KMeans, fit.RandomRows, fit.Ward}, start.Method):
		return 0, fmt.Errorf("unknown start method %q: choose %s, %s or %s", start.Method, fit.KMeans, fit.RandomRows, fit.Ward)
	case start.Components < 0:
		return 0, fmt.Errorf("the start has %d components, but needs at least 1", start.Components)
	case !IsGiven(start):
		return start.Components, nil
	case start.Method != "" || start.Components != 0 || start.Model != nil && start.Labels != nil:
		return 0, errors.New("a start from a model or from labels cannot be combined with another kind")
	case c.Restarts > 1:
		return 0, errors.New("restarts need a random start, but a model or labels are given")
	case start.Model != nil && start.Model.Dim() != d:
		return 0, fmt.Errorf("the start has %d columns, but the data have %d", start.Model.Dim(), d)
	case start.Model != nil:
		return start.Model.Len(), nil
	case len(start.Labels) != n:
		return 0, fmt.Errorf("the start has %d labels, but the data have %d rows", len(start.Labels), n)
	}
	if row := slices.IndexFunc(start.Labels, func(label int) bool { return label < 0 || label >= rows.MaxComponents }); row >= 0 {
		return 0, rows.Errorf("the start gives %v the label %d, but labels count from 0, up to %d", rows.Row(row), start.Labels[row], rows.MaxComponents-1)
	}
	return slices.Max(start.Labels) + 1, nil
}

// IsGiven reports whether the start is the user's own, and not one to be made.
func IsGiven(start fit.Start) bool { return start.Model != nil || start.Labels != nil }

// ExactComponents returns the number of components for an estimator that needs one, from
// its settings or from its start.
func ExactComponents(components int, c fit.Control, data *pass.Data) (int, error) {
	started, err := StartComponents(c, data)
	if err == nil && components != 0 && started != 0 && components != started {
		err = fmt.Errorf("the start has %d components, but %d are asked for", started, components)
	}
	return cmp.Or(components, started), err
}

// tempered returns the problem that the search works on.
func (p Problem) tempered() Problem {
	if p.Copies > 1 {
		p.given, p.Data = p.Data, p.Data.Scaled(1/p.Copies)
	}
	return p
}

// withDefaults returns p with its zero fields filled in, and the features that cannot apply
// switched off.
func (p Problem) withDefaults() Problem {
	n, d := p.Data.Dims()
	p.MaxIterations = cmp.Or(p.MaxIterations, fit.DefaultMaxIterations)
	if p.loose = p.Coarse && p.Tolerance == 0; p.loose {
		p.Tolerance = coarseTolerance * max(1, float64(d)/coarseColumns)
	}
	p.Tolerance = cmp.Or(p.Tolerance, fit.DefaultTolerance)
	most := n
	if !IsGiven(p.Start) && p.Start.Components == 0 {
		// With a component for each row, a learned scale could shrink without end.
		most = max(1, int(min(float64(n), math.Round(p.Data.Weight()/p.Profile.RowWeight)/2)))
	}
	p.Components = cmp.Or(p.Components, min(most, mostComponents(d, p.Diagonal)))
	if p.Anchors != nil {
		p.Without |= fit.Moves | fit.Reseeding | fit.Reordering
	}
	if p.Erratic {
		p.Without |= fit.Acceleration
	}
	if IsGiven(p.Start) {
		p.trustsStart, p.Without = !p.Has(fit.MultiStart), p.Without|fit.MultiStart
	}
	if p.Start.Labels != nil || p.Start.Model != nil && !p.Coarse {
		p.Without |= fit.Sampling
	}
	return p
}

// DefaultMass returns the total concentration of the default prior on the weights. At the
// textbook's 1, that prior itself expects log N components. A learned prior makes components
// cheap enough for small spurious ones to stay, so it comes with less.
func DefaultMass(c fit.Control) float64 {
	if c.Has(fit.LearnedPrior) {
		return 0.1
	}
	return 1
}

// Listing returns the order in which components of these weights are reported.
func (p Problem) Listing(weights []float64) []int {
	if p.Has(fit.Reordering) && p.Anchors == nil {
		return lists.Descending(weights)
	}
	return lists.UpTo(len(weights))
}
