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
	"github.com/gmm/gmm/rows"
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
	some    *sample.Rows
	groups  []group
	z       linalg.Rect // see partition
}

func newStarter(p engine.Problem, some *sample.Rows, found partition) *starter {
	members := found.groups
	s := &starter{profile: p.Profile, threads: p.Threads, some: some, groups: make([]group, len(members)), z: found.z}
	_ = parallel.For(context.Background(), s.threads, len(members), func(_, k int) error { // nothing can fail
		s.groups[k] = newGroup(some, members[k])
		return nil
	})
	return s
}

// summary makes the first E-step on the starter's rows, which the data label with their groups.
func (s *starter) summary(ctx context.Context, model fit.LowRankModel, data *pass.Data) (*pass.Summary, error) {
	blocks := make([][]analyser.Component, len(s.groups))
	var err error
	if model.Shared {
		blocks[0], err = s.block(model, s.groups, s.threads)
	} else {
		err = parallel.For(ctx, s.threads, len(blocks), func(_, k int) (err error) {
			blocks[k], err = s.block(model, s.groups[k:k+1], 1)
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
	summary, err := data.Summarize(ctx, scorer, pass.Request{Diagonal: true, Threads: s.threads})
	if err == nil && model.Student {
		for _, members := range groups(model, summary.Moments) {
			levelStretches(members)
		}
	}
	return summary, err
}

// levelStretches divides the weights u of Student-t components that share loadings by their mean, which
// is 1 at any optimum (Kent, Tyler and Vardi 1994). In many columns EM would take hundreds of
// iterations to do that, and until then would have too wide a scale and too heavy a tail.
func levelStretches(members []rows.Moments) {
	var count, mass float64
	all := make([]analyser.Sums, len(members))
	for k, m := range members {
		all[k], _ = analyser.SumsOf(m.Sums, len(m.Mean))
		count, mass = count+m.Count, mass+all[k].Inner.Data[0]
	}
	for k, m := range members {
		logs := all[k].Tail[0] + all[k].Inner.Data[0] // Σ r log u
		floats.Scale(count/mass, m.Sums)
		all[k].Tail[0] = logs + m.Count*math.Log(count/mass) - all[k].Inner.Data[0]
	}
}

// block returns components with shared loadings for some groups. It measures each
// column in units of its noise, finds the axes that stand above that, and takes what they leave as
// the next guess.
func (s *starter) block(model fit.LowRankModel, groups []group, threads int) ([]analyser.Component, error) {
	const guesses = 2
	var weights []float64
	for _, g := range groups {
		weights = append(weights, lists.Pick(s.some.Weights, g.members)...)
	}
	n, d := effective(weights), s.some.D
	gain, freedom := n/floats.Sum(weights), max(n-float64(len(groups)), 0) // the rows count as n
	squares := make([]float64, d)
	for _, g := range groups {
		floats.AddScaled(squares, gain, g.squares)
	}
	products := deviations(s.some, groups, threads)
	products.Weights = make([]float64, d)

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
			rounds := 2
			if products.Groups != nil && s.z.Rows > 0 && s.z.Columns <= fewFactors+spareAxes { // the subspace holds the factors
				found.vectors, rounds = s.z.T(), 1
			}
			if look(fewFactors, rounds); 4*rank > 3*fewFactors {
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
	components := make([]analyser.Component, len(groups))
	for k := range components {
		if components[k] = (analyser.Component{Shape: shape, Mean: groups[k].mean}); model.Student {
			components[k].Dof = firstDof
		}
	}
	return components, err
}
