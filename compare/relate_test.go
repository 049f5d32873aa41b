package compare_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func TestProfileFiguresAgreeWithR(t *testing.T) {
	x := fittest.Bundled("iris").X
	table, err := compare.Select(t.Context(), x, nil, &compare.Settings{
		Components: compare.Range(1, 3), Structures: []mixture.Structure{mixture.VEV}, NoCrossValidation: true, NoSilhouette: true, Thorough: true,
	})
	require.NoError(t, err)
	require.NoError(t, table.Classify(t.Context(), x, nil, 0))
	assert.Equal(t, 1.0, table.Cells[0].Classification.Entropy)
	reference := fittest.Must(dataset.ReadFiles(t.Context(), []string{"testdata/profiles.csv"}, &dataset.Options{Ignore: []string{"k"}}))
	for i, want := range fittest.Rows(reference.X) {
		cell, least := table.Cells[i+1], 1.0
		for k := range cell.Components {
			least = min(least, cell.Classification.Average(k, k))
		}
		assert.InDeltaSlice(t, want, []float64{cell.SABIC, cell.Classification.Entropy, cell.Classification.Smallest, least}, 5e-4)
	}
}

// overlapping has three clusters on a line, 2.5 deviations apart. The last has two components.
func overlapping() mixture.Density {
	m := fittest.Must(mixture.New(mixture.Diagonal, []float64{0.5, 0.3, 0.1, 0.1}, [][]float64{{0}, {2.5}, {5}, {7}}, [][]float64{{1}, {1}, {1}, {1}}))
	return fittest.Must(mixture.NewComposite(mixture.Parts{Numeric: m, Clusters: []int{0, 1, 2, 2}}))
}

func TestRelateRemovesTheBiasOfHardLabels(t *testing.T) {
	const draws = 1000
	density, means, random := overlapping(), []float64{0, 2, 1}, rand.New(rand.NewPCG(1, 2))
	var corrected, uncorrected, covered, rejected float64
	for range draws {
		x, clusters := density.Sample(600, random)
		variables := []compare.Variable{{Name: "outcome"}, {Name: "unrelated", Levels: []string{"a", "b", "c"}}}
		for _, k := range clusters {
			variables[0].Values = append(variables[0].Values, means[k]+random.NormFloat64())
			variables[1].Values = append(variables[1].Values, float64(random.IntN(3)))
		}
		relations, err := compare.Relate(t.Context(), density, x, nil, variables, nil)
		require.NoError(t, err)
		middle := relations[0].Means[1][0]
		corrected, uncorrected = corrected+middle.Estimate/draws, uncorrected+relations[0].Uncorrected[1][0]/draws
		if middle.Low < means[1] && means[1] < middle.High {
			covered++
		}
		if relations[1].P < 0.05 {
			rejected++
		}
		require.Equal(t, []int{2, 4}, []int{relations[0].Dof, relations[1].Dof})
	}
	t.Log(corrected, uncorrected, covered/draws, rejected/draws)
	assert.InDelta(t, 2, corrected, 0.02)
	assert.Less(t, uncorrected, 1.8)
	assert.InDelta(t, 0.95, covered/draws, 0.035)
	assert.InDelta(t, 0.05, rejected/draws, 0.035)
}

