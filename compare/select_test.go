package compare

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

var onlyFull = []mixture.Structure{mixture.Full}

func bundled(t testing.TB, name string) *mat.Dense {
	t.Helper()
	table, err := dataset.ReadFiles(t.Context(), []string{"../testdata/" + name + ".csv"}, nil)
	require.NoError(t, err)
	return table.X
}

// unitBlobs draws n rows in two columns, from k unit Gaussians that stand in a row.
func unitBlobs(n, k int, gap float64, seed uint64) *mat.Dense {
	random, x := rand.New(rand.NewPCG(seed, 9)), mat.NewDense(n, 2, nil)
	for i := range n {
		x.SetRow(i, []float64{gap*float64(random.IntN(k)) + random.NormFloat64(), random.NormFloat64()})
	}
	return x
}

func mustSelect(t testing.TB, x mat.Matrix, weights []float64, settings *Settings) *Table {
	t.Helper()
	table, err := Select(t.Context(), x, weights, settings)
	require.NoError(t, err)
	return table
}

func warned(warnings []string, text string) bool {
	return slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestSelectMakesMclustsChoices(t *testing.T) {
	for _, want := range []struct {
		data, model string
		bic         float64
	}{{"faithful", "EEE, K = 3", 2314.2957}, {"iris", "VEV, K = 2", 561.7285}} {
		table := mustSelect(t, bundled(t, want.data), nil, nil)
		assert.Len(t, table.Cells, 14*9)
		assert.Equal(t, want.model, table.Best.String())
		assert.InDelta(t, want.bic, table.Best.BIC, 1e-3)
		assert.False(t, warned(table.Warnings, "edge"))
		for _, c := range table.Cells {
			assert.False(t, math.IsNaN(c.AIC+c.BIC+c.ICL+c.CrossValidated+c.CrossValidatedStdErr), "%v", &c)
			assert.True(t, math.IsNaN(c.ELBO))
			assert.Equal(t, c.Components, c.Used())
		}
	}
}

func TestNoCellIsWorseThanMclusts(t *testing.T) {
	for _, name := range []string{"faithful", "iris", "wine"} {
		table := mustSelect(t, bundled(t, name), nil, &Settings{NoCrossValidation: true, NoSilhouette: true})
		peer, err := dataset.ReadFiles(t.Context(), []string{"testdata/mclust_bic_" + name + ".csv"}, nil)
		require.NoError(t, err)
		compared := 0
		for j, structure := range peer.Columns {
			for i, bic := range mat.Col(nil, j, peer.X) {
				if c := table.Cell(mixture.Structure(structure), i+1); !math.IsNaN(bic) && !c.Collapsed {
					assert.LessOrEqual(t, c.BIC, bic+0.02, "%s: %v", name, c)
					compared++
				}
			}
		}
		assert.Greater(t, compared, 60)
	}
}

func TestAnotherComponentNeverLowersTheLikelihood(t *testing.T) {
	for seed := range uint64(12) {
		x := unitBlobs(600, 3, 6, seed).Slice(0, 600, 0, 1)
		table := mustSelect(t, x, nil, &Settings{NoCrossValidation: true, NoSilhouette: true})
		for i, c := range table.Cells[1:] {
			if fewer := table.Cells[i]; c.Components > 1 && !fewer.Collapsed {
				assert.GreaterOrEqual(t, c.LogLikelihood, fewer.LogLikelihood-1e-6, "seed %d: %v", seed, &c)
			}
		}
	}
}

func scoresOf(table *Table) (bits []uint64) {
	for _, c := range table.Cells {
		for _, criterion := range criteria {
			bits = append(bits, math.Float64bits(c.Value(criterion)))
		}
	}
	return bits
}

func TestSelectGivesTheSameBitsOnAnyThreads(t *testing.T) {
	for _, test := range []struct {
		x *mat.Dense
		s Settings
	}{
		{bundled(t, "iris"), Settings{}},
		{bundled(t, "faithful"), Settings{Method: "dpmm", Components: Range(1, 3)}},
		{unitBlobs(14_000, 3, 6, 1), Settings{Components: Range(2, 4), Structures: []mixture.Structure{"EII", "VVV"}}}, // searched on a sample
	} {
		test.s.Threads = 1
		one := mustSelect(t, test.x, nil, &test.s)
		test.s.Threads = 5
		assert.Equal(t, scoresOf(one), scoresOf(mustSelect(t, test.x, nil, &test.s)))
	}
}

func TestEveryMethodAndCriterionFindsClearClusters(t *testing.T) {
	x := unitBlobs(300, 3, 9, 2)
	holed := mat.DenseCopyOf(x)
	for i := 0; i < 300; i += 7 {
		holed.Set(i, 1, math.NaN())
	}
	for _, s := range []Settings{
		{}, {Criterion: ICL}, {Criterion: MeanSilhouette}, {Criterion: CrossValidation},
		{Method: "map"}, {Method: "cem"}, {Method: "vb"}, {Method: "dpmm"}, {Noise: true},
		{Method: "vb", Control: fit.Control{Without: fit.Textbook}},
	} {
		s.Components, s.Structures, s.Leaders = Range(1, 5), []mixture.Structure{mixture.Spherical, mixture.Full}, 2
		for _, data := range []*mat.Dense{x, holed} {
			assert.Equal(t, 3, mustSelect(t, data, nil, &s).Best.Components, "%+v", s)
		}
	}
}

// In each of these samples three rows lie so near a line that a component on them wins on BIC.
func TestTheSweepDoesNotHuntForSpuriousMaxima(t *testing.T) {
	for _, seed := range []uint64{15, 16, 20} {
		assert.Equal(t, 3, mustSelect(t, unitBlobs(100, 3, 9, seed), nil, &Settings{Structures: onlyFull}).Best.Components)
	}
}

func TestAContenderThatLeadsByLuckKeepsItsScoreAndIsNotChosen(t *testing.T) {
	found := 0
	for _, seed := range []uint64{61, 201, 214, 264} {
		x := unitBlobs(100, 3, 9, seed)
		table := mustSelect(t, x, nil, &Settings{Structures: onlyFull, Components: Range(3, 4), NoCrossValidation: true, NoSilhouette: true})
		if lucky := table.Cell(mixture.Full, 4); lucky.Overfitted {
			found++
			alone, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 4})
			require.NoError(t, err)
			assert.Equal(t, alone.BIC, lucky.BIC)
			assert.Less(t, lucky.BIC, table.Best.BIC)
			assert.True(t, warned(table.Warnings, "was not chosen"))
		}
	}
	assert.Positive(t, found)
}

