package mixture

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestLogProbAgreesWithGonum(t *testing.T) {
	for seed, s := range Structures() {
		rng, d := seeded(seed), 1+seed%6
		m := randomMixture(rng, s, 1+seed%4, d, 0.1)
		x := normals(rng, d, 2)
		want := 0.1 * math.Pow(16, -float64(d))
		for k, w := range m.Weights() {
			want += w * gonumNormal(m, k).Prob(x)
		}
		assert.InDelta(t, math.Log(want), m.LogProb(x), 1e-11, s)
	}
}

func TestStudentAgreesWithGonum(t *testing.T) {
	mean, scale, x := []float64{1, -1}, []float64{2, 0.5, 0.5, 1}, []float64{0.3, 2}
	for _, dof := range []float64{0.5, 3, 399, 401, 5000} {
		joint, _ := distmv.NewStudentsT(mean, mat.NewSymDense(2, scale), dof, nil)
		assert.InDelta(t, joint.LogProb(x), Student{Mean: mean, Scale: scale, Dof: dof}.LogProb(x), 1e-10)
		product := distuv.StudentsT{Mu: 1, Sigma: 2, Nu: dof}.LogProb(0.3) + distuv.StudentsT{Mu: -1, Sigma: 3, Nu: dof}.LogProb(2)
		assert.InDelta(t, product, Student{Mean: mean, Scale: []float64{4, 9}, Dof: dof, Independent: true}.LogProb(x), 1e-10)
	}
	normal, _ := distmv.NewNormal(mean, mat.NewSymDense(2, scale), nil)
	assert.InDelta(t, normal.LogProb(x), Student{Mean: mean, Scale: scale, Dof: 1e14}.LogProb(x), 1e-11)
	assert.True(t, math.IsNaN(Student{}.LogProb(x)))
}

func densities() []Density {
	rng := seeded(4)
	return []Density{
		randomMixture(rng, Full, 3, 2, 0), randomMixture(rng, Diagonal, 3, 2, 0),
		randomPredictive(rng, 2, false), randomPredictive(rng, 2, true),
	}
}

func TestDensitiesIntegrateToOne(t *testing.T) {
	for _, d := range densities() {
		marginal := func(x float64) float64 {
			return integrateLine(func(y float64) float64 { return math.Exp(d.LogProb([]float64{x, y})) })
		}
		assert.InDelta(t, 1, integrateLine(marginal), 1e-7)
		assert.InDelta(t, math.Log(marginal(0.7)), d.LogProb([]float64{0.7, nan}), 1e-7)
		assert.InDelta(t, 0, d.LogProb([]float64{nan, nan}), 1e-12)
	}
}

func TestSamplesFollowTheDensity(t *testing.T) {
	for _, d := range densities() {
		// Far enough out to tell a joint t from a product of them.
		want := integrate(func(x float64) float64 {
			return integrateLine(func(y float64) float64 { return math.Min(y*y, 4) * math.Exp(d.LogProb([]float64{x, y})) })
		}, 2, 200)
		const n = 400_000
		x, _ := d.Sample(n, seeded(1))
		var got float64
		for i := range n {
			if x.At(i, 0) > 2 {
				got += math.Min(x.At(i, 1)*x.At(i, 1), 4) / n
			}
		}
		assert.InDelta(t, want, got, 4*math.Sqrt(4*want/n))
	}
}

func TestPredictAgreesWithOneRowAtAnyThreadCount(t *testing.T) {
	for _, d := range append(densities(), randomMixture(seeded(1), Tied, 4, 5, 0.2)) {
		x, _ := d.Sample(3001, seeded(2))
		x = withHoles(seeded(3), x, 0.1)
		p := must(d.WithThreads(1).Predict(t.Context(), x))
		require.Equal(t, p, must(d.WithThreads(3).Predict(t.Context(), x)))
		var resp mat.Dense
		require.NoError(t, d.Responsibilities(t.Context(), &resp, x))
		for i := range p.Cluster {
			cluster, probability, logDensity := d.Label(x.RawRowView(i))
			row := resp.RawRowView(i)
			require.Equal(t, cluster, p.Cluster[i])
			require.Less(t, cluster, d.Len())
			require.InDeltaSlice(t, []float64{probability, logDensity, probability, 1},
				[]float64{p.Probability[i], p.LogDensity[i], row[(cluster+len(row))%len(row)], floats.Sum(row)}, 1e-10)
		}
	}
}

