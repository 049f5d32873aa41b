// Package method turns the name of a method and its options into a fit. The command, the
// comparisons and the experiments all go through it, so they agree on what a name means and
// on which options apply to it.
package method

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// The methods.
const (
	VB     = "vb"     // variational Bayes
	DPMM   = "dpmm"   // variational Dirichlet process
	MLE    = "mle"    // EM
	MAP    = "map"    // EM for the posterior mode
	CEM    = "cem"    // hard EM
	KMeans = "kmeans" // Lloyd's algorithm
	Gibbs  = "gibbs"  // collapsed Gibbs sampling of the Dirichlet process
)

// Names returns the methods, the default first.
func Names() []string { return []string{VB, DPMM, MLE, MAP, CEM, KMeans, Gibbs} }

// A Spec is a method with its options. The fields mean what they do in the Settings of the
// method's own package, and the zero Spec is variational Bayes at its defaults.
type Spec struct {
	Method     string
	Components int // the limit for vb and dpmm, and otherwise the exact number
	Covariance mixture.Structure

	Prior              priors.Spec
	ConcentrationPrior *priors.Gamma

	Noise  bool
	Ridge  float64
	Fixed  mle.Fixed
	Labels []int

	Sweeps, BurnIn int

	fit.Control
}

// Name returns the method, which is vb if none is set.
func (s Spec) Name() string { return cmp.Or(s.Method, VB) }

// Fit checks the spec and fits it to the rows of x. Nil weights are all 1.
func (s Spec) Fit(ctx context.Context, x mat.Matrix, weights []float64) (fit.Result, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	switch s.Name() {
	case VB:
		return result(vb.Fit(ctx, x, weights, s.VB()))
	case DPMM:
		return result(dpmm.Fit(ctx, x, weights, s.DPMM()))
	case KMeans:
		return result(kmeans.Fit(ctx, x, weights, s.KMeans()))
	case Gibbs:
		return result(gibbs.Fit(ctx, x, weights, s.Gibbs()))
	}
	return result(mle.Fit(ctx, x, weights, s.MLE()))
}

// FitSource is Fit for rows that need not fit in memory.
func (s Spec) FitSource(ctx context.Context, src rows.Source) (fit.Result, error) {
	if err := cmp.Or(s.Check(), Require(s.Name(), Stream)); err != nil {
		return nil, err
	}
	switch s.Name() {
	case VB:
		return result(vb.FitSource(ctx, src, s.VB()))
	case DPMM:
		return result(dpmm.FitSource(ctx, src, s.DPMM()))
	case KMeans:
		return result(kmeans.FitSource(ctx, src, s.KMeans()))
	}
	return result(mle.FitSource(ctx, src, s.MLE()))
}

// result keeps the nil pointer of a failed fit from becoming an interface that is not nil.
func result(r fit.Result, err error) (fit.Result, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

// VB returns the settings of the method vb.
func (s Spec) VB() *vb.Settings {
	return &vb.Settings{MaxComponents: s.Components, Covariance: s.Covariance, Prior: s.Prior, Control: s.Control}
}

// DPMM returns the settings of the method dpmm.
func (s Spec) DPMM() *dpmm.Settings {
	return &dpmm.Settings{
		MaxComponents: s.Components, Covariance: s.Covariance,
		Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Control: s.Control,
	}
}

// MLE returns the settings of the methods mle, map and cem.
func (s Spec) MLE() *mle.Settings {
	settings := &mle.Settings{
		Components: s.Components, Covariance: s.Covariance, Hard: s.Method == CEM,
		Noise: s.Noise, Ridge: s.Ridge, Fixed: s.Fixed, Labels: s.Labels, Control: s.Control,
	}
	if s.Method == MAP {
		settings.Prior = &s.Prior
	}
	return settings
}

// Gibbs returns the settings of the method gibbs.
func (s Spec) Gibbs() *gibbs.Settings {
	return &gibbs.Settings{
		Covariance: s.Covariance, Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Sweeps: s.Sweeps, BurnIn: s.BurnIn,
		Start: s.Start, Without: s.Without, Seed: s.Seed, Threads: s.Threads, Hook: s.Hook,
	}
}

// KMeans returns the settings of the method kmeans.
func (s Spec) KMeans() *kmeans.Settings {
	return &kmeans.Settings{Components: s.Components, Control: s.Control}
}
