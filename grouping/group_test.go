package grouping_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// A shape draws one row of the given cluster.
type shape func(random *rand.Rand, cluster float64) []float64

func draw(seed, clusters, each int, row shape) synthetic.Sample {
	random := fittest.NewRand(seed)
	var rows [][]float64
	var labels []int
	for i := range clusters * each {
		rows, labels = append(rows, row(random, float64(i/each))), append(labels, i/each)
	}
	return synthetic.Sample{X: fittest.Stack(rows), Labels: labels}
}

func rings(r *rand.Rand, c float64) []float64 {
	sin, cos := math.Sincos(2 * math.Pi * r.Float64())
	radius := 1 + c + 0.05*r.NormFloat64()
	return []float64{radius * cos, radius * sin}
}

func squares(r *rand.Rand, c float64) []float64 { return []float64{1.5*c + r.Float64(), r.Float64()} }

func skewed(r *rand.Rand, c float64) []float64 {
	return []float64{20*c + r.ExpFloat64() + r.ExpFloat64(), r.ExpFloat64() + r.ExpFloat64()}
}

// haloed has a tight core in a wide halo.
func haloed(r *rand.Rand, c float64) []float64 {
	spread := fittest.Choose(r, 0.25, 1)
	return []float64{9*c + spread*r.NormFloat64(), spread * r.NormFloat64()}
}

// sheets are curved surfaces in 8 columns.
func sheets(r *rand.Rand, c float64) []float64 {
	u, v := r.NormFloat64(), r.NormFloat64()
	row := []float64{u, v, u * v, math.Sin(2 * u), math.Cos(2 * v), math.Abs(u), math.Abs(v), 0}
	for j := range row {
		row[j] += 8*c + 0.1*r.NormFloat64()
	}
	return row
}

// grid returns Gaussians in lines of five.
func grid(spacing float64) shape {
	return func(r *rand.Rand, c float64) []float64 {
		return []float64{spacing*math.Mod(c, 5) + r.NormFloat64(), spacing*math.Floor(c/5) + r.NormFloat64()}
	}
}

func fitted(tb testing.TB, x mat.Matrix) mixture.Density {
	tb.Helper()
	res, err := vb.Fit(tb.Context(), x, nil, nil)
	require.NoError(tb, err)
	return res.Density()
}

func group(t *testing.T, density mixture.Density, x mat.Matrix) *grouping.Tree {
	t.Helper()
	tree, err := grouping.Group(t.Context(), density, x, nil)
	require.NoError(t, err)
	require.NoError(t, tree.Validate())
	require.Equal(t, density.Len(), tree.Components())
	return tree
}

// agreement returns the share of pairs of rows that the clusters and the labels treat alike.
func agreement(t *testing.T, density mixture.Density, clusters []int, sample synthetic.Sample) float64 {
	t.Helper()
	found, alike := lists.Pick(clusters, fittest.Must(density.Predict(t.Context(), sample.X)).Cluster), 0
	for i := range found {
		for j := range found {
			if (found[i] == found[j]) == (sample.Labels[i] == sample.Labels[j]) {
				alike++
			}
		}
	}
	return float64(alike) / float64(len(found)*len(found))
}

// certain returns responsibilities of 0 and 1.
func certain(labels []int, k int) *mat.Dense {
	resp := mat.NewDense(len(labels), k, nil)
	for i, label := range labels {
		resp.Set(i, label, 1)
	}
	return resp
}

func TestPiecesOfAClusterAreJoined(t *testing.T) {
	for name, row := range map[string]shape{"rings": rings, "squares": squares, "skewed": skewed, "haloed": haloed} {
		sample := draw(0, 2, 400, row)
		density := fitted(t, sample.X)
		require.Greater(t, density.Len(), 3, name)
		assert.Greater(t, agreement(t, density, group(t, density, sample.X).Default(), sample), 0.97, name)
	}
}

func TestSheetsInManyColumnsAreJoinedButForTheirTips(t *testing.T) {
	sample := draw(0, 2, 400, sheets)
	density := fitted(t, sample.X)
	require.Greater(t, density.Len(), 10)
	assert.Greater(t, agreement(t, density, group(t, density, sample.X).Default(), sample), 0.95)
}

