// Package lowrank fits mixtures of factor analysers, for packages mle and vb.
//
// In many columns every row is so far from the other components that EM never moves it, and so
// the start decides the clusters. They are therefore sought in the few principal axes that stand
// above the noise, by the estimator's own search. Each then gets its loadings, and the engine's
// loop fits the mixture to all rows and columns. Nothing here is d × d.
package lowrank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/priors"
)

const (
	// The sample that a fit starts from has about sampleValues numbers, within these limits on its rows.
	sampleValues                    = 1 << 22
	leastSampleRows, mostSampleRows = 500, 4096

	// profileRows show a column's scale, and any step that is not lost in its noise.
	profileRows = 128

	// Chance alone gives each parameter half a nat. By default a fit ends when a hundredth of that is
	// left to gain. Values beyond the sample make each pass dear, and each counts as a parameter.
	enough = 0.005

	// Rows that are held can change no cluster, and new rows gain nothing by more than a tenth.
	enoughHeld = 0.05

	// mostSums limits the statistics of all components together. A fit holds about a dozen copies.
	mostSums = 1 << 26
)

// Settings say what to fit.
type Settings struct {
	Weights priors.Weights // the prior on the weights, or nil for maximum likelihood
	Rank    int            // of every component; at zero the data decide
	Student bool

	Components int  // the most that there may be, or zero
	Exact      bool // there must be just that many
	Confined   bool // rows stay in the components that the start's labels give them
	Search     Search

	fit.Control
	Identity any // the estimator's own settings, by which a checkpoint knows the fit
}

// Fit fits the mixture to data whose weights are as they are to count.
func Fit(ctx context.Context, data *pass.Data, s Settings) (*Result, error) {
	n, d := data.Dims()
	if s.Rank < 0 || s.Rank > 0 && s.Rank >= min(d, n, fit.MaxRank+1) {
		return nil, fmt.Errorf("the rank is %d, but must be from 1 to %d: below the number of rows and of columns, and at most %d", s.Rank, min(d-1, n-1, fit.MaxRank), fit.MaxRank)
	}
	if err := cmp.Or(engine.CheckSize(data, s.Components, true), checkSize(s.Components, d, s.Rank)); err != nil {
		return nil, err
	}
	recorded, done, err := engine.WithCheckpoint(ctx, data, s.Control, s.Identity)
	if err != nil {
		return nil, err
	}
	defer done()
	p := engine.Problem{Data: data, Control: s.Control, Components: s.Components, Exact: s.Exact, Diagonal: true}
	p.Without |= fit.Reordering // the start is in order, and the rule follows each component's noise by its place
	if s.Tolerance == 0 {       // what is left after a small gain lies in the faintest factors
		p.Without |= fit.ProjectedStop
	}
	if s.Confined {
		p.Data = data.Labelled(s.Start.Labels)
	}
	size := max(min(sampleValues/d, mostSampleRows), leastSampleRows, 4*s.Rank, 4*s.Components)
	if 2*n <= 3*size { // a copy of most rows would save little time, and nearly double the memory
		size = max(size, n)
	}
	from, err := s.begin(ctx, &p, size)
	if err != nil {
		return nil, err
	}
	held := p.MaxIterations != s.MaxIterations
	beyond := data.Weight() * max(0, 1-float64(size)/float64(n)) * float64(d)
	solution, err := engine.Refine(recorded, p, from.State, enough*(beyond+freeIn(p, from.State)))
	if err != nil {
		return nil, err
	}
	p.Control = s.Control
	r, err := s.result(ctx, p, solution)
	if err != nil {
		return nil, err
	}
	r.Held = held
	if i := slices.IndexFunc(r.Warnings, func(w fit.Warning) bool { return w.Kind == fit.NotConverged }); held && i >= 0 {
		r.Warnings[i].Text = "the clusters are not Gaussian, so the fit stopped before its components could leave them; " +
			"for the highest likelihood, give a tolerance"
	}
	return r, nil
}

