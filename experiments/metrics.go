package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/mle"
)

var (
	zeroToOne     = &[2]float64{0, 1}
	minusOneToOne = &[2]float64{-1, 1}
	notNegative   = &[2]float64{0, math.Inf(1)}
)

// How metrics move with the objectives of methods. A learned prior's objective also holds its log
// hyperprior, which a trace of the ELBO takes at its final value.
var (
	deviance = map[string]float64{"mle": -2}
	bound    = map[string]float64{"vb": 1, "dpmm": 1}
)

var builtInMetrics = []Metric{
	{Name: "clusters", Label: "Clusters found", Measure: clustersFound, countsK: true, within: notNegative,
		About: "the K that a criterion chose, or else the number of surviving components, each the most probable one for at least 1% of the rows"},
	{Name: "true_k", Label: "True K found", Measure: foundTrueK, Better: Higher, Statistic: Share, onFailure: new(0.0),
		About: "the share of seeds on which the K that a criterion chose, or else the number of components that are the most probable one for at least 1% of the rows, is right; a failed fit is a miss"},
	{Name: "ari", Label: "Adjusted Rand index", Measure: agreement((*compare.Confusion).ARI), Better: Higher, within: minusOneToOne,
		About: "agreement with the true clusters, 1 if complete and about 0 by chance"},
	{Name: "nmi", Label: "Normalised mutual information", Measure: agreement((*compare.Confusion).NMI), Better: Higher, within: zeroToOne,
		About: "agreement with the true clusters, from 0 to 1"},
	{Name: "pair_brier", Label: "Brier score of pairs", Measure: pairBrier, Better: Lower, within: zeroToOne,
		About: "the mean squared error of the probability that two rows share a cluster, against the truth"},

	{Name: "log_likelihood", Label: "Log-likelihood", Measure: ofDensity(logLikelihood), Better: Higher, total: true,
		About: "of the fitted parameters, summed over the fitted rows"},
	{Name: "held_out", Label: "Held-out log density", Measure: ofDensity(heldOut), Better: Higher, perRow: true,
		About: "in nats per row, under the posterior predictive if the method has one"},
	{Name: "held_out_loss", Label: "Held-out loss", Measure: ofDensity(heldOutLoss), Better: Lower, Statistic: Median, Log: true,
		About: "the true log density of fresh rows less the fitted one, in nats per row, which estimates the Kullback-Leibler divergence"},
	{Name: "aic", Label: "AIC", Measure: criterion(func(r *mle.Result) float64 { return r.AIC }), perObjective: deviance, Better: Lower, total: true, About: "2p − 2 log L; a collapsed fit has none"},
	{Name: "bic", Label: "BIC", Measure: criterion(func(r *mle.Result) float64 { return r.BIC }), perObjective: deviance, Better: Lower, total: true, About: "p log N − 2 log L; a collapsed fit has none"},
	{Name: "icl", Label: "ICL", Measure: criterion(func(r *mle.Result) float64 { return r.ICL }), Better: Lower, total: true, About: "BIC less twice the log of each row's largest responsibility; a collapsed fit has none"},
	{Name: "elbo", Label: "ELBO", Measure: elbo, perObjective: bound, Better: Higher, total: true, About: "the complete lower bound on the log evidence, given the method's own prior"},
	{Name: "objective", Label: "Objective", Measure: ofTrace(last), Better: Higher, total: true,
		About: "what the method itself maximises, so it compares only fits of one method under one prior"},

	{Name: "failed", Label: "Failed fits", Measure: func(context.Context, *Trial) (float64, error) { return 0, nil }, Better: Lower, Statistic: Share, onFailure: new(1.0),
		About: "the share of seeds on which the method ended with an error"},
	{Name: "collapsed", Label: "Failed or collapsed fits", Measure: collapsed, Better: Lower, Statistic: Share, onFailure: new(1.0),
		About: "the share of seeds on which the method ended with an error, or with a variance that only the floor or a ridge keeps from zero"},
	{Name: "smallest_eigenvalue", Label: "Smallest eigenvalue", Measure: ofMixture(smallestEigenvalue), Statistic: Median, Log: true,
		About: "over the covariances of all components, with each column in units of its standard deviation"},
	{Name: "iterations", Label: "Iterations", Measure: ofTrace(func(trace []float64) float64 { return float64(len(trace)) }), Statistic: Median, Log: true,
		About: "of the winning run alone"},
	{Name: "converged", Label: "Converged fits", Measure: converged, Better: Higher, Statistic: Share, onFailure: new(0.0),
		About: "the share of seeds on which the tolerance was met"},

	{Name: "baseline_ari", Label: "Agreement with the baseline", Measure: ofBaseline(baselineARI), within: minusOneToOne,
		About: "the adjusted Rand index of the two clusterings"},
	{Name: "baseline_distance", Label: "Distance from the baseline", Measure: ofBaseline(baselineDistance), Statistic: Median,
		About: "the furthest that one of the baseline's means lies from the nearest fitted one"},
	{Name: "baseline_pair_error", Label: "Error in pair probabilities", Measure: ofBaseline(baselinePairError), Better: Lower, within: zeroToOne,
		About: "the mean absolute difference from the baseline's probability that two rows share a cluster"},
	{Name: "baseline_k_probability", Label: "Posterior probability of its K", Measure: ofBaseline(baselineKProbability), within: zeroToOne,
		About: "what the baseline's posterior gives to the method's most probable number of occupied clusters"},
	{Name: "baseline_held_out_loss", Label: "Held-out loss to the baseline", Measure: ofBaseline(baselineHeldOutLoss), Better: Lower,
		About: "the baseline's log density of fresh rows less the method's, in nats per row"},
}

