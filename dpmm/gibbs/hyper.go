package gibbs

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/priors"
)

// The default hierarchy's constants.
const (
	// These are of the Gamma prior on β₀, which is a cluster's variance over that of the
	// clusters' means. A shape of 1/2 is the half-normal prior on the ratio of the deviations: flat
	// near zero, so that no separation is too wide, and falling off where the means would lie
	// within a cluster's own spread, so that copies of one cluster are not free. The rate is for
	// each column, since each pulls β₀ up. At a fifth of it one Gaussian in ten columns passes for
	// three. Package vb has ten times it, since it must choose one K.
	meanPrecisionShape, meanPrecisionRate = 0.5, 5

	// meanDof is the mean of ν₀ above its least value, as in package vb.
	meanDof = 5
)

// defaultHierarchy returns a prior on the hyperparameters that given leaves open. That on the
// scale is a vague Wishart, which expects a cluster as wide as the table. It follows the columns' units.
func defaultHierarchy(given priors.Spec, form priors.Form, data *profile.Profile, rounding []float64) (h priors.Hierarchy, err error) {
	d := len(data.Columns)
	if given.MeanPrecision == 0 {
		h.MeanPrecision = &priors.Gamma{Shape: meanPrecisionShape, Rate: meanPrecisionRate * float64(d)}
	}
	if given.Scale != nil { // ν₀ then sets the clusters' size, which the user has in mind
		return h, nil
	}
	vaguest, expected := form.MinDof(d)+1, given.Dof
	if given.Dof == 0 {
		h.Dof, expected = meanDof, vaguest+meanDof
	}
	h.MinVariance = data.LeastVariances()
	variances := priors.Diagonal.Project(data.Total.Scale(1/data.Total.Count).Scatter, d)
	if floats.Add(variances, h.MinVariance); rounding != nil {
		floats.Add(variances, rounding)
	}
	if form == priors.Spherical {
		variances = form.Project(variances, d)
	}

	// With few rows to a column, a full scale would close in on the space that they span. More
	// degrees of freedom than there are rows prevent that. They fade as the pull in package vb does.
	dof := vaguest
	if scarcity := min(1, 3*float64(d)/data.Total.Count); form == priors.Full {
		dof += 2 * float64(d) * scarcity * scarcity
	}
	for j, variance := range variances {
		variances[j] = dof / (expected * variance)
	}
	h.Scale, err = priors.NewWishart(form, d, dof, variances)
	return h, err
}

// drawPrior draws the parameters of the prior on the clusters.
func (c *chain) drawPrior(h priors.Hierarchy) error {
	if err := c.posterior(&c.parameters, c.prior, c.moments()); err != nil {
		return err
	}
	c.setPrior(h.Draw(c.prior, c.parameters.Factors, c.random))
	return c.refactorAll()
}

// drawConcentration draws the α of a Dirichlet process given the number of clusters K: with
// η ~ Beta(α+1, n), it is a mixture of two Gamma distributions (Escobar and West 1995).
func (c *chain) drawConcentration(prior priors.Gamma) {
	n := float64(c.n)
	prior.Rate -= math.Log(distuv.Beta{Alpha: concentrationOf(c.weights) + 1, Beta: n, Src: c.random}.Rand())
	prior.Shape += float64(len(c.clusters) - 1)
	if c.random.Float64()*(prior.Shape+n*prior.Rate) < prior.Shape {
		prior.Shape++
	}
	c.setWeights(priors.StickBreaking{Concentration: prior.Rand(c.random)})
}

// concentrationOf returns the α of a Dirichlet process, and zero for any other prior.
func concentrationOf(weights priors.Exchangeable) float64 {
	sticks, _ := weights.(priors.StickBreaking)
	return sticks.Concentration
}
