package figure

import (
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/mixture"
)

// plotterOf returns the first plotter of a type in the first panel.
func plotterOf[T plot.Plotter](f *Figure) T {
	for _, p := range f.panels[0].plotters {
		if found, ok := p.(T); ok {
			return found
		}
	}
	panic("no such plotter")
}

var slanted = must(mixture.New(mixture.Full, []float64{1}, [][]float64{{1, 2}}, [][]float64{{4, 1.5, 1.5, 1}}))

func TestEllipsesLieAtTheirDistance(t *testing.T) {
	e := must(NewEllipses(slanted, 1, 0)).ellipses[0]
	peak := slanted.LogProb([]float64{1, 2})
	for _, p := range e.outline(3, func(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(y)} }) {
		assert.InDelta(t, peak-4.5, slanted.LogProb([]float64{float64(p.Y), float64(p.X)}), 1e-12)
	}
}

func TestContoursHoldTheirMass(t *testing.T) {
	lines := plotterOf[*Isolines](must(Contours(t.Context(), slanted, Data{}, 0, 1)))
	for i, share := range []float64{0.25, 0.5, 0.75, 0.9, 0.99} {
		// In the plane, a Gaussian holds 1 - p(x)/p(μ) within the contour through x.
		assert.InDelta(t, share, 1-math.Exp(lines.Levels[i]-lines.F(1, 2)), 0.007)
	}
}

func TestBordersFollowACircle(t *testing.T) {
	plt := plot.New()
	plt.Add(box{-2, 2, -2, 2})
	for _, radius := range []float64{1, 1e-3} { // the second fits inside one cell
		inside := func(x, y float64) int {
			if math.Hypot(x-0.3, y-0.1) < radius {
				return 1
			}
			return 0
		}
		grid := newMesh(plt, plotter.XYs{{X: 0.3, Y: 0.1}})
		lines := grid.borders(evaluate(grid, inside), inside)
		require.Len(t, lines, 1)
		assert.Equal(t, lines[0][0], lines[0][len(lines[0])-1])
		for _, p := range lines[0] {
			assert.InDelta(t, radius, math.Hypot(p.X-0.3, p.Y-0.1), 2e-4)
		}
	}
}

func TestPointsBlendByResponsibility(t *testing.T) {
	p := must(NewPoints(make(plotter.XYs, 2), mat.NewDense(2, 3, []float64{0.5, 0.5, 0, 0, 0, 1}), true))
	blend := mix(Color(0), Color(1), 0.5)
	blend.A = p.Styles[0].Color.(color.NRGBA).A
	assert.Equal(t, blend, p.Styles[0].Color)
	assert.Equal(t, draw.CrossGlyph{}, p.Styles[1].Shape)
}

func TestManyRowsGiveASmallFileWithRareGroups(t *testing.T) {
	// The rare cluster hides inside the large one on the first two columns.
	m := must(mixture.New(mixture.EII, []float64{0.9999, 0.0001}, [][]float64{{0, 0, 0}, {0, 0, 30}}, [][]float64{{1, 1, 1}, {1, 1, 1}}))
	x, labels := m.Sample(200_000, rand.NewPCG(1, 1))
	x.SetRow(77, []float64{4, 4, 0})
	f := must(Clusters(t.Context(), m, Data{X: x}, 0, 1))
	points := plotterOf[*Points](f)
	for i, k := range labels {
		if k == 1 || i == 77 {
			assert.Contains(t, points.XYs, plotter.XY{X: x.At(i, 0), Y: x.At(i, 1)})
		}
	}
	assert.Less(t, len(encode(t, f, SVG)), 600_000)
	assert.Contains(t, f.Notes[0], "200,000 rows")
	assert.Subset(t, texts(t, f), []string{"cluster 0 (99.99%)", "cluster 1 (0.01%)"})
}

func TestMissingValuesAreDrawnAndSaid(t *testing.T) {
	data := Data{X: mat.NewDense(2, 2, []float64{3, math.NaN(), 0, 0})}
	f := must(Model(t.Context(), slanted, data))
	points := plotterOf[*Points](f)
	assert.InDelta(t, 2+1.5/4*(3-1), points.XYs[1].Y, 1e-12)
	assert.Equal(t, draw.RingGlyph{}, points.Styles[1].Shape)
	assert.Contains(t, strings.Join(texts(t, f), " "), "missing in 1 row")
	assert.Contains(t, must(Histogram(slanted, data, 1)).Notes[0], "1 row")
}

func TestHistogram(t *testing.T) {
	m := must(mixture.New(mixture.Full, []float64{1}, [][]float64{{1}}, [][]float64{{0.5}}))
	data := Data{X: mat.NewDense(4, 1, []float64{0, 1, 2, 9}), Weights: []float64{10, 60, 30, 0}}
	assert.Equal(t, []plotter.HistogramBin{{Min: -0.5, Max: 0.5, Weight: 0.1}, {Min: 0.5, Max: 1.5, Weight: 0.6}, {Min: 1.5, Max: 2.5, Weight: 0.3}},
		plotterOf[*plotter.Histogram](must(Histogram(m, data, 0))).Bins)
}

func TestPrincipalComponentsAreUncorrelated(t *testing.T) {
	m, data := blobs(4, 6, 20_000)
	plane := must(principalPlane(m))
	var xs, ys []float64
	for i := range data.rows() {
		xy := plane.place(data.X, i)
		xs, ys = append(xs, xy.X), append(ys, xy.Y)
	}
	assert.InDelta(t, 0, stat.Correlation(xs, ys, nil), 0.03)
	assert.InEpsilon(t, 6*plane.shares[0], stat.Variance(xs, nil), 0.03)
	assert.InEpsilon(t, 6*plane.shares[1], stat.Variance(ys, nil), 0.03)
	assert.Greater(t, plane.shares[0], plane.shares[1])
}

func TestDegenerateModelsAreDrawn(t *testing.T) {
	many, _ := blobs(100, 2, 0)
	point := must(mixture.New(mixture.Diagonal, []float64{1, 0}, [][]float64{{1e9, 0}, {0, 0}}, [][]float64{{1e-20, 1e-290}, {1, 1}}))
	noise := must(mixture.NewWithNoise(mixture.Diagonal, []float64{0}, [][]float64{{0, 0}}, [][]float64{{1, 1}},
		mixture.Noise{Weight: 1, Min: []float64{0, 0}, Max: []float64{1, 1}}))
	for _, m := range []*mixture.Mixture{many, point, noise} {
		x, _ := m.Sample(5, nil)
		for _, data := range []Data{{}, {X: x}} {
			assert.NotEmpty(t, texts(t, must(Model(t.Context(), m, data))))
			assert.NotEmpty(t, texts(t, must(Histogram(m, data, 0))))
			assert.NotEmpty(t, texts(t, must(Contours(t.Context(), m, data, 0, 1))))
			assert.NotEmpty(t, texts(t, must(Boundaries(t.Context(), m, data, 0, 1))))
		}
	}
}