func TestASmallGroupThatStandsApartIsChosenWithAWarning(t *testing.T) {
	x := unitBlobs(200, 1, 0, 1)
	for i := range 5 {
		x.SetRow(i, []float64{20 + x.At(i, 0)/10, x.At(i, 1) / 10})
	}
	table := mustSelect(t, x, nil, &Settings{Structures: onlyFull})
	assert.Equal(t, 2, table.Best.Components)
	assert.True(t, warned(table.Warnings, "only 5.0 rows"))
}

func TestNoiseTakesOutliersInASweep(t *testing.T) {
	x, random := unitBlobs(400, 2, 8, 3), rand.New(rand.NewPCG(1, 1))
	for i := range 30 {
		x.SetRow(i, []float64{100 * random.Float64(), 100*random.Float64() - 50})
	}
	best := mustSelect(t, x, nil, &Settings{Noise: true, Components: Range(1, 4), Leaders: 1}).Best
	noise, _ := best.Fit.Common().Mixture.Noise()
	assert.Equal(t, 2, best.Components)
	assert.InDelta(t, 30.0/400, noise.Weight, 0.01)
}

func TestAWeightCountsAsCopiesInASweep(t *testing.T) {
	x := unitBlobs(200, 2, 7, 4)
	weights, copies := make([]float64, 200), []int{}
	for i := range weights {
		weights[i] = float64(i % 3)
		copies = append(copies, slices.Repeat([]int{i}, i%3)...)
	}
	s := &Settings{Components: Range(1, 2)}
	weighted, repeated := mustSelect(t, x, weights, s), mustSelect(t, linalg.PickRows(x, copies), nil, s)
	for i, c := range weighted.Cells {
		assert.InDelta(t, repeated.Cells[i].BIC, c.BIC, 0.02)
		assert.InDelta(t, repeated.Cells[i].CrossValidated, c.CrossValidated, 0.1) // the folds differ
	}
	assert.InDelta(t, repeated.Best.Silhouette, weighted.Best.Silhouette, 1e-9)
}

func TestThoroughCellsAreSingleFits(t *testing.T) {
	x := bundled(t, "iris")
	table := mustSelect(t, x, nil, &Settings{Components: []int{4}, Structures: onlyFull, Thorough: true, NoCrossValidation: true})
	single, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 4})
	require.NoError(t, err)
	assert.Equal(t, single.BIC, table.Cells[0].BIC)
}

