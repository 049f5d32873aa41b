package modelfile

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// encodeSampled lays out a run of the Gibbs sampler. What has an entry for each row, the
// labels and the partitions, is not part of a model.
func encodeSampled(r *gibbs.Result) fields {
	if r.Predictive == nil {
		failf("the result has no predictive")
	}
	return fields{
		when(r.Rounding != nil, "rounding", r.Rounding),
		convergenceLayout(r.Diagnostics),
		{"prior", encodePrior(r.Prior, r.Mixture)},
		{"weight_prior", encodeWeightPrior(r.Weights)},
		{"posterior", fields{{"cluster_counts", r.ClusterCounts}, {"predictive", encodePredictive(r.Predictive, r.Mixture.Structure())}}},
		{"chain", fields{
			{"burn_in", r.BurnIn}, {"proposed", r.Proposed}, {"accepted", r.Accepted},
			{"clusters", r.Clusters}, {"concentrations", r.Concentrations},
		}},
	}
}

func decodeSampled(o object, outcome fit.Outcome) *gibbs.Result {
	m, posterior, chain := outcome.Mixture, o.object("posterior"), o.object("chain")
	r := &gibbs.Result{
		Outcome: outcome, Rounding: decodeRounding(o, m.Dim()),
		ClusterCounts: posterior.list("cluster_counts"), Predictive: decodePredictive(posterior, m.Structure(), m.Dim(), m.Len()),
		BurnIn: chain.count("burn_in"), Proposed: chain.count("proposed"), Accepted: chain.count("accepted"),
		Clusters: chain.indices("clusters", math.MaxInt32), Concentrations: chain.amounts("concentrations", len(outcome.Trace)),
	}
	r.Prior, _ = decodePrior(o, m)
	r.Weights, _ = decodeWeightPrior(o.object("weight_prior"), r.Prior.Concentration, m.Len()).(priors.Exchangeable)
	if sticks, ok := r.Weights.(priors.StickBreaking); ok {
		sticks.Concentration = r.Prior.Concentration
		r.Weights, r.ConcentrationPrior = sticks, sticks.ConcentrationPrior
	}
	if o.has("convergence") {
		r.Diagnostics = new(gibbs.Diagnostics)
		o.fill(fields{convergenceLayout(r.Diagnostics)})
	}
	switch {
	case math.Abs(floats.Sum(r.ClusterCounts)-1) > 1e-6 || floats.Min(r.ClusterCounts) < 0:
		posterior.failf("cluster_counts", "must be probabilities that sum to 1")
	case r.ClusterCounts[0] > 0 || len(r.ClusterCounts) > rows.MaxComponents+1:
		posterior.failf("cluster_counts", "must be for 1 to %d clusters", rows.MaxComponents)
	case len(r.Clusters) != len(r.Trace) || r.BurnIn >= len(r.Trace):
		o.failf("chain", "must have clusters for each sweep of the trace, and sweeps after the burn-in")
	}
	return r
}

// hasLaterWeights reports whether a result has a prior on the weights that format 1 cannot name.
func hasLaterWeights(result fit.Result) bool {
	var prior priors.Weights
	switch r := result.(type) {
	case *vb.Result:
		prior = r.Weights
	case *gibbs.Result:
		prior = r.Weights
	}
	switch prior.(type) {
	case priors.PitmanYor, priors.FiniteMixture:
		return true
	}
	return false
}

// convergenceLayout serves both to write the diagnostics and to read them.
func convergenceLayout(d *gibbs.Diagnostics) field {
	if d == nil {
		return field{}
	}
	one := func(d *gibbs.Diagnostic) fields {
		return fields{{"mean", &d.Mean}, {"std_err", &d.StdErr}, {"r_hat", &d.RHat}, {"effective", &d.Effective}}
	}
	return field{"convergence", fields{
		{"chains", &d.Chains}, {"disagreement", &d.Disagreement}, {"clusters", one(&d.Clusters)}, {"log_density", one(&d.LogDensity)},
	}}
}

func encodePredictive(p *mixture.Predictive, structure mixture.Structure) fields {
	s, d := studentsOf(p), p.Dim()
	return fields{{"weights", s.weights}, {"mean", stack(s.means, d)}, {"dof", s.dofs}, {"scale", stack(s.scales, matrixShape(d, structure.AxisAligned())...)}}
}

// decodePredictive returns a mixture of Student's t, whose first k components are listed.
func decodePredictive(posterior object, structure mixture.Structure, d, k int) *mixture.Predictive {
	o := posterior.object("predictive")
	weights := decodeWeights(o, k)
	n := len(weights)
	return students{
		independent: structure.Code() == mixture.Diagonal.Code(), weights: weights, means: o.items("mean", n, d), dofs: o.numbers("dof", n),
		scales: o.items("scale", n, matrixShape(d, structure.AxisAligned())...),
	}.predictive(posterior, "predictive", k)
}
