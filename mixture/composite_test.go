package mixture

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/transform"
)

var logMap = transform.Map{Kind: transform.Log, Scale: 1, Low: 1e-3, High: 50}

// numericParts returns a density of each kind in d dimensions, with three components.
func numericParts(d int) map[string]Numeric {
	students := func(independent bool) Numeric {
		weights, components := randomPredictive(seeded(3), d, independent).Parameters()
		components[2].Dof = 9
		return must(NewPredictive(weights, components, 3))
	}
	factors := func(dof float64) Numeric {
		rng, components := seeded(4), make([]FactorAnalyser, 3)
		for k := range components {
			components[k] = FactorAnalyser{Mean: normals(rng, d, 1), Loadings: normals(rng, d*k, 0.6), Noise: slices.Repeat([]float64{0.5}, d), Dof: dof}
		}
		return must(NewLowRank([]float64{0.5, 0.3, 0.2}, components, 3))
	}
	return map[string]Numeric{
		"low rank": factors(0), "low-rank t": factors(9),
		"full": randomMixture(seeded(1), Full, 3, d, 0), "diagonal": randomMixture(seeded(2), Diagonal, 3, d, 0),
		"t": students(false), "independent t": students(true),
	}
}

// mixedModel has a category, a skewed column with two piles, and then plain numbers. Its first and
// last components are one cluster.
func mixedModel(numeric Numeric) *Composite {
	columns := append([]Column{{Levels: []string{"a", "b", "c"}}, {Transform: logMap, Piles: []float64{0, 2}}}, make([]Column, numeric.Dim()-1)...)
	tables := [][][]float64{{{0.7, 0.2, 0.1}, {0.6, 0.3, 0.1}}, {{0.1, 0.1, 0.8}, {0.9, 0, 0.1}}, {{0.3, 0.4, 0.3}, {0.5, 0.25, 0.25}}, {{0.2, 0.4, 0.4}, {0.8, 0.1, 0.1}}}
	return must(NewComposite(Parts{
		Encoding: must(NewEncoding(columns, nil)), Numeric: numeric,
		Tables: tables[:numeric.base().terms()], Clusters: []int{0, 1, 0}[:numeric.Len()],
	}))
}

// skewedMass returns the mass of f in the skewed column up to a limit, piles included.
func skewedMass(f func(x float64) float64, limit float64) (sum float64) {
	for _, pile := range []float64{0, 2} {
		if pile <= limit {
			sum += f(pile)
		}
	}
	cuts := []float64{-8, math.Asinh(logMap.Forward(logMap.Low)), 0, math.Asinh(logMap.Forward(logMap.High)), 8}
	for i, from := range cuts[:4] {
		if to := min(cuts[i+1], math.Asinh(logMap.Forward(limit))); to > from {
			sum += quad.Fixed(func(t float64) float64 {
				x := logMap.Inverse(math.Sinh(t))
				_, logDerivative := logMap.Apply(x)
				return f(x) * math.Cosh(t) / math.Exp(logDerivative)
			}, from, to, 40, nil, 0)
		}
	}
	return sum
}

func TestCompositeHasMassOne(t *testing.T) {
	for name, numeric := range numericParts(2) {
		c, mass := mixedModel(numeric), 0.0
		for level := range 3 {
			mass += skewedMass(func(x float64) float64 {
				return quad.Fixed(func(t float64) float64 {
					return math.Exp(c.LogProb([]float64{float64(level), x, math.Sinh(t)})) * math.Cosh(t)
				}, -6, 6, 100, nil, 0)
			}, math.MaxFloat64)
		}
		assert.InDelta(t, 1, mass, 1e-5, name)
	}
}