func TestCollapsedAndFailedCellsAreShownAndNotChosen(t *testing.T) {
	x := unitBlobs(120, 1, 0, 5)
	for i := range 30 {
		x.SetRow(i, []float64{6.123, 6.456})
	}
	table := mustSelect(t, x, nil, &Settings{Components: []int{1, 2, 100, 200}, Structures: onlyFull})
	assert.True(t, table.Cells[1].Collapsed)
	assert.Less(t, table.Cells[1].BIC, table.Cells[0].BIC)
	assert.Same(t, &table.Cells[0], table.Best)
	assert.True(t, warned(table.Warnings, "full, K = 2 has a better BIC but collapsed"))
	assert.ErrorContains(t, table.Cells[2].Err, "distinct rows")
	assert.ErrorContains(t, table.Cells[3].Err, "more than the 120 rows")
	assert.True(t, math.IsNaN(table.Curve(mixture.VVV, BIC)[1]))

	table = mustSelect(t, x, nil, &Settings{Components: []int{2}, Structures: onlyFull})
	assert.Nil(t, table.Best)
	assert.True(t, warned(table.Warnings, "no model can be chosen"))
}

func TestAWinnerAtTheEdgeIsWarnedOf(t *testing.T) {
	x := unitBlobs(300, 3, 9, 6)
	for _, test := range []struct {
		least, most int
		want        string
	}{{1, 3, "the most"}, {3, 5, "the fewest"}, {2, 4, ""}} {
		table := mustSelect(t, x, nil, &Settings{Components: Range(test.least, test.most), Structures: onlyFull})
		assert.Equal(t, test.want != "", warned(table.Warnings, "edge of the range: K = 3 is "+test.want))
	}
	assert.Empty(t, mustSelect(t, unitBlobs(300, 1, 0, 6), nil, &Settings{Components: Range(1, 3), Structures: onlyFull}).Warnings)
}

func TestLeaveOneOutMatchesTheClosedForm(t *testing.T) {
	values := mat.Col(nil, 0, unitBlobs(40, 1, 0, 7))
	var want float64
	for i, value := range values {
		mean, deviation := stat.PopMeanStdDev(slices.Delete(slices.Clone(values), i, i+1), nil)
		want += distuv.Normal{Mu: mean, Sigma: deviation}.LogProb(value) / 40
	}
	table := mustSelect(t, mat.NewDense(40, 1, values), nil, &Settings{Components: []int{1}, Folds: 40})
	assert.Len(t, table.Structures, 2, "one column has two structures")
	assert.InDelta(t, want, table.Best.CrossValidated, 1e-12)
}

// If the held-out rows leaked into a fit, spare components would seem to describe new rows.
func TestCrossValidationDoesNotRewardSpareComponents(t *testing.T) {
	for _, criterion := range []Criterion{BIC, CrossValidation} {
		ones := 0
		for seed := range uint64(20) {
			table := mustSelect(t, unitBlobs(100, 1, 0, seed), nil, &Settings{Components: Range(1, 5), Structures: onlyFull, Criterion: criterion})
			if table.Choose(CrossValidation).Components == 1 {
				ones++
			}
		}
		assert.GreaterOrEqual(t, ones, 17)
	}
}

func TestLeadersAndLeavingScoresOut(t *testing.T) {
	x, done, total := bundled(t, "faithful"), 0, 0
	table := mustSelect(t, x, nil, &Settings{Components: Range(2, 4), Leaders: 3, Progress: func(d, of int) { done, total = d, of }})
	for i, c := range table.Ranking(BIC) {
		assert.Equal(t, i >= 3, math.IsNaN(c.CrossValidated))
		assert.Equal(t, i >= 3, math.IsNaN(c.Silhouette))
	}
	assert.Equal(t, []int{14*3 + 5*3, 14*3 + 5*3}, []int{done, total})

	bare := mustSelect(t, x, nil, &Settings{Components: Range(2, 4), NoCrossValidation: true, NoSilhouette: true})
	assert.Nil(t, bare.Choose(CrossValidation))
	assert.Nil(t, bare.Choose(MeanSilhouette))
	assert.Equal(t, table.Best.BIC, bare.Best.BIC)
}

func TestTheELBOOfOneComponentIsTheEvidence(t *testing.T) {
	table := mustSelect(t, bundled(t, "iris"), nil, &Settings{
		Method: "vb", Components: Range(1, 2), Structures: onlyFull, Control: fit.Control{Without: fit.Textbook},
	})
	assert.InDelta(t, -415.8433319468, table.Cells[0].ELBO, 1e-8)
	assert.Equal(t, ELBO, table.Criterion)
	assert.True(t, math.IsNaN(table.Cells[0].BIC))
}

func TestELBOsThatDoNotCompareAreWarnedOf(t *testing.T) {
	x := mat.NewDense(200, 3, nil)
	x.Copy(unitBlobs(200, 2, 8, 8))
	for i := range 200 {
		x.Set(i, 2, x.At(i, 0)+x.At(i, 1))
	}
	table := mustSelect(t, x, nil, &Settings{Method: "vb", Components: Range(1, 3), NoCrossValidation: true})
	assert.True(t, warned(table.Warnings, "cannot be compared"))
}

