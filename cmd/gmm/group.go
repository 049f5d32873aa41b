package main

import (
	"context"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/rows"
)

// groupable are the methods whose components are grouped on request.
var groupable = []string{method.VB, method.DPMM, method.MLE}

// group joins the components of a fit into that many clusters, or at zero as many as the rows show.
func (in *input) group(ctx context.Context, result fit.Result, clusters int) (_ fit.Result, err error) {
	var grouped *auto.Result
	if in.source != nil {
		grouped, err = auto.GroupSource(ctx, result, in.source, clusters)
	} else {
		grouped, err = auto.Group(ctx, result, in.table.X, in.table.Weights, clusters)
	}
	if err != nil {
		return nil, rows.Locate(err, in.Columns, 0)
	}
	return grouped, nil
}
