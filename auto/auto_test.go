package auto_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/vb"
)

// A kind makes one row of a group from three independent standard normals that are centred on it.
type kind struct {
	levels [][]string
	row    func(random *rand.Rand, z []float64, group int) []float64
}

func each(f func(random *rand.Rand, z float64) float64) kind {
	return kind{row: func(random *rand.Rand, z []float64, _ int) []float64 {
		return []float64{f(random, z[0]), f(random, z[1]), f(random, z[2])}
	}}
}

// answers returns six that follow the group, and are at random one time in eight.
func answers(random *rand.Rand, group int) (row []float64) {
	for j := range 6 {
		if row = append(row, float64((group+j)%3)); random.IntN(8) == 0 {
			row[j] = float64(random.IntN(3))
		}
	}
	return row
}

var (
	abc   = slices.Repeat([][]string{{"a", "b", "c"}}, 6)
	kinds = map[string]kind{
		"gaussian":  each(func(_ *rand.Rand, z float64) float64 { return z }),
		"lognormal": each(func(_ *rand.Rand, z float64) float64 { return math.Exp(z * 0.7) }),
		"counts": each(func(random *rand.Rand, z float64) float64 {
			return distuv.Poisson{Lambda: math.Exp(z * 0.5), Src: random}.Rand()
		}),
		"heaped": each(func(random *rand.Rand, z float64) float64 {
			step := fittest.Choose(random, 1.0, 5, 10, 10)
			return step * math.Round((20+6*z)/step)
		}),
		"zeros": each(func(random *rand.Rand, z float64) float64 { return (z + 6) * float64(min(1, random.IntN(5))) }),
		"heavy": {row: func(random *rand.Rand, z []float64, group int) []float64 {
			root := math.Sqrt(distuv.Gamma{Alpha: 1.5, Beta: 1.5, Src: random}.Rand())
			for j := range z {
				z[j] = 2*centre(group, j) + (z[j]-centre(group, j))/root
			}
			return z
		}},
		"shares": {row: func(_ *rand.Rand, z []float64, _ int) []float64 {
			row := []float64{math.Exp(z[0]/2 - 3), math.Exp(z[1]/2 - 3), math.Exp(z[2]/2 - 3), 1}
			floats.Scale(1/floats.Sum(row), row)
			return row
		}},
		"categories": {abc, func(random *rand.Rand, _ []float64, group int) []float64 { return answers(random, group) }},
		"codes":      {nil, func(random *rand.Rand, _ []float64, group int) []float64 { return answers(random, group) }},
		"mixed": {append([][]string{nil}, abc...), func(random *rand.Rand, z []float64, group int) []float64 {
			return append([]float64{math.Exp(z[0] / 2)}, answers(random, group)...)
		}},
	}
)

func centre(group, column int) float64 { return 7 * float64((group+column)%3) }

func (k kind) draw(n int) (*mat.Dense, []int) {
	random := fittest.NewRand(n)
	var table [][]float64
	labels := make([]int, n)
	for i := range labels {
		labels[i] = random.IntN(3)
		z := make([]float64, 3)
		for j := range z {
			z[j] = centre(labels[i], j) + random.NormFloat64()
		}
		table = append(table, k.row(random, z, labels[i]))
	}
	return fittest.Stack(table), labels
}

func ari(t *testing.T, result fit.Result, x mat.Matrix, labels []int) float64 {
	t.Helper()
	return fittest.Must(compare.ARI(labels, fittest.Clusters(t, result, x)))
}

func reloaded(t *testing.T, result fit.Result) (*auto.Result, map[string]any) {
	t.Helper()
	var file, again bytes.Buffer
	require.NoError(t, modelfile.Model{Result: result}.Write(&file))
	model, err := modelfile.Read(bytes.NewReader(file.Bytes()))
	require.NoError(t, err)
	require.NoError(t, model.Write(&again))
	require.Equal(t, file.String(), again.String())
	var keys map[string]any
	require.NoError(t, json.Unmarshal(file.Bytes(), &keys))
	return model.Result.(*auto.Result), keys
}

