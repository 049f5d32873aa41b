package classify

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

func bundled(t *testing.T, name, label string) *dataset.Table {
	table, err := dataset.Read(t.Context(), "../testdata/"+name+".csv", &dataset.Options{Label: label})
	require.NoError(t, err)
	return table
}

// generate returns n rows of d standard normal values, which shape changes and labels.
func generate(n, d int, seed uint64, shape func(i int, row []float64) int) (*mat.Dense, []string) {
	random, x, labels := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, d, nil), make([]string, n)
	for i := range n {
		for j := range d {
			x.Set(i, j, random.NormFloat64())
		}
		labels[i] = strconv.Itoa(shape(i, x.RawRowView(i)))
	}
	return x, labels
}

func train(t *testing.T, x mat.Matrix, labels []string, weights []float64, s *Settings) *Result {
	t.Helper()
	r, err := Fit(t.Context(), x, labels, weights, s)
	require.NoError(t, err)
	return r
}

func predict(t *testing.T, r *Result, x mat.Matrix) *Prediction {
	t.Helper()
	p, err := r.Predict(t.Context(), x)
	require.NoError(t, err)
	return p
}

func accuracy(t *testing.T, r *Result, x mat.Matrix, labels []string) (share float64) {
	for i, class := range predict(t, r, x).Class {
		if r.classes[class].Name == labels[i] {
			share += 1 / float64(len(labels))
		}
	}
	return share
}

func TestLeftOutEqualsRefitting(t *testing.T) {
	for _, form := range []priors.Form{priors.Full, priors.Diagonal} {
		for _, d := range []int{1, 4} {
			x, _ := generate(7, d, 1, func(int, []float64) int { return 0 })
			prior, err := priors.NewWishart(form, d, float64(d)+1, []float64{2})
			require.NoError(t, err)
			posterior := func(firstWeight float64) priors.NormalWishart {
				m := rows.MomentsOf(x.RawRowView(0), firstWeight, form != priors.Full)
				for i := 1; i < 7; i++ {
					m.Add(rows.Moments{Count: 1, Mean: x.RawRowView(i)}, 1)
				}
				w, err := prior.Update(m.Count, m.Scatter)
				require.NoError(t, err)
				return priors.NormalWishart{Mean: m.Mean, MeanPrecision: m.Count, Precision: w}
			}
			for _, u := range []float64{1, 0.3} {
				without := posterior(1 - u)
				want := math.Log(without.MeanPrecision) + without.Predictive().LogProb(x.RawRowView(0))
				assert.InDelta(t, want, leftOut(posterior(1), x.RawRowView(0), u), 1e-11)
			}
		}
	}
}

func TestCrossValidationOnRealData(t *testing.T) {
	for name, label := range map[string]string{"iris": "species", "wine": "cultivar"} {
		table := bundled(t, name, label)
		v, err := CrossValidate(t.Context(), table.X, table.Labels, nil, 5, nil)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, v.Accuracy, 0.96, name)
		assert.Less(t, v.Brier, 0.06, name)
		assert.Equal(t, float64(len(table.Labels)), mat.Sum(v.Confusion))
		again, err := CrossValidate(t.Context(), table.X, table.Labels, nil, 5, &Settings{Threads: 1})
		require.NoError(t, err)
		assert.Equal(t, v, again)
	}
}

func TestCrossValidationDoesNotSeeTheHeldRows(t *testing.T) {
	x, labels := generate(120, 30, 1, func(i int, _ []float64) int { return i % 2 })
	assert.Greater(t, accuracy(t, train(t, x, labels, nil, nil), x, labels), 0.7)
	v, err := CrossValidate(t.Context(), x, labels, nil, 4, nil)
	require.NoError(t, err)
	assert.InDelta(t, 0.5, v.Accuracy, 0.13)
}

func TestAwkwardClasses(t *testing.T) {
	for name, c := range map[string]struct {
		n, d  int
		shape func(i int, row []float64) int
	}{
		"checkerboard": {540, 2, func(i int, r []float64) int { r[0] += 8 * float64(i%3); r[1] += 8 * float64(i/3%3); return i % 9 % 2 }},
		"one row each": {3, 3, func(i int, r []float64) int { floats.AddConst(20*float64(i%3), r); return i % 3 }},
		"wide":         {16, 60, func(i int, r []float64) int { floats.AddConst(1.5*float64(i%2), r); return i % 2 }},
		"nested":       {200, 6, func(i int, r []float64) int { floats.Scale(1+7*float64(i%2), r); return i % 2 }},
		"constant in one class": {200, 3, func(i int, r []float64) int {
			if r[0] += 7 * float64(i%2); i%2 == 0 || i%10 != 1 {
				r[2] = 0 // and mostly so in the other
			}
			return i % 2
		}},
		"never seen in one class": {200, 3, func(i int, r []float64) int {
			if r[0] += 7 * float64(i%2); i%2 == 0 {
				r[1] = math.NaN()
			}
			return i % 2
		}},
	} {
		for _, structure := range []mixture.Structure{mixture.Full, mixture.Diagonal} {
			x, labels := generate(c.n, c.d, 1, c.shape)
			r := train(t, x, labels, nil, &Settings{Covariance: structure})
			x, labels = generate(900, c.d, 2, c.shape)
			assert.Greater(t, accuracy(t, r, x, labels), 0.97, "%s, %s", name, structure)
		}
	}
}

