package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gmm/gmm/fit"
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

const defaultFolds = 5

// Settings say which models to compare. Nil and the zero value both mean the defaults.
type Settings struct {
	// Method is "mle" (the default), "map", "cem", "vb" or "dpmm".
	Method string

	// Components lists the numbers of components; 1 to 9 by default.
	Components []int

	// Structures lists the covariance structures. The default is all that the method has:
	// 14 for mle and cem, and otherwise spherical, diag, tied and full.
	Structures []mixture.Structure

	// Criterion picks the winner. The default is BIC, or ELBO for vb and dpmm.
	Criterion Criterion

	Noise              bool          // mle, map, cem: every model has a uniform component too
	Prior              priors.Spec   // map, vb, dpmm
	ConcentrationPrior *priors.Gamma // dpmm

	// Folds is the number of parts for cross-validation; 5 by default.
	Folds int

	// NoCrossValidation and NoSilhouette leave those scores out, to save their time.
	NoCrossValidation, NoSilhouette bool

	// Thorough gives every model the whole search of a single fit. By default only those
	// that might win get it. Restarts and a start method imply Thorough.
	Thorough bool

	// Progress, if not nil, is told how much of the work is done, never concurrently.
	Progress func(done, total int)

	// Control steers every fit. A start from labels or from a model is not supported.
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

func (s *Settings) bayesian() bool { return s.Method == "vb" || s.Method == "dpmm" }

// resolved returns a checked copy of the settings with the defaults filled in.
func (s *Settings) resolved() (*Settings, error) {
	r := *cmp.Or(s, &Settings{})
	r.Method = cmp.Or(r.Method, "mle")
	if !slices.Contains([]string{"mle", "map", "cem", "vb", "dpmm"}, r.Method) {
		return nil, fmt.Errorf("comparing models is not supported for the method %q: choose mle, map, cem, vb or dpmm", r.Method)
	}
	if r.Start.Labels != nil || r.Start.Model != nil || r.Start.Components != 0 {
		return nil, errors.New("a start from labels, from a model or from a number of components is not supported when models are compared")
	}
	if err := cmp.Or(r.resolveComponents(), r.resolveStructures(), r.resolveScores()); err != nil {
		return nil, err
	}
	if cells := len(r.Components) * len(r.Structures); cells > MaxCells {
		return nil, fmt.Errorf("the sweep is past the limit of %d models", MaxCells)
	}
	return &r, nil
}

func (s *Settings) resolveComponents() error {
	if len(s.Components) == 0 {
		s.Components = Range(1, 9)
	}
	s.Components = slices.Compact(slices.Sorted(slices.Values(s.Components)))
	for _, k := range s.Components {
		if k < 1 || k > rows.MaxComponents {
			return fmt.Errorf("%d components: there must be from 1 to %d", k, rows.MaxComponents)
		}
	}
	return nil
}

func (s *Settings) resolveStructures() error {
	conjugate := s.bayesian() || s.Method == "map"
	given := s.Structures
	switch {
	case len(given) > 0:
	case conjugate:
		given = []mixture.Structure{mixture.Spherical, mixture.Diagonal, mixture.Tied, mixture.Full}
	default:
		given = mixture.Structures()
	}
	s.Structures = nil
	for _, name := range given {
		structure, err := mixture.ParseStructure(string(name))
		if err == nil && conjugate {
			_, _, err = priors.FormOf(structure)
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Structures, func(other mixture.Structure) bool { return other.Code() == structure.Code() }) {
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
	case !slices.Contains(criteriaOf(s.Method), s.Criterion):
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

// criteriaOf returns the criteria that apply to a method.
func criteriaOf(method string) []Criterion {
	if method == "vb" || method == "dpmm" {
		return []Criterion{ELBO, CrossValidation, MeanSilhouette}
	}
	return []Criterion{AIC, BIC, ICL, CrossValidation, MeanSilhouette}
}
