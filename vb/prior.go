package vb

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// The hyperprior's constants. Without a pull on β₀ and ν₀ the learned prior would come to
// describe one component exactly, and copies of it would cost nothing.
const (
	// meanPrecisionScale over d is the mean of β₀'s hyperprior. It keeps β₀ below K/100.
	meanPrecisionScale = 0.02

	dofScale = 5 // the mean of ν₀'s hyperprior, above its least value
)

// learnsScale reports whether the prior's scale is fitted to the data.
func (s *Settings) learnsScale() bool { return s.Has(fit.LearnedPrior) && s.Prior.Scale == nil }

// rule returns the update with the prior that the settings ask for.
func (s *Settings) rule(data *profile.Profile, limit int, count float64) (r *rule, err error) {
	r = &rule{accelerated: s.Has(fit.Acceleration), threads: s.Threads, student: s.Family == fit.StudentT}
	if len(s.Levels) > 0 {
		r.levels = s.Levels
	}
	if r.structure, err = mixture.ParseStructure(s.Covariance.String()); err != nil {
		return r, err
	}
	form, tied, err := priors.FormOf(r.structure)
	if err != nil {
		return r, err
	}
	r.tied = tied

	if r.weights, err = s.weightPrior(limit); err != nil {
		return r, err
	}

	d := len(data.Columns)
	if s.Has(fit.Rounding) {
		r.rounding = data.Rounding()
	}
	if s.Has(fit.LearnedPrior) {
		r.hyperprior = priors.Hyperprior{
			Scale:         s.learnsScale(),
			Decorrelation: decorrelation(count, d),
			MinVariance:   data.LeastVariances(),
		}
		if s.Prior.MeanPrecision == 0 {
			r.hyperprior.MeanPrecision = meanPrecisionScale / float64(d)
		}
		if s.Prior.Dof == 0 {
			r.hyperprior.Dof = dofScale
		}
		r.guessScale = r.hyperprior.Scale
	}

	// A scale that is to be learned is only a placeholder here.
	defaults := priors.Spec{Mean: data.Total.Mean, MeanPrecision: 1, Dof: float64(d), Scale: []float64{1}}
	if s.Has(fit.LearnedPrior) {
		defaults.Mean = data.Centre()
	}
	if s.Prior.Scale == nil && !r.hyperprior.Scale {
		if defaults.Scale, err = sampleCovariance(data, form, r.rounding); err != nil {
			return r, err
		}
	}
	r.prior, err = s.Prior.Or(defaults).NormalWishart(form, d)
	return r, err
}

// weightPrior returns the prior on the weights of at most limit components.
func (s *Settings) weightPrior(limit int) (priors.Weights, error) {
	weights := s.Weights
	switch {
	case weights == nil:
		weights = priors.SymmetricDirichlet{Concentration: cmp.Or(s.Prior.Concentration, engine.DefaultMass(s.Control)/float64(max(limit, 1))), Components: limit}
	case s.Prior.Concentration != 0:
		return nil, errors.New("Prior.Concentration belongs to the Dirichlet prior, which Weights replaces; set only one")
	}
	// A search drops the moves whose update fails, so a broken prior would pass for one component.
	two := []float64{30, 10}
	if q, err := weights.Posterior(two); err == nil {
		return weights, q.Check(two)
	}
	_, err := weights.Posterior([]float64{1})
	return weights, err
}

// decorrelation returns the pull of the learned scale towards a diagonal one. With few rows
// to a column a full scale would be singular. With many, any pull would make components dear
// on correlated data, so it fades, and the fit then follows any linear map of the columns.
func decorrelation(count float64, d int) float64 {
	scarcity := min(1, 3*float64(d)/count)
	return float64(d) * scarcity * scarcity
}

// sampleCovariance returns the textbook's default scale: the covariance of the data, with
// the divisor N - 1.
func sampleCovariance(data *profile.Profile, form priors.Form, rounding []float64) ([]float64, error) {
	d := len(data.Columns)
	covariance := data.Total.Scale(1 / (data.Total.Count - 1)).Scatter
	if rounding != nil {
		linalg.AddDiagonal(covariance, 1, rounding)
	}
	covariance = form.Project(covariance, d)
	cause := errors.New("there are too few rows")
	_, _, ok := linalg.Whiten(covariance, d)
	if form == priors.Full && rounding == nil && data.Wide() {
		ok = false // whatever rounding error has made of it
	}
	for j, column := range data.Columns {
		if rounding == nil && form != priors.Spherical && column.Redundant() {
			ok, cause = false, rows.Errorf("%v is constant or a linear function of earlier ones", rows.Column(j))
			break
		}
	}
	for j := range d {
		if !ok && data.Swamped(j) {
			cause = rows.Errorf("%v has outliers so far out that its other values are lost in rounding error", rows.Column(j))
		}
	}
	if !ok {
		return nil, fmt.Errorf("the default prior's scale, the covariance of the data, is singular: %w; give a scale, or use the learned prior", cause)
	}
	return covariance, nil
}

// firstGuess returns a prior from which learning can begin: one that expects the pooled
// variance of the groups in each column, and means that lie far apart.
func (r *rule) firstGuess(groups []rows.Moments) (priors.NormalWishart, error) {
	d, wishart := len(r.prior.Mean), r.prior.Precision
	pooled := engine.Pool(groups)
	scale := linalg.Diagonal(pooled.Scale(1/pooled.Count).Scatter, d)
	floats.AddScaled(scale, 1e4, r.hyperprior.MinVariance)
	floats.Scale(wishart.Dof(), scale)
	meanPrecision := r.prior.MeanPrecision
	if r.hyperprior.MeanPrecision > 0 {
		meanPrecision = 1e-3
	}
	return priors.NewNormalWishart(wishart.Form(), r.prior.Mean, meanPrecision, wishart.Dof(), wishart.Form().Project(scale, d))
}
