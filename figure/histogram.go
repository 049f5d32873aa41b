package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

const maxBins = 150

// Histogram draws one column of the rows, under the density of the mixture on that column and of
// each of its weighted components.
func Histogram(m *mixture.Mixture, data Data, column int) (*Figure, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	marginal, err := m.Marginal(column)
	if err != nil {
		return nil, err
	}
	f := &Figure{PanelHeight: 220, panels: []*panel{{x: Axis{Label: data.name(column)}, y: Axis{Label: "density", fromZero: true}}}}
	values, weights, err := f.observed(data, column)
	if err != nil {
		return nil, err
	}
	normals := make([]distuv.Normal, m.Len())
	extent, spread := emptyBox(), 0.0
	for k, w := range m.Weights() {
		n := distuv.Normal{Mu: marginal.ComponentMean(k)[0], Sigma: math.Sqrt(marginal.ComponentCovariance(k).At(0, 0))}
		normals[k], spread = n, spread+w*n.Sigma
		if w > 0 {
			extent.include(n.Mu-3.5*n.Sigma, 0)
			extent.include(n.Mu+3.5*n.Sigma, 0)
		}
	}
	if len(values) > 0 {
		bars := newBars(values, weights, spread)
		extent.include(bars.Bins[0].Min, 0)
		extent.include(bars.Bins[len(bars.Bins)-1].Max, 0)
		f.Add(bars)
		f.legend.add(entry{name: "data", fill: bars.FillColor})
	}
	f.addDensities(marginal, normals, extent)
	return f, nil
}

// observed returns the values of a column that are there to be counted, with their weights.
func (f *Figure) observed(data Data, column int) (values, weights []float64, err error) {
	missing := 0
	for i := range data.rows() {
		switch v := data.X.At(i, column); {
		case math.IsNaN(v):
			missing++
		case !finite(v):
			return nil, nil, rows.Errorf("%v, %v holds %g", rows.Row(i), rows.Column(column), v)
		case data.weight(i) > 0:
			values, weights = append(values, v), append(weights, data.weight(i))
		}
	}
	if missing > 0 {
		f.note("Not counted: %s in which the value is missing.", count(missing, "row"))
	}
	return values, weights, nil
}

// newBars returns a histogram of area 1. The width of a bin is Scott's, from the spread within a
// component and not that of all the data, which would blur the clusters together. Where values
// come in steps it is a whole number of them, lest some bins take more steps than others.
func newBars(values, weights []float64, spread float64) *plotter.Histogram {
	low, high := floats.Min(values), floats.Max(values)
	width := max(3*spread/math.Cbrt(float64(len(values))), (high-low)/maxBins, 1e-12*math.Abs(low))
	if step := stepOf(values); step > width/20 && step < 20*width {
		width, low = step*max(math.Round(width/step), 1), low-step/2
	}
	bins := make([]plotter.HistogramBin, int((high-low)/width)+1)
	for i := range bins {
		bins[i].Min, bins[i].Max = low+float64(i)*width, low+float64(i+1)*width
	}
	area := floats.Sum(weights) * width
	for i, v := range values {
		bins[int((v-low)/width)].Weight += weights[i] / area
	}
	return &plotter.Histogram{Bins: bins, Width: width, FillColor: grey(0xD4), LineStyle: draw.LineStyle{Color: white, Width: 0.3}}
}

// stepOf returns the least gap among the first values, or 0 if they are all equal.
func stepOf(values []float64) float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(values[:min(len(values), 2000)])))
	step := 0.0
	for i := 1; i < len(distinct); i++ {
		if gap := distinct[i] - distinct[i-1]; i == 1 || gap < step {
			step = gap
		}
	}
	return step
}

// addDensities draws the total density and its terms. Each component is followed on a grid of its
// own, so that a narrow one keeps its shape.
func (f *Figure) addDensities(m *mixture.Mixture, normals []distuv.Normal, extent box) {
	total := &trail{style: draw.LineStyle{Color: ink, Width: 1.3}}
	f.Add(total)
	f.legend.add(entry{name: "mixture", line: total.style})
	style := func(k int) draw.LineStyle { return draw.LineStyle{Color: Color(k), Width: 1.2, Dashes: dashes[1]} }
	f.legend.addComponents(m, func(k int) entry { return entry{line: style(k)} })
	if m.Len() > mostListed {
		f.note("Dashed lines are the %d weighted components.", m.Len())
	}

	xs := floats.Span(make([]float64, 400), extent.xmin, extent.xmax)
	for k, w := range m.Weights() {
		if w == 0 {
			continue
		}
		n := normals[k]
		own := floats.Span(make([]float64, 71), n.Mu-3.5*n.Sigma, n.Mu+3.5*n.Sigma)
		f.Add((&trail{style: style(k)}).follow(own, func(x float64) float64 { return w * n.Prob(x) }))
		xs = append(xs, own...)
	}
	if noise, ok := m.Noise(); ok {
		level := noise.Weight / (noise.Max[0] - noise.Min[0])
		f.Add((&trail{style: style(mixture.NoiseCluster)}).follow([]float64{extent.xmin, extent.xmax}, func(float64) float64 { return level }))
	}
	slices.Sort(xs)
	total.follow(xs, func(x float64) float64 { return m.Prob([]float64{x}) })
}

// A trail is a plotter of one line in a given style.
type trail struct {
	plotter.XYs
	style draw.LineStyle
}

func (t *trail) follow(xs []float64, f func(float64) float64) *trail {
	for _, x := range xs {
		t.XYs = append(t.XYs, plotter.XY{X: x, Y: f(x)})
	}
	return t
}

func (t *trail) Plot(c draw.Canvas, plt *plot.Plot) {
	stroke(c, t.style, simplify(placeAll(c, plt, t.XYs)))
}

func (t *trail) DataRange() (xmin, xmax, ymin, ymax float64) { return plotter.XYRange(t.XYs) }
