package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
)

// anomalyFlags are the flags of gmm anomaly.
type anomalyFlags struct {
	applyFlags
	heldOut string
	rate    share
}

func newAnomalyCommand(c *console) *cobra.Command {
	f := anomalyFlags{rate: 0.05}
	cmd := &cobra.Command{
		Use:   "anomaly MODEL DATA... --calibrate HELD-OUT",
		Short: "Flag unusual rows, at a chosen rate of false alarms",
		Long: `Write CSV with a row for each row of DATA: its score (minus the log density), its p_value
among the held-out rows, and anomalous (1 or 0).

HELD-OUT must be ordinary rows that the model was not fitted to. A model finds its own
rows more likely than new ones, so a threshold from those gives too many false alarms.`,
		Example: `  gmm fit train.csv -o model.json
  gmm anomaly model.json new.csv --calibrate held-out.csv --rate 0.01`,
		Args: operands("MODEL", "DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), c, args) },
	}
	cmd.Flags().StringVar(&f.heldOut, "calibrate", "", "a `file` of ordinary rows that the model has not seen")
	cmd.Flags().Var(&f.rate, "rate", "the share `P` of ordinary rows that may be flagged")
	f.register(cmd)
	return cmd
}

func (f *anomalyFlags) run(ctx context.Context, c *console, args []string) error {
	if f.heldOut == "" {
		return usagef("--calibrate is missing: give a file of ordinary rows that the model was not fitted to")
	}
	model, err := c.openModel(ctx, f.output, append(slices.Clone(args), f.heldOut)...)
	if err != nil {
		return err
	}
	f.Match = columnsOf(model)
	heldOut, err := f.read(ctx, c, []string{f.heldOut})
	if err != nil {
		return err
	}
	detector, err := mixture.Calibrate(ctx, model.Density().WithThreads(f.Threads), heldOut.X, float64(f.rate))
	if err != nil {
		return fmt.Errorf("%s: %w", f.heldOut, inUserTerms(err, heldOut.Columns, 0))
	}
	if wereFitted(ctx, model.Common(), heldOut.X, f.Threads) {
		c.warn(f.heldOut + " holds the rows that the model was fitted to, so expect more false alarms than --rate")
	}

	seen, flagged := 0, 0
	err = f.apply(ctx, c, args[1:], f.Match, []string{"score", "p_value", "anomalous"}, func(x *mat.Dense) (rowWriter, error) {
		found, err := detector.Detect(ctx, x)
		if err != nil {
			return nil, err
		}
		flags := make([]int, len(found.Anomalous))
		for i, anomalous := range found.Anomalous {
			if seen++; anomalous {
				flags[i], flagged = 1, flagged+1
			}
		}
		return func(w *dataset.Writer, i int) {
			writeFloats(w, found.Score[i], found.PValue[i])
			w.Int(flags[i])
		}, nil
	})
	if err == nil {
		c.note(fmt.Sprintf("%d of %d rows score above the threshold of %.6g", flagged, seen, detector.Threshold()))
	}
	return err
}

// wereFitted recognises the rows of a fit by their number and their log-likelihood.
func wereFitted(ctx context.Context, outcome *fit.Outcome, x *mat.Dense, threads int) bool {
	if n, _ := x.Dims(); float64(n) != outcome.Weight {
		return false
	}
	prediction, err := outcome.Mixture.WithThreads(threads).Predict(ctx, x)
	return err == nil && scalar.EqualWithinRel(floats.Sum(prediction.LogDensity), outcome.LogLikelihood, 1e-9)
}