func TestSharesHaveMassOneAndAreDrawnWithTheirSum(t *testing.T) {
	shares := &transform.LogRatios{Columns: []int{2, 0, 1}, Total: 1, Log: transform.Map{Kind: transform.Log, Scale: 1, Low: 1e-9, High: 2}}
	numeric := must(New(Full, []float64{1}, [][]float64{{0.3, -0.2}}, [][]float64{{0.3, 0.1, 0.1, 0.2}}))
	c := must(NewComposite(Parts{Encoding: must(NewEncoding(make([]Column, 3), shares)), Numeric: numeric}))
	moment := func(power float64) float64 {
		return quad.Fixed(func(a float64) float64 {
			return quad.Fixed(func(b float64) float64 { return math.Pow(a, power) * math.Exp(c.LogProb([]float64{a, 1 - a - b, b})) }, 0, 1-a, 80, nil, 0)
		}, 0, 1, 80, nil, 0)
	}
	assert.InDelta(t, 1, moment(0), 1e-6)
	assert.InDelta(t, moment(1), must(Moments(c)).ComponentMean(0)[0], 0.004)
	assert.InDelta(t, 1, floats.Sum(drawOne(c)), 1e-12)
	assert.InDelta(t, 0.5, must(c.Impute(t.Context(), mat.NewDense(1, 3, []float64{0.2, nan, 0.3}))).At(0, 1), 1e-15)
	assert.InDelta(t, c.LogProb([]float64{0.2, 0.5, 0.3}), must(c.Marginal(1, 2, 0)).LogProb([]float64{0.5, 0.3, 0.2}), 1e-12)
	require.ErrorIs(t, errorOf(c.Marginal(0, 1)), errSharesApart)
	require.ErrorIs(t, errorOf(c.Conditional([]int{0}, []float64{0.1})), errSharesApart)
	assert.InDelta(t, 0.5, must(c.Regress(t.Context(), mat.NewDense(1, 2, []float64{0.2, 0.3}), []int{0, 2}, []int{1}, 0.9)).Upper.At(0, 0), 1e-15)
	require.ErrorIs(t, errorOf(c.Regress(t.Context(), mat.NewDense(1, 1, nil), []int{0}, []int{1}, 0.9)), ErrShares)

	found := must(c.Explain(t.Context(), mat.NewDense(1, 3, []float64{0.001, 0.4, 0.4 * math.Exp(0.3)})))
	assert.Equal(t, 0, found.Column[0])
	assert.InDelta(t, 0.4*math.Exp(0.3+0.1/0.2*(0.3+0.2)), found.Expected[0], 1e-12)

	// Given the first share, the others divide the rest.
	given := func(power float64) float64 {
		return integrate(func(b float64) float64 { return math.Pow(b, power) * math.Exp(c.LogProb([]float64{0.6, 0.4 - b, b})) }, 0, 0.4)
	}
	wantMean := given(1) / given(0)
	wantDeviation := math.Sqrt(given(2)/given(0) - wantMean*wantMean)
	drawn := must(c.ImputeRandom(t.Context(), mat.NewDense(4000, 3, slices.Repeat([]float64{0.6, nan, nan}, 4000)), seeded(1)))
	mean, deviation := stat.MeanStdDev(mat.Col(nil, 2, drawn), nil)
	assert.InDelta(t, wantMean, mean, 0.05*wantDeviation)
	assert.InEpsilon(t, wantDeviation, deviation, 0.03)
	filled := must(c.Impute(t.Context(), mat.NewDense(3, 3, []float64{0.6, nan, nan, nan, nan, nan, 1, nan, nan})))
	assert.InDelta(t, wantMean, filled.At(0, 2), 0.4*wantDeviation)
	assert.InDelta(t, 3, mat.Sum(filled), 1e-12)
}

func TestTablesOfRowsAgreeWithSingleRows(t *testing.T) {
	models := []*Composite{
		mixedModel(randomMixture(seeded(1), Full, 3, 3, 0.1)), mixedModel(randomPredictive(seeded(1), 3, false)),
		must(must(Compose(randomMixture(seeded(1), Full, 4, 4, 0.1))).Grouped([]int{1, 0, 1, 0})),
		must(mixedModel(randomMixture(seeded(1), Full, 3, 3, 0)).Marginal(0)),
	}
	for _, numeric := range numericParts(3) {
		models = append(models, mixedModel(numeric))
	}
	for _, c := range models {
		x, _ := c.Sample(2500, seeded(1))
		x = withHoles(seeded(2), x, 0.1)
		x.Set(0, 0, 7)
		x.Set(1, c.Dim()-1, 1e150)
		x.Set(2, c.Dim()/3, -1e150)
		p, components := must(c.Predict(t.Context(), x)), must(c.Grouped(nil))
		assert.Equal(t, p, must(c.WithThreads(1).Predict(t.Context(), x)))
		var whole, apart mat.Dense
		require.NoError(t, c.Responsibilities(t.Context(), &whole, x))
		require.NoError(t, components.Responsibilities(t.Context(), &apart, x))
		for i := 0; i < 2500; i += 1 + i/20 {
			cluster, probability, logDensity := c.Label(x.RawRowView(i))
			require.Equal(t, cluster, p.Cluster[i])
			require.InDelta(t, probability, p.Probability[i], 1e-10)
			require.InDelta(t, max(logDensity, -1e3), max(p.LogDensity[i], -1e3), 1e-9)
			for k, members := range c.members {
				own := make([]float64, apart.RawMatrix().Cols)
				for _, m := range members {
					own[m] = apart.At(i, m)
				}
				require.InDelta(t, floats.Sum(own), whole.At(i, k), 1e-12)
				if k == cluster && c.IsGrouped() {
					require.Equal(t, floats.MaxIdx(own), p.Component[i])
				}
			}
		}
	}
}

