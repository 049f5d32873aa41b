package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

type measure = func(context.Context, *Trial) (float64, error)

var (
	zeroToOne     = &[2]float64{0, 1}
	minusOneToOne = &[2]float64{-1, 1}
	notNegative   = &[2]float64{0, math.Inf(1)}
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

	{Name: "log_likelihood", Label: "Log-likelihood", Measure: ofMixture(logLikelihood), Better: Higher, total: true,
		About: "of the fitted parameters, summed over the fitted rows"},
	{Name: "held_out", Label: "Held-out log density", Measure: ofMixture(heldOut), Better: Higher, perRow: true,
		About: "in nats per row, under the posterior predictive if the method has one"},
	{Name: "held_out_loss", Label: "Held-out loss", Measure: ofMixture(heldOutLoss), Better: Lower, Statistic: Median, Log: true,
		About: "the true log density of fresh rows less the fitted one, in nats per row, which estimates the Kullback-Leibler divergence"},
	{Name: "aic", Label: "AIC", Measure: criterion(func(r *mle.Result) float64 { return r.AIC }), Better: Lower, total: true, About: "2p − 2 log L; a collapsed fit has none"},
	{Name: "bic", Label: "BIC", Measure: criterion(func(r *mle.Result) float64 { return r.BIC }), Better: Lower, total: true, About: "p log N − 2 log L; a collapsed fit has none"},
	{Name: "icl", Label: "ICL", Measure: criterion(func(r *mle.Result) float64 { return r.ICL }), Better: Lower, total: true, About: "BIC less twice the log of each row's largest responsibility; a collapsed fit has none"},
	{Name: "elbo", Label: "ELBO", Measure: elbo, Better: Higher, total: true, About: "the complete lower bound on the log evidence, given the method's own prior"},
	{Name: "objective", Label: "Objective", Measure: ofTrace(last), Better: Higher, total: true,
		About: "what the method itself maximises"},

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

func notApplicable() (float64, error) { return math.NaN(), nil }

func clustersFound(_ context.Context, t *Trial) (float64, error) {
	return float64(t.clusterCount()), nil
}

func foundTrueK(_ context.Context, t *Trial) (float64, error) {
	if t.Components == 0 {
		return notApplicable()
	}
	return indicator(t.clusterCount() == t.Components), nil
}

// agreement scores the clusters of the rows whose true cluster is known.
func agreement(score func(*compare.Confusion) float64) measure {
	return func(_ context.Context, t *Trial) (float64, error) {
		var table compare.Confusion
		for row, label := range t.Labels {
			if label < 0 {
				continue
			}
			if err := table.Add(label, t.Clusters[row], t.weight(row)); err != nil {
				return 0, err
			}
		}
		if table.Total() == 0 {
			return notApplicable()
		}
		return score(&table), nil
	}
}

// overPairs returns the weighted mean of a loss over the pairs of the paired rows.
func (s *Sample) overPairs(loss func(i, j int) float64) float64 {
	var sum, total float64
	paired := s.pairedRows()
	for i, a := range paired {
		for j, b := range paired[:i] {
			if value := loss(i, j); !math.IsNaN(value) {
				sum, total = sum+s.weight(a)*s.weight(b)*value, total+s.weight(a)*s.weight(b)
			}
		}
	}
	return sum / total
}

func pairBrier(ctx context.Context, t *Trial) (float64, error) {
	if len(t.Labels) == 0 {
		return notApplicable()
	}
	together, err := t.coClustering(ctx)
	if err != nil {
		return 0, err
	}
	labels := pick(t.Labels, t.pairedRows())
	return t.overPairs(func(i, j int) float64 {
		if min(labels[i], labels[j]) < 0 {
			return math.NaN()
		}
		miss := together.At(i, j) - indicator(labels[i] == labels[j])
		return miss * miss
	}), nil
}

// ofMixture makes a measure NaN for a result that has no mixture.
func ofMixture(f measure) measure {
	return func(ctx context.Context, t *Trial) (float64, error) {
		if t.mixture() == nil {
			return notApplicable()
		}
		return f(ctx, t)
	}
}

// logLikelihood scores the rows afresh, so that it holds for any method and any iteration.
func logLikelihood(ctx context.Context, t *Trial) (sum float64, err error) {
	prediction, err := t.mixture().Predict(ctx, t.X)
	if err != nil {
		return 0, err
	}
	for row, logDensity := range prediction.LogDensity {
		sum += t.weight(row) * logDensity
	}
	return sum, nil
}

func heldOut(ctx context.Context, t *Trial) (float64, error) {
	if t.Test == nil {
		return notApplicable()
	}
	prediction, err := t.Result.Density().Predict(ctx, t.Test)
	if err != nil {
		return 0, err
	}
	return stat.Mean(prediction.LogDensity, t.TestWeights), nil
}

func heldOutLoss(ctx context.Context, t *Trial) (float64, error) {
	if len(t.TestLogDensity) == 0 {
		return notApplicable()
	}
	fitted, err := heldOut(ctx, t)
	return stat.Mean(t.TestLogDensity, t.TestWeights) - fitted, err
}

func criterion(value func(*mle.Result) float64) measure {
	return func(_ context.Context, t *Trial) (float64, error) {
		if r, ok := t.Result.(*mle.Result); ok && len(r.Collapsed) == 0 {
			return value(r), nil
		}
		return notApplicable()
	}
}

func elbo(_ context.Context, t *Trial) (float64, error) {
	if r, ok := t.Result.(*vb.Result); ok {
		return r.ELBO.Total, nil
	}
	return notApplicable()
}

func ofTrace(value func([]float64) float64) measure {
	return func(_ context.Context, t *Trial) (float64, error) {
		if trace := t.Result.Common().Trace; len(trace) > 0 {
			return value(trace), nil
		}
		return notApplicable()
	}
}

// collapsed also counts a component that owes most of its variance in some direction to the ridge.
func collapsed(_ context.Context, t *Trial) (float64, error) {
	r, ok := t.Result.(*mle.Result)
	if ok && t.ridge > 0 && leastVariance(r.Mixture, slices.Repeat([]float64{1}, r.Mixture.Dim())) < 2*t.ridge {
		return 1, nil
	}
	return indicator(ok && len(r.Collapsed) > 0), nil
}

func converged(_ context.Context, t *Trial) (float64, error) {
	if status := t.Result.Common().Status; status != 0 {
		return indicator(status == fit.Converged), nil
	}
	return notApplicable()
}

func smallestEigenvalue(_ context.Context, t *Trial) (float64, error) {
	scaler, err := dataset.FitScaler(t.X, t.Weights)
	if err != nil {
		return 0, err
	}
	return leastVariance(t.mixture(), scaler.Scale), nil
}

// leastVariance returns the smallest eigenvalue of any covariance, with the columns in these
// units. It inverts the largest of the precisions, which keeps its digits near a singularity.
func leastVariance(m *mixture.Mixture, units []float64) float64 {
	var largest float64
	for k, d := 0, m.Dim(); k < m.Len(); k++ {
		whiten, _, ok := linalg.Whiten(linalg.Flatten(m.ComponentCovariance(k), false), d)
		if !ok {
			return 0
		}
		for row := range slices.Chunk(whiten, d) {
			floats.Mul(row, units)
		}
		values, _, ok := linalg.Eigen(linalg.Gram(whiten, d), d)
		if !ok {
			return 0 // the precision overflowed
		}
		largest = max(largest, values[d-1])
	}
	return 1 / largest
}

// ofBaseline makes a measure NaN for the baseline itself, and where the baseline failed.
func ofBaseline(f measure) measure {
	return func(ctx context.Context, t *Trial) (float64, error) {
		if t.Baseline == nil {
			return notApplicable()
		}
		return f(ctx, t)
	}
}

func baselineARI(_ context.Context, t *Trial) (float64, error) {
	table, err := compare.NewConfusion(t.Baseline.Clusters, t.Clusters, t.Weights)
	if err != nil {
		return 0, err
	}
	return table.ARI(), nil
}

func baselineDistance(_ context.Context, t *Trial) (furthest float64, _ error) {
	if t.mixture() == nil || t.Baseline.mixture() == nil {
		return notApplicable()
	}
	_, means, _ := t.mixture().Parameters()
	_, targets, _ := t.Baseline.mixture().Parameters()
	for _, target := range targets {
		furthest = max(furthest, slices.Min(collect(means, func(mean []float64) float64 { return floats.Distance(mean, target, 2) })))
	}
	return furthest, nil
}

func baselinePairError(ctx context.Context, t *Trial) (float64, error) {
	ours, errOurs := t.coClustering(ctx)
	theirs, errTheirs := t.Baseline.coClustering(ctx)
	if err := cmp.Or(errOurs, errTheirs); err != nil {
		return 0, err
	}
	return t.overPairs(func(i, j int) float64 { return math.Abs(ours.At(i, j) - theirs.At(i, j)) }), nil
}

func baselineKProbability(_ context.Context, t *Trial) (float64, error) {
	if k, theirs := floats.MaxIdx(t.posterior()), t.Baseline.posterior(); k < len(theirs) {
		return theirs[k], nil
	}
	return 0, nil
}

func baselineHeldOutLoss(ctx context.Context, t *Trial) (float64, error) {
	ours, errOurs := ofMixture(heldOut)(ctx, t)
	theirs, errTheirs := ofMixture(heldOut)(ctx, t.Baseline)
	return theirs - ours, cmp.Or(errOurs, errTheirs)
}
