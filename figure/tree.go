package figure

import (
	"errors"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/lists"
)

// Tree draws how components join into clusters, with each join at the height of its
// separation. clusters gives the cluster of each component, by which the branches are
// coloured; nil means the tree's default cut.
func Tree(t *grouping.Tree, clusters []int) (*Figure, error) {
	if t == nil {
		return nil, errors.New("the tree is nil")
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	k := t.Components()
	if clusters == nil {
		clusters = t.Default()
	} else if len(clusters) != k || slices.Min(clusters) < 0 {
		return nil, errors.New("each component of the tree needs a cluster, counted from 0")
	}
	const ground, mostNamed, mostInLegend = 0.1, 60, 12 // lower joins are drawn on the ground

	f, d := new(Figure), &dendrogram{box: emptyBox()}
	x := Axis{Label: "component"}
	// place lays out the branches under a node, and returns its top and its cluster, or -1 for several.
	var place func(node int) (top plotter.XY, cluster int)
	place = func(node int) (plotter.XY, int) {
		if node < k {
			leaf := plotter.XY{X: float64(len(x.Categories)), Y: ground}
			x.Categories = append(x.Categories, strconv.Itoa(node))
			d.leaves.add(leaf.X, leaf.Y, Glyph(clusters[node], 2.3))
			return leaf, clusters[node]
		}
		join := t.Joins[node-k]
		left, a := place(join.Left)
		right, b := place(join.Right)
		top, cluster := plotter.XY{X: (left.X + right.X) / 2, Y: max(join.Separation, ground)}, a
		if a != b {
			cluster = -1
		}
		d.add(a, left, plotter.XY{X: left.X, Y: top.Y})
		d.add(b, right, plotter.XY{X: right.X, Y: top.Y})
		d.add(cluster, plotter.XY{X: left.X, Y: top.Y}, plotter.XY{X: right.X, Y: top.Y})
		return top, cluster
	}
	place(2*k - 2)
	d.include(0, ground)
	d.include(0, 2)

	if k > mostNamed {
		clear(x.Categories)
		f.note("Not numbered: %s.", count(k, "component"))
	}
	if named := lists.Distinct(clusters); len(named) <= mostInLegend {
		for _, c := range named {
			f.legend.add(entry{name: "cluster " + strconv.Itoa(c), glyph: Glyph(c, 2.3)})
		}
	}
	cut := rule{y: 1, style: referenceStyle(0)}
	f.legend.add(entry{name: "default cut", line: cut.style})
	f.PanelWidth = min(max(vg.Length(k)*14, 4.5*vg.Inch), 12*vg.Inch)
	f.panels = []*panel{{x: x, y: Axis{Label: "separation", Log: true}, plotters: []plot.Plotter{cut, d, &d.leaves}}}
	return f, nil
}

// A dendrogram is the plotter of the branches of a tree.
type dendrogram struct {
	box
	branches []plotter.XYs
	clusters []int
	leaves   Points
}

func (d *dendrogram) add(cluster int, from, to plotter.XY) {
	d.branches, d.clusters = append(d.branches, plotter.XYs{from, to}), append(d.clusters, cluster)
	d.include(to.X, to.Y)
}

func (d *dendrogram) Plot(c draw.Canvas, plt *plot.Plot) {
	for i, branch := range d.branches {
		stroke(c, draw.LineStyle{Color: Color(d.clusters[i]), Width: 1.2}, placeAll(c, plt, branch))
	}
}