func TestCategoriesCanOverruleAFarNumber(t *testing.T) {
	binary := slices.Repeat([]Column{{Levels: []string{"no", "yes"}}}, 100)
	tables := func(yes float64) [][]float64 { return slices.Repeat([][]float64{{1 - yes, yes}}, 100) }
	c := must(NewComposite(Parts{
		Encoding: must(NewEncoding(append(binary, Column{}), nil)), Tables: [][][]float64{tables(1e-4), tables(0.9)},
		Numeric: must(New(Full, []float64{0.5, 0.5}, [][]float64{{1}, {41}}, [][]float64{{1}, {1}})),
	}))
	p := must(c.Predict(t.Context(), mat.NewDense(1, 101, slices.Repeat([]float64{1}, 101))))
	assert.Equal(t, 1, p.Cluster[0])
	assert.InDelta(t, math.Log(0.5)+100*math.Log(0.9)-800-math.Log(2*math.Pi)/2, p.LogDensity[0], 1e-9)
}

func TestCompositeIsMarginalTimesConditional(t *testing.T) {
	parts := numericParts(4)
	parts["noise"], parts["unlisted"] = randomMixture(seeded(1), Full, 3, 4, 0.2), randomPredictive(seeded(1), 4, false)
	for name, numeric := range parts {
		c, rng := mixedModel(numeric), seeded(5)
		for range 30 {
			x, order := drawOne(c), rng.Perm(5)
			given := order[:1+rng.IntN(4)]
			var values, others []float64
			for _, j := range given {
				values = append(values, x[j])
			}
			for j := range x {
				if !slices.Contains(given, j) {
					others = append(others, x[j])
				}
			}
			require.InDelta(t, c.LogProb(x), must(c.Marginal(given...)).LogProb(values)+must(c.Conditional(given, values)).LogProb(others), 1e-9, "%s given %v", name, given)
		}
	}
}

func TestCompositeRegressionAgreesWithIntegration(t *testing.T) {
	for name, numeric := range numericParts(2) {
		c, x := mixedModel(numeric), mat.NewDense(3, 2, []float64{0.5, 2, nan, 0, -1, nan})
		r := must(c.Regress(t.Context(), x, []int{2, 0}, []int{1}, 0.6))
		for i := range 3 {
			joint := func(y float64) float64 { return math.Exp(c.LogProb([]float64{x.At(i, 1), y, x.At(i, 0)})) }
			total, mean := skewedMass(joint, 1e300), r.Mean.At(i, 0)
			assert.InEpsilon(t, skewedMass(func(y float64) float64 { return y * joint(y) }, 1e300)/total, mean, 1e-3, name)
			variance := skewedMass(func(y float64) float64 { return (y - mean) * (y - mean) * joint(y) }, 1e300) / total
			assert.InEpsilon(t, math.Sqrt(variance), r.StdDev.At(i, 0), 2e-3, name)
			for p, q := range map[float64]float64{0.2: r.Lower.At(i, 0), 0.8: r.Upper.At(i, 0)} {
				assert.LessOrEqual(t, skewedMass(joint, q-1e-9)/total, p+1e-6, name)
				assert.GreaterOrEqual(t, skewedMass(joint, q)/total, p-1e-6, name)
			}
			assert.InEpsilon(t, mean, must(c.Impute(t.Context(), mat.NewDense(1, 3, []float64{x.At(i, 1), nan, x.At(i, 0)}))).At(0, 1), 1e-12)
		}
		levels := must(c.Regress(t.Context(), mat.NewDense(1, 2, []float64{0, 1.5}), []int{1, 2}, []int{0}, 0.9)).Levels[0]
		for level := range 3 {
			assert.InDelta(t, math.Exp(c.LogProb([]float64{float64(level), 0, 1.5})-c.LogProb([]float64{nan, 0, 1.5})), levels.At(0, level), 1e-12)
		}
	}
}

