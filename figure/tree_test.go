package figure

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/plot/plotter"

	"github.com/gmm/gmm/grouping"
)

func TestTreeKeepsClustersTogetherUnderTheirJoins(t *testing.T) {
	tree := &grouping.Tree{Clusters: 2, Joins: []grouping.Join{{Left: 0, Right: 2, Separation: 0.5}, {Left: 1, Right: 3, Separation: 4}}}
	f := must(Tree(tree, nil))
	assert.Equal(t, []string{"1", "0", "2"}, f.panels[0].x.Categories)
	var branches []plotter.XYs
	var colours []color.Color
	for _, p := range f.panels[0].plotters {
		if line, ok := p.(*plotter.Line); ok {
			branches, colours = append(branches, line.XYs), append(colours, line.Color)
		}
	}
	assert.Equal(t, plotter.XYs{{X: 1, Y: 0.5}, {X: 2, Y: 0.5}}, branches[2])
	assert.Equal(t, plotter.XYs{{X: 0, Y: 4}, {X: 1.5, Y: 4}}, branches[5])
	assert.Equal(t, []color.Color{Color(0), Color(0), Color(0), Color(1), Color(0), Color(-1)}, colours)
	assert.Subset(t, texts(t, f), []string{"cluster 0", "cluster 1", "default cut", "separation"})

	assert.Contains(t, texts(t, must(Tree(tree, []int{2, 1, 0}))), "cluster 2")
	assert.Contains(t, texts(t, must(Tree(&grouping.Tree{Clusters: 1}, nil))), "cluster 0")

	_, err := Tree(tree, []int{0})
	assert.ErrorContains(t, err, "needs a cluster")
	_, err = Tree(&grouping.Tree{}, nil)
	assert.ErrorContains(t, err, "0 clusters")
}