// begin gives the problem its profile and its rule, and returns a state on a sample of the given size.
//
// Where the model does not describe the clusters, its likelihood rises as the components leave them
// for whatever it has missed, such as a further factor. So the sample's rows are then held in their
// clusters, and the problem is left only the iterations that let every row count.
func (s Settings) begin(ctx context.Context, p *engine.Problem, size int) (from *engine.Solution, err error) {
	some, err := s.sample(ctx, p.Data, size)
	if err != nil {
		return nil, err
	}
	ties := ties(some)
	var found partition
	err = parallel.For(ctx, s.Threads, 2, func(_, job int) (err error) { // neither keeps all threads busy
		if job == 0 {
			p.Profile, err = profile.OfColumns(ctx, p.Data.Labelled(nil), profileRows, s.Threads)
		} else {
			found, err = s.partition(ctx, some, ties)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	n, _ := p.Data.Dims()
	first := *p
	first.Control = fit.Control{Threads: s.Threads, Without: p.Without}
	whole := some.Len() == n && p.Data.Weight() == float64(n) && slices.Min(some.Weights) == slices.Max(some.Weights)
	if !whole || !p.Data.IsView() {
		if first.Data, err = pass.View(mat.NewDense(some.Len(), some.D, some.X), some.Weights); err != nil {
			return nil, err
		}
	}
	first.Data = first.Data.Labelled(labelsOf(found.groups))

	model := fit.LowRankModel{Student: s.Student, Rank: s.Rank, Centre: p.Profile.Centre(), Least: p.Profile.LeastVariances()}
	if s.Has(fit.Rounding) {
		floats.Add(model.Least, abovePiles(p.Profile.Rounding(), p.Profile, ties))
	}
	from = new(engine.Solution)
	if from.State, model, err = start(ctx, first, newStarter(first, some, found), model, s.Weights, found); err != nil {
		return nil, err
	}
	if s.Weights == nil {
		from.Model, model.Least = nil, abovePiles(p.Profile.Floor(), p.Profile, ties)
	}
	p.Rule = &rule{model, s.Weights, s.Threads}
	first.Rule = p.Rule

	sums, _ := analyser.SumsOf(from.Summary.Moments[0].Sums, some.D)
	misfit := found.misshapen || s.Rank == 0 && sums.Inner.Rows > mostFactors
	switch {
	case misfit && len(found.groups) > 1 && !engine.IsGiven(s.Start) && s.Tolerance == 0 && s.MaxIterations == 0:
		first.Exact, p.MaxIterations = true, 2-lists.OneIf(whole)
		if from.Model != nil {
			return engine.Continue(ctx, first, from.State, enoughHeld*freeIn(first, from.State))
		}
	case n > 2*size && s.Has(fit.Sampling) && !s.Confined: // most of the way is cheaper on the sample
		first.Data = first.Data.Labelled(nil)
	default:
		return from, nil
	}
	return engine.Refine(ctx, first, from.State, enough*freeIn(first, from.State))
}

// freeIn returns the number of free parameters in a state of the problem.
func freeIn(p engine.Problem, state engine.State) float64 {
	return float64(freeParameters(p.Rule.(*rule).LowRankModel, state.Summary.Moments))
}

func checkSize(components, d, rank int) error {
	if max(components, 1)*analyser.SumsSize(d, rank) > mostSums {
		return fmt.Errorf("%d components of rank %d in %d columns are past the limit of %d numbers; ask for fewer, or for a lower rank", max(components, 1), rank, d, mostSums)
	}
	return nil
}

// sample returns the rows to start from. Their weights sum to their effective number. Unless they
// have labels, copies of a row become its weight, so that counts and repeated rows start alike.
func (s Settings) sample(ctx context.Context, data *pass.Data, size int) (some *sample.Rows, err error) {
	if labels := s.Start.Labels; labels == nil {
		if some, err = sample.Draw(ctx, data, size, s.Seed); err == nil {
			some = some.Distinct()
		}
	} else {
		var indices []int
		groups := members(labels)
		for _, group := range groups { // each has its share, and a small one an equal share
			share := max(size*len(group)/len(labels), size/len(groups), 1)
			indices = append(indices, lists.Pick(group, sample.Stratified(len(group), share, s.Seed))...)
		}
		slices.Sort(indices)
		some, err = sample.Gather(ctx, data.Labelled(labels), indices)
	}
	if err != nil {
		return nil, err
	}
	if some.Len() == 0 {
		return nil, errors.New("too few of the labelled rows have any weight to start from")
	}
	if slices.Min(some.Weights) == slices.Max(some.Weights) {
		lists.Fill(some.Weights, 1)
	} else {
		floats.Scale(effective(some.Weights)/floats.Sum(some.Weights), some.Weights)
	}
	return some, nil
}

// start returns the state of a labelled sample, with loadings that are shared or with each group's own.
// Where the partition leaves that in doubt, the variational bound decides.
func start(ctx context.Context, p engine.Problem, from *starter, model fit.LowRankModel, weights priors.Weights, found partition) (engine.State, fit.LowRankModel, error) {
	k := len(found.groups)
	model.Shared = k == 1 || found.alike || checkSize(k, len(model.Centre), max(model.Rank, mostFactors)) != nil
	// With one shape the boundaries are flat, and those of classes that are not Gaussian are not.
	if model.Shared || found.misshapen && from.some.Len() > fewRows {
		summary, err := from.summary(ctx, model, p.Data)
		return engine.State{Summary: summary}, model, err
	}
	p.Exact, p.MaxIterations = true, 1
	models, pilots := [2]fit.LowRankModel{model, model}, [2]*engine.Solution{}
	if models[0].Shared = true; weights == nil {
		weights = priors.SymmetricDirichlet{Concentration: 1}
	}
	err := parallel.For(ctx, p.Threads, len(models), func(_, i int) error {
		summary, err := from.summary(ctx, models[i], p.Data)
		if err == nil {
			p := p
			p.Rule = &rule{models[i], weights, p.Threads}
			pilots[i], err = engine.Refine(ctx, p, engine.State{Summary: summary}, 0)
		}
		return err
	})
	if err != nil {
		return engine.State{}, model, err
	}
	best := lists.OneIf(pilots[1].Objective() > pilots[0].Objective())
	return pilots[best].State, models[best], nil
}