func TestSelectRefusesBadInput(t *testing.T) {
	x := unitBlobs(30, 1, 0, 9)
	for want, s := range map[string]Settings{
		`method "gibbs"`:           {Method: "gibbs"},
		"0 components":             {Components: []int{0}},
		"XYZ":                      {Structures: []mixture.Structure{"XYZ"}},
		"VEV is not supported":     {Method: "vb", Structures: []mixture.Structure{mixture.VEV}},
		"unknown criterion":        {Criterion: "gic"},
		"elbo is not supported":    {Criterion: ELBO},
		"bic is not supported":     {Method: "dpmm", Criterion: BIC},
		"cv cannot choose":         {Criterion: CrossValidation, NoCrossValidation: true},
		"1 folds":                  {Folds: 1},
		"noise does not apply":     {Method: "vb", Noise: true},
		"prior does not apply":     {Prior: priors.Spec{Dof: 4}},
		"a start from labels":      {Control: fit.Control{Start: fit.Start{Labels: []int{0}}}},
		"no model could be fitted": {Components: []int{31}},
		"-1 threads":               {Control: fit.Control{Threads: -1}},
		strconv.Itoa(MaxCells):     {Components: Range(1, 1000)},
	} {
		_, err := Select(t.Context(), x, nil, &s)
		assert.ErrorContains(t, err, want)
	}
	_, err := Select(t.Context(), mat.NewDense(2, 1000, nil), nil, &Settings{Structures: mixture.Structures()})
	assert.ErrorContains(t, err, "past the limit")
	_, err = Select(t.Context(), nil, nil, nil)
	assert.Error(t, err)
	_, err = Select(t.Context(), x, slices.Repeat([]float64{1.0 / 30}, 30), &Settings{Control: fit.Control{Weighting: fit.Counts}})
	assert.ErrorContains(t, err, "the weights sum to 1")
	_, err = Select(t.Context(), x, []float64{1}, nil)
	assert.Error(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = Select(ctx, x, nil, &Settings{Progress: func(int, int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkSelect(b *testing.B) {
	x := bundled(b, "iris")
	for b.Loop() {
		mustSelect(b, x, nil, nil)
	}
}

func TestAFoldThatCannotBeFittedIsWarnedOf(t *testing.T) {
	x := unitBlobs(40, 1, 0, 1)
	for i := 1; i < 40; i++ {
		x.Set(i, 1, math.NaN())
	}
	table := mustSelect(t, x, nil, &Settings{Components: []int{1}, Structures: onlyFull})
	assert.True(t, math.IsNaN(table.Best.CrossValidated))
	assert.True(t, warned(table.Warnings, "column 2 has no values"), table.Warnings)
}

func TestProgressKnowsItsTotalFromTheStart(t *testing.T) {
	for _, criterion := range []Criterion{BIC, CrossValidation} {
		var totals []int
		mustSelect(t, unitBlobs(100, 2, 6, 1), nil, &Settings{
			Components: Range(1, 3), Structures: onlyFull, Criterion: criterion, Leaders: 1,
			Progress: func(_, total int) { totals = append(totals, total) },
		})
		assert.Equal(t, slices.Repeat([]int{len(totals)}, len(totals)), totals, criterion)
	}
}

func TestAModelWithTooManyParametersIsShownAndNotChosen(t *testing.T) {
	x := unitBlobs(10, 2, 12, 1)
	for _, weights := range [][]float64{nil, slices.Repeat([]float64{1.01}, 10)} {
		table := mustSelect(t, x, weights, &Settings{NoCrossValidation: true})
		assert.Equal(t, 2, table.Best.Components)
		crowded := table.Cell(mixture.EEE, 8)
		assert.True(t, crowded.Overfitted)
		assert.False(t, math.IsNaN(crowded.BIC))
		assert.NotContains(t, table.Ranking(AIC), crowded)
	}

	pairs := mat.NewDense(6, 1, []float64{0.1, -0.7, 0.5, 20.3, 19.2, 20.9})
	assert.Equal(t, 2, mustSelect(t, pairs, nil, nil).Best.Components)

	round := []mixture.Structure{mixture.EII}
	table := mustSelect(t, x, nil, &Settings{Components: []int{5, 6}, Structures: round})
	assert.Equal(t, 5, table.Best.Components, "15 parameters for 20 numbers, but no fewer were asked for")
	assert.Nil(t, mustSelect(t, x, nil, &Settings{Components: []int{7}, Structures: round}).Best, "21 parameters")
}
