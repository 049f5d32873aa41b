package figure

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

const meshSide = 160

// A mesh is a grid over a plot, on which to trace where a labelling of the plane changes.
// gonum's plotter.Contour does the like for numbers, but in an order that differs between runs.
type mesh struct{ xs, ys []float64 }

// newMesh returns a grid that covers the axes, with extra lines through the given points.
func newMesh(plt *plot.Plot, through plotter.XYs) mesh {
	m := mesh{
		xs: floats.Span(make([]float64, meshSide), plt.X.Min, plt.X.Max),
		ys: floats.Span(make([]float64, meshSide), plt.Y.Min, plt.Y.Max),
	}
	for _, p := range through[:min(len(through), meshSide)] {
		if p.X > plt.X.Min && p.X < plt.X.Max && p.Y > plt.Y.Min && p.Y < plt.Y.Max {
			m.xs, m.ys = append(m.xs, p.X), append(m.ys, p.Y)
		}
	}
	slices.Sort(m.xs)
	slices.Sort(m.ys)
	return mesh{slices.Compact(m.xs), slices.Compact(m.ys)}
}

// node returns the place of node n. Nodes are counted row by row.
func (m mesh) node(n int) plotter.XY { return plotter.XY{X: m.xs[n%len(m.xs)], Y: m.ys[n/len(m.xs)]} }

// evaluate returns f at every node.
func evaluate[T any](m mesh, f func(x, y float64) T) []T {
	values := make([]T, 0, len(m.xs)*len(m.ys))
	for _, y := range m.ys {
		for _, x := range m.xs {
			values = append(values, f(x, y))
		}
	}
	return values
}

// borders returns the lines along which the label changes, given its values at the nodes.
// This is marching squares: two crossings on a cell's edges are joined, and more meet in the middle.
func (m mesh) borders(labels []int, label func(x, y float64) int) []plotter.XYs {
	var segments [][2]plotter.XY
	known := map[[2]int]plotter.XY{} // each edge is met from two cells
	for n, width := 0, len(m.xs); n+width < len(labels); n++ {
		if n%width == width-1 {
			continue
		}
		var crossings plotter.XYs
		for _, edge := range [4][2]int{{n, n + 1}, {n, n + width}, {n + 1, n + 1 + width}, {n + width, n + width + 1}} {
			if labels[edge[0]] == labels[edge[1]] {
				continue
			}
			if _, ok := known[edge]; !ok {
				known[edge] = crossing(m.node(edge[0]), m.node(edge[1]), labels[edge[0]], label)
			}
			crossings = append(crossings, known[edge])
		}
		if len(crossings) == 2 {
			segments = append(segments, [2]plotter.XY(crossings))
			continue
		}
		for _, p := range crossings {
			segments = append(segments, [2]plotter.XY{p, midpoint(m.node(n), m.node(n+width+1))})
		}
	}
	return chain(segments)
}

// crossing bisects for the point between a and b at which the label stops being that of a.
func crossing(a, b plotter.XY, atA int, label func(x, y float64) int) plotter.XY {
	for range 7 {
		if middle := midpoint(a, b); label(middle.X, middle.Y) == atA {
			a = middle
		} else {
			b = middle
		}
	}
	return midpoint(a, b)
}

func midpoint(a, b plotter.XY) plotter.XY {
	return plotter.XY{X: a.X + (b.X-a.X)/2, Y: a.Y + (b.Y-a.Y)/2}
}

// chain joins segments that share an end into lines, so that dashes run on along them.
func chain(segments [][2]plotter.XY) []plotter.XYs {
	touching := map[plotter.XY][]int{}
	for i, s := range segments {
		touching[s[0]], touching[s[1]] = append(touching[s[0]], i), append(touching[s[1]], i)
	}
	used := make([]bool, len(segments))
	extend := func(line plotter.XYs) plotter.XYs {
		for {
			end := line[len(line)-1]
			next := slices.IndexFunc(touching[end], func(i int) bool { return !used[i] })
			if next < 0 {
				return line
			}
			i := touching[end][next]
			used[i] = true
			line = append(line, segments[i][1-slices.Index(segments[i][:], end)])
		}
	}
	var lines []plotter.XYs
	for i, s := range segments {
		if !used[i] {
			line := extend(plotter.XYs{s[0]})
			slices.Reverse(line)
			lines = append(lines, extend(line))
		}
	}
	return lines
}
