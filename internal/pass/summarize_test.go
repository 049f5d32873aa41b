package pass

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// randomProblem draws a shape, and each option with even chances.
func randomProblem(seed uint64) *problem {
	rng := rand.New(rand.NewPCG(seed, 2))
	n, d, k := pick(rng, 1, 7, 32, 150, 256, 257, 700), pick(rng, 1, 2, 3, 5, 8, 13, 18), pick(rng, 1, 2, 3, 7, 9)
	p := newProblem(seed, n, d, k, pick(rng, forms...), pick(rng, 2.0, 10, 30)).shifted(pick(rng, 0, 1e9))
	p.Hard = rng.IntN(4) == 0
	if rng.IntN(2) == 0 {
		p.weighted(rng)
	}
	if rng.IntN(2) == 0 {
		p.withHoles(rng, pick(rng, 0.01, 0.1, 0.6))
	}
	if rng.IntN(4) == 0 {
		p.withNoise(rng)
	}
	if rng.IntN(4) == 0 {
		for range n {
			p.labels = append(p.labels, max(-1, rng.IntN(3*k)-2*k))
		}
	} else if k > 1 && rng.IntN(4) == 0 {
		p.Components[rng.IntN(k)].Offset = math.Inf(-1)
	}
	return p
}

func TestSummarizeAgreesWithTheReference(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), randomProblem(seed).check)
	}
}

func TestLargeShapes(t *testing.T) {
	for _, f := range forms {
		t.Run(string(f), func(t *testing.T) {
			newProblem(1, 600, 67, 3, f, 4).check(t)
			newProblem(2, 3000, 3, 100, f, 30).check(t)
		})
	}
	newProblem(3, 300, 260, 2, full, 30).check(t)
}

func TestFarOutliers(t *testing.T) {
	for _, f := range forms {
		p := newProblem(4, 900, 9, 4, f, 5)
		p.x.Set(5, 2, 1e6)
		p.x.Set(600, 0, -3e6)
		t.Run(string(f), p.check)
	}
}

func TestFaintRowFarOutStillAddsToTheScatter(t *testing.T) {
	// The outlier's responsibility of e⁻⁴⁵ is below rounding error, but not its share of the
	// first scatter. Whole numbers keep its scores exact.
	p := newProblem(5, 256, 24, 8, spherical, 300)
	for k := range p.Components {
		c := &p.Components[k]
		c.Offset, c.Mean[0] = 0, 0
		lists.Fill(c.Whiten, 1)
		for j, m := range c.Mean {
			c.Mean[j] = math.Round(m)
		}
	}
	for i := range 256 {
		p.x.Set(i, 0, float64(i%3-1))
	}
	p.Components[1].Mean, p.Components[1].Offset = p.Components[0].Mean, 45
	p.labels = slices.Repeat([]int{-1}, 256)
	for i := range 20 {
		p.labels[i] = 0
		p.x.SetRow(i, p.Components[0].Mean)
		p.x.Set(i, 0, float64(i%3-1))
	}
	p.x.SetRow(100, p.Components[0].Mean)
	p.x.Set(100, 0, 1e7)
	p.check(t)
}

func TestMeanFarFromItsRows(t *testing.T) {
	for _, f := range forms {
		p := newProblem(6, 900, 5, 1, f, 0)
		floats.AddConst(1e7, p.Components[0].Mean)
		got := p.summarize(t, p.load(t), Request{}).Moments[0]
		lists.Fill(p.Components[0].Mean, 0)
		want := p.reference().Moments[0]
		assert.InDeltaSlice(t, want.Mean, got.Mean, 1e-14)
		assert.InDeltaSlice(t, want.Scatter, got.Scatter, tolerance*want.Count)
	}
}

func TestSecondSweepWithMissingValues(t *testing.T) {
	for _, f := range []form{tied, diagonal} {
		p := newProblem(7, 500, 4, 2, f, 3).withHoles(rand.New(rand.NewPCG(7, 7)), 0.2)
		p.labels = make([]int, 500)
		for i := range p.labels {
			p.labels[i] = i % 2
			p.x.Set(i, 0, 100+float64(i%7)/4)
		}
		t.Run(string(f), p.check)
	}
}

func TestTiedMeansFarApart(t *testing.T) { newProblem(8, 500, 6, 3, tied, 1e8).check(t) }

