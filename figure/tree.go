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

	cut, leaves := rule{y: 1, style: referenceStyle(0)}, new(Points)
	p := &panel{x: Axis{Label: "component"}, y: Axis{Label: "separation", Log: true}, plotters: []plot.Plotter{cut, box{ymin: ground, ymax: 2}}}
	branch := func(cluster int) draw.LineStyle { return draw.LineStyle{Color: Color(cluster), Width: 1.2} }
	// place lays out the branches under a node, and returns its top and its cluster, or -1 for several.
	var place func(node int) (top plotter.XY, cluster int)
	place = func(node int) (plotter.XY, int) {
		if node < k {
			leaf := plotter.XY{X: float64(len(p.x.Categories)), Y: ground}
			p.x.Categories = append(p.x.Categories, strconv.Itoa(node))
			leaves.add(leaf.X, leaf.Y, Glyph(clusters[node], 2.3))
			return leaf, clusters[node]
		}
		join := t.Joins[node-k]
		left, a := place(join.Left)
		right, b := place(join.Right)
		top, cluster := plotter.XY{X: (left.X + right.X) / 2, Y: max(join.Separation, ground)}, a
		if a != b {
			cluster = -1
		}
		p.segment(branch(a), left.X, left.Y, left.X, top.Y)
		p.segment(branch(b), right.X, right.Y, right.X, top.Y)
		p.segment(branch(cluster), left.X, top.Y, right.X, top.Y)
		return top, cluster
	}
	place(2*k - 2)

	f := &Figure{PanelWidth: min(max(vg.Length(k)*14, 4.5*vg.Inch), 12*vg.Inch), panels: []*panel{p}}
	f.Add(leaves)
	if k > mostNamed {
		clear(p.x.Categories)
		f.note("Not numbered: %s.", count(k, "component"))
	}
	if named := lists.Distinct(clusters); len(named) <= mostInLegend {
		for _, c := range named {
			f.legend.add(entry{name: "cluster " + strconv.Itoa(c), glyph: Glyph(c, 2.3)})
		}
	}
	f.legend.add(entry{name: "default cut", line: cut.style})
	return f, nil
}
