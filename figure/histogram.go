package figure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

const maxBins = 150

// Histogram draws one column of the rows, under the density of the mixture on that column and of
// each of its weighted clusters.
func Histogram(m *mixture.Mixture, data Data, column int) (*Figure, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	marginal, err := data.marginal(m, column)
	if err != nil {
		return nil, err
	}
	f := &Figure{PanelHeight: 220, panels: []*panel{{x: Axis{Label: data.name(column)}, y: Axis{Label: "density", fromZero: true}}}}
	parts := marginal.Parts()
	encoded := parts.Encoding.Columns()[0]
	values, weights, total, err := f.observed(data, column, encoded.Piles)
	if err != nil {
		return nil, err
	}
	components, err := mixture.Moments(parts.Numeric)
	if err != nil {
		return nil, err
	}
	// Each component is followed on a grid of its own, so that a narrow one keeps its shape.
	grids, extent, spread := make([][]float64, m.Len()), emptyBox(), 0.0
	for k, w := range components.Weights() {
		if w == 0 {
			continue
		}
		mean, deviation := components.ComponentMean(k)[0], math.Sqrt(components.ComponentCovariance(k).At(0, 0))
		for _, z := range floats.Span(make([]float64, 71), -3.5, 3.5) {
			x := encoded.Transform.Inverse(mean + z*deviation)
			grids[parts.Clusters[k]] = append(grids[parts.Clusters[k]], x)
			extent.include(x, 0)
		}
		spread += w * (encoded.Transform.Inverse(mean+deviation) - encoded.Transform.Inverse(mean-deviation)) / 2
	}
	if noise, ok := m.Noise(); ok && spread == 0 { // there is nothing else
		extent.include(noise.Min[column], 0)
		extent.include(noise.Max[column], 0)
	}
	if len(values) > 0 {
		bars := newBars(values, weights, total, spread)
		extent.include(bars.Bins[0].Min, 0)
		extent.include(bars.Bins[len(bars.Bins)-1].Max, 0)
		f.Add(bars)
		f.legend.add(entry{name: "data", fill: bars.FillColor})
	}
	return f, f.addDensities(m, data, marginal, grids, extent)
}

// observed returns the values of a column that are there to be counted, with their weights.
// The total weight is also of those in piles, which are not returned.
func (f *Figure) observed(data Data, column int, piles []float64) (values, weights []float64, total float64, err error) {
	missing, piled := 0, 0
	for i := range data.rows() {
		switch v := data.X.At(i, column); {
		case math.IsNaN(v):
			missing++
		case !finite(v):
			return nil, nil, 0, rows.Errorf("%v, %v holds %g", rows.Row(i), rows.Column(column), v)
		case slices.Contains(piles, v):
			piled, total = piled+1, total+lists.Weight(data.Weights, i)
		case lists.Weight(data.Weights, i) > 0:
			values, weights, total = append(values, v), append(weights, lists.Weight(data.Weights, i)), total+lists.Weight(data.Weights, i)
		}
	}
	if missing > 0 {
		f.note("Not counted: %s in which the value is missing.", count(missing, "row"))
	}
	if piled > 0 {
		f.note("Not drawn: %s piled at %g.", count(piled, "row"), piles)
	}
	return values, weights, total, nil
}

// newBars returns a histogram in which the total weight has area 1. The width of a bin is Scott's, from the spread within a
// component and not that of all the data, which would blur the clusters together. Where values
// come in steps it is a whole number of them, lest some bins take more steps than others.
func newBars(values, weights []float64, total, spread float64) *plotter.Histogram {
	low, high := floats.Min(values), floats.Max(values)
	width := max(3*spread/math.Cbrt(float64(len(values))), (high-low)/maxBins, 1e-12*math.Abs(low))
	if step := stepOf(values); step > width/20 && step < 20*width {
		width, low = step*max(math.Round(width/step), 1), low-step/2
	}
	bins := make([]plotter.HistogramBin, int((high-low)/width)+1)
	for i := range bins {
		bins[i].Min, bins[i].Max = low+float64(i)*width, low+float64(i+1)*width
	}
	area := total * width
	for i, v := range values {
		bins[int((v-low)/width)].Weight += weights[i] / area
	}
	return &plotter.Histogram{Bins: bins, Width: width, FillColor: grey(0xD4), LineStyle: draw.LineStyle{Color: white, Width: 0.3}}
}

// stepOf returns the least gap among the first values, or 0 if they are all equal.
func stepOf(values []float64) float64 {
	distinct := lists.Distinct(values[:min(len(values), 2000)])
	step := 0.0
	for i := 1; i < len(distinct); i++ {
		if gap := distinct[i] - distinct[i-1]; i == 1 || gap < step {
			step = gap
		}
	}
	return step
}

// addDensities draws the total density, and each cluster's part of it on that cluster's grid.
func (f *Figure) addDensities(m *mixture.Mixture, data Data, marginal *mixture.Composite, grids [][]float64, extent box) error {
	offPiles := offPiles(marginal)
	density := func(style draw.LineStyle, xs []float64) *plotter.Line {
		line := &plotter.Line{LineStyle: style}
		for _, x := range xs {
			line.XYs = append(line.XYs, plotter.XY{X: x, Y: math.Exp(marginal.LogProb(offPiles(x)))})
		}
		return line
	}
	even := floats.Span(make([]float64, 400), extent.xmin, extent.xmax)
	total := density(draw.LineStyle{Color: ink, Width: 1.3}, slices.Sorted(slices.Values(slices.Concat(even, slices.Concat(grids...)))))
	f.Add(total)
	f.legend.add(entry{name: "mixture", line: total.LineStyle})
	style := func(k int) draw.LineStyle { return draw.LineStyle{Color: Color(k), Width: 1.2, Dashes: dashes[1]} }
	sizes, _, err := f.sharesOf(context.Background(), m, data)
	if err != nil {
		return err
	}
	f.legend.addClusters(m, data, sizes, func(k int) entry { return entry{line: style(k)} })
	if m.Len() > mostListed {
		f.note("Dashed lines are the %d weighted clusters.", m.Len())
	}

	if _, ok := m.Noise(); ok {
		grids = append(grids, even)
	}
	for k, grid := range grids {
		if grid == nil {
			continue
		}
		slices.Sort(grid)
		var shares mat.Dense
		if err := marginal.Responsibilities(context.Background(), &shares, mat.NewDense(len(grid), 1, offPiles(grid...))); err != nil {
			return err
		}
		part := density(style(k), grid)
		if k == m.Len() {
			part.LineStyle = style(mixture.NoiseCluster)
		}
		for i := range part.XYs {
			part.XYs[i].Y *= shares.At(i, k)
		}
		f.Add(part)
	}
	return nil
}
