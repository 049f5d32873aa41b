package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// placer returns the map from data to the canvas. It keeps infinite values finite, so that
// lines to them can be clipped.
func placer(c draw.Canvas, plt *plot.Plot) func(x, y float64) vg.Point {
	near := func(share float64) float64 { return min(max(share, -1e6), 1e6) }
	return func(x, y float64) vg.Point {
		return vg.Point{X: c.X(near(plt.X.Norm(x))), Y: c.Y(near(plt.Y.Norm(y)))}
	}
}

// stroke draws the parts of lines that are on the canvas.
func stroke(c draw.Canvas, style draw.LineStyle, lines ...[]vg.Point) {
	c.StrokeLines(style, c.ClipLinesXY(lines...)...)
}

func strokeAll(c draw.Canvas, plt *plot.Plot, style draw.LineStyle, lines []plotter.XYs) {
	for _, line := range lines {
		(&plotter.Line{XYs: line, LineStyle: style}).Plot(c, plt)
	}
}

// simplify keeps the lowest and highest of consecutive points within half a point of each
// other along x, so that the size of a line is bounded by that of the panel.
func simplify(line []vg.Point) []vg.Point {
	byY := func(a, b vg.Point) int { return cmp.Compare(a.Y, b.Y) }
	var kept []vg.Point
	for len(line) > 0 {
		n := 1
		for n < len(line) && math.Abs(float64(line[n].X-line[0].X)) < 0.5 {
			n++
		}
		low, high := slices.MinFunc(line[:n], byY), slices.MaxFunc(line[:n], byY)
		for i, p := range line[:n] {
			if p == low || p == high || i == n-1 {
				kept = append(kept, p)
			}
		}
		line = line[n:]
	}
	return slices.Compact(kept)
}

func rectangle(x0, y0, x1, y1 vg.Length) vg.Path {
	return vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}.Path()
}

// fillCells paints a grid of cells, given row by row with the places of their edges. Equal
// neighbours in a row are one rectangle. Each overlaps the next, so that no seam shows.
func fillCells(c draw.Canvas, xs, ys []vg.Length, cells []int, paint func(int)) {
	const overlap = 0.6

	width := len(xs) - 1
	reach := func(edges []vg.Length, i int) vg.Length {
		switch {
		case i == len(edges)-1:
			return edges[i]
		case edges[i+1] < edges[i]:
			return max(edges[i]-overlap, edges[i+1])
		}
		return min(edges[i]+overlap, edges[i+1])
	}
	for start := 0; start < len(cells); {
		row, end := start/width, start+1
		for end%width != 0 && cells[end] == cells[start] {
			end++
		}
		paint(cells[start])
		c.Fill(rectangle(xs[start%width], ys[row], reach(xs, end-row*width), reach(ys, row+1)))
		start = end
	}
}