func TestUnitsAndIdleColumnsChangeNothing(t *testing.T) {
	iris := bundled(t, "iris", "species")
	changed := mat.NewDense(150, 6, nil)
	for i := range 150 {
		r := iris.X.RawRowView(i)
		changed.SetRow(i, []float64{3, 1e-6 * r[0], 1e5*r[1] + 1e7, -r[2], r[3], r[2] + r[3]})
	}
	r := train(t, changed, iris.Labels, nil, nil)
	assert.Equal(t, []int{1, 2, 3, 4}, r.Used())
	require.Len(t, r.Warnings, 2)
	assert.Equal(t, []int{0}, r.Warnings[0].Columns)
	assert.Equal(t, []int{5}, r.Warnings[1].Columns)
	changed.Set(0, 0, 4)
	want := predict(t, train(t, iris.X, iris.Labels, nil, nil), iris.X)
	assert.True(t, mat.EqualApprox(want.Probabilities, predict(t, r, changed).Probabilities, 1e-7))
}

func TestWeightsAreCopies(t *testing.T) {
	iris := bundled(t, "iris", "species")
	var values, weights []float64
	var labels []string
	for i, label := range iris.Labels {
		weights, labels = append(weights, float64(i%3)), append(labels, slices.Repeat([]string{label}, i%3)...)
		values = append(values, slices.Repeat(iris.X.RawRowView(i), i%3)...)
	}
	s := &Settings{MaxComponents: 1}
	weighted, repeated := train(t, iris.X, iris.Labels, weights, s), train(t, mat.NewDense(150, 4, values), labels, nil, s)
	assert.True(t, mat.EqualApprox(predict(t, weighted, iris.X).Probabilities, predict(t, repeated, iris.X).Probabilities, 1e-9))
}

func TestMissingValuesAndPriors(t *testing.T) {
	wine := bundled(t, "wine", "cultivar")
	holed, random := mat.DenseCopyOf(wine.X), rand.New(rand.NewPCG(1, 1))
	holed.Apply(func(_, _ int, v float64) float64 {
		if random.Float64() < 0.2 {
			return math.NaN()
		}
		return v
	}, holed)
	v, err := CrossValidate(t.Context(), holed, wine.Labels, nil, 3, nil)
	require.NoError(t, err)
	assert.Greater(t, v.Accuracy, 0.93)

	r := train(t, holed, wine.Labels, nil, &Settings{Priors: map[string]float64{"a": 1, "b": 2, "c": 5}})
	assert.Equal(t, fit.MissingValues, r.Warnings[0].Kind)
	blank := predict(t, r, mat.NewDense(1, 13, slices.Repeat([]float64{math.NaN()}, 13)))
	assert.InDeltaSlice(t, []float64{0.125, 0.25, 0.625}, blank.Probabilities.RawRowView(0), 1e-9)
	assert.InDelta(t, 0, blank.LogDensity[0], 1e-9)
}

func TestErrors(t *testing.T) {
	x, labels := mat.NewDense(4, 1, []float64{1, 2, 8, 9}), []string{"a", "a", "b", "b"}
	for want, c := range map[string]struct {
		x      mat.Matrix
		labels []string
		s      Settings
	}{
		"3 labels for 4 rows":      {x, labels[:3], Settings{}},
		"row 2 has no label":       {x, []string{"a", "", "b", "b"}, Settings{}},
		"the labels name 1":        {x, []string{"a", "a", "a", "a"}, Settings{}},
		"every column is constant": {mat.NewDense(4, 1, nil), labels, Settings{}},
		"no rows":                  {nil, nil, Settings{}},
		"tied is not supported":    {x, labels, Settings{Covariance: mixture.Tied}},
		`"b" needs a positive`:     {x, labels, Settings{Priors: map[string]float64{"a": 1}}},
		`a prior for "c"`:          {x, labels, Settings{Priors: map[string]float64{"a": 1, "b": 1, "c": 1}}},
	} {
		_, err := Fit(t.Context(), c.x, c.labels, nil, &c.s)
		assert.ErrorContains(t, err, want)
	}
	_, err := CrossValidate(t.Context(), x, labels, nil, 5, nil)
	assert.ErrorContains(t, err, "5 folds")
	_, err = train(t, x, labels, nil, nil).Predict(t.Context(), mat.NewDense(1, 2, nil))
	assert.ErrorContains(t, err, "2 columns")
	_, err = train(t, x, labels, nil, nil).Predict(t.Context(), (*mat.Dense)(nil))
	assert.ErrorContains(t, err, "no rows")

	// A class of one row is never in training when it is held out.
	v, err := CrossValidate(t.Context(), x, []string{"a", "a", "a", "b"}, nil, 0, nil)
	require.NoError(t, err)
	assert.Equal(t, 0, v.Predicted[3])
}
