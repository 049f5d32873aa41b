package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

// relateFlags are the flags of gmm relate.
type relateFlags struct {
	dataFlags
	settings          compare.RelateSettings
	with, categorical []string
}

func newRelateCommand(c *console) *cobra.Command {
	var f relateFlags
	cmd := &cobra.Command{
		Use:   "relate MODEL DATA... --with COLUMNS",
		Short: "Compare the clusters in other variables",
		Long: `Give each cluster's mean of columns that the model was not fitted to, or its shares of their
levels, with intervals and a test. Comparing the rows by their labels would hide part of any
difference, since some labels are wrong. The BCH method corrects for that.`,
		Example: `  gmm relate model.json survey.csv --with income,region
  gmm relate model.json survey.csv --categorical grade --csv grades.csv`,
		PreRunE: f.check,
		RunE:    f.onModel(c, f.run),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.with, "with", nil, "the `columns` to compare: numbers, or text as categories")
	flags.StringSliceVar(&f.categorical, "categorical", nil, "also compare these `columns`, with their numbers as categories")
	flags.Var(share(&f.settings.Level), "level", "the `confidence` of the intervals (default 0.95)")
	c.addTableFlags(flags)
	addThreads(flags, &f.Threads)
	f.addForModel(flags, true)
	addControl(flags, "weights-are", &f.settings.Weighting)
	endSection(flags, "Input")
	return cmd
}

func (f *relateFlags) check(_ *cobra.Command, args []string) error {
	switch {
	case f.with == nil && f.categorical == nil:
		return usagef("--with is missing: name the columns in which to compare the clusters")
	case slices.Contains(args[1:], standardStream):
		return usagef("relate reads DATA twice, which standard input does not support; give a file")
	case f.settings.Weighting != "" && f.Weights == "":
		return usagef("--weights-are needs --weights")
	}
	return nil
}

func (f *relateFlags) run(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
	variables, err := f.variables(ctx, c, paths)
	if err != nil {
		return err
	}
	table, err := f.read(ctx, c, paths)
	if err != nil {
		return err
	}
	for _, v := range variables {
		if _, err := findNames(slices.Concat(f.Match, f.Columns), []string{v.Name}, false); err == nil {
			return fmt.Errorf("the clusters were made from %q, so they differ in it by construction; gmm show gives their means", v.Name)
		}
	}
	relations, err := compare.Relate(ctx, model.Density().WithThreads(f.Threads), table.X, table.Weights, variables, &f.settings)
	if err != nil {
		return rows.Locate(err, table.Columns, 0)
	}
	return c.reportOnly("relations", summary.Relations(relations, model))
}

// variables reads the columns of --with and of --categorical.
func (f *relateFlags) variables(ctx context.Context, c *console, paths []string) (variables []compare.Variable, _ error) {
	named, coded := f.dataFlags, f.dataFlags
	named.Columns, named.TextAsCategories = slices.DeleteFunc(slices.Clone(f.with), func(name string) bool { return slices.Contains(f.categorical, name) }), true
	coded.Columns, coded.Categorical = f.categorical, f.categorical
	for _, input := range []dataFlags{named, coded} {
		if len(input.Columns) == 0 {
			continue
		}
		input.Weights, input.Ignore, input.Match, input.Levels = "", nil, nil, nil
		table, err := input.read(ctx, c, paths)
		if err != nil {
			return nil, err
		}
		for j, name := range table.Columns {
			v := compare.Variable{Name: name, Values: mat.Col(nil, j, table.X)}
			if table.Levels != nil {
				v.Levels = table.Levels[j]
			}
			variables = append(variables, v)
		}
	}
	return variables, nil
}
