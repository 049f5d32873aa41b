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

// mostFactors limits the rank that the data may choose, and with it the cost of a row.
const mostFactors = 40

// A starter makes factor analysers of groups of rows, by principal axis factoring.
type starter struct {
	fit.LowRankModel
	rows    *sample.Rows
	profile *profile.Profile // of all rows
	threads int
}

func newStarter(model fit.LowRankModel, some *sample.Rows, p engine.Problem) starter {
	return starter{model, some, p.Profile, p.Threads}
}

// summary makes the first E-step on the starter's rows, with each held in its group.
func (s starter) summary(ctx context.Context, data *pass.Data, groups [][]int) (*pass.Summary, error) {
	components, err := s.components(ctx, groups)
	if err != nil {
		return nil, err
	}
	scorer := &pass.Scorer{
		Components: slices.Repeat([]pass.Component{s.profile.Independent()}, len(groups)),
		Family:     analyser.NewScorer(components, s.Centre, 0), Outlines: true,
	}
	return data.Labelled(labelsOf(groups)).Summarize(ctx, scorer, pass.Request{Diagonal: true, Threads: s.threads})
}

// components returns a component for each group.
func (s starter) components(ctx context.Context, groups [][]int) ([]analyser.Component, error) {
	blocks := slices.Collect(slices.Chunk(groups, 1))
	if s.Shared {
		blocks = [][][]int{groups}
	}
	components := make([][]analyser.Component, len(blocks))
	err := parallel.For(ctx, s.threads, len(blocks), func(_, i int) (err error) {
		components[i], err = s.block(blocks[i])
		return err
	})
	return slices.Concat(components...), err
}

// block returns components that share their loadings. It measures each column in units of its
// noise, finds the axes that stand above that, and takes what they leave as the next guess.
func (s starter) block(groups [][]int) ([]analyser.Component, error) {
	const guesses = 3
	d, weights := s.rows.D, lists.Pick(s.rows.Weights, slices.Concat(groups...))
	n, total := effective(weights), floats.Sum(weights)
	components, y := make([]analyser.Component, len(groups)), linalg.NewRect(len(weights), d)
	next := 0
	for k, members := range groups {
		components[k].Mean = meanOf(s.rows, members, s.Centre)
		for _, i := range members {
			deviate(y.Row(next), s.rows.Row(i), components[k].Mean, math.Sqrt(s.rows.Weights[i]/total*n))
			next++
		}
	}

	freedom, squares := max(n-float64(len(groups)), 0), columnSquares(y)
	// One row's worth of the whole table's spread, less what the axes explain, keeps the noise from zero.
	left, noise := slices.Clone(squares), make([]float64, d)
	setNoise := func(rank int, unexplained float64) {
		for j := range noise {
			noise[j] = s.Least[j] + (max(left[j], 0)+unexplained*s.profile.Total.Scatter[j]/s.profile.Total.Count)/(max(freedom-float64(rank), 0)+1)
		}
	}
	setNoise(0, 1)
	units, change := slices.Repeat([]float64{1}, d), make([]float64, d)
	var found spectrum
	var rank int
	for guess := range guesses {
		for j, variance := range noise {
			change[j], units[j] = units[j]/math.Sqrt(variance), math.Sqrt(variance)
		}
		rescale(y, change)
		count, rounds := max(mostFactors, s.Rank), 2
		if guess > 0 {
			count, rounds = min(count, 2*rank), 1
		}
		found = spectrumOf(y, freedom, count, rounds, found.axes.Scaled(change))
		if rank = found.rank(evidenceEdge, mostFactors); s.Rank > 0 {
			rank = min(s.Rank, len(found.values))
		}
		copy(left, squares)
		for l, value := range found.values[:rank] {
			for j, v := range found.axes.Row(l) {
				left[j] -= (value - freedom*found.noise(rank)) * v * v * units[j] * units[j]
			}
		}
		if setNoise(rank, 1-floats.Sum(found.values[:rank])/max(found.total, 1e-300)); rank == 0 {
			break
		}
	}

	loadings, precisions := found.axes.Slice(0, rank).Scaled(units), make([]float64, d)
	for l, value := range found.values[:rank] {
		floats.Scale(math.Sqrt(max(value/n-found.noise(rank), value/n/100)), loadings.Row(l))
	}
	for j, variance := range noise {
		precisions[j] = 1 / variance
	}
	shape, err := analyser.NewShape(loadings, precisions, linalg.Identity(rank))
	for k := range components {
		if components[k].Shape = shape; s.Student {
			components[k].Dof = firstDof
		}
	}
	return components, err
}

// firstDof is where a Student-t begins: heavy enough that no outlier holds its loadings.
const firstDof = 10