func builtInMetricNames() []string {
	return collect(builtInMetrics, func(m Metric) string { return m.Name })
}

// resolve fills in a built-in metric, or the defaults of a user's. What is given is kept.
func (m *Metric) resolve() error {
	if m.Measure == nil {
		i := slices.Index(builtInMetricNames(), m.Name)
		if i < 0 {
			return unknown("metric", m.Name, builtInMetricNames())
		}
		given := *m
		*m = builtInMetrics[i]
		m.Label, m.About, m.Log = cmp.Or(given.Label, m.Label), cmp.Or(given.About, m.About), given.Log || m.Log
		m.Better, m.Statistic, m.builtIn = cmp.Or(given.Better, m.Better), cmp.Or(given.Statistic, m.Statistic), true
	}
	m.Label, m.Statistic = cmp.Or(m.Label, m.Name), cmp.Or(m.Statistic, Mean)
	switch {
	case m.Name == "":
		return errors.New("a metric has no name")
	case !slices.Contains([]Direction{"", Higher, Lower}, m.Better):
		return unknown("direction", m.Better, []Direction{Higher, Lower})
	case statistics[m.Statistic] == nil:
		return unknown("statistic", m.Statistic, []Statistic{Mean, Share, Median})
	}
	return nil
}

func (m *Metric) needsBaseline() bool { return m.builtIn && strings.HasPrefix(m.Name, "baseline_") }

// measure names the metric in any error.
func (m *Metric) measure(ctx context.Context, t *Trial) (value float64, err error) {
	err = guard(func() (err error) {
		value, err = m.Measure(ctx, t)
		return err
	})
	if err == nil && m.Statistic == Share && value != 0 && value != 1 && !math.IsNaN(value) {
		err = fmt.Errorf("a share must be 0 or 1 in each cell, not %g", value)
	}
	if err != nil {
		return math.NaN(), fmt.Errorf("metric %s: %w", m.Name, err)
	}
	return value, nil
}

// ofFailure returns the value of a metric in a failed cell.
func (m Metric) ofFailure(d *draw) float64 {
	if m.onFailure == nil || m.Name == "true_k" && d.Components == 0 {
		return math.NaN()
	}
	return *m.onFailure
}

var statistics = map[Statistic]func([]float64) interval.Estimate{Mean: interval.Mean, Share: interval.Share, Median: interval.Median}

func (m *Metric) estimate(values []float64) interval.Estimate {
	e := statistics[m.Statistic](values)
	if m.within != nil {
		e.Low, e.High = max(e.Low, m.within[0]), min(e.High, m.within[1])
	}
	return e
}

// exceeds reports whether a's estimate is better than b's by enough to show in a table.
func (m *Metric) exceeds(a, b result) bool {
	return m.merit(a.Value) > m.merit(b.Value) && m.format(a.Value) != m.format(b.Value)
}

// merit returns the value with the sign that makes higher better. NaN is the worst of all.
func (m *Metric) merit(value float64) float64 {
	switch {
	case math.IsNaN(value):
		return math.Inf(-1)
	case m.Better == Lower:
		return -value
	}
	return value
}
