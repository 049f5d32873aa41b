package mle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

func TestHardCases(t *testing.T) {
	fittest.HardCases(t, func(t *testing.T, c synthetic.Case) (fit.Result, error) {
		return mle.Fit(t.Context(), c.X, nil, &mle.Settings{Components: c.K, Noise: strings.Contains(c.Name, "outlier")})
	})
}

func TestNoiseTakesTheOutliers(t *testing.T) {
	for _, name := range []string{"one_outlier", "few_outliers"} {
		c := fittest.HardCase(name)
		for i, cluster := range fittest.Clusters(t, mustFit(t, c.X, mle.Settings{Components: c.K, Noise: true}), c.X) {
			assert.Equal(t, c.Labels[i] == synthetic.Outlier, cluster == -1, "%s, row %d", name, i)
		}
	}
}

func TestWithoutANumberTheDataChoose(t *testing.T) {
	sample := fittest.Blobs(1, 2, 8, 80, 60, 100)
	got, err := mle.Fit(t.Context(), sample.X, nil, nil)
	require.NoError(t, err)
	assert.Equal(t, 3, got.Mixture.Len())
	fittest.Recovers(t, got, sample)
}

func TestAnchoredComponentsKeepTheirPlaces(t *testing.T) {
	sample := fittest.Blobs(2, 3, 10, 40, 160, 90)
	known, means := slices.Repeat([]int{-1}, len(sample.Labels)), map[int][]float64{}
	for k, group := range fittest.Groups(sample.X, sample.Labels, 3)[:2] {
		known[slices.Index(sample.Labels, k)] = k
		means[k] = mustFit(t, fittest.Stack(group), mle.Settings{Components: 1}).Mixture.ComponentMean(0)
	}
	for _, s := range []mle.Settings{{Components: 3, Labels: known}, {Components: 3, Fixed: mle.Fixed{Means: means}}} {
		assert.Equal(t, sample.Labels, fittest.Clusters(t, mustFit(t, sample.X, s), sample.X))
	}
}

// Plain EM creeps where clusters overlap, and a rule on the last gain stops it early.
func TestSlowEMDoesNotStopShort(t *testing.T) {
	var plainLoss, projectedLoss float64
	for seed := range 4 {
		x := fittest.Blobs(seed, 1, 1.5, 1000, 2000).X
		start := fit.Start{Model: mustFit(t, x, mle.Settings{Components: 2, Control: fittest.Steps(1, fit.Start{})}).Mixture}
		best := mustFit(t, x, mle.Settings{Control: fittest.Steps(10_000, start)}).LogLikelihood
		with := func(features fit.Feature) *mle.Result {
			return mustFit(t, x, mle.Settings{Control: fit.Control{Start: start, Without: fit.Textbook &^ features}})
		}
		plain, projected, accelerated := with(0), with(fit.ProjectedStop), with(fit.ProjectedStop|fit.Acceleration)
		plainLoss, projectedLoss = plainLoss+best-plain.LogLikelihood, projectedLoss+best-projected.LogLikelihood
		assert.InDelta(t, best, projected.LogLikelihood, 1e-3)
		assert.InDelta(t, best, accelerated.LogLikelihood, 1e-3)
		assert.Less(t, 2*len(accelerated.Trace), len(projected.Trace))
		assert.Greater(t, mustFit(t, x, mle.Settings{Components: 2}).LogLikelihood, best-1e-3)
	}
	assert.Greater(t, plainLoss, 20*projectedLoss)
}

func TestMovesLeaveALocalMaximum(t *testing.T) {
	sample := fittest.Blobs(3, 2, 12, 100, 100, 100)
	wrong := make([]int, len(sample.Labels)) // the first cluster cut in two, and the others joined
	for i, label := range sample.Labels {
		if wrong[i] = 2; label == 0 {
			wrong[i] = i % 2
		}
	}
	stuck, _ := fittest.Score(t, mustFit(t, sample.X, mle.Settings{Control: fit.Control{Start: fit.Start{Labels: wrong}, Without: fit.Moves}}), sample)
	assert.Less(t, stuck, 0.7)
	got := mustFit(t, sample.X, mle.Settings{Control: fit.Control{Start: fit.Start{Labels: wrong}}})
	fittest.Recovers(t, got, sample)
	require.NotEmpty(t, got.Moves)
	assert.Equal(t, fit.SplitMerge, got.Moves[0].Kind)
}