func TestSamplesAndRandomImputationsHaveTheMoments(t *testing.T) {
	const n = 30_000
	for name, numeric := range numericParts(3) {
		c := mixedModel(numeric)
		x, clusters := c.Sample(n, seeded(1))
		moments := must(Moments(c))
		check := func(x *mat.Dense, weights, mean []float64, want *mat.SymDense) {
			var got mat.SymDense
			stat.CovarianceMatrix(&got, x, weights)
			for i := range mean {
				assert.InDelta(t, mean[i], stat.Mean(mat.Col(nil, i, x), weights), 0.04*math.Sqrt(want.At(i, i)), name)
				for j := range i + 1 {
					if i != j && moments.Structure() == Diagonal {
						continue
					}
					slack := 0.05
					if i == 1 && j == 1 { // a few large values decide it; TestCompositeRegressionAgreesWithIntegration is exact
						slack = 0.3
					}
					assert.InDelta(t, want.At(i, j), got.At(i, j), slack*math.Sqrt(want.At(i, i)*want.At(j, j)), "%s %d %d", name, i, j)
				}
			}
		}
		first := make([]float64, n)
		for i, cluster := range clusters {
			first[i] = float64(1 - cluster)
		}
		assert.InDelta(t, moments.Weights()[0], floats.Sum(first)/n, 0.01)
		check(x, first, moments.ComponentMean(0), moments.ComponentCovariance(0))
		var whole mat.SymDense
		moments.CovarianceMatrix(&whole)
		check(must(c.ImputeRandom(t.Context(), withHoles(seeded(2), x, 0.5), seeded(3))), nil, moments.Mean(nil), &whole)
	}
}

func TestMomentsOfGroupedGaussiansAreExact(t *testing.T) {
	m := randomMixture(seeded(1), Full, 3, 3, 0)
	moments := must(Moments(must(must(Compose(m)).Grouped([]int{0, 0, 0}))))
	var want mat.SymDense
	m.CovarianceMatrix(&want)
	assert.InDeltaSlice(t, m.Mean(nil), moments.ComponentMean(0), 1e-13)
	assert.True(t, mat.EqualApprox(&want, moments.ComponentCovariance(0), 1e-13))
}

func TestExplainFindsTheValueThatWasChanged(t *testing.T) {
	for name, numeric := range numericParts(3) {
		c := mixedModel(numeric)
		x, _ := c.Sample(90, seeded(1))
		for i := range 90 {
			x.Set(i, 1+i%3, []float64{-3, 60, -1e140}[i%3])
		}
		found := must(c.Explain(t.Context(), x))
		for i := range 90 {
			require.Equal(t, 1+i%3, found.Column[i], name)
			x.Set(i, 1+i%3, nan)
		}
		filled := must(c.Impute(t.Context(), x))
		for i, j := range found.Column {
			require.InDelta(t, filled.At(i, j), found.Expected[i], 1e-12)
		}
	}
}

func TestExplainJudgesAValueByTheOthers(t *testing.T) {
	c := must(NewComposite(Parts{
		Encoding: must(NewEncoding([]Column{{}, {}, {}, {Levels: []string{"a", "b"}}}, nil)),
		Numeric:  must(New(Diagonal, []float64{0.5, 0.5}, [][]float64{{0, 0, 0}, {10, 1e4, 10}}, [][]float64{{1, 1e6, 1}, {1, 1e6, 1}})),
		Tables:   [][][]float64{{{0.999, 0.001}}, {{0.001, 0.999}}},
	}))
	found := must(c.Explain(t.Context(), mat.NewDense(4, 4, []float64{10, 0, 0, 0, 0, 1e3, 0, 1, 5, nan, nan, nan, nan, nan, nan, nan})))
	assert.Equal(t, []int{0, 3, 0, -1}, found.Column)
	assert.InDeltaSlice(t, []float64{0, 0, 5}, found.Expected[:3], 1e-9)
}

