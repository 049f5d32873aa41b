package figure

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// A box is the range of some data. It implements plot.DataRanger.
type box struct{ xmin, xmax, ymin, ymax float64 }

func emptyBox() box { return box{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)} }

func (b *box) include(x, y float64) {
	*b = box{min(b.xmin, x), max(b.xmax, x), min(b.ymin, y), max(b.ymax, y)}
}

// DataRange returns the range.
func (b box) DataRange() (xmin, xmax, ymin, ymax float64) { return b.xmin, b.xmax, b.ymin, b.ymax }

// Plot draws nothing: adding a box to a plot only makes room for it.
func (box) Plot(draw.Canvas, *plot.Plot) {}

// cell returns where a point falls when the box is cut into side × side cells.
func (b box) cell(xy plotter.XY, side int) int {
	index := func(share float64) int {
		if share > 0 {
			return min(int(share*float64(side)), side-1)
		}
		return 0
	}
	return side*index((xy.X-b.xmin)/(b.xmax-b.xmin)) + index((xy.Y-b.ymin)/(b.ymax-b.ymin))
}