func TestAComponentSeededOnOnePoint(t *testing.T) {
	sample := fittest.Blobs(4, 2, 8, 100, 100)
	labels := make([]int, 200)
	labels[0] = 1
	with := func(features fit.Feature) (*mle.Result, error) {
		return mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Control: fit.Control{Start: fit.Start{Labels: labels}, Without: fit.Textbook &^ features}})
	}
	_, err := with(0)
	var collapse *fit.CollapseError
	require.ErrorAs(t, err, &collapse)
	assert.Equal(t, fit.CollapseError{Component: 1, Iteration: 1}, *collapse)

	floored := fittest.Must(with(fit.Floor))
	assert.Equal(t, []int{1}, floored.Collapsed)
	assert.Equal(t, []int{1}, fittest.Warning(floored, fit.Collapsed).Components)

	reseeded := fittest.Must(with(fit.Floor | fit.Reseeding))
	assert.Empty(t, reseeded.Collapsed)
	fittest.Recovers(t, reseeded, sample)
}

func TestTheFloorLeavesAnOrdinaryFitAlone(t *testing.T) {
	sample := fittest.Blobs(5, 3, 3, 70, 90)
	for _, structure := range mixture.Structures() {
		s := mle.Settings{Covariance: structure, Control: fittest.Steps(20, fit.Start{Labels: sample.Labels})}
		want := mustFit(t, sample.X, s).LogLikelihood
		s.Without &^= fit.Floor
		assert.InDelta(t, want, mustFit(t, sample.X, s).LogLikelihood, 1e-6, structure)
	}
}

// The whole minutes of faithful tempt a diagonal component onto one value.
func TestAFitDoesNotWinByCollapsing(t *testing.T) {
	for k := 4; k <= 6; k++ {
		assert.Empty(t, mustFit(t, fittest.Bundled("faithful").X, mle.Settings{Components: k, Covariance: mixture.Diagonal}).Collapsed, fmt.Sprint(k))
	}
}

func TestMoreColumnsThanRows(t *testing.T) {
	got := mustFit(t, fittest.Blobs(6, 12, 20, 5, 5).X, mle.Settings{Components: 2})
	assert.Equal(t, []int{0, 1}, got.Collapsed)
	assert.Contains(t, fittest.Warning(got, fit.NoSoundMaximum).Text, "use diag")
}

func TestOneGaussianOnFewerRowsThanColumnsIsCollapsed(t *testing.T) {
	got := mustFit(t, fittest.Blobs(1, 12, 5, 8).X, mle.Settings{Components: 1})
	assert.Equal(t, []int{0}, got.Collapsed)
	assert.NotNil(t, fittest.Warning(got, fit.NoSoundMaximum))
}

func TestWeightsThatAreSharesChangeNothing(t *testing.T) {
	for _, name := range []string{"zero_in_one_cluster", "thin_cluster", "likert"} {
		c := fittest.HardCase(name)
		n := len(c.Labels)
		want := mustFit(t, c.X, mle.Settings{Components: c.K})
		got := fittest.Must(mle.Fit(t.Context(), c.X, slices.Repeat([]float64{1 / float64(n)}, n), &mle.Settings{Components: c.K}))
		assert.InEpsilon(t, want.LogLikelihood, float64(n)*got.LogLikelihood, 1e-6, name)
	}
}

func TestALongUnconvergedRunSaysHowFastItGains(t *testing.T) {
	control := fit.Control{Without: fit.Textbook, MaxIterations: 120}
	got := mustFit(t, fittest.Blobs(1, 1, 0.5, 500, 500).X, mle.Settings{Components: 3, Control: control})
	warning := fittest.Warning(got, fit.NotConverged)
	require.NotNil(t, warning)
	assert.Contains(t, warning.Text, fmt.Sprintf("the last 100 gained %.2g nats", got.Trace[119]-got.Trace[19]))
}

func TestMAPWithMoreColumnsThanRowsPredictsNewRows(t *testing.T) {
	x := fittest.Blobs(1, 20, 8, 40).X
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied} {
		got := mustFit(t, x.Slice(0, 12, 0, 20), mle.Settings{Components: 1, Covariance: structure, Prior: &priors.Spec{}})
		for i := 12; i < 40; i++ {
			assert.Greater(t, got.Mixture.LogProb(x.RawRowView(i)), -2000.0, "%s, row %d", structure, i)
		}
	}
}

func TestManySmallClustersAreNotOutliers(t *testing.T) {
	const clusters, size, d = 55, 8, 6
	random := fittest.NewRand(1)
	centres := fittest.Map(mat.NewDense(clusters, d, nil), func(int, float64) float64 { return 100 * random.NormFloat64() })
	x := mat.NewDense(clusters*size, d, nil)
	x.Apply(func(i, j int, _ float64) float64 { return centres.At(i/size, j) + random.NormFloat64() }, x)
	result, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Covariance: mixture.Tied, Noise: true})
	require.NoError(t, err)
	assert.InDelta(t, clusters, result.Mixture.Len(), 3)
}
