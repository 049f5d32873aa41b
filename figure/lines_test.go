package figure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/fit"
)

func TestAwkwardValuesNeverPanic(t *testing.T) {
	awkward := []float64{0, 1, -1, 1e-300, 5e-324, 1e300, -1e300, math.MaxFloat64, 1e9, 1e9 + 1e-6, math.NaN(), math.Inf(1), math.Inf(-1)}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 250 {
		n := rng.IntN(4)
		values := func() []float64 {
			v := make([]float64, n)
			for i := range v {
				v[i] = awkward[rng.IntN(len(awkward))]
			}
			return v
		}
		p := Panel{
			X: Axis{Log: rng.IntN(2) == 0}, Y: Axis{Log: rng.IntN(2) == 0},
			Series:     []Series{{X: values(), Y: values(), Low: values(), High: values()}},
			References: []Reference{{Y: awkward[rng.IntN(len(awkward))]}},
		}
		require.NotEmpty(t, texts(t, must(Lines(p))), "%+v", p)
	}
}

func TestWhatIsNotDrawnIsSaid(t *testing.T) {
	p := line(1, 0, -1, math.NaN(), 2, 1000)
	p.Y = Axis{Log: true, Min: 1, Max: 10}
	assert.Equal(t, []string{
		"Not drawn: 1 point without a finite value.",
		"Not drawn: 2 points at or below zero on a logarithmic axis.",
		"Not drawn: 1 point beyond the ends of an axis.",
	}, must(Lines(p)).Notes)
}

func TestTicksAreDistinctAndTrue(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		width := math.Pow(10, 40*rng.Float64()-20)
		axis := Axis{Log: rng.IntN(2) == 0}
		low := width * math.Pow(10, 22*rng.Float64()-11)
		if !axis.Log && rng.IntN(2) == 0 {
			low = -low
		}
		low, high := axis.limits(low, low+width)
		ticks := axis.ticks(low, high, 4+rng.IntN(8), 200)
		require.GreaterOrEqual(t, len(ticks), 2, "%g to %g", low, high)
		seen := map[string]bool{}
		for _, tick := range ticks {
			require.False(t, seen[tick.Label], "%v", ticks)
			seen[tick.Label] = true
			require.InDelta(t, tick.Value, parseLabel(tick.Label), 1e-3*(high-low), "%v", ticks)
		}
	}
}

func TestSeriesKeepTheirStyleAcrossPanels(t *testing.T) {
	a, b := Series{Name: "a", Y: []float64{1, 2}}, Series{Name: "b", Y: []float64{2, 1}}
	f := must(Lines(Panel{Series: []Series{a, b}}, Panel{Series: []Series{b}}))
	assert.Len(t, f.legend.entries, 2)
	assert.Equal(t, f.legend.entries[1].line, f.panels[1].plotters[0].(*curve).line())
}

func TestLongLinesStaySmallAndKeepSpikes(t *testing.T) {
	rng, y, points := rand.New(rand.NewPCG(3, 3)), make([]float64, 200_000), make([]vg.Point, 200_000)
	for i := range y {
		y[i] = float64(rng.IntN(3))
		points[i] = vg.Point{X: vg.Length(i) / 1000, Y: vg.Length(y[i])}
	}
	assert.Less(t, len(encode(t, must(Lines(line(y...))), SVG)), 60_000)
	points[123_456].Y = 99
	assert.Contains(t, simplify(points), points[123_456])
}

func TestMarks(t *testing.T) {
	last := func(f *Figure) plotter.XYs { return f.panels[0].plotters[len(f.panels[0].plotters)-1].(*Points).XYs }
	trace := must(Trace("ELBO", []float64{1, 2, 7}, []fit.Move{{Iteration: -1}, {Iteration: 2, Kind: fit.Split}}))
	assert.Equal(t, plotter.XYs{{X: 3, Y: 7}}, last(trace))
	assert.Subset(t, texts(t, trace), []string{"split", "Not marked: 1 move made before the trace begins."})

	series := []Series{{Name: "EII", X: []float64{1, 2}, Y: []float64{5, 4}}, {Name: "VVV", X: []float64{1, 2}, Y: []float64{6, math.NaN()}}}
	assert.Contains(t, texts(t, must(Criteria("BIC", LowerIsBetter, series...))), "best: EII, K = 2")
	assert.Equal(t, plotter.XYs{{X: 1, Y: 6}}, last(must(Criteria("ELBO", HigherIsBetter, series...))))
}

func TestCoClusteringSortsIntoBlocks(t *testing.T) {
	p := mat.NewSymDense(3, []float64{1, 0, 1, 0, 1, 0, 1, 0, 1})
	const dark = shades - 1
	assert.Equal(t, []int{dark, dark, 0, dark, dark, 0, 0, 0, dark}, must(CoClustering(p, []int{0, 1, 0})).panels[0].plotters[0].(*heat).shades)
}

func TestGlyphsAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for k := -1; k < 135; k++ {
		seen[fmt.Sprintf("%#v", Glyph(k, 1))] = true
	}
	assert.Len(t, seen, 136)
}

func parseLabel(label string) float64 {
	return must(strconv.ParseFloat(strings.ReplaceAll(label, "−", "-"), 64))
}

func TestAHopelessFamilyDoesNotFlattenTheCriteria(t *testing.T) {
	series := []Series{{Name: "VVV", Y: []float64{120, 100, 104}}, {Name: "EEE", Y: []float64{120, 110, 108}}, {Name: "VVI", Y: []float64{125, 115, 109}}}
	assert.Empty(t, must(Criteria("BIC", LowerIsBetter, series...)).Notes)

	f := must(Criteria("BIC", LowerIsBetter, append(series, Series{Name: "EII", Y: []float64{9000, 8000, 7000}})...))
	assert.Less(t, f.panels[0].y.Max, 150.0)
	assert.Equal(t, []string{"Not drawn: 3 points beyond the ends of an axis.", "They include whole lines: EII."}, f.Notes)
}

func TestZoomKeepsTheIntervalOfTheBest(t *testing.T) {
	p := Panel{Series: []Series{
		{Y: []float64{120, 100, 104, 110, 108}, Low: []float64{119, 80, 103, 109, 107}, High: []float64{121, 120, 105, 111, 109}},
		{Y: []float64{9000}},
	}}
	p.Zoom(LowerIsBetter)
	assert.Equal(t, Axis{Min: 80, Max: 130}, p.Y)
}

func TestGivenTicksAreUsedIfTheyFit(t *testing.T) {
	labels := func(x ...float64) []string {
		return texts(t, must(Lines(Panel{X: Axis{Log: true, Ticks: x}, Series: []Series{{X: x, Y: make([]float64, len(x))}}})))
	}
	assert.Subset(t, labels(2.5e-7, 0.03, 30, 700), []string{"2.5e−7", "0.03", "30", "700"})
	assert.NotContains(t, labels(3, 701, 702), "701")
}

func TestLinesAreMarkedAlikeAndKeepAGivenStyle(t *testing.T) {
	f := must(Lines(Panel{Series: []Series{{Name: "short", Y: []float64{1, 2}, Style: 4}, {Name: "long", Y: make([]float64, mostMarkers+1)}}}))
	assert.Equal(t, Color(3), f.legend.entries[0].line.Color)
	assert.Zero(t, f.legend.entries[0].glyph)
}
