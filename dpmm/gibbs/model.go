package gibbs

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A model is the distribution of n rows given their partition.
type model struct {
	n, d     int
	prior    priors.NormalWishart
	form     priors.Form
	tied     bool
	rounding []float64 // R, or nil

	gains []float64 // g(ν+1) - g(ν), up to a constant, for a cluster of each size
	scale []float64 // scratch
}

func newModel(n int, prior priors.NormalWishart, tied bool, rounding []float64) *model {
	m := &model{
		n: n, d: len(prior.Mean), prior: prior, form: prior.Precision.Form(), tied: tied,
		gains: make([]float64, n+1), scale: make([]float64, len(prior.Precision.Scale())),
	}
	if slices.ContainsFunc(rounding, func(variance float64) bool { return variance > 0 }) {
		m.rounding = rounding
	}
	d := float64(m.d)
	for size := range m.gains {
		switch nu := prior.Precision.Dof() + float64(size); m.form {
		case priors.Full:
			m.gains[size] = special.LogGamma((nu+1)/2) - special.LogGamma((nu+1-d)/2)
		case priors.Diagonal:
			m.gains[size] = d * (special.LogGamma((nu+1)/2) - special.LogGamma(nu/2))
		case priors.Spherical:
			m.gains[size] = special.LogGamma((nu+1)*d/2) - special.LogGamma(nu*d/2)
		}
	}
	return m
}

func (m *model) noRows() rows.Moments { return rows.MomentsOf(m.prior.Mean, 0, m.form != priors.Full) }

// posterior returns the independent factors of the posterior given the clusters' moments:
// one for each, or one for them all if they are tied.
func (m *model) posterior(groups []rows.Moments) ([]priors.Tied, error) {
	rounded, size := make([]rows.Moments, len(groups)), 1
	for k, group := range groups {
		if rounded[k] = group.Scale(1); m.rounding != nil {
			linalg.AddDiagonal(rounded[k].Scatter, group.Count, m.rounding)
		}
	}
	if m.tied {
		size = len(groups)
	}
	var factors []priors.Tied
	for chunk := range slices.Chunk(rounded, size) {
		factor, err := m.prior.UpdateTied(chunk)
		if err != nil {
			return nil, err
		}
		factors = append(factors, factor)
	}
	return factors, nil
}

// logJoint returns log p(rows | partition) + Σₖ log(α Γ(nₖ)), which is the log joint
// probability but for Γ(α)/Γ(α+n).
func (m *model) logJoint(groups []rows.Moments, alpha float64) (float64, error) {
	factors, err := m.posterior(groups)
	var sum float64
	for _, factor := range factors {
		sum += factor.LogEvidence(m.prior)
	}
	for _, group := range groups {
		sum += math.Log(alpha) + special.LogGamma(group.Count)
	}
	return sum, err
}

func (m *model) noGroups(k int) []rows.Moments {
	groups := make([]rows.Moments, k)
	for g := range groups {
		groups[g] = m.noRows()
	}
	return groups
}