func TestConstantColumnHasNoScatter(t *testing.T) {
	p := newProblem(9, 500, 3, 2, full, 2)
	p.x.SetCol(1, slices.Repeat([]float64{0.1}, 500))
	for _, m := range p.summarize(t, p.load(t), Request{}).Moments {
		assert.Equal(t, 0.1, m.Mean[1])
		assert.Equal(t, []float64{0, 0, 0}, m.Scatter[3:6])
	}
}

func TestEmptyComponentKeepsItsMean(t *testing.T) {
	p := newProblem(10, 40, 2, 2, full, 2)
	p.Components[1].Mean = []float64{1e4, 5}
	m := p.summarize(t, p.load(t), Request{}).Moments[1]
	assert.Zero(t, m.Count)
	assert.Equal(t, []float64{1e4, 5}, m.Mean)
	assert.Equal(t, make([]float64, 4), m.Scatter)
}

func TestRowsOfNoWeightHaveNoEffect(t *testing.T) {
	p := newProblem(11, 600, 4, 3, full, 3).weighted(rand.New(rand.NewPCG(1, 1)))
	floats.Scale(1e6, p.Components[0].Whiten) // so that the distances below overflow
	p.Components[1].Whiten, p.Components[2].Whiten = p.Components[0].Whiten, p.Components[0].Whiten
	p.Hard = true
	want, columns := p.reference(), p.load(t).Columns()
	for i, w := range p.weights {
		if w == 0 {
			p.x.SetRow(i, []float64{1e150, -1e150, 3, pick(rand.New(rand.NewPCG(uint64(i), 0)), math.NaN(), 7)})
		}
	}
	eachKernel(t, func(t *testing.T) {
		data := p.load(t)
		assert.Equal(t, columns, data.Columns())
		requireClose(t, want, p.summarize(t, data, Request{LogMax: true}))
	})
}

func TestRowThatNoComponentCanScore(t *testing.T) {
	s := &Scorer{Components: []Component{
		{Offset: -2, Mean: []float64{0}, Whiten: []float64{1e20}},
		{Offset: -1, Mean: []float64{0}, Whiten: []float64{1e20}},
	}}
	eachKernel(t, func(t *testing.T) {
		summary, err := FromRows([]float64{1e150}, 1, nil, nil).Summarize(background, s, Request{})
		require.NoError(t, err)
		assert.Equal(t, math.Inf(-1), summary.LogNormalizer)
		assert.Equal(t, 1.0, summary.Moments[1].Count)
		assert.Equal(t, []float64{1e150}, summary.Moments[1].Mean)
	})
}

func TestNearlyCollinearColumnsMissingTogether(t *testing.T) {
	// x₂ = x₀ + 0.7 x₁ + εz. Given x₀ alone, x₁ is still standard.
	const epsilon = 1e-6 / math.Pi
	c := Component{Offset: -math.Log(epsilon), Mean: zeros[:3], Whiten: []float64{1, 0, 0, 0, 1, 0, -1 / epsilon, -0.7 / epsilon, 1 / epsilon}}
	data := FromRows([]float64{2, math.NaN(), math.NaN()}, 3, nil, nil)
	summary, err := data.Summarize(background, &Scorer{Components: []Component{c}}, Request{})
	require.NoError(t, err)
	assert.InDelta(t, math.Log(2*math.Pi)-2, summary.LogNormalizer, 1e-8)
	assert.InDeltaSlice(t, []float64{2, 0, 2}, summary.Moments[0].Mean, 1e-8)
	assert.InDeltaSlice(t, []float64{0, 0, 0, 0, 1, 0.7, 0, 0.7, 0.49}, summary.Moments[0].Scatter, 1e-8)
}

func TestConditionalsCanBeForgotten(t *testing.T) {
	p := newProblem(12, 256, 70, 4, full, 2).withHoles(rand.New(rand.NewPCG(1, 2)), 0.7)
	require.Greater(t, 256*4*48*48, maxHeld)
	requireClose(t, p.reference(), p.summarize(t, p.load(t), Request{LogMax: true}))
}

