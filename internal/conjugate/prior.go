package conjugate

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// The hyperprior's constants. Without a pull on β₀ and ν₀ the learned prior would come to
// describe one component exactly, and copies of it would cost nothing.
const (
	// meanPrecisionScale over d is the mean of β₀'s hyperprior. It keeps β₀ below K/100.
	meanPrecisionScale = 0.02

	dofScale = 5 // the mean of ν₀'s hyperprior, above its least value

	scarceRows = 3 // for each column; with so few, the pull towards a diagonal scale is at its strongest
)

// The first guess expects means about 30 deviations apart, and keeps well clear of the least variance.
const firstMeanPrecision, firstClearance = 1e-3, 1e4

// A Prior is the Normal-Wishart prior of every component, and how it is learned.
type Prior struct {
	First      priors.NormalWishart // what is learned starts from here
	Hyperprior priors.Hyperprior    // the zero value learns nothing
	Rounding   []float64            // the variance of each column's rounding error, or nil

	Tied, Student bool
	Threads       int

	rounds      int  // of learning, in each update
	guessScale  bool // the scale is still to be taken from the first summary
	accelerated bool // learning may leap ahead
}

// learnsScale reports whether the prior's scale is fitted to the data.
func (s Settings) learnsScale() bool { return s.Has(fit.LearnedPrior) && s.Prior.Scale == nil }

// prior returns the prior that the settings ask for, on data with the evidence of count rows.
func (s Settings) prior(data *profile.Profile, count float64) (*Prior, error) {
	form, tied, err := priors.FormOf(s.Covariance)
	if err != nil {
		return nil, err
	}
	p := &Prior{Tied: tied, Student: s.Family == fit.StudentT, Threads: s.Threads, guessScale: s.learnsScale(), accelerated: s.Has(fit.Acceleration)}
	if p.rounds = learningRounds; s.Coarse && len(data.Columns) > dearColumns {
		p.rounds = 1
	}
	if s.Has(fit.Rounding) {
		p.Rounding = data.Rounding()
	}

	// A scale that is to be learned is only a placeholder here.
	d := len(data.Columns)
	defaults := priors.Spec{Mean: data.Total.Mean, MeanPrecision: 1, Dof: float64(d), Scale: []float64{1}}
	if s.Has(fit.LearnedPrior) {
		defaults.Mean = data.Centre()
		p.Hyperprior = priors.Hyperprior{Scale: s.learnsScale(), Decorrelation: decorrelation(count, d), MinVariance: data.LeastVariances()}
		if s.Prior.MeanPrecision == 0 {
			p.Hyperprior.MeanPrecision = meanPrecisionScale / float64(d)
		}
		if s.Prior.Dof == 0 {
			p.Hyperprior.Dof = dofScale
		}
	} else if s.Prior.Scale == nil {
		if defaults.Scale, err = sampleCovariance(data, form, p.Rounding); err != nil {
			return nil, err
		}
	}
	p.First, err = s.Prior.Or(defaults).NormalWishart(form, d)
	return p, err
}

// decorrelation returns the pull of the learned scale towards a diagonal one. With few rows
// to a column a full scale would be singular. With many, any pull would make components dear
// on correlated data, so it fades, and the fit then follows any linear map of the columns.
func decorrelation(count float64, d int) float64 {
	scarcity := min(1, scarceRows*float64(d)/count)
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
func (p *Prior) firstGuess(groups []rows.Moments) (priors.NormalWishart, error) {
	d, wishart := len(p.First.Mean), p.First.Precision
	pooled := engine.Pool(groups)
	scale := linalg.Diagonal(pooled.Scale(1/pooled.Count).Scatter, d)
	floats.AddScaled(scale, firstClearance, p.Hyperprior.MinVariance)
	floats.Scale(wishart.Dof(), scale)
	meanPrecision := p.First.MeanPrecision
	if p.Hyperprior.MeanPrecision > 0 {
		meanPrecision = firstMeanPrecision
	}
	return priors.NewNormalWishart(wishart.Form(), p.First.Mean, meanPrecision, wishart.Dof(), wishart.Form().Project(scale, d))
}
