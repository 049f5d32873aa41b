package auto

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// Result is an automatic fit. Its Mixture has the weight, mean and covariance of each cluster's
// rows, and Density is the model itself. Both are in the data's own units, as are the ELBO and the
// log-likelihood. The trace and the moves are those of the Components.
type Result struct {
	fit.Outcome

	// ELBO bounds the log evidence. For columns with cells, it is taken at one draw from them.
	ELBO    float64
	Choices []Choice

	// Components is the fit in the Space: a *vb.Result or, if no column is numeric, a *Classes.
	// After [Group] it may be a *mle.Result, which has no ELBO.
	Components fit.Result
	Space      Space

	// Tree joins the components, and Clusters has the cluster of each.
	Tree     *grouping.Tree
	Clusters []int

	density mixture.Density
}

// Density returns the posterior predictive, which labels rows by cluster.
func (r *Result) Density() mixture.Density { return r.density }

// IsPlain reports whether the model is a Gaussian for each cluster, in the data's own units. It is
// then that of its Components.
func (r *Result) IsPlain() bool {
	_, more := r.Components.Density().(*mixture.Composite)
	return !more && r.Space.Encoding.IsIdentity() && slices.Equal(r.Clusters, lists.UpTo(len(r.Clusters)))
}

// Assemble makes the Density from the Components, the Space and the Clusters. Call it after setting those.
func (r *Result) Assemble() error {
	if r.density = r.Components.Density(); r.IsPlain() {
		return nil
	}
	composite, err := densityOf(r.Components, r.Space, r.Clusters)
	if err == nil {
		r.density = composite
	}
	return err
}

// result reports a candidate that has been fitted to all the rows, and grouped.
func (t *table) result(ctx context.Context, c *candidate, choices []Choice) (*Result, error) {
	s, inner := t.settings, c.fit.Common()
	r := &Result{Outcome: *inner, ELBO: c.evidence, Choices: choices, Components: c.fit, Space: c.space, Tree: c.tree}
	r.Method, r.Settings = name, option.Record(s.Options())
	if scale := t.data.Scale(); scale != 1 {
		r.WeightScale = scale
	}
	if gaussians, ok := c.fit.(*vb.Result); ok {
		r.ELBO -= gaussians.ELBO.LogHyperprior
	}
	count := c.tree.Clusters
	if s.Clusters > 0 {
		count = s.Clusters
	} else if s.MaxClusters > 0 {
		count = min(count, s.MaxClusters)
	}
	cut, err := c.tree.Cut(count)
	if err != nil {
		return nil, err
	}
	r.Clusters = heaviestFirst(cut, inner.Mixture.Weights())
	if err := r.Assemble(); err != nil || r.IsPlain() && r.Space.isPlain() {
		return r, err
	}
	r.Warnings = r.warnings(t.ranges())
	return r, r.describe(ctx, t.data, s.Threads)
}

// heaviestFirst numbers the clusters of the components by their weight.
func heaviestFirst(clusters []int, weights []float64) []int {
	totals := make([]float64, slices.Max(clusters)+1)
	for k, cluster := range clusters {
		totals[cluster] += weights[k]
	}
	return lists.Pick(lists.Inverse(lists.Descending(totals)), clusters)
}

// describe sets the moments of the clusters' rows, and the log-likelihood.
func (r *Result) describe(ctx context.Context, data *pass.Data, threads int) error {
	inner := r.Components.Common().Mixture
	summary, err := engine.Describe(ctx, data, r.density, pass.Request{Diagonal: inner.Structure().AxisAligned(), Threads: threads})
	if err != nil {
		return err
	}
	if r.LogLikelihood = summary.LogNormalizer; r.IsPlain() {
		return nil
	}
	weights := make([]float64, len(summary.Moments))
	for k, weight := range inner.Weights() {
		weights[r.Clusters[k]] += weight
	}
	floats.Scale(1/floats.Sum(weights), weights)
	_, reaches, err := profile.Bulks(ctx, data, threads)
	if err != nil {
		return err
	}
	var floor []float64 // a variance that is as good as none, for a column that is constant in a cluster
	for j, column := range data.Columns() {
		width := min(max(column.Max-column.Min, 0), reaches[j])
		if floor = append(floor, 1e-12*width*width); width < 1e-100 {
			floor[len(floor)-1] = 1e-12
		}
	}
	r.Mixture, err = engine.MixtureOf(weights, summary.Moments, floor)
	return err
}

// warnings returns those of the components that hold for the clusters, in the data's columns.
func (r *Result) warnings(columns []profile.Column) []fit.Warning {
	warnings := engine.MissingWarnings(&profile.Profile{Columns: columns})
	for _, w := range r.Components.Common().Warnings {
		if w.Kind == fit.MissingValues { // it counts the piles too
			continue
		}
		if w.Columns != nil {
			w.Columns = lists.Pick(r.Space.Encoding.Sources(), w.Columns)
		}
		if w.Components != nil {
			alone := slices.DeleteFunc(slices.Clone(w.Components), func(k int) bool {
				return slices.Contains(r.Clusters[:k], r.Clusters[k]) || slices.Contains(r.Clusters[k+1:], r.Clusters[k])
			})
			if w.Components = lists.Pick(r.Clusters, alone); len(alone) == 0 {
				continue
			}
		}
		warnings = append(warnings, w)
	}
	return warnings
}

// Scores implements [fit.Summarizer].
func (r *Result) Scores() []fit.Score {
	scores := append(r.Outcome.Scores(), fit.Nats("ELBO", r.ELBO))
	if own, ok := r.Components.(fit.Summarizer); ok && r.Method != name {
		scores = own.Scores()
	}
	for _, choice := range r.Choices {
		verdict := "no"
		if choice.Taken {
			verdict = "yes"
		}
		scores = append(scores, fit.Score{Name: choice.Name, Text: fmt.Sprintf("%s (%+.0f nats on %s)", verdict, choice.Gain, english.Count(choice.Rows, "row"))})
	}
	if others := slices.DeleteFunc(append([]int{r.Tree.Clusters}, r.Tree.Alternatives...), func(n int) bool { return n == r.density.Len() }); len(others) > 0 {
		title := "nearly as good"
		if r.Tree.Clusters != r.density.Len() {
			title = "the data favour"
		}
		counts := strings.ReplaceAll(strings.Trim(fmt.Sprint(others), "[]"), " ", " or ")
		scores = append(scores, fit.Score{Name: title, Text: counts + " " + english.Plural(slices.Max(others), "cluster")})
	}
	return scores
}
