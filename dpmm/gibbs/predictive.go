package gibbs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// The predictive averages over this many samples, or as many as fit into predictiveValues.
const (
	predictiveSamples = 25
	predictiveValues  = 1 << 20
)

// given returns the posterior given one partition: a new row joins cluster k in proportion to
// nₖ - σ, or opens another.
func (m *model) given(groups []rows.Moments, h hyperparameters, structure mixture.Structure) (*vb.Posterior, error) {
	var q conjugate.Posterior
	err := m.posterior(&q, h.prior, groups)
	counts, n := q.Counts, float64(m.n)
	shares := make([]float64, len(counts))
	for k, count := range counts {
		shares[k] = count - h.partition.Discount*min(count, 1) // a consensus may have less than a row
	}
	unused := math.Exp(h.partition.LogV(n+1, len(counts)+1) - h.partition.LogV(n, len(counts)))
	floats.Scale((1-unused)/floats.Sum(shares), shares)
	return &vb.Posterior{
		Covariance: structure, Prior: h.prior, Components: q.Components, Counts: counts,
		Weights: priors.WeightPosterior{Mean: shares, Unused: unused},
	}, err
}

// predictive averages the predictives of the point estimate and of evenly spaced samples.
func (c *chain) predictive(point *vb.Posterior, samples []sample) (*mixture.Predictive, error) {
	most := 0
	for _, s := range samples {
		most = max(most, int(slices.Max(s.labels))+2)
	}
	room := min(rows.MaxComponents, predictiveValues/len(c.scale)) / most
	count := max(0, min(len(samples), predictiveSamples, room-1))
	posteriors := []*vb.Posterior{point}
	for s := range count {
		s = (s+1)*len(samples)/count - 1
		q, err := c.given(c.groups(samples[s].labels), samples[s].hyperparameters, point.Covariance)
		if err != nil {
			return nil, err
		}
		posteriors = append(posteriors, q)
	}
	var weights []float64
	var students []mixture.Student
	for _, q := range posteriors {
		p, err := q.Predictive()
		if err != nil {
			return nil, err
		}
		w, s := p.Parameters()
		weights, students = append(weights, w...), append(students, s...)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return mixture.NewPredictive(weights, students, len(point.Components))
}

// groups returns the moments of a sample's clusters.
func (c *chain) groups(labels []int32) []rows.Moments {
	groups := c.noGroups(int(slices.Max(labels)) + 1)
	for i, label := range labels {
		groups[label].Add(rows.Moments{Count: 1, Mean: c.row(i)}, 1)
	}
	return groups
}