func TestGaussiansThatOverlapStayApart(t *testing.T) {
	for name, sample := range map[string]synthetic.Sample{
		"with no valley": draw(1, 2, 1500, grid(2.2)),
		"in a grid":      draw(2, 20, 100, grid(4.3)),
		"iris":           fittest.Bundled("iris"),
	} {
		density := fitted(t, sample.X)
		require.Equal(t, slices.Max(sample.Labels)+1, density.Len(), name)
		assert.Equal(t, density.Len(), group(t, density, sample.X).Clusters, name)
	}
}

// With many clusters, the least contact is more than chance would give, and many columns make some.
func TestManyGaussiansInManyColumnsStayApart(t *testing.T) {
	design := synthetic.Design{Columns: 18, Sizes: slices.Repeat([]int{270}, 16), Separation: 5, Elongation: 1}
	sample := fittest.Must(synthetic.Gaussians(design, 1))
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(sample.Labels, 16), sample.X, nil, 0))
	assert.Equal(t, 16, tree.Clusters)
}

func TestSmallClustersStayApart(t *testing.T) {
	sample := draw(1, 15, 6, grid(12))
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(sample.Labels, 15), sample.X, nil, 0))
	assert.Equal(t, 15, tree.Clusters)
}

func TestCopiesOfARowJoinTheClusterAroundThem(t *testing.T) {
	sample := draw(1, 3, 200, grid(12))
	for i := 400; i < 600; i++ {
		sample.X.SetRow(i, []float64{1, 1})
	}
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(sample.Labels, 3), sample.X, nil, 0))
	assert.Equal(t, []int{0, 1, 0}, tree.Default())
}

func TestABackgroundDoesNotJoinClusters(t *testing.T) {
	sample := draw(3, 4, 400, func(r *rand.Rand, c float64) []float64 {
		if c == 3 {
			return []float64{6*r.Float64() - 1, 3*r.Float64() - 1}
		}
		return squares(r, 1.2*c)
	})
	density := fitted(t, sample.X)
	clusters := group(t, density, sample.X).Default()
	squares := synthetic.Sample{X: sample.X.Slice(0, 1200, 0, 2).(*mat.Dense), Labels: sample.Labels[:1200]}
	assert.Greater(t, agreement(t, density, clusters, squares), 0.95)
}

// The one broad component of the noise has the centre of the inner ring, and covers the outer.
func TestNoiseDoesNotJoinRings(t *testing.T) {
	sample := draw(3, 21, 50, func(r *rand.Rand, c float64) []float64 {
		if c == 20 {
			return []float64{4 * r.NormFloat64(), 4 * r.NormFloat64()}
		}
		return rings(r, 4*math.Floor(c/10))
	})
	density := fitted(t, sample.X)
	both := synthetic.Sample{X: sample.X.Slice(0, 1000, 0, 2).(*mat.Dense)}
	for _, label := range sample.Labels[:1000] {
		both.Labels = append(both.Labels, label/10)
	}
	assert.Greater(t, agreement(t, density, group(t, density, sample.X).Default(), both), 0.97)
}

func TestAHaloJoinsItsCore(t *testing.T) {
	sample := draw(1, 1, 600, func(r *rand.Rand, _ float64) []float64 {
		row := []float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		floats.Scale(fittest.Choose(r, 0.4, 1), row)
		return row
	})
	density := fitted(t, sample.X)
	require.Equal(t, 2, density.Len())
	assert.Equal(t, 1, group(t, density, sample.X).Clusters)
}

func TestAWideClassInPiecesIsJoined(t *testing.T) {
	sample := draw(4, 3, 150, func(r *rand.Rand, c float64) []float64 {
		row, factor := make([]float64, 100), r.NormFloat64()
		for j := range row {
			row[j] = r.NormFloat64() + 0.2*factor + 1.5*math.Cos(c*float64(j))
		}
		return row
	})
	for i, label := range sample.Labels { // each class is cut in two
		if sample.X.At(i, 0) > 1.5 {
			sample.Labels[i] = label + 3
		}
	}
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(sample.Labels, 6), sample.X, nil, 0))
	assert.Equal(t, []int{0, 1, 2, 0, 1, 2}, tree.Default())
}

