package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Classes is a variational fit of latent classes to a table that has only categories. Its Mixture
// has the moments of their codes.
type Classes struct {
	fit.Outcome

	ELBO      float64
	Counts    []float64 // the weight of the rows that each class holds
	Posterior *categorical.Posterior

	density *mixture.Composite
}

// Density returns the posterior predictive. A level is named by its code.
func (c *Classes) Density() mixture.Density { return c.density }

// Assemble makes the Density and the Mixture from the Counts and the Posterior. Call it after setting those.
func (c *Classes) Assemble() (err error) {
	weights, err := classWeights.Posterior(c.Counts)
	if err != nil {
		return err
	}
	parts := mixture.Parts{Weights: weights.Mean}
	floats.Scale(1/floats.Sum(parts.Weights), parts.Weights)
	for k := range c.Counts {
		parts.Tables = append(parts.Tables, c.Posterior.Predictive(k))
	}
	if parts.Encoding, err = mixture.NewEncoding(c.Posterior.Prior.Columns(), nil); err != nil {
		return err
	}
	if c.density, err = mixture.NewComposite(parts); err != nil {
		return err
	}
	c.Mixture, err = mixture.Moments(c.density)
	return err
}

// classWeights is the prior that vb puts on the weights.
var classWeights = priors.SymmetricDirichlet{Concentration: engine.DefaultMass(fit.Control{})}

func fitClasses(ctx context.Context, codes rows.Source, levels categorical.Levels, classes int, control fit.Control) (*Classes, error) {
	return classesOf(infer.FitSource(ctx, latentClasses{levels: levels}, codes, &infer.Settings{Components: classes, Diagonal: true, Statistics: levels, Control: control}))
}

func classesOf(result *infer.Result, err error) (*Classes, error) {
	if err != nil {
		return nil, err
	}
	tables := result.Model.Components.(classTables)
	c := &Classes{Outcome: result.Outcome, ELBO: result.Objective, Counts: tables.counts, Posterior: tables.posterior}
	c.Method, c.Warnings = "classes", slices.DeleteFunc(c.Warnings, func(w fit.Warning) bool { // these are about Gaussians
		return w.Kind == fit.PointMass || w.Kind == fit.ConstantColumn || w.Kind == fit.OutlierComponent
	})
	return c, c.Assemble()
}

// update takes in one more batch of rows, with the prior held.
func (c *Classes) update(ctx context.Context, codes mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Classes, error) {
	levels, from := c.Posterior.Prior.Levels(), c.Online
	if from == nil {
		model, err := latentClasses{levels, c.Posterior.Prior}.Update(c.statistics(), nil)
		if err != nil {
			return nil, err
		}
		from = &fit.Online{Rows: c.Weight, Moments: c.statistics(), LogNormalizer: c.ELBO + model.Penalty}
	}
	earlier := c.Outcome
	earlier.Online = from
	return classesOf(infer.Step(ctx, latentClasses{levels, c.Posterior.Prior}, levels, &earlier, codes, weights, schedule, threads))
}

// statistics returns those of which the posterior is the update.
func (c *Classes) statistics() (moments []rows.Moments) {
	for k, count := range c.Counts {
		m := rows.MomentsOf(c.Mixture.ComponentMean(k), count, true)
		m.Sums = slices.Concat(c.Posterior.Counts[k]...)
		moments = append(moments, m)
	}
	return moments
}

// latentClasses is the variational M-step.
type latentClasses struct {
	levels categorical.Levels
	prior  categorical.Prior // nil if it is learned
}

// classTables are the components of a latent class model, with the posterior that they come from.
type classTables struct {
	categorical.Tables
	posterior *categorical.Posterior
	counts    []float64
}

// Update implements [infer.Rule].
func (r latentClasses) Update(moments []rows.Moments, previous *infer.Model) (*infer.Model, error) {
	counts := infer.Counts(moments)
	weights, err := classWeights.Posterior(counts)
	if err != nil {
		return nil, err
	}
	q := categorical.NewPosterior(r.levels, r.prior, moments)
	if r.prior == nil {
		if previous != nil {
			q.Prior = previous.Components.(classTables).posterior.Prior
		}
		q.Learn()
	}
	tables, kl := q.Tables()
	return &infer.Model{Weights: weights.Mean, LogWeights: weights.ExpectedLog, Components: classTables{tables, q, counts}, Penalty: weights.KL + kl}, nil
}

// Local implements [infer.LocalRule].
func (r latentClasses) Local(current *infer.Model) infer.Rule {
	r.prior = current.Components.(classTables).posterior.Prior
	return r
}
