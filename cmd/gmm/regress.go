package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/modelfile"
)

// regressFlags are the flags of gmm regress.
type regressFlags struct {
	applyFlags
	targets, predictors []string
	level               float64
}

func newRegressCommand(c *console) *cobra.Command {
	f := regressFlags{level: 0.95}
	cmd := &cobra.Command{
		Use:   "regress MODEL DATA... --target COLUMNS",
		Short: "Predict some columns from the others",
		Long: `Write CSV with a row for each row of DATA. For each target NAME it has NAME_mean, NAME_sd,
and the ends NAME_lower and NAME_upper of a prediction interval, all given the predictors.
The interval's ends are quantiles of the conditional mixture. DATA needs only the predictors.

For a categorical target it has NAME_level, the most probable, and NAME_probability.`,
		Example: `  gmm regress model.json new.csv --target waiting
  gmm regress model.json new.csv --target price --predictors area,age --level 0.9`,
		PreRunE: needing("target", "say which columns to predict"),
		RunE:    f.onModel(c, f.run),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.targets, "target", nil, "the `columns` to predict")
	flags.StringSliceVar(&f.predictors, "predictors", nil, "the `columns` to predict from (default: all the others)")
	flags.Var(share(&f.level), "level", "the probability `P` that an interval holds")
	f.register(cmd)
	return cmd
}

func (f *regressFlags) run(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
	predictors, targets, err := f.roles()
	if err != nil {
		return err
	}
	m, err := c.conditionable(model, f.Threads)
	if err != nil {
		return err
	}
	names, levels := f.Match, f.Levels
	var header []string
	for _, j := range targets {
		if name := names[j]; len(levels[j]) > 0 {
			header = append(header, name+"_level", name+"_probability")
		} else {
			header = append(header, name+"_mean", name+"_sd", name+"_lower", name+"_upper")
		}
	}
	f.Match, f.Levels = lists.Pick(names, predictors), lists.Pick(levels, predictors)
	return f.apply(ctx, c, paths, header, func(batch *dataset.Table) (rowWriter, error) {
		r, err := m.Regress(ctx, batch.X, predictors, targets, f.level)
		return func(w *dataset.Writer, i int) {
			for t, j := range targets {
				writeValue(w, levels, j, r.Mean.At(i, t))
				if probabilities := r.Levels[t]; probabilities != nil {
					w.Float(probabilities.At(i, int(r.Mean.At(i, t))))
				} else {
					writeFloats(w, r.StdDev.At(i, t), r.Lower.At(i, t), r.Upper.At(i, t))
				}
			}
		}, err
	})
}

// roles returns the places of the predictors and of the targets among the model's columns.
func (f *regressFlags) roles() (predictors, targets []int, err error) {
	if targets, err = findColumns(f.Match, "--target", f.targets); err != nil {
		return nil, nil, err
	}
	if predictors, err = findColumns(f.Match, "--predictors", f.predictors); err != nil {
		return nil, nil, err
	}
	if predictors == nil {
		predictors = otherColumns(len(f.Match), targets)
	}
	switch {
	case predictors == nil:
		err = errors.New("--target names every column, which leaves none to predict from")
	case slices.ContainsFunc(predictors, func(j int) bool { return slices.Contains(targets, j) }):
		err = usagef("a column is named both by --target and by --predictors")
	}
	return predictors, targets, err
}
