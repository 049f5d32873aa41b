package lowrank

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// mostFactors limits the rank that the data may choose, and with it the cost of a row.
	mostFactors = 40

	// A glance at fewFactors costs a third as much, and shows whether there are more.
	fewFactors = 12

	// firstDof is where a Student-t begins: heavy enough that no outlier holds its loadings.
	firstDof = 10
)

// A starter makes factor analysers of groups of rows, by principal axis factoring.
type starter struct {
	profile *profile.Profile // of all rows
	threads int

	// The rows are held group after group, as centre leaves them.
	residuals      linalg.Rect
	weights        []float64
	firsts         []int // where each group begins, and then their end
	means, squares [][]float64
}

// newStarter overwrites room, which has the size of the rows.
func newStarter(p engine.Problem, some *sample.Rows, groups [][]int, room linalg.Rect) *starter {
	s := &starter{
		profile: p.Profile, threads: p.Threads, residuals: room, weights: lists.Pick(some.Weights, slices.Concat(groups...)),
		firsts: []int{0}, means: make([][]float64, len(groups)), squares: make([][]float64, len(groups)),
	}
	for k, members := range groups {
		s.firsts = append(s.firsts, s.firsts[k]+len(members))
	}
	origin := p.Profile.Centre()
	_ = parallel.For(context.Background(), s.threads, len(groups), func(_, k int) error { // nothing can fail
		s.means[k], s.squares[k] = centre(room.Slice(s.firsts[k], s.firsts[k+1]), some, groups[k], origin)
		return nil
	})
	return s
}

// summary makes the first E-step on the starter's rows, which the data label with their groups.
func (s *starter) summary(ctx context.Context, model fit.LowRankModel, data *pass.Data) (*pass.Summary, error) {
	blocks := make([][]analyser.Component, len(s.means))
	var err error
	if model.Shared {
		blocks[0], err = s.block(model, 0, len(blocks), s.threads)
	} else {
		err = parallel.For(ctx, s.threads, len(blocks), func(_, k int) (err error) {
			blocks[k], err = s.block(model, k, k+1, 1)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	scorer := &pass.Scorer{
		Components: slices.Repeat([]pass.Component{s.profile.Independent()}, len(blocks)),
		Family:     analyser.NewScorer(slices.Concat(blocks...), model.Centre, 0), Outlines: true,
	}
	return data.Summarize(ctx, scorer, pass.Request{Diagonal: true, Threads: s.threads})
}

// block returns components with shared loadings for the groups in [from, to). It measures each
// column in units of its noise, finds the axes that stand above that, and takes what they leave as
// the next guess.
func (s *starter) block(model fit.LowRankModel, from, to, threads int) ([]analyser.Component, error) {
	const guesses = 2
	d, weights := s.residuals.Columns, s.weights[s.firsts[from]:s.firsts[to]]
	n := effective(weights)
	gain, freedom := n/floats.Sum(weights), max(n-float64(to-from), 0) // the rows count as n
	squares := make([]float64, d)
	for _, own := range s.squares[from:to] {
		floats.AddScaled(squares, gain, own)
	}
	products := linalg.RowProducts{X: s.residuals.Slice(s.firsts[from], s.firsts[to]), Weights: make([]float64, d), Threads: threads}

	// One row's worth of the whole table's spread, less what the axes explain, keeps the noise from zero.
	left, precisions := slices.Clone(squares), make([]float64, d)
	setNoise := func(rank int, unexplained float64) {
		total, rows := s.profile.Total, max(freedom-float64(rank), 0)+1
		for j := range precisions {
			precisions[j] = 1 / (model.Least[j] + (max(left[j], 0)+unexplained/total.Count*total.Scatter[j])/rows)
		}
		floats.ScaleTo(products.Weights, gain, precisions)
	}
	setNoise(0, 1)
	var found spectrum
	var rank int
	look := func(count, rounds int) {
		found = spectrumOf(products, floats.Dot(squares, precisions), freedom, count, rounds, found.vectors)
		if rank = found.rank(evidenceEdge, min(count, mostFactors)); model.Rank > 0 {
			rank = min(model.Rank, len(found.values))
		}
	}
	var axes linalg.Rect
	for guess := range guesses {
		switch most := max(mostFactors, model.Rank); {
		case guess > 0:
			look(min(most, 2*rank), 1)
		case model.Rank > 0 || products.Cheap(fewFactors+spareAxes, 2):
			look(most, 2)
		default:
			if look(fewFactors, 2); 4*rank > 3*fewFactors {
				look(most, 1)
			}
		}
		axes = products.Axes(found.values, found.vectors.Slice(0, rank))
		copy(left, squares)
		for l, value := range found.values[:rank] {
			linalg.AddProducts(left, -gain*(value-freedom*found.noise(rank)), axes.Row(l), axes.Row(l))
		}
		if setNoise(rank, 1-floats.Sum(found.values[:rank])/max(found.total, 1e-300)); rank == 0 {
			break
		}
	}

	for l, value := range found.values[:rank] {
		floats.Scale(math.Sqrt(gain*max(value/n-found.noise(rank), value/n/100)), axes.Row(l))
	}
	shape, err := analyser.NewShape(axes, precisions, linalg.Identity(rank))
	components := make([]analyser.Component, to-from)
	for k := range components {
		if components[k] = (analyser.Component{Shape: shape, Mean: s.means[from+k]}); model.Student {
			components[k].Dof = firstDof
		}
	}
	return components, err
}