func TestUnlistedComponentsAreNeverACluster(t *testing.T) {
	at := func(mean, dof float64) Student { return Student{Mean: []float64{mean}, Scale: []float64{1}, Dof: dof} }
	components := []Student{at(-0.001, 1e6), at(0.001, 1e6), at(0, 1)}
	x := mat.NewDense(3, 1, []float64{0.5, 100, -1000})
	all := must(must(NewPredictive([]float64{0.05, 0.05, 0.9}, components, 2)).Predict(t.Context(), x))
	listed := must(must(NewPredictive([]float64{0.5, 0.5}, components[:2], 2)).Predict(t.Context(), x))
	assert.Equal(t, []int{1, 1, 0}, all.Cluster)
	assert.InDeltaSlice(t, listed.Probability, all.Probability, 1e-9)
	assert.InDelta(t, math.Log(0.9/math.Pi/(1+100*100)), all.LogDensity[1], 1e-10)
}

func TestFarRowsGoToTheWidestComponent(t *testing.T) {
	m := must(New(Full, []float64{0.9, 0.1, 0}, [][]float64{{0, 0}, {0, 0}, {0, 0}},
		[][]float64{{1e-200, 5e-201, 5e-201, 1e-200}, {1e-190, 0, 0, 1e-190}, {1, 0, 0, 1}}))
	x := mat.NewDense(4, 2, []float64{1, 1, 1e150, 1e150, -1e150, 1e100, 1e150, nan})
	p := must(m.Predict(t.Context(), x))
	assert.Equal(t, []int{1, 1, 1, 1}, p.Cluster)
	assert.Equal(t, []float64{1, 1, 1, 1}, p.Probability)
	assert.Equal(t, []float64{math.Inf(-1), math.Inf(-1), math.Inf(-1)}, p.LogDensity[1:])

	for _, d := range append(densities(), m) {
		for _, far := range [][]float64{{1e300, -1e300}, {math.Inf(1), math.Inf(1)}, {nan, math.Inf(-1)}} {
			_, probability, logDensity := d.Label(far)
			assert.True(t, probability > 0 && probability <= 1 && logDensity < -500, "%T at %v: %g, %g", d, far, probability, logDensity)
		}
	}
	cluster, probability, logDensity := randomMixture(seeded(1), Full, 2, 2, 0.5).Label([]float64{1e200, 1e200})
	assert.InDeltaSlice(t, []float64{NoiseCluster, 1, math.Log(0.5 / 256)}, []float64{float64(cluster), probability, logDensity}, 1e-12)
}

func TestOneRowAllocatesNothing(t *testing.T) {
	for _, d := range append(densities(), randomMixture(seeded(1), Full, 200, 70, 0.1)) {
		x := make([]float64, d.Dim())
		assert.Zero(t, testing.AllocsPerRun(50, func() { d.LogProb(x) }))
		assert.Zero(t, testing.AllocsPerRun(50, func() { d.Label(x) }))
	}
}

func TestPredictChecksItsRows(t *testing.T) {
	ctx, d := t.Context(), densities()[0]
	assert.Empty(t, must(d.Predict(ctx, &mat.Dense{})).Cluster)
	assert.ErrorContains(t, errorOf(d.Predict(ctx, nil)), "nil")
	assert.ErrorContains(t, errorOf(d.Predict(ctx, mat.NewDense(1, 3, nil))), "3 columns, want 2")
	assert.ErrorContains(t, errorOf(d.Predict(ctx, mat.NewDense(1, 2, []float64{0, math.Inf(1)}))), "column")
	assert.Panics(t, func() { _ = d.Responsibilities(ctx, mat.NewDense(1, 1, nil), mat.NewDense(1, 2, nil)) })

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	assert.ErrorIs(t, errorOf(d.Predict(cancelled, mat.NewDense(1, 2, nil))), context.Canceled)
}

func BenchmarkScoring(b *testing.B) {
	m := randomMixture(seeded(1), Full, 16, 8, 0)
	x, _ := m.Sample(200_000, nil)
	b.Run("Predict", func(b *testing.B) {
		for b.Loop() {
			must(m.Predict(b.Context(), x))
		}
	})
	b.Run("LogProb", func(b *testing.B) {
		for b.Loop() {
			m.LogProb(x.RawRowView(0))
		}
	})
	b.Run("Regress", func(b *testing.B) {
		for b.Loop() {
			must(m.Regress(b.Context(), x.Slice(0, 200_000, 0, 7), []int{0, 1, 2, 3, 4, 5, 6}, []int{7}, 0.95))
		}
	})
}