func TestLeavingOneOutAgreesWithConditioning(t *testing.T) {
	for name, numeric := range numericParts(4) {
		c := must(Compose(numeric))
		x, e := drawOne(c), must(c.explainer([]int{0, 1, 2, 3}))
		e.mostSurprising(x)
		e.logTailOfNumber(2, x[2])
		softmax(e.without)
		assert.InDeltaSlice(t, must(c.Conditional([]int{0, 1, 3}, []float64{x[0], x[1], x[3]})).numeric.Weights(), e.without, 1e-10, name)
	}
}

func TestBadPartsAreRefused(t *testing.T) {
	m, category := randomMixture(seeded(1), Full, 2, 1, 0), must(NewEncoding([]Column{{Levels: []string{"a", "b"}}}, nil))
	for want, err := range map[string]error{
		"listed twice":             errorOf(NewEncoding([]Column{{Levels: []string{"a", "a"}}}, nil)),
		"cannot have a transform":  errorOf(NewEncoding([]Column{{Levels: []string{"a"}, Transform: logMap}}, nil)),
		"ascending":                errorOf(NewEncoding([]Column{{Piles: []float64{1, 0}}}, nil)),
		"numeric part or":          errorOf(NewComposite(Parts{})),
		"has 1 columns, want 0":    errorOf(NewComposite(Parts{Encoding: category, Numeric: m})),
		"tables for 0 components":  errorOf(NewComposite(Parts{Encoding: category, Weights: []float64{1}})),
		"sum to 1":                 errorOf(NewComposite(Parts{Encoding: category, Weights: []float64{1}, Tables: [][][]float64{{{0.5, 0.6}}}})),
		"cluster 0 has no":         errorOf(NewComposite(Parts{Numeric: m, Clusters: []int{1, 1}})),
		"one for each component":   errorOf(NewComposite(Parts{Numeric: m, Clusters: []int{0}})),
		"row 1, column 2 holds +I": errorOf(mixedModel(m).Predict(t.Context(), mat.NewDense(1, 2, []float64{0, math.Inf(1)}))),
	} {
		assert.ErrorContains(t, err, want)
	}
}

// BenchmarkGrouped compares scoring under 20 Gaussians, as they are and as five clusters.
func BenchmarkGrouped(b *testing.B) {
	m := randomMixture(seeded(1), Full, 20, 10, 0)
	x, _ := m.Sample(100_000, nil)
	for name, d := range map[string]Density{"plain": m, "grouped": must(m.composite().Grouped(slices.Repeat([]int{0, 1, 2, 3, 4}, 4)))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(d.WithThreads(1).Predict(b.Context(), x))
			}
		})
	}
}

func TestAColumnOfFewValuesIsANumberInEveryAnswer(t *testing.T) {
	c := must(NewComposite(Parts{
		Encoding: must(NewEncoding([]Column{{Values: []float64{3, 6, 7}}, {}}, nil)),
		Numeric:  must(New(Full, []float64{1}, [][]float64{{0}}, [][]float64{{1}})), Tables: [][][]float64{{{0.5, 0.48, 0.02}}},
	}))
	assert.InDelta(t, math.Log(0.48), c.LogProb([]float64{6, nan}), 1e-14)
	assert.InDelta(t, 0, c.LogProb([]float64{1, nan}), 1e-14)
	r := must(c.Regress(t.Context(), mat.NewDense(1, 1, nil), []int{1}, []int{0}, 0.9))
	assert.InDeltaSlice(t, []float64{4.52, 3, 6}, []float64{r.Mean.At(0, 0), r.Lower.At(0, 0), r.Upper.At(0, 0)}, 1e-14)
	assert.InDelta(t, 4.52, must(Moments(c)).ComponentMean(0)[0], 1e-14)

	heldOut, _ := c.Sample(400, seeded(1))
	assert.Subset(t, []float64{3, 6, 7}, mat.Col(nil, 0, heldOut))
	x := mat.NewDense(3, 2, []float64{3, 0, 99, 1, nan, 0})
	assert.Equal(t, []bool{false, true, false}, must(must(Calibrate(t.Context(), c, heldOut, 0.05)).Detect(t.Context(), x)).Anomalous)
	assert.Equal(t, 0, must(c.Explain(t.Context(), x)).Column[1])
}

func drawOne(c *Composite) []float64 {
	x, _ := c.Sample(1, nil)
	return x.RawRowView(0)
}