func TestFindsTheGroupsOfEveryKindAndKeepsThemInAFile(t *testing.T) {
	for name, k := range kinds {
		t.Run(name, func(t *testing.T) {
			x, labels := k.draw(900)
			result, err := auto.Fit(t.Context(), x, nil, &auto.Settings{Levels: k.levels})
			require.NoError(t, err)
			assert.Equal(t, 3, result.Density().Len())
			assert.Greater(t, ari(t, result, x, labels), 0.93)
			fittest.NeverFalls(t, result.Trace)

			for range 3 { // each update goes on from a file, and ends as it would have without
				loaded, keys := reloaded(t, result)
				assert.Equal(t, result.IsPlain(), keys["format"] == 1.0)
				assert.Equal(t, result.Scores(), loaded.Scores())
				assert.Equal(t, result.Density().LogProb(x.RawRowView(0)), loaded.Density().LogProb(x.RawRowView(0)))
				schedule, before := fit.Schedule{Population: 900, Step: 0.5}, result.ELBO
				result = fittest.Must(result.Update(t.Context(), x, nil, schedule, 0))
				assert.InDelta(t, result.ELBO, fittest.Must(loaded.Update(t.Context(), x, nil, schedule, 0)).ELBO, 1e-6)
				assert.InDelta(t, before, result.ELBO, 0.5, "the same rows leave the bound where it is")
			}
			before := fittest.Clusters(t, result, x)
			require.NoError(t, result.Renumber([]int{1, 2, 0}))
			loaded, _ := reloaded(t, result)
			for i, cluster := range fittest.Clusters(t, loaded, x) {
				require.Equal(t, (before[i]+2)%3, cluster)
			}
		})
	}
}

func TestGaussianClustersGiveTheFitOfVB(t *testing.T) {
	for _, n := range []int{300, 5000} {
		x, _ := kinds["gaussian"].draw(n)
		x = fittest.Map(x, func(_ int, v float64) float64 { return v + 1e6 }) // nearly constant sums are no shares
		want, got := fittest.Must(vb.Fit(t.Context(), x, nil, nil)), fittest.Must(auto.Fit(t.Context(), x, nil, nil))
		assert.True(t, got.IsPlain())
		assert.Equal(t, want.Trace, got.Trace)
		assert.Equal(t, want.ELBO.Total, got.ELBO)
		_, keys := reloaded(t, got)
		assert.Equal(t, "vb", keys["method"], "which a reader of format 1 knows")
	}
}

func TestScoresAndMomentsAreInTheDataUnits(t *testing.T) {
	x, labels := kinds["lognormal"].draw(600)
	result := fittest.Must(auto.Fit(t.Context(), x, nil, nil))
	logs := fittest.Map(x, func(_ int, v float64) float64 { return math.Log(v) })
	byHand := fittest.Must(vb.Fit(t.Context(), logs, nil, nil))
	assert.InDelta(t, byHand.ELBO.Total-mat.Sum(logs), result.ELBO, 0.01)
	prediction := fittest.Must(result.Density().Predict(t.Context(), x))
	assert.InDelta(t, floats.Sum(prediction.LogDensity), result.LogLikelihood, 1e-6)

	gappy := fittest.WithGaps(fittest.NewRand(1), x, 0.1)
	result = fittest.Must(auto.Fit(t.Context(), gappy, nil, nil))
	cluster := fittest.Clusters(t, result, x)[0]
	var values []float64
	for i, label := range labels {
		if label == labels[0] && !math.IsNaN(gappy.At(i, 1)) {
			values = append(values, gappy.At(i, 1))
		}
	}
	mean, variance := stat.PopMeanVariance(values, nil)
	assert.InEpsilon(t, mean, result.Mixture.ComponentMean(cluster)[1], 1e-3)
	assert.InEpsilon(t, variance, result.Mixture.ComponentCovariance(cluster).At(1, 1), 1e-2)
}