func TestAnOutlierStaysApartButGoesFirst(t *testing.T) {
	sample := draw(5, 2, 200, grid(6))
	sample.X.Set(0, 0, -1e4)
	sample.Labels[0] = 2
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(sample.Labels, 3), sample.X, nil, 0))
	assert.Equal(t, []int{0, 1, 2}, tree.Default())
	assert.Equal(t, []int{0, 1}, fittest.Must(tree.Cut(2))[:2])
}

func TestWhatMustNotChangeTheTree(t *testing.T) {
	sample := draw(6, 2, 400, rings)
	density, n := fitted(t, sample.X), len(sample.Labels)
	want, resp := group(t, density, sample.X), new(mat.Dense)
	require.NoError(t, density.Responsibilities(t.Context(), resp, sample.X))
	same := func(what string, resp, x mat.Matrix, weights []float64) {
		tree := fittest.Must(grouping.FromResponsibilities(t.Context(), resp, x, weights, 0))
		assert.Equal(t, want.Default(), tree.Default(), what)
		for i, join := range tree.Joins {
			assert.InEpsilon(t, want.Joins[i].Separation, join.Separation, 1e-4, what)
		}
	}
	same("units", resp, fittest.Map(sample.X, func(j int, v float64) float64 { return (v + 1e3) * []float64{1e-140, -1e140}[j] }), nil)
	same("the scale of the weights", resp, sample.X, slices.Repeat([]float64{1e200}, n))

	var wider, longer, longerResp mat.Dense
	wider.Augment(sample.X, mat.NewDense(n, 2, slices.Repeat([]float64{7, math.NaN()}, n)))
	same("constant and empty columns", resp, &wider, nil)

	longer.Stack(draw(7, 2, 400, squares).X, sample.X)
	longerResp.Stack(resp, resp)
	same("rows of weight 0", &longerResp, &longer, append(make([]float64, n), slices.Repeat([]float64{1}, n)...))
}

func TestGapsAreAllowed(t *testing.T) {
	sample := draw(8, 2, 600, squares)
	density := fitted(t, sample.X)
	tree := group(t, density, fittest.WithGaps(fittest.NewRand(8), sample.X, 0.05))
	assert.Greater(t, agreement(t, density, tree.Default(), sample), 0.97)
}

func TestWithoutCoordinatesTheTreeFollowsOverlap(t *testing.T) {
	resp := mat.NewDense(4, 3, []float64{0.6, 0, 0.4, 0.3, 0, 0.7, 0, 1, 0, 0.01, 0.99, 0})
	tree := fittest.Must(grouping.FromResponsibilities(t.Context(), resp, nil, nil, 0))
	assert.Equal(t, 3, tree.Clusters)
	assert.Equal(t, []int{0, 1, 0}, fittest.Must(tree.Cut(2)))
}