func TestRelateTreatsCountsLevelsAndGapsAsRows(t *testing.T) {
	density, random := overlapping(), rand.New(rand.NewPCG(3, 4))
	x, _ := density.Sample(200, random)
	var weights, values, copiedX, copiedValues []float64
	for i := range 200 {
		weights, values = append(weights, float64(i%3)), append(values, []float64{0, 1, 1, math.NaN()}[random.IntN(4)])
		for range i % 3 {
			copiedX, copiedValues = append(copiedX, x.At(i, 0)), append(copiedValues, values[i])
		}
	}
	got := fittest.Must(compare.Relate(t.Context(), density, x, weights, []compare.Variable{{Values: values, Levels: []string{"no", "yes"}}}, &compare.RelateSettings{Weighting: fit.Counts}))[0]
	copies := fittest.Must(compare.Relate(t.Context(), density, mat.NewDense(len(copiedX), 1, copiedX), nil,
		[]compare.Variable{{Values: copiedValues, Levels: []string{"no", "yes"}}, {Values: copiedValues}}, nil))
	assert.InEpsilon(t, copies[0].P, got.P, 1e-9)
	for k, shares := range got.Means {
		assert.InDelta(t, copies[0].Means[k][1].Low, shares[1].Low, 1e-9)
		assert.InDelta(t, copies[1].Means[k][0].Estimate, shares[1].Estimate, 1e-9, "a share is the mean of an indicator")
	}

	floats.AddConst(7, floats.ScaleTo(values, 0, values))
	assert.Zero(t, fittest.Must(compare.Relate(t.Context(), density, x, nil, []compare.Variable{{Values: values}}, nil))[0].Dof, "a constant is not tested")
	_, err := compare.Relate(t.Context(), density, mat.NewDense(2, 1, []float64{0, 3}), nil, nil, nil)
	assert.ErrorContains(t, err, "no row is most probably in cluster 2")
}

func TestAMeanOfFewValuesHasAnHonestInterval(t *testing.T) {
	for _, observed := range []int{1, 3} {
		sample := fittest.Blobs(1, 2, 20, 100, 100)
		left := observed
		for i, k := range sample.Labels {
			if k == 1 {
				if left--; left < 0 {
					sample.X.Set(i, 1, math.NaN())
				}
			}
		}
		means := [][]float64{nil, nil}
		for k, group := range fittest.Groups(fittest.Blobs(1, 2, 20, 100, 100).X, sample.Labels, 2) {
			means[k] = group[0]
		}
		start := fittest.Must(mixture.New(mixture.Diagonal, []float64{0.5, 0.5}, means, [][]float64{{1, 1}, {1, 1}}))
		model := fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Covariance: mixture.Diagonal, Control: fit.Control{
			Start: fit.Start{Model: start}, Without: fit.Moves | fit.Reseeding | fit.Reordering,
		}}))
		p := fittest.Must(compare.Intervals(t.Context(), sample.X, nil, model.Mixture, &compare.BootstrapSettings{Replicates: 40}))
		thin := p.Means[1][1]
		assert.Less(t, p.Means[1][0].StdErr+p.Means[0][1].StdErr, 1.0)
		if observed == 1 {
			assert.True(t, math.IsInf(thin.StdErr, 1) && math.IsInf(p.Covariances[1][1].High, 1), thin)
			assert.Contains(t, strings.Join(p.Warnings, ""), "one observed value")
		} else {
			assert.Greater(t, thin.High-thin.Low, 6*thin.StdErr, "Student's interval on two degrees of freedom is 8.6 standard errors wide")
		}
	}
}

func TestRelateIsPearsonsTestWhereNoRowIsInDoubt(t *testing.T) {
	m := fittest.Must(mixture.New(mixture.Diagonal, []float64{0.5, 0.5}, [][]float64{{0}, {100}}, [][]float64{{1}, {1}}))
	v := compare.Variable{Values: []float64{0, 0, 1}, Levels: []string{"no", "yes"}}
	got := fittest.Must(compare.Relate(t.Context(), m, mat.NewDense(3, 1, []float64{0, 100, 100}), []float64{20, 10, 10},
		[]compare.Variable{v}, &compare.RelateSettings{Weighting: fit.Counts}))[0]
	assert.InDelta(t, 40.0*200*200/(20*20*30*10), got.Statistic, 1e-9)
	assert.Equal(t, 1, got.Dof)
	assert.InDelta(t, 0.1898, got.Means[0][1].High, 1e-4, "none of 20 is not a share of exactly 0")
}
