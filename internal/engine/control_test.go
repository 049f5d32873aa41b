package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

func TestTheHookSeesEveryIteration(t *testing.T) {
	x := fittest.Bundled("iris").X
	for _, name := range methods {
		var seen []fit.Progress
		spec := method.Spec{Method: name, Components: 3, Control: fittest.Steps(5, fit.Start{})}
		spec.Hook = func(p fit.Progress) error {
			seen = append(seen, p)
			return nil
		}
		got := mustFit(t, spec, x, nil).Common()
		require.Len(t, seen, 5, name)
		for i, p := range seen {
			assert.Equal(t, [3]int{0, i + 1, 150}, [3]int{p.Run, p.Iteration, p.Rows})
			assert.Equal(t, got.Trace[i], p.Objective)
			assert.InDelta(t, 150, floats.Sum(p.Counts), 1e-9)
			if name == method.MLE {
				assert.InDelta(t, fittest.LogLikelihood(fittest.Must(p.Mixture()), x), p.Objective, 1e-9)
			}
		}
		assert.Equal(t, name, got.Method)
		assert.Equal(t, fit.IterationLimit, got.Status)
	}
}

func TestAFitEndsOnCancellingAndOnTheHooksError(t *testing.T) {
	x, stop := fittest.Bundled("iris").X, errors.New("stop")
	for _, name := range methods {
		for _, after := range []int{0, 1, 4} {
			for _, want := range []error{context.Canceled, stop} {
				ctx, cancel := context.WithCancel(t.Context())
				calls := 0
				spec := method.Spec{Method: name, Components: 5, Control: fit.Control{Threads: 1, Restarts: 4, Hook: func(fit.Progress) error {
					if calls++; calls > after && errors.Is(want, stop) {
						return stop
					} else if calls > after {
						cancel()
					}
					return nil
				}}}
				_, err := spec.Fit(ctx, x, nil)
				cancel()
				assert.ErrorIs(t, err, want, name)
				assert.Equal(t, after+1, calls, name)
				_, err = spec.Fit(ctx, x, nil)
				assert.ErrorIs(t, err, context.Canceled, name)
			}
		}
	}
}

func TestEachFeatureAndStartAlone(t *testing.T) {
	sample := fittest.Blobs(1, 2, 12, 80, 120, 100)
	for _, name := range methods {
		controls := []fit.Control{{Start: fit.Start{Method: fit.KMeans}}, {Start: fit.Start{Method: fit.RandomRows}}, {Start: fit.Start{Method: fit.Ward}}}
		for feature := fit.Feature(1); feature <= fit.Textbook; feature <<= 1 {
			controls = append(controls, fit.Control{Without: feature})
		}
		for _, control := range controls {
			t.Run(fmt.Sprint(name, "/", control.Without, control.Start.Method), func(t *testing.T) {
				runs := map[int]bool{}
				control.Hook = func(p fit.Progress) error {
					runs[p.Run] = true
					return nil
				}
				result := mustFit(t, method.Spec{Method: name, Components: 3, Control: control}, sample.X, nil)
				fittest.Recovers(t, result, sample)
				got := result.Common()
				assert.Equal(t, fit.Converged, got.Status)
				assert.Equal(t, control.Has(fit.MultiStart) && control.Start.Method != fit.Ward, len(runs) > 1)
				if control.Has(fit.Reordering) && name != method.KMeans {
					assert.IsDecreasing(t, got.Mixture.Weights())
				}
				for _, move := range got.Moves {
					assert.True(t, control.Has(fit.Moves) || move.Kind == fit.Reorder || move.Kind == fit.Reseed, move)
				}
			})
		}
	}
}

func TestSamplingKeepsARareFarGroup(t *testing.T) {
	const rare = 25
	rows := fittest.Rows(fittest.Blobs(1, 3, 8, 70_000, 50_000).X)
	for i, row := range fittest.Rows(fittest.Blobs(2, 3, 8, rare).X) {
		floats.AddConst(40, row)
		rows[5000+i] = row
	}
	x := fittest.Stack(rows)
	for _, spec := range []method.Spec{{}, {Method: method.DPMM}, {Method: method.MLE, Components: 3}, {Control: fit.Control{Without: fit.Sampling, Restarts: 1, Start: fit.Start{Components: 4}}}} {
		fewest := len(rows)
		spec.Hook = func(p fit.Progress) error {
			fewest = min(fewest, p.Rows)
			return nil
		}
		got := mustFit(t, spec, x, nil).Common()
		require.Equal(t, 3, got.Mixture.Len(), spec.Name())
		assert.InDelta(t, rare, got.Mixture.Weights()[2]*got.Weight, 1.5)
		assert.Equal(t, spec.Has(fit.Sampling), fewest < len(rows))
	}
}

