package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
)

func newMarginalCommand(c *console) *cobra.Command {
	var columns []string
	var output string
	cmd := &cobra.Command{
		Use:     "marginal MODEL --columns COLUMNS",
		Short:   "Make the model of some of the columns",
		Long:    "Write the model of the listed columns, in that order, with the others integrated out.",
		Example: "  gmm marginal model.json --columns petal_length,petal_width -o petals.json",
		PreRunE: needing("columns", "say which columns to keep"),
		RunE: c.onModel(func(_ context.Context, c *console, model *modelfile.Model, _ []string) error {
			return c.derive(model, output, "--columns", columns, func(m *mixture.Composite, kept []int) (*mixture.Composite, []int, error) {
				marginal, err := m.Marginal(kept...)
				return marginal, kept, err
			})
		}),
	}
	cmd.Flags().StringSliceVar(&columns, "columns", nil, "the `columns` to keep")
	addOutput(cmd.Flags(), &output)
	return cmd
}

func newConditionalCommand(c *console) *cobra.Command {
	var given []string
	var output string
	cmd := &cobra.Command{
		Use:   "conditional MODEL --given COLUMN=VALUE,...",
		Short: "Make the model of the other columns, given some",
		Long: `Write the model of the other columns, given that the listed ones have the listed values.
Clusters keep their numbers. For many rows of values, use gmm regress.`,
		Example: `  gmm conditional model.json --given eruptions=4.5 -o after-long.json
  gmm conditional model.json --given age=40,height=1.8 | gmm sample - -n 100`,
		PreRunE: needing("given", "say which values are known, as COLUMN=VALUE"),
		RunE: c.onModel(func(_ context.Context, c *console, model *modelfile.Model, _ []string) error {
			columns, texts, err := splitGiven(given)
			if err != nil {
				return err
			}
			return c.derive(model, output, "--given", columns, func(m *mixture.Composite, known []int) (*mixture.Composite, []int, error) {
				values, err := parseGiven(lists.Pick(m.Parts().Encoding.Columns(), known), columns, texts)
				if err != nil {
					return nil, nil, err
				}
				conditional, err := m.Conditional(known, values)
				return conditional, otherColumns(m.Dim(), known), err
			})
		}),
	}
	cmd.Flags().StringSliceVar(&given, "given", nil, "the known values, each as `COLUMN=VALUE`")
	addOutput(cmd.Flags(), &output)
	return cmd
}

func splitGiven(given []string) (names, texts []string, _ error) {
	for _, item := range given {
		i := strings.LastIndexByte(item, '=')
		if i < 1 {
			return nil, nil, usagef("--given %q is not COLUMN=VALUE: it needs a name and an equals sign", item)
		}
		if j := strings.LastIndexByte(item[:i], '='); j > 0 && strings.ContainsAny(item[i-1:i], "<>") { // a level such as <=50K
			i = j
		}
		names, texts = append(names, item[:i]), append(texts, item[i+1:])
	}
	return names, texts, nil
}

// parseGiven reads the value of each named column: a number, or one of its levels.
func parseGiven(columns []mixture.Column, names, texts []string) (values []float64, _ error) {
	for i, text := range texts {
		value, err := parseFinite(text)
		if levels := columns[i].Levels; len(levels) > 0 {
			if value = float64(slices.Index(levels, text)); value < 0 {
				return nil, fmt.Errorf("--given: column %q has no level %q; its levels are %s", names[i], text, english.List(levels))
			}
		} else if err != nil {
			return nil, usagef("--given %q is not COLUMN=VALUE: %w", names[i]+"="+text, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// A derivation makes a mixture from another and some of its columns. It also returns the
// columns of the old mixture that the new one has.
type derivation func(m *mixture.Composite, columns []int) (*mixture.Composite, []int, error)

// derive writes the model that follows from a saved one and the columns that a flag lists.
func (c *console) derive(model *modelfile.Model, output, flag string, listed []string, derive derivation) error {
	columns, err := findColumns(model.ColumnNames(), flag, listed)
	if err != nil {
		return err
	}
	whole, err := c.conditionable(model, 0)
	if err != nil {
		return err
	}
	m, kept, err := derive(whole, columns)
	if err != nil {
		return rows.Locate(err, lists.Pick(model.ColumnNames(), columns), 0)
	}
	derived, err := modelfile.Of(m, lists.Pick(model.ColumnNames(), kept))
	if err != nil {
		return err
	}
	derived.Names, derived.Missing = model.Names, model.Missing
	return c.output(output, derived.Write)
}