// A density at the centres of the cells could exceed this, and a logarithm of counts makes it do so.
func TestBoundOnCountsIsBelowTheirTrueProbability(t *testing.T) {
	random, x, truth := fittest.NewRand(2), mat.NewDense(1000, 4, nil), 0.0
	for i := range 4000 {
		rate := math.Exp(1 + 1.5*random.NormFloat64())
		count := distuv.Poisson{Lambda: rate, Src: random}.Rand()
		x.Set(i/4, i%4, count)
		truth += math.Log(quad.Fixed(func(z float64) float64 {
			return distuv.UnitNormal.Prob(z) * distuv.Poisson{Lambda: math.Exp(1 + 1.5*z)}.Prob(count)
		}, -6, 6, 200, nil, 0))
	}
	result := fittest.Must(auto.Fit(t.Context(), x, nil, nil))
	assert.True(t, result.Choices[0].Taken)
	assert.Equal(t, 1, result.Density().Len())
	assert.Less(t, result.ELBO, truth)
}

func TestStreamsThreadsAndCheckpointsChangeNothing(t *testing.T) {
	for _, n := range []int{500, 4500} {
		x, _ := kinds["counts"].draw(n)
		want := fittest.Must(auto.Fit(t.Context(), x, nil, nil))
		require.False(t, want.IsPlain())
		control := fit.Control{Threads: 1, Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}
		for range 2 {
			got := fittest.Must(auto.FitSource(t.Context(), fittest.Source{Dense: x, Weights: slices.Repeat([]float64{1}, n)}, &auto.Settings{Control: control}))
			assert.Equal(t, want.Trace, got.Trace)
			assert.Equal(t, want.Clusters, got.Clusters)
			assert.Equal(t, want.ELBO, got.ELBO)
		}
	}
}

func TestResumesACheckpointOfVB(t *testing.T) {
	x, _ := kinds["lognormal"].draw(300)
	control := fit.Control{Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}
	want := fittest.Must(vb.Fit(t.Context(), x, nil, &vb.Settings{Control: control}))
	assert.Equal(t, want.Trace, fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Control: control})).Trace)
}

func TestASettingFixesItsChoice(t *testing.T) {
	x, _ := kinds["lognormal"].draw(300)
	with := func(s auto.Settings) *auto.Result {
		s.Columns = []string{"a", "b=c", "d"}
		return fittest.Must(auto.Fit(t.Context(), x, nil, &s))
	}
	assert.Equal(t, 2, with(auto.Settings{MaxClusters: 2}).Density().Len())
	assert.Equal(t, 3, with(auto.Settings{MaxClusters: 5}).Density().Len())
	assert.Equal(t, 5, with(auto.Settings{Clusters: 5}).Density().Len())
	none := with(auto.Settings{Transform: []string{"none"}, Family: fit.Gaussian})
	assert.True(t, none.Space.Encoding.IsIdentity())
	assert.Empty(t, none.Choices)
	assert.NotNil(t, with(auto.Settings{Family: fit.StudentT}).Components.(*vb.Result).Posterior.Dof)
	columns := with(auto.Settings{Transform: []string{"B=C=box-cox", "3=log"}}).Space.Encoding.Columns()
	assert.True(t, columns[0].Transform.IsIdentity())
	assert.InDelta(t, 0, columns[1].Transform.Power, 0.2)
	assert.Equal(t, "log(x)", columns[2].Transform.String())
}

func TestBadSettingsAreNamed(t *testing.T) {
	x, _ := kinds["mixed"].draw(60)
	for want, s := range map[string]auto.Settings{
		"not among those":    {Transform: []string{"nope=log"}},
		"column 2 is categ":  {Transform: []string{"2=log"}},
		"two transforms":     {Transform: []string{"1=log", "1=asinh"}},
		"COLUMN=KIND":        {Transform: []string{"1=sqrt"}},
		"more than the 60":   {Clusters: 61},
		"but at most 2":      {Clusters: 3, MaxClusters: 2},
		"use the method vb":  {Control: fit.Control{Without: fit.Moves}},
		"another number":     {Columns: []string{"a"}},
		"column 2 has 2 lev": {Levels: append([][]string{nil, {"a", "b"}}, abc[1:]...)},
	} {
		if s.Levels == nil {
			s.Levels = kinds["mixed"].levels
		}
		_, err := auto.Fit(t.Context(), x, nil, &s)
		assert.ErrorContains(t, err, want)
	}
}
