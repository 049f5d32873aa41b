package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Limits on what may be asked for.
const (
	MaxCells      = 10_000  // models in a sweep
	MaxFolds      = 1000    // of a cross-validation
	MaxReplicates = 100_000 // of a bootstrap
)

const (
	defaultFolds   = 5
	maxTableValues = 1 << 25 // in all the covariances of a sweep, which holds several copies
)

// Settings say which models to compare. Nil and the zero value both mean the defaults.
type Settings struct {
	// Method is "mle" (the default), "map", "cem", "vb" or "dpmm".
	Method string

	// Components lists the numbers of components; 1 to 9 by default.
	Components []int

	// Structures lists the covariance structures. The default is all that the method has:
	// 14 for mle and cem, and otherwise spherical, diag, tied and full. In one column only
	// two of them differ, and it is those. If the rows are too few for full covariances it is
	// low-rank alone, where the method has that.
	Structures []mixture.Structure

	// Ranks adds low-rank covariances of each of these ranks, under the names that [OfRank] gives.
	Ranks []int

	// Criterion picks the winner. The default is BIC, or ELBO for vb and dpmm.
	Criterion Criterion

	Noise              bool          // mle, map, cem: every model has a uniform component too
	Prior              priors.Spec   // map, vb, dpmm
	ConcentrationPrior *priors.Gamma // dpmm

	// Folds is the number of parts for cross-validation; 5 by default.
	Folds int

	// NoCrossValidation and NoSilhouette leave those scores out, to save their time.
	NoCrossValidation, NoSilhouette bool

	// Leaders, if positive, limits those two scores to so many of the best models, unless the
	// score is the criterion.
	Leaders int

	// Thorough fits each model by itself, exactly as its method's Fit would. By default the
	// likelihood methods share their work, as in [mle.Sweep], which is many times faster. Any
	// field of Control but Seed and Threads implies Thorough.
	Thorough bool

	// Progress, if not nil, is told how much of the work is done, never concurrently.
	Progress func(done, total int)

	// Control steers every fit. Of the starts only Start.Method is supported, and there is no
	// Hook or Checkpoint.
	fit.Control
}

// Range returns the numbers from least to most, for Settings.Components.
func Range(least, most int) []int {
	var numbers []int
	for k := least; k <= most && len(numbers) <= MaxCells; k++ {
		numbers = append(numbers, k)
	}
	return numbers
}

func (s *Settings) bayesian() bool { return s.Method == method.VB || s.Method == method.DPMM }

// sharesWork reports whether the models are fitted together.
func (s *Settings) sharesWork() bool {
	steered := s.MaxIterations != 0 || s.Tolerance != 0 || s.Restarts != 0 || s.Start.Method != "" || s.Without != 0
	return !s.Thorough && !s.bayesian() && !steered && !slices.ContainsFunc(s.Structures, isLowRank)
}

// spec returns what all the fits have in common.
func (s *Settings) spec() method.Spec {
	return method.Spec{Method: s.Method, Noise: s.Noise, Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Control: s.Control}
}

// specFor returns the spec of one model.
func (s *Settings) specFor(components int, structure mixture.Structure) method.Spec {
	spec := s.spec()
	spec.Components, spec.Covariance = components, structure
	if rank, lowRank := rankOf(structure); rank > 0 && lowRank {
		spec.Covariance, spec.Options = mixture.LowRankStructure, map[string]any{"rank": rank}
	}
	return spec
}

// Check reports the mistakes in the settings that do not depend on the data.
func (s *Settings) Check() error {
	_, err := s.resolved(2, 2)
	return err
}

// resolved returns a checked copy of the settings with the defaults filled in for n rows of d columns.
func (s *Settings) resolved(n, d int) (*Settings, error) {
	r := *cmp.Or(s, &Settings{})
	r.Method = cmp.Or(r.Method, method.MLE)
	if !slices.Contains([]string{method.MLE, method.MAP, method.CEM, method.VB, method.DPMM}, r.Method) {
		return nil, fmt.Errorf("comparing models is not supported for the method %q: choose mle, map, cem, vb or dpmm", r.Method)
	}
	if r.Start.Labels != nil || r.Start.Model != nil || r.Start.Components != 0 {
		return nil, errors.New("a start from labels, from a model or from a number of components is not supported when models are compared")
	}
	if r.Hook != nil || r.Checkpoint != "" {
		return nil, errors.New("hooks and checkpoints are not supported when models are compared; Progress follows the work")
	}
	if err := cmp.Or(r.spec().Check(), r.resolveComponents(), r.resolveStructures(n, d), r.resolveScores()); err != nil {
		return nil, err
	}
	return &r, r.checkSize(d)
}