func TestDiagnostics(t *testing.T) {
	for _, c := range []struct {
		data                string
		spec                method.Spec
		kind                fit.WarningKind
		columns, components []int
	}{
		{"constant_column", method.Spec{}, fit.ConstantColumn, []int{4}, nil},
		{"collinear_large", method.Spec{Method: method.MLE, Components: 3}, fit.CollinearColumn, []int{4}, nil},
		{"zero_inflated", method.Spec{Method: method.DPMM}, fit.PointMass, []int{4}, nil},
		{"one_outlier", method.Spec{}, fit.OutlierComponent, nil, []int{3}},
		{"control", method.Spec{Components: 2}, fit.ComponentLimit, nil, nil},
	} {
		x := fittest.HardCase(c.data).X
		warning := fittest.Warning(mustFit(t, c.spec, x, nil), c.kind)
		require.NotNil(t, warning, c.kind)
		assert.Equal(t, fit.Warning{Kind: c.kind, Columns: c.columns, Components: c.components, Text: warning.Text}, *warning)
		c.spec.Without = fit.Diagnostics
		assert.Nil(t, fittest.Warning(mustFit(t, c.spec, x, nil), c.kind))
	}
	assert.Empty(t, mustFit(t, method.Spec{}, fittest.HardCase("control").X, nil).Common().Warnings)

	short := mustFit(t, method.Spec{Control: fit.Control{MaxIterations: 2}}, fittest.Bundled("iris").X, nil)
	assert.Equal(t, fit.IterationLimit, short.Common().Status)
	assert.Len(t, short.Common().Trace, 2)
	assert.NotNil(t, fittest.Warning(short, fit.NotConverged))
}

// Errors count rows and columns from 1.
func TestErrorsOfAllMethods(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{0, 1, 2, 0, 5, 7, 3, 3})
	with := func(value float64) *mat.Dense {
		changed := mat.DenseCopyOf(x)
		changed.Set(2, 1, value)
		return changed
	}
	line := fittest.Must(mixture.New(mixture.Full, []float64{1}, [][]float64{{0}}, [][]float64{{1}}))
	for _, c := range []struct {
		want    string
		x       mat.Matrix
		weights []float64
		k       int
		control fit.Control
	}{
		{want: "no rows"},
		{want: "no rows", x: &mat.Dense{}},
		{want: "no rows", x: (*mat.Dense)(nil)},
		{want: "row 3, column 2 holds -Inf", x: with(math.Inf(-1))},
		{want: "row 3, column 2 holds 1e+200", x: with(1e200)},
		{want: "column 2 has no values", x: mat.NewDense(2, 2, []float64{1, math.NaN(), 2, math.NaN()})},
		{want: "row 2 has the weight -1", x: x, weights: []float64{1, -1, 1, 1}},
		{want: "row 2 has the weight NaN", x: x, weights: []float64{1, math.NaN(), 1, 1}},
		{want: "3 weights for 4 rows", x: x, weights: []float64{1, 1, 1}},
		{want: "all weights are zero", x: x, weights: make([]float64, 4)},
		{want: "5 components are more than the 4 rows", x: x, k: 5},
		{want: "components is -1", x: x, k: -1},
		{want: "past the limit", x: x, k: 1 << 30},
		{want: "MaxIterations is -1", x: x, control: fit.Control{MaxIterations: -1}},
		{want: "tolerance is NaN", x: x, control: fit.Control{Tolerance: math.NaN()}},
		{want: "-1 restarts", x: x, control: fit.Control{Restarts: -1}},
		{want: "-1 threads", x: x, control: fit.Control{Threads: -1}},
		{want: `unknown start method "best"`, x: x, control: fit.Control{Start: fit.Start{Method: "best"}}},
		{want: "start has 1 columns, but the data have 2", x: x, control: fit.Control{Start: fit.Start{Model: line}}},
		{want: "start has 2 labels, but the data have 4", x: x, control: fit.Control{Start: fit.Start{Labels: []int{0, 1}}}},
		{want: "start has 3 components", x: x, control: fit.Control{Start: fit.Start{Labels: []int{0, 1, 2, 0}}}},
		{want: "row 2 the label -1", x: x, control: fit.Control{Start: fit.Start{Labels: []int{0, -1, 1, 0}}}},
		{want: "start gives row 2 the label", x: x, control: fit.Control{Start: fit.Start{Labels: []int{0, math.MaxInt, 1, 0}}}},
		{want: "cannot be combined", x: x, control: fit.Control{Start: fit.Start{Method: fit.Ward, Labels: []int{0, 1, 1, 0}}}},
		{want: "restarts need a random start", x: x, control: fit.Control{Restarts: 3, Start: fit.Start{Labels: []int{0, 1, 1, 0}}}},
	} {
		for _, name := range methods {
			_, err := method.Spec{Method: name, Components: cmp.Or(c.k, 2), Control: c.control}.Fit(t.Context(), c.x, c.weights)
			assert.ErrorContains(t, err, c.want, name)
		}
	}
	_, err := method.Spec{Method: method.KMeans, Components: 2}.Fit(t.Context(), with(math.NaN()), nil)
	assert.ErrorContains(t, err, "column 2 has missing values")
}

