package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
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
		PreRunE: f.check,
		RunE:    f.onModel(c, f.run),
	}
	flags := cmd.Flags()
	addFile(flags, &f.output, drawn, "output", "the .svg, .png or .pdf `file` to write")
	flags.StringVar(&f.kind, "kind", "", "`what` to draw: "+strings.Join(plotKinds, ", "))
	flags.StringSliceVar(&f.axes, "axes", nil, "the model's `columns` to draw (default: all, or the first)")
	flags.StringVar(&f.title, "title", "", "the `text` above the figure")
	f.addForModel(flags, true)
	return cmd
}

func (f *plotFlags) check(_ *cobra.Command, _ []string) error {
	switch {
	case f.output == "":
		return usagef("-o is missing: name a .svg, .png or .pdf file")
	case f.kind != "" && !slices.Contains(plotKinds, f.kind):
		return usagef("unknown --kind %q: choose from %s", f.kind, strings.Join(plotKinds, ", "))
	case f.axes != nil && (f.kind == "pca" || f.kind == "separation" || f.kind == "trace" || f.kind == "tree"):
		return usagef("--axes does not apply to --kind %s", f.kind)
	}
	return nil
}

func (f *plotFlags) run(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
	return c.saveFigure(f.output, func() (*figure.Figure, error) {
		picture, err := f.draw(ctx, c, model, paths)
		if err == nil {
			picture.Title = cmp.Or(f.title, picture.Title)
		}
		return picture, cmp.Or(err, ctx.Err())
	})
}

func (f *plotFlags) draw(ctx context.Context, c *console, model *modelfile.Model, paths []string) (*figure.Figure, error) {
	if len(paths) > 0 && (f.kind == "trace" || f.kind == "tree") {
		c.note("the " + f.kind + " is in the model, so DATA is not read")
	}
	outcome := model.Common()
	switch grouped, _ := model.Result.(*auto.Result); {
	case f.kind == "trace" && len(outcome.Trace) == 0:
		return nil, errors.New("the model has no trace")
	case f.kind == "trace":
		return figure.Trace(objectiveOf(model.Result), outcome.Trace, outcome.Moves)
	case f.kind == "tree" && grouped == nil:
		return nil, errors.New("the model has no tree: fit it by the method auto, or with --group")
	case f.kind == "tree":
		return figure.Tree(grouped.Tree, grouped.Clusters)
	}
	axes, err := findColumns(f.Match, "--axes", f.axes)
	if err != nil {
		return nil, err
	}
	data := figure.Data{Names: f.Match, Clusters: model.Names, Density: model.Composite()}
	if n := len(f.Columns); n > 0 && n != len(data.Names) {
		return nil, usagef("--columns must stand for all %d of the model's; to draw only some, use --axes", len(data.Names))
	}
	if len(paths) > 0 {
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
func objectiveOf(result fit.Result) string {
	if grouped, ok := result.(*auto.Result); ok {
		return objectiveOf(grouped.Components)
	}
	if r, ok := result.(*vb.Result); ok && r.ELBO.LogHyperprior != 0 {
		return "ELBO + log hyperprior"
	}
	record, _ := method.Lookup(result.Common().Method)
	return cmp.Or(record.Objective, "objective")
}
