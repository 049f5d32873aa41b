package gibbs

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// hyperparameters are what a chain may draw beside the partition.
type hyperparameters struct {
	prior     priors.NormalWishart
	weights   priors.Exchangeable
	partition priors.Partition // that of weights
}

// A model is the joint distribution of n rows and their partition.
type model struct {
	hyperparameters
	n, d     int
	form     priors.Form
	tied     bool
	rounding []float64 // R, or nil

	keepClusters bool // no cluster opens or closes

	// These are filled as they are needed, and are NaN until then.
	gains, sizeTerms []float64 // by the size of a cluster
	logVs            []float64 // by the number of clusters

	// Scratch space.
	scale, delta []float64
}

func newModel(n int, prior priors.NormalWishart, weights priors.Exchangeable, tied bool, rounding []float64) *model {
	m := &model{
		n: n, d: len(prior.Mean), form: prior.Precision.Form(), tied: tied,
		gains: make([]float64, n+1), sizeTerms: make([]float64, n+1), logVs: make([]float64, min(n, rows.MaxComponents)+2),
		scale: make([]float64, len(prior.Precision.Scale())), delta: make([]float64, len(prior.Mean)),
	}
	if slices.ContainsFunc(rounding, func(variance float64) bool { return variance > 0 }) {
		m.rounding = rounding
	}
	m.setPrior(prior)
	m.setWeights(weights)
	return m
}

func (m *model) setPrior(prior priors.NormalWishart) {
	m.prior = prior
	m.forgetSizes()
}

func (m *model) setWeights(weights priors.Exchangeable) {
	m.weights, m.partition = weights, weights.Partition()
	lists.Fill(m.logVs, math.NaN())
	m.forgetSizes()
}

func (m *model) forgetSizes() {
	lists.Fill(m.gains, math.NaN())
	lists.Fill(m.sizeTerms, math.NaN())
}

// seat returns the change in ofSize, but for the precision, when a row joins n others. The weight
// of opening a cluster is not in it.
func (m *model) seat(n float64) float64 {
	change := -float64(m.d) / 2 * math.Log1p(1/(m.prior.MeanPrecision+n))
	if n > 0 {
		change += math.Log(n - m.partition.Discount)
	}
	return change
}

// gain returns seat plus g(ν+1) - g(ν), up to a constant, for a cluster of that size.
func (m *model) gain(n float64) float64 {
	gain := &m.gains[int(n)]
	if math.IsNaN(*gain) {
		switch nu, d := m.prior.Precision.Dof()+n, float64(m.d); m.form {
		case priors.Full:
			*gain = special.LogGamma((nu+1)/2) - special.LogGamma((nu+1-d)/2)
		case priors.Diagonal:
			*gain = d * (special.LogGamma((nu+1)/2) - special.LogGamma(nu/2))
		case priors.Spherical:
			*gain = special.LogGamma((nu+1)*d/2) - special.LogGamma(nu*d/2)
		}
		*gain += m.seat(n)
	}
	return *gain
}

// logV returns the partition's log V(n, k).
func (m *model) logV(k int) float64 {
	if math.IsNaN(m.logVs[k]) {
		m.logVs[k] = m.partition.LogV(float64(m.n), k)
	}
	return m.logVs[k]
}

// opening returns the log of the prior weight with which a row opens a cluster beside k others.
func (m *model) opening(k int) float64 {
	switch {
	case m.keepClusters:
		return math.Inf(-1)
	case k == 0:
		return 0
	}
	return m.logV(k+1) - m.logV(k)
}

// ofSize returns the part of the log joint probability that follows from a cluster's size: by its
// mean, by the prior on partitions and, unless it is tied, by its precision.
func (m *model) ofSize(count float64) float64 {
	term := &m.sizeTerms[int(count)]
	if math.IsNaN(*term) {
		if *term = m.partition.LogCohesion(count) - float64(m.d)/2*math.Log1p(count/m.prior.MeanPrecision); !m.tied {
			*term += m.ofPrecision(count)
		}
	}
	return *term
}

// ofPrecision returns the part of the log evidence that comes from one precision, which count
// rows share, but for that of its posterior scale.
func (m *model) ofPrecision(count float64) float64 {
	w := m.prior.Precision
	return m.form.LogPartition(w.Dof()+count, m.d) - w.LogNormalizer() - count*float64(m.d)/2*special.Log2Pi
}

// ofScale returns that of the posterior scale.
func (m *model) ofScale(count float64, scale *factor) float64 {
	return -(m.prior.Precision.Dof() + count) / 2 * scale.logDet
}

func (m *model) noRows() rows.Moments { return rows.MomentsOf(m.prior.Mean, 0, m.form != priors.Full) }

func (m *model) noGroups(k int) []rows.Moments {
	groups := make([]rows.Moments, k)
	for g := range groups {
		groups[g] = m.noRows()
	}
	return groups
}

// posterior sets q to that of the clusters' parameters under a prior, given their moments.
func (m *model) posterior(q *conjugate.Posterior, prior priors.NormalWishart, groups []rows.Moments) error {
	held := conjugate.Prior{First: prior, Rounding: m.rounding, Tied: m.tied, Threads: 1}
	return held.Update(q, nil, groups)
}