func TestAnyResponsibilitiesGiveATree(t *testing.T) {
	for seed := range 300 {
		random := fittest.NewRand(seed)
		n, d, k := 1+random.IntN(60), fittest.Choose(random, 1, 2, 5, 70), 1+random.IntN(8)
		x, resp, weights := mat.NewDense(n, d, nil), mat.NewDense(n, k, nil), make([]float64, n)
		odd := fittest.Choose(random, 0, 1, math.NaN(), 1e150, 1e-320)
		smooth := fittest.Choose(random, 0.0, 1)
		x.Apply(func(int, int, float64) float64 { return fittest.Choose(random, odd, odd, smooth*random.NormFloat64()) }, x)
		for i := range n {
			row := resp.RawRowView(i)
			row[random.IntN(k)] += random.Float64()
			row[random.IntN(k)] += fittest.Choose(random, 0, random.Float64())
			floats.Scale(fittest.Choose(random, 0.0, 1, 1, 1)/floats.Sum(row), row)
			weights[i] = fittest.Choose(random, 1, 1, 1e-300, 1e6)
		}
		tree, err := grouping.FromResponsibilities(t.Context(), resp, x, fittest.Choose(random, nil, weights), 0)
		require.NoError(t, err, seed)
		require.NoError(t, tree.Validate(), seed)
		for clusters := 1; clusters <= k; clusters++ {
			assert.Equal(t, clusters-1, slices.Max(fittest.Must(tree.Cut(clusters))))
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	resp, x := certain([]int{0, 1}, 2), mat.NewDense(2, 1, []float64{0, 1})
	refused := func(want string, resp, x mat.Matrix, weights ...float64) {
		_, err := grouping.FromResponsibilities(t.Context(), resp, x, weights, 0)
		assert.ErrorContains(t, err, want)
	}
	refused("nil", nil, x)
	refused("no rows", new(mat.Dense), nil)
	refused("no rows", resp, x, 0, 0)
	refused("1 weights for 2 rows", resp, x, 1)
	refused("weight of -1", resp, x, 1, -1)
	refused("responsibility of NaN", mat.NewDense(2, 1, []float64{1, math.NaN()}), x)
	refused("for 3 rows", resp, mat.NewDense(3, 1, nil))
	refused("+Inf", resp, mat.NewDense(2, 1, []float64{0, math.Inf(1)}))

	_, err := grouping.Group(t.Context(), nil, x, nil)
	assert.ErrorContains(t, err, "needs a density")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = grouping.FromResponsibilities(ctx, resp, x, nil, 0)
	assert.ErrorIs(t, err, context.Canceled)
}

// BenchmarkGroup times grouping beside the fit that it follows.
func BenchmarkGroup(b *testing.B) {
	for _, c := range []struct {
		name   string
		sample synthetic.Sample
	}{
		{"separated", fittest.Blobs(1, 4, 12, 200, 200, 200)},
		{"separated-large", fittest.Blobs(1, 16, 12, slices.Repeat([]int{5000}, 8)...)},
		{"overlapping", draw(1, 2, 2000, grid(3))},
		{"grid", draw(1, 25, 200, grid(4.3))},
		{"rings", draw(1, 3, 1000, rings)},
		{"sheets", draw(1, 3, 1000, sheets)},
	} {
		density := fitted(b, c.sample.X)
		b.Run(c.name+"/fit", func(b *testing.B) {
			for b.Loop() {
				fitted(b, c.sample.X)
			}
		})
		b.Run(c.name+"/group", func(b *testing.B) {
			for b.Loop() {
				fittest.Must(grouping.Group(b.Context(), density, c.sample.X, nil))
			}
		})
	}
}

func TestTheSlopesOfOneSkewedColumnAreJoined(t *testing.T) {
	for seed := range 3 {
		x := draw(seed, 1, 3000, func(r *rand.Rand, _ float64) []float64 { return []float64{r.ExpFloat64() + r.ExpFloat64()} }).X
		tree := group(t, fitted(t, x), x)
		assert.Greater(t, tree.Components(), 3)
		assert.Equal(t, 1, tree.Clusters)
	}
}

// cubes returns rows in k cubes that lie in a row, with each cube in two components.
func cubes(k, each int, spacing float64) (rows [][]float64, labels []int) {
	random := fittest.NewRand(k)
	for i := range k * each {
		row := make([]float64, 6)
		for j := range row {
			row[j] = math.Sqrt(12) * (random.Float64() - 0.5)
		}
		labels = append(labels, 2*(i%k)+lists.OneIf(row[1] > 0))
		row[0] += spacing * float64(i%k)
		rows = append(rows, row)
	}
	return rows, labels
}

func TestARareClusterStaysApartInALargeTable(t *testing.T) {
	rows, labels := cubes(2, 2500, 12)
	random := fittest.NewRand(1)
	for i := range 6 { // so few that the rows among which neighbours are sought would hold one at most
		for j := range rows[800*i] {
			rows[800*i][j] = 0.7 * random.NormFloat64()
		}
		rows[800*i][2] += 6
		labels[800*i] = 4
	}
	clusters := fittest.Must(grouping.FromResponsibilities(t.Context(), certain(labels, 5), fittest.Stack(rows), nil, 0)).Default()
	assert.NotContains(t, clusters[:4], clusters[4])
}

func TestTheTipOfATailJoinsNoClusters(t *testing.T) {
	for seed := range 12 {
		sample := fittest.Blobs(seed, 6, 6, 300, 300, 300, 300)
		sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 { return math.Exp(0.7 * v) })
		density := fitted(t, sample.X)
		assert.Greater(t, agreement(t, density, group(t, density, sample.X).Default(), sample), 0.7, seed)
	}
}
