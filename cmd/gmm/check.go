package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/summary"
)

func newCheckCommand(c *console) *cobra.Command {
	var f fittedFlags
	cmd := &cobra.Command{
		Use:   "check MODEL DATA...",
		Short: "Compare the rows with tables drawn from their model",
		Long: `Draw tables like DATA from the model's posterior predictive, and give p-values for the
spread, shape and extremes of each column, and for the log density of the rows. A small one
shows something in the data that the model lacks. DATA must be the rows of the fit.`,
		Example: `  gmm check model.json data.csv --figure check.svg`,
	}
	f.addReplicates(cmd, 200)
	addFile(cmd.Flags(), &f.output, drawn, "figure", "draw each column's histogram, with the band of the drawn tables, in this .svg, .png or .pdf `file`")
	c.addTableFlags(cmd.Flags())
	return f.register(c, cmd, func(ctx context.Context, model *modelfile.Model, table *dataset.Table) error {
		finish := c.follow("drawing", &f.settings.Progress)
		check, err := compare.Check(ctx, model.Result, table.X, table.Weights, &f.settings)
		if finish(); err != nil {
			return err
		}
		if err := c.reportOnly("check", summary.Check(check, f.Match)); err != nil {
			return err
		}
		return c.saveFigure(f.output, func() (*figure.Figure, error) { return drawCheck(c, check, f.Match) })
	})
}

// drawCheck draws a panel for each column, or for those that fit worst if they are many.
func drawCheck(c *console, check *compare.PredictiveCheck, columns []string) (*figure.Figure, error) {
	const mostPanels = 12
	var panels []figure.Panel
	for _, j := range check.Worst(mostPanels) {
		h := check.Histograms[j]
		data, band := figure.Series{Name: "data", X: h.Centres}, figure.Series{Name: fmt.Sprintf("%.4g%% of drawn tables", 100*check.Level), X: h.Centres}
		for _, share := range h.Shares {
			data.Y, band.Y = append(data.Y, share.Estimate), append(band.Y, (share.Low+share.High)/2)
			band.Low, band.High = append(band.Low, share.Low), append(band.High, share.High)
		}
		panels = append(panels, figure.Panel{X: figure.Axis{Label: columns[j]}, Y: figure.Axis{Label: "share of rows"}, Series: []figure.Series{band, data}})
	}
	if len(panels) < len(columns) {
		c.note(fmt.Sprintf("the figure has the %d columns that fit worst, of %d", len(panels), len(columns)))
	}
	return figure.Lines(panels...)
}