// checkSize refuses a table that is too large to hold.
func (s *Settings) checkSize(d int) error {
	if len(s.Components)*len(s.Structures) > MaxCells {
		return fmt.Errorf("the sweep is past the limit of %d models", MaxCells)
	}
	var values float64
	for _, structure := range s.Structures {
		size := float64(d)
		if rank, lowRank := rankOf(structure); lowRank {
			size *= float64(rank + 1)
		} else if !structure.AxisAligned() {
			size *= size
		}
		for _, k := range s.Components {
			values += float64(k) * size
		}
	}
	if values > maxTableValues {
		return fmt.Errorf("the covariances of all the models are past the limit of %d numbers; use fewer columns, components or structures", maxTableValues)
	}
	return nil
}

func (s *Settings) resolveComponents() error {
	if len(s.Components) == 0 {
		s.Components = Range(1, 9)
	}
	s.Components = lists.Distinct(s.Components)
	for _, k := range s.Components {
		if k < 1 || k > rows.MaxComponents {
			return fmt.Errorf("%d components: there must be from 1 to %d", k, rows.MaxComponents)
		}
	}
	return nil
}

func (s *Settings) resolveStructures(n, d int) error {
	conjugate := s.bayesian() || s.Method == method.MAP
	given := slices.Clone(s.Structures)
	for _, rank := range s.Ranks {
		if rank < 1 || rank > fit.MaxRank {
			return fmt.Errorf("the rank is %d, but must be from 1 to %d", rank, fit.MaxRank)
		}
		given = append(given, OfRank(rank))
	}
	switch {
	case len(given) > 0:
	case lowrank.WidthOf(n, d) == lowrank.Wide && s.hasLowRank():
		given = []mixture.Structure{mixture.LowRankStructure}
	case d == 1 && conjugate:
		given = []mixture.Structure{mixture.Tied, mixture.Full}
	case d == 1:
		given = []mixture.Structure{mixture.EII, mixture.VII}
	case conjugate:
		given = []mixture.Structure{mixture.Spherical, mixture.Diagonal, mixture.Tied, mixture.Full}
	default:
		given = mixture.Structures()
	}
	s.Structures = nil
	for _, name := range given {
		structure, err := mixture.ParseStructure(string(name))
		if isLowRank(name) && !s.hasLowRank() {
			err = errors.New("low-rank covariances are supported only for mle, vb and dpmm, without noise or a Normal-Wishart prior")
		} else if isLowRank(name) {
			structure, err = mixture.Structure(strings.ToLower(string(name))), nil
		} else if err == nil && conjugate {
			_, _, err = priors.FormOf(structure)
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Structures, func(other mixture.Structure) bool { return sameStructure(other, structure) }) {
			s.Structures = append(s.Structures, structure)
		}
	}
	return nil
}

func (s *Settings) resolveScores() (err error) {
	usual := BIC
	if s.bayesian() {
		usual = ELBO
	}
	if s.Criterion, err = ParseCriterion(string(cmp.Or(s.Criterion, usual))); err != nil {
		return err
	}
	switch {
	case s.Leaders < 0:
		return fmt.Errorf("%d leaders: there must be at least 1", s.Leaders)
	case s.Criterion != CrossValidation && s.Criterion != MeanSilhouette && (s.Criterion == ELBO) != s.bayesian():
		return fmt.Errorf("the criterion %s is not supported for the method %s; use %s, cv or silhouette", s.Criterion, s.Method, usual)
	case s.Criterion == CrossValidation && s.NoCrossValidation, s.Criterion == MeanSilhouette && s.NoSilhouette:
		return fmt.Errorf("the criterion %s cannot choose if it is left out", s.Criterion)
	case s.NoCrossValidation && s.Folds != 0:
		return errors.New("a number of folds is given, but cross-validation is left out")
	case s.NoCrossValidation:
		return nil
	}
	if s.Folds = cmp.Or(s.Folds, defaultFolds); s.Folds < 2 || s.Folds > MaxFolds {
		return fmt.Errorf("%d folds: there must be from 2 to %d", s.Folds, MaxFolds)
	}
	return nil
}
