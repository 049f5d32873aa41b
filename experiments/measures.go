package experiments

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

type measure = func(context.Context, *Trial) (float64, error)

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
			if err := table.Add(label, t.Clusters[row], lists.Weight(t.Weights, row)); err != nil {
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
				sum, total = sum+lists.Weight(s.Weights, a)*lists.Weight(s.Weights, b)*value, total+lists.Weight(s.Weights, a)*lists.Weight(s.Weights, b)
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
	labels := lists.Pick(t.Labels, t.pairedRows())
	return t.overPairs(func(i, j int) float64 {
		if min(labels[i], labels[j]) < 0 {
			return math.NaN()
		}
		miss := together.At(i, j) - indicator(labels[i] == labels[j])
		return miss * miss
	}), nil
}

// ofMixture makes a measure NaN for a result that has no mixture.
func ofMixture(f measure) measure { return where(f, func(t *Trial) bool { return t.mixture() != nil }) }

// ofDensity makes a measure NaN for a result that only clusters.
func ofDensity(f measure) measure { return where(f, func(t *Trial) bool { return t.density() != nil }) }

// where returns f for the trials to which it applies.
func where(f measure, applies func(*Trial) bool) measure {
	return func(ctx context.Context, t *Trial) (float64, error) {
		if !applies(t) {
			return notApplicable()
		}
		return f(ctx, t)
	}
}

// logLikelihood scores the rows afresh, so that it holds for any method and any iteration.
func logLikelihood(ctx context.Context, t *Trial) (sum float64, err error) {
	fitted := t.density()
	if _, averaged := fitted.(*mixture.Predictive); averaged && t.mixture() != nil {
		fitted = t.mixture()
	}
	prediction, err := fitted.Predict(ctx, t.X)
	if err != nil {
		return 0, err
	}
	for row, logDensity := range prediction.LogDensity {
		sum += lists.Weight(t.Weights, row) * logDensity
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
	switch r := t.Result.(type) {
	case *vb.Result:
		return r.ELBO.Total, nil
	case *auto.Result:
		return r.ELBO, nil
	}
	return notApplicable()
}

func ofTrace(value func([]float64) float64) measure {
	return func(_ context.Context, t *Trial) (float64, error) {
		if trace := t.outcome().Trace; len(trace) > 0 {
			return value(trace), nil
		}
		return notApplicable()
	}
}

// collapsed also counts a component that owes most of its variance in some direction to the ridge.
func collapsed(_ context.Context, t *Trial) (float64, error) {
	r, ok := t.Result.(*mle.Result)
	if ok && t.ridge > 0 && r.Mixture != nil && leastVariance(r.Mixture, slices.Repeat([]float64{1}, r.Mixture.Dim())) < 2*t.ridge {
		return 1, nil
	}
	return indicator(ok && len(r.Collapsed) > 0), nil
}

func converged(_ context.Context, t *Trial) (float64, error) {
	if status := t.outcome().Status; status != 0 {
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
func ofBaseline(f measure) measure { return where(f, func(t *Trial) bool { return t.Baseline != nil }) }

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
	ours, errOurs := ofDensity(heldOut)(ctx, t)
	theirs, errTheirs := ofDensity(heldOut)(ctx, t.Baseline)
	return theirs - ours, cmp.Or(errOurs, errTheirs)
}
