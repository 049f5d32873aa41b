package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/vb"
)

var plotKinds = []string{"clusters", "contours", "boundaries", "histogram", "pairs", "pca", "separation", "profile", "trace", "tree"}

// plotFlags are the flags of gmm plot.
type plotFlags struct {
	dataFlags
	output, kind, title string
	axes                []string
}

func newPlotCommand(c *console) *cobra.Command {
	var f plotFlags
	cmd := &cobra.Command{
		Use:   "plot MODEL [DATA...] -o FILE",
		Short: "Draw a model with its data",
		Long: `Draw a model, over the rows of DATA if there is any. The ending of FILE picks the format.

Kinds:
  clusters     rows coloured by responsibility, with 1, 2 and 3 sigma ellipses
  contours     the density
  boundaries   the region in which each cluster is the most probable
  histogram    one column, under the density of each component
  pairs        the clusters in every pair of columns
  pca          the clusters on the first two principal components
  separation   low-rank clusters in the plane that parts them best
  profile      each cluster's standardised means across the columns, with intervals
  trace        the objective after each iteration, with the moves marked
  tree         how the components are grouped into clusters

By default the number of columns picks histogram (1), clusters (2), pairs (up to 5), and
then pca or separation.`,
		Example: `  gmm plot model.json data.csv -o fit.svg
  gmm plot model.json data.csv --kind contours --axes petal_length,petal_width -o density.pdf
  gmm plot model.json --kind trace -o trace.png`,
		Args: operands("MODEL", "[DATA...]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flag := givenIn(cmd.Flags(), "Input"); flag != "" && len(args) == 1 {
				return usagef("--%s applies to DATA, and there is none", flag)
			}
			return f.run(cmd.Context(), c, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the .svg, .png or .pdf `file` to write")
	flags.StringVar(&f.kind, "kind", "", "`what` to draw: "+strings.Join(plotKinds, ", "))
	flags.StringSliceVar(&f.axes, "axes", nil, "the model's `columns` to draw (default: all, or the first)")
	flags.StringVar(&f.title, "title", "", "the `text` above the figure")
	endSection(flags, "Flags")
	f.addWeights(flags)
	f.addForModel(flags)
	endSection(flags, "Input")
	return cmd
}

func (f *plotFlags) run(ctx context.Context, c *console, args []string) error {
	format, err := figure.FormatOf(f.output)
	switch {
	case f.output == "":
		return usagef("-o is missing: name a .svg, .png or .pdf file")
	case err != nil:
		return usage(err)
	case f.kind != "" && !slices.Contains(plotKinds, f.kind):
		return usagef("unknown --kind %q: choose from %s", f.kind, strings.Join(plotKinds, ", "))
	case f.axes != nil && (f.kind == "pca" || f.kind == "separation" || f.kind == "trace" || f.kind == "tree"):
		return usagef("--axes does not apply to --kind %s", f.kind)
	}
	model, err := c.openModel(ctx, f.output, args...)
	if err != nil {
		return err
	}
	drawn, err := f.draw(ctx, c, model, args[1:])
	if err != nil {
		return err
	}
	drawn.Title = cmp.Or(f.title, drawn.Title)
	return c.output(f.output, func(w io.Writer) error { return cmp.Or(drawn.Encode(w, format), ctx.Err()) })
}

func (f *plotFlags) draw(ctx context.Context, c *console, model *modelfile.Model, paths []string) (*figure.Figure, error) {
	outcome := model.Common()
	if f.kind == "trace" {
		if len(outcome.Trace) == 0 {
			return nil, errors.New("the model has no trace")
		}
		if len(paths) > 0 {
			c.note("the trace is in the model, so DATA is not read")
		}
		return figure.Trace(objectiveOf(model), outcome.Trace, outcome.Moves)
	}
	if f.kind == "tree" {
		grouped, ok := model.Result.(*auto.Result)
		if !ok {
			return nil, errors.New("the model has no tree: fit it by the method auto, or with --group")
		}
		if len(paths) > 0 {
			c.note("the tree is in the model, so DATA is not read")
		}

		return figure.Tree(grouped.Tree, grouped.Clusters)
	}
	axes, err := findColumns(model, "--axes", f.axes)
	if err != nil {
		return nil, err
	}
	data := figure.Data{Names: model.ColumnNames(), Clusters: model.Names, Density: model.Composite()}
	if n := len(f.Columns); n > 0 && n != len(data.Names) {
		return nil, usagef("--columns must stand for all %d of the model's; to draw only some, use --axes", len(data.Names))
	}
	if len(paths) > 0 {
		f.readFor(model)
		table, err := f.read(ctx, c, paths)
		if err != nil {
			return nil, err
		}
		data.X, data.Weights = table.X, table.Weights
	}
	if f.kind == "profile" {
		return drawProfiles(ctx, c, model, data, axes)
	}
	numeric := lists.UpTo(outcome.Mixture.Dim())
	if data.Density != nil {
		columns := data.Density.Parts().Encoding.Columns()
		numeric = slices.DeleteFunc(numeric, func(j int) bool { return columns[j].IsCategorical() })
	}
	return drawMixture(ctx, f.kind, outcome.Mixture, data, axes, numeric)
}

func drawMixture(ctx context.Context, kind string, m *mixture.Mixture, data figure.Data, axes, numeric []int) (*figure.Figure, error) {
	if kind == "" && axes != nil {
		kind = []string{"histogram", "clusters", "pairs"}[min(len(axes), 3)-1]
	}
	needed := 2
	switch kind {
	case "":
		return figure.Model(ctx, m, data)
	case "pca":
		return figure.PrincipalComponents(ctx, m, data)
	case "separation":
		return figure.Separation(ctx, m, data)
	case "pairs":
		return figure.Pairs(ctx, m, data, axes...)
	case "histogram":
		needed = 1
	}
	switch {
	case len(numeric) < needed:
		return nil, fmt.Errorf("--kind %s needs %s, and the model has %d", kind, english.Count(needed, "numeric column"), len(numeric))
	case axes == nil:
		axes = numeric
	case len(axes) != needed:
		return nil, usagef("--kind %s takes %s in --axes", kind, english.Count(needed, "column"))
	}
	switch kind {
	case "histogram":
		return figure.Histogram(m, data, axes[0])
	case "contours":
		return figure.Contours(ctx, m, data, axes[0], axes[1])
	case "boundaries":
		return figure.Boundaries(ctx, m, data, axes[0], axes[1])
	}
	return figure.Clusters(ctx, m, data, axes[0], axes[1])
}

// objectiveOf names what a model's trace follows.
func objectiveOf(model *modelfile.Model) string {
	if grouped, ok := model.Result.(*auto.Result); ok {
		return objectiveOf(&modelfile.Model{Result: grouped.Components})
	}
	if r, ok := model.Result.(*vb.Result); ok && r.ELBO.LogHyperprior != 0 {
		return "ELBO + log hyperprior"
	}
	record, _ := method.Lookup(model.Common().Method)
	return cmp.Or(record.Objective, "objective")
}
