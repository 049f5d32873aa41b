package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// openSaved checks the output against the inputs, and reads the first of them: from a file with
// load, or from standard input with read.
func openSaved[T any](ctx context.Context, c *console, load func(string) (T, error), read func(io.Reader) (T, error),
	output string, inputs []string) (saved T, err error) {
	if err := cmp.Or(checkStdinOnce(inputs), c.checkOutput(output, inputs...)); err != nil {
		return saved, err
	}
	if inputs[0] == standardStream {
		saved, err = read(c.interruptibleStdin(ctx))
	} else {
		saved, err = load(inputs[0])
	}
	if err != nil {
		return saved, fmt.Errorf("cannot load the model: %w", err)
	}
	return saved, nil
}

// openModel is openSaved for a model.
func (c *console) openModel(ctx context.Context, output string, inputs ...string) (*modelfile.Model, error) {
	return openSaved(ctx, c, modelfile.Load, modelfile.Read, output, inputs)
}

// pointSummary returns the Gaussian mixture of a model, for work that a predictive cannot do.
func (c *console) pointSummary(model *modelfile.Model, threads int) *mixture.Mixture {
	if _, bayesian := model.Density().(*mixture.Predictive); bayesian {
		c.note("this uses the point summary of the posterior: the model's weights, means and covariances")
	}
	return model.Common().Mixture.WithThreads(threads).(*mixture.Mixture)
}

// warnOf prints the warnings that came with a model.
func (c *console) warnOf(model *modelfile.Model) {
	for _, warning := range model.Common().Warnings {
		if text := warning.Describe(model.Columns); warning.Kind == fit.MissingValues {
			c.note(text)
		} else {
			c.warn(text)
		}
	}
}