func TestSameBitsAtAnyThreadCountAndFromASource(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, p := range []*problem{
		newProblem(1, 40_000, 2, 5, full, 3),
		newProblem(2, 9_001, 17, 6, full, 20).weighted(rng),
		newProblem(3, 9_001, 21, 30, diagonal, 20).withNoise(rng),
		newProblem(4, 5_000, 7, 4, tied, 5).weighted(rng).withHoles(rng, 0.1),
	} {
		eachKernel(t, func(t *testing.T) {
			data := p.load(t)
			opened, err := Open(background, p.source(0, data.n))
			require.NoError(t, err)
			assert.Equal(t, data.Weight(), opened.Weight())
			assert.Equal(t, data.Columns(), opened.Columns())
			assert.False(t, opened.InMemory())
			want := p.summarize(t, data, Request{Threads: 1})
			for _, threads := range []int{2, 7} {
				assert.Equal(t, want, p.summarize(t, data, Request{Threads: threads}))
				assert.Equal(t, want, p.summarize(t, opened, Request{Threads: threads}))
			}
		})
	}
}

func TestCancellationStopsAPass(t *testing.T) {
	p := newProblem(1, 100_000, 8, 16, full, 3)
	src := p.source(0, 100_000)
	data, err := Open(background, src)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	src.onRead = func(first int) error {
		if first > 10_000 {
			cancel()
		}
		assert.Less(t, first, 50_000)
		return nil
	}
	_, err = data.Summarize(ctx, p.Scorer, Request{Threads: 4})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOverflowIsAnError(t *testing.T) {
	s := &Scorer{Components: []Component{{Mean: []float64{0}, Whiten: []float64{1e-140}}}}
	_, err := FromRows([]float64{1e140, -1e140}, 1, []float64{1e100, 1e100}, nil).Summarize(background, s, Request{})
	assert.ErrorContains(t, err, "overflow")
}

func TestBadScorers(t *testing.T) {
	for want, spoil := range map[string]func(p *problem){
		"no components":               func(p *problem) { p.Components = nil },
		"component 1 has 2 columns":   func(p *problem) { p.Components[1].Mean = zeros[:2] },
		"wrong size":                  func(p *problem) { p.Components[1].Whiten = zeros[:4] },
		"component 0 has a parameter": func(p *problem) { p.Components[0].Offset = math.NaN() },
		"component 1 has a parameter": func(p *problem) { p.Components[1].Whiten[3] = math.Inf(1) },
		"cannot be summarised": func(p *problem) {
			p.Tails, p.Components[0].Whiten, p.Components[1].Whiten = IndependentStudent, zeros[:3], zeros[:3]
		},
		"label 2": func(p *problem) { p.labels = []int{0, -1, 2, 0} },
	} {
		p := newProblem(1, 4, 3, 2, full, 1)
		spoil(p)
		_, err := p.load(t).Summarize(background, p.Scorer, Request{})
		assert.ErrorContains(t, err, want)
	}
}

func TestUnknownKernelIsAnError(t *testing.T) {
	p := newProblem(1, 4, 3, 2, full, 1)
	data := p.load(t)
	defer kernel.Use("mmx")()
	_, err := Load(p.x, nil)
	assert.ErrorContains(t, err, "GMM_KERNEL")
	_, err = Open(background, p.source(0, 4))
	assert.ErrorContains(t, err, "GMM_KERNEL")
	_, err = data.Summarize(background, p.Scorer, Request{})
	assert.ErrorContains(t, err, "GMM_KERNEL")
	assert.ErrorContains(t, Score(background, p.x, p.Scorer, 1, func(*Tile) {}), "GMM_KERNEL")
}

func ExampleData_Summarize() {
	data, _ := Load(mat.NewDense(4, 1, []float64{-1, 1, 98, 102}), nil)
	whiten, _, _ := linalg.Whiten([]float64{1}, 1)
	summary, _ := data.Summarize(context.Background(), &Scorer{Components: []Component{
		{Mean: []float64{1}, Whiten: whiten},
		{Mean: []float64{99}, Whiten: whiten},
	}}, Request{})
	fmt.Println(summary.Moments)
	// Output: [{2 [0] [2] []} {2 [100] [8] []}]
}

func TestHardAssignmentOfWideRows(t *testing.T) {
	for _, d := range []int{32, 33, 64, 65, 80, 137} {
		p := newProblem(13, 270, d, 3, diagonal, 3).weighted(rand.New(rand.NewPCG(1, 3)))
		p.Hard, p.HasNoise, p.Noise = true, true, -0.55*float64(d)
		floats.AddConst(100, p.Components[0].Mean[d-1:]) // so that its labelled rows need a second summation
		p.labels = slices.Repeat([]int{0, -1, -1}, 90)
		want := p.reference()
		require.Positive(t, want.Noise)
		eachKernel(t, func(t *testing.T) {
			requireClose(t, want, p.summarize(t, p.load(t), Request{Diagonal: true, LogMax: true}))
		})
	}
}