func TestErrorsOfSomeMethods(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{0, 1, 2, 1, 5, 1, 5, 1})
	textbook := fit.Control{Without: fit.Textbook}
	em := func(fixed mle.Fixed, labels ...int) method.Spec {
		return method.Spec{Method: method.MLE, Components: 2, Fixed: fixed, Labels: labels}
	}
	cases := map[string][]method.Spec{
		"column 2 is constant":            {{Components: 2, Control: textbook}},
		"give it, or a start":             {{Control: textbook}, {Method: method.DPMM, Control: textbook}},
		"give the number of components":   {{Method: method.MLE, Control: textbook}},
		"needs the number of centres":     {{Method: method.KMeans}},
		"only 3, for 4 components":        {{Method: method.MLE, Components: 4}, {Method: method.KMeans, Components: 4}},
		"both fixed and given a prior":    {{Method: method.DPMM, Prior: priors.Spec{Concentration: 1}, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}}},
		"rate is 0":                       {{Method: method.DPMM, ConcentrationPrior: &priors.Gamma{Shape: 1}}},
		"only if it is at least 1":        {{Method: method.MAP, Components: 2, Prior: priors.Spec{Concentration: 0.5}}},
		"ridge is -1":                     {{Method: method.MLE, Components: 2, Ridge: -1}},
		"component 2 is fixed":            {em(mle.Fixed{Weights: map[int]float64{2: 0.5}})},
		"fixed weights sum to 1.5":        {em(mle.Fixed{Weights: map[int]float64{0: 1, 1: 0.5}})},
		"fixed mean of component 1":       {em(mle.Fixed{Means: map[int][]float64{1: {0}}})},
		"fixed covariance of component 1": {em(mle.Fixed{Covariances: map[int][]float64{1: {1, 2, 2, 1}}}), em(mle.Fixed{Covariances: map[int][]float64{1: {1}}})},
		"row 2 has the label 2":           {em(mle.Fixed{}, 0, 2, -1, -1)},
		"1 labels for 4 rows":             {em(mle.Fixed{}, 0)},
	}
	for want, prior := range map[string]priors.Spec{
		"concentration is -1": {Concentration: -1}, "mean_precision is -1": {MeanPrecision: -1}, "dof is 0.5": {Dof: 0.5},
		"mean has 1 entries": {Mean: []float64{0}}, "not positive definite": {Scale: []float64{1, 2, 2, 1}},
	} {
		for _, name := range slices.DeleteFunc(method.Takers(method.Prior), func(name string) bool { return name == method.Gibbs }) {
			cases[want] = append(cases[want], method.Spec{Method: name, Components: 2, Prior: prior})
		}
	}
	for want, specs := range cases {
		for _, spec := range specs {
			_, err := spec.Fit(t.Context(), x, nil)
			assert.ErrorContains(t, err, want, spec.Name())
		}
	}
}
