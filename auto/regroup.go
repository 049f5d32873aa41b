package auto

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// Group takes only the last step of [Fit]. It groups the components of a fit by mle, vb or dpmm, given
// the rows that it was fitted to, into that many clusters or, at zero, as many as the rows show.
// The result keeps the fit's Method.
func Group(ctx context.Context, components fit.Result, x mat.Matrix, weights []float64, clusters int) (*Result, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	return GroupSource(ctx, components, data.Source(), clusters)
}

// GroupSource is Group for rows that need not fit in memory.
func GroupSource(ctx context.Context, components fit.Result, src rows.Source, clusters int) (*Result, error) {
	switch components.(type) {
	case *vb.Result, *mle.Result:
	default:
		return nil, errors.New("grouping is supported only for fits by mle, vb and dpmm")
	}
	data, err := pass.Open(ctx, src)
	if err != nil {
		return nil, err
	}
	inner := components.Common()
	if _, noise := inner.Mixture.Noise(); noise {
		return nil, errors.New("grouping is not supported for a fit with noise")
	}
	if _, d := data.Dims(); d != inner.Mixture.Dim() {
		return nil, fmt.Errorf("the data have %d columns, but the model has %d", d, inner.Mixture.Dim())
	}
	t := newTable(data, &Settings{Clusters: clusters, Family: fit.Gaussian}, nil)
	t.settings.Weighting = fit.Weighting(inner.Settings["weights_are"])
	if t.data, err = profile.Weigh(ctx, data, t.settings.Control); err != nil {
		return nil, err
	}
	some, err := t.groupingRows(ctx)
	if err != nil {
		return nil, err
	}
	survey, err := newSurvey(ctx, some, t)
	if err != nil {
		return nil, err
	}
	c := &candidate{fit: components}
	if c.space, err = survey.plain(); err != nil {
		return nil, err
	}
	if err := survey.group(ctx, c, some, 0); err != nil {
		return nil, err
	}
	r, err := t.result(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	r.Method, r.Settings, r.ELBO = inner.Method, inner.Settings, elboOf(components)
	return r, nil
}
