package figure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
)

// A scene is a mixture and its rows, made ready to be drawn from any side.
type scene struct {
	Data
	model  *mixture.Mixture
	figure *Figure
	panels int
	budget int // about how many markers a panel may have

	shares  []float64  // of the clusters, for the legend
	visible []int      // the rows of positive weight
	sample  []int      // those of them that every panel draws, ascending
	filled  *mat.Dense // the sample, with its missing values imputed
}

func newScene(ctx context.Context, m *mixture.Mixture, data Data, panels int) (*scene, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	s := &scene{Data: data, model: m, figure: new(Figure), panels: panels, budget: max(min(3000, 8000/panels), 300)}
	if m.Len() > mostListed && panels == 1 {
		s.figure.PanelWidth, s.figure.PanelHeight = 460, 400
	}
	s.findVisible()
	shares, clusters, err := s.figure.sharesOf(ctx, m, data)
	if s.shares = shares; err != nil || len(s.visible) == 0 {
		return s, err
	}
	s.chooseSample(clusters)
	s.filled, err = data.density(m).Impute(ctx, linalg.PickRows(data.X, s.sample))
	return s, err
}

func (s *scene) findVisible() {
	s.visible = make([]int, 0, s.rows())
	incomplete, row := 0, make([]float64, s.model.Dim())
	for i := range s.rows() {
		if lists.Weight(s.Weights, i) > 0 {
			s.visible = append(s.visible, i)
			if slices.ContainsFunc(mat.Row(row, i, s.X), math.IsNaN) {
				incomplete++
			}
		}
	}
	if s.Weights != nil {
		s.figure.note("Markers do not show the weights of rows.")
	}
	if hidden := s.rows() - len(s.visible); hidden > 0 {
		s.figure.note("Not drawn: %s of weight 0.", count(hidden, "row"))
	}
	if incomplete > 0 {
		s.figure.note("Values are missing in %s. Where one is needed, a ring stands at its mean given the rest of the row.", count(incomplete, "row"))
	}
}

// chooseSample takes every row if it can. Of too many it takes an even share, which shows where
// they are dense, and more from a cluster that would otherwise have few or none.
func (s *scene) chooseSample(clusters []int) {
	if len(s.visible) <= s.budget*3/2 {
		s.sample = s.visible
		return
	}
	s.figure.note("Of %s, a sample is drawn, with more from small clusters and wherever rows are sparse.", count(len(s.visible), "row"))
	sizes := make([]float64, s.model.Len()+1) // noise first
	for _, row := range s.visible {
		sizes[clusters[row]+1]++
	}
	share := 0.7 * float64(s.budget) / float64(len(s.visible))
	quota := min(60, float64(s.budget)/float64(len(sizes)))
	seen := make([]bool, len(sizes))
	for _, row := range s.visible {
		if k := clusters[row] + 1; !seen[k] || special.Uniform(0, row) < max(share, quota/sizes[k]) {
			s.sample, seen[k] = append(s.sample, row), true
		}
	}
}

// A view places a row in the plane, or at NaN if that needs a missing value.
type view func(x mat.Matrix, row int) plotter.XY

func columnView(i, j int) view {
	return func(x mat.Matrix, row int) plotter.XY { return plotter.XY{X: x.At(row, i), Y: x.At(row, j)} }
}

func placed(xy plotter.XY) bool { return !math.IsNaN(xy.X + xy.Y) }

// locate returns the rows to draw with their places, and the range of all rows. They are the sample,
// and a row from each occupied cell of a grid that the sample misses, so that no outlier is lost.
func (s *scene) locate(place view) (rows []int, xys plotter.XYs, extent box) {
	rows, extent = slices.Clone(s.sample), emptyBox()
	for i := range rows {
		xys = append(xys, place(s.filled, i))
		extent.include(xys[i].X, xys[i].Y)
	}
	all := make(plotter.XYs, len(s.visible))
	for i, row := range s.visible {
		if all[i] = place(s.X, row); placed(all[i]) {
			extent.include(all[i].X, all[i].Y)
		}
	}
	side := int(0.75 * math.Sqrt(float64(s.budget)))
	occupied := make([]bool, side*side)
	for _, xy := range xys {
		occupied[extent.cell(xy, side)] = true
	}
	for i, xy := range all {
		if cell := extent.cell(xy, side); placed(xy) && !occupied[cell] {
			rows, xys, occupied[cell] = append(rows, s.visible[i]), append(xys, xy), true
		}
	}
	return rows, xys, extent
}

// points returns the markers of a panel, and the range of all rows.
func (s *scene) points(ctx context.Context, place view) (*Points, box, error) {
	rows, xys, extent := s.locate(place)
	if len(rows) == 0 {
		return new(Points), extent, nil
	}
	var resp mat.Dense
	if err := s.density(s.model).Responsibilities(ctx, &resp, linalg.PickRows(s.X, rows)); err != nil {
		return nil, extent, err
	}
	_, noise := s.model.Noise()
	points, err := NewPoints(xys, &resp, noise)
	if err != nil {
		return nil, extent, err
	}
	if s.panels > 1 {
		for i := range points.Styles {
			points.Styles[i].Radius *= 0.8
		}
	}
	points.ring(func(i int) bool { return !placed(place(s.X, rows[i])) })
	return points, extent, nil
}
