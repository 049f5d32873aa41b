package method

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

// column is a source of one column.
type column []float64

func (c column) Dims() (rows, columns int) { return len(c), 1 }

func (c column) ReadRows(dst []float64, first int) error {
	copy(dst, c[first:])
	return nil
}

func TestEachNameRunsItsMethod(t *testing.T) {
	values := column{0.1, 1.3, 2.2, 0.7, 1.9, 50.4, 51.1, 52.8, 50.9, 51.5}
	for _, name := range append(Names(), "") {
		spec := Spec{Method: name, Components: 2}
		if name == Gibbs {
			spec = Spec{Method: name, Options: map[string]any{"sweeps": 7, "burn-in": 2}}
		}
		result, err := spec.Fit(t.Context(), mat.NewDense(len(values), 1, values), nil)
		require.NoError(t, err, name)
		assert.Equal(t, spec.Name(), result.Common().Method)

		streamed, err := spec.FitSource(t.Context(), values)
		if name == Gibbs {
			assert.Len(t, result.Common().Trace, 9)
			assert.ErrorAs(t, err, new(*UnsupportedError))
			continue
		}
		require.NoError(t, err, name)
		assert.Equal(t, spec.Name(), streamed.Common().Method)
		assert.Equal(t, result.Common().Trace, streamed.Common().Trace, name)
	}
}

func TestFailedFitHasNoResult(t *testing.T) {
	result, err := Spec{Method: MLE, Components: 5}.Fit(t.Context(), mat.NewDense(2, 1, []float64{1, 2}), nil)
	assert.Error(t, err)
	assert.True(t, result == nil, "a nil pointer in an interface is not nil")
}

func TestCheckNamesWhatDoesNotApply(t *testing.T) {
	for want, spec := range map[string]Spec{
		`unknown method "em"`:                      {Method: "em"},
		"noise does not apply to the method vb":    {Noise: true},
		"prior does not apply to the method mle":   {Method: MLE, Prior: priors.Spec{Dof: 3}},
		"concentration-prior does not apply":       {Method: VB, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}},
		"fix does not apply to the method map":     {Method: MAP, Fixed: mle.Fixed{Weights: map[int]float64{0: 0.5}}},
		"known does not apply to the method dpmm":  {Method: DPMM, Labels: []int{0}},
		"covariance does not apply":                {Method: KMeans, Covariance: mixture.Full},
		"sweeps does not apply":                    {Method: DPMM, Options: map[string]any{"sweeps": 10}},
		"tol does not apply to the method gibbs":   {Method: Gibbs, Control: fit.Control{Tolerance: fit.NoTolerance}},
		"start-components does not apply":          {Method: MLE, Control: fit.Control{Start: fit.Start{Components: 2}}},
		"covariance VEV is not supported with a p": {Method: MAP, Covariance: mixture.VEV},
	} {
		assert.ErrorContains(t, spec.Check(), want)
	}
	assert.NoError(t, Spec{Method: CEM, Covariance: mixture.VEV, Noise: true, Control: fit.Control{Without: fit.Textbook}}.Check())
}

func TestEveryFieldOfControlIsAnOption(t *testing.T) {
	var s Spec
	var fields []any
	for _, o := range s.fields() {
		fields = append(fields, o.Field)
	}
	for _, group := range []any{&s.Control, &s.Start} {
		for field, value := range reflect.ValueOf(group).Elem().Fields() {
			if field.Name != "Start" {
				assert.True(t, slices.Contains(fields, value.Addr().Interface()), "%s would be dropped: add it to Control.Options", field.Name)
			}
		}
	}
}

// extended is k-means with one more option, as a new method would declare it.
type extended struct {
	kmeans.Settings
	Rounds int
}

func (s *extended) Options() []option.Option {
	return append(s.Settings.Options(), option.Count(&s.Rounds, "rounds", 9, "help"))
}

func TestARecordIsAllThatAMethodNeeds(t *testing.T) {
	var seen int
	run := func(ctx context.Context, x mat.Matrix, weights []float64, s *extended) (*kmeans.Result, error) {
		seen = s.Rounds
		r, err := kmeans.Fit(ctx, x, weights, &s.Settings)
		r.Settings = nil
		return r, err
	}
	defer func(old []fit.Method) { All, takers = old, sync.OnceValue(listTakers) }(All)
	takers = listTakers
	All = append(slices.Clone(All), fit.Method{Name: "new", New: func() fit.Estimator { return fit.Bind(&extended{}, run, nil) }})

	spec := Spec{Method: "new"}
	assert.ErrorContains(t, spec.Set("rounds", "10"), "limit of 9")
	require.NoError(t, cmp.Or(spec.Set("rounds", "4"), spec.Set(Components, "2"), spec.Set("threads", "1")))
	result, err := spec.Fit(t.Context(), mat.NewDense(3, 1, []float64{1, 2, 9}), nil)
	require.NoError(t, err)
	assert.Equal(t, 4, seen)
	assert.Equal(t, option.Values{"rounds": "4", "components": "2"}, result.Common().Settings)
	assert.Equal(t, []string{"new"}, Takers("rounds"))
	assert.NotContains(t, Takers(Stream), "new")

	spec.Method = KMeans
	assert.ErrorContains(t, spec.Check(), "rounds does not apply to the method kmeans")
}
