package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
)

// anomalyFlags are the flags of gmm anomaly.
type anomalyFlags struct {
	applyFlags
	heldOut, save string
	rate          float64
	explain       bool
}

func newAnomalyCommand(c *console) *cobra.Command {
	f := anomalyFlags{rate: 0.05}
	cmd := &cobra.Command{
		Use:   "anomaly MODEL [DATA...] --calibrate HELD-OUT",
		Short: "Flag unusual rows, at a chosen rate of false alarms",
		Long: `Write CSV with a row for each row of DATA: its score (minus the log density), its p_value
among the held-out rows, and anomalous (1 or 0). A row with gaps is compared with them on
the columns that it has, so rank rows by p_value.

HELD-OUT must be ordinary rows that the model was not fitted to. A model finds its own
rows more likely than new ones, so a threshold from those gives too many false alarms.
A model that --save wrote holds those rows and the rate, and needs no --calibrate.`,
		Example: `  gmm anomaly model.json new.csv --calibrate held-out.csv --rate 0.01
  gmm anomaly model.json --calibrate held-out.csv --save calibrated.json
  gmm anomaly calibrated.json new.csv --explain`,
		RunE: f.onModel(c, f.run),
	}
	flags := cmd.Flags()
	addFile(flags, &f.heldOut, read, "calibrate", "a `file` of ordinary rows that the model has not seen")
	flags.Var(share(&f.rate), "rate", "the share `P` of ordinary rows that may be flagged")
	flags.BoolVar(&f.explain, "explain", false, "add the column that is most out of line given the others, and its expected value")
	addFile(flags, &f.save, written, "save", "write the model, with the held-out rows and the rate, to this `file`")
	f.register(cmd)
	return cmd
}

func (f *anomalyFlags) run(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
	switch {
	case len(paths) == 0 && f.save == "":
		return usagef("DATA is missing")
	case len(paths) == 0 && (f.explain || f.output != "" || f.Keep != nil):
		return usagef("--explain, --keep and -o apply to DATA, and there is none")
	case len(paths) > 0 && f.save == standardStream && !isFile(f.output):
		return usagef("--save and the flags of the rows cannot both go to standard output")
	}
	detector, err := f.calibrate(ctx, c, model)
	if err == nil && len(paths) > 0 {
		err = f.detect(ctx, c, model, detector, paths)
	}
	if err != nil || f.save == "" {
		return err
	}
	n, _ := model.Calibration.HeldOut.Dims()
	c.note(fmt.Sprintf("the saved model holds the %s themselves", english.Count(n, "held-out row")))
	return c.output(f.save, model.Write)
}

// calibrate brings a model's calibration up to date with the flags, and returns its detector.
func (f *anomalyFlags) calibrate(ctx context.Context, c *console, model *modelfile.Model) (*mixture.Detector, error) {
	switch {
	case model.Calibration == nil && f.heldOut == "":
		return nil, usagef("--calibrate is missing: give a file of ordinary rows that the model was not fitted to")
	case model.Calibration == nil:
		model.Calibration = &modelfile.Calibration{Rate: f.rate}
	case c.flags.Changed("rate"):
		model.Calibration.Rate = f.rate
	}
	calibration, source := model.Calibration, "the model's calibration"
	if f.heldOut != "" {
		heldOut, err := f.read(ctx, c, []string{f.heldOut})
		if err != nil {
			return nil, err
		}
		calibration.HeldOut, source = heldOut.X, f.heldOut
	}
	detector, err := mixture.Calibrate(ctx, model.Density().WithThreads(f.Threads), calibration.HeldOut, calibration.Rate)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, rows.Locate(err, f.Match, 0))
	}
	if wereFitted(ctx, model, calibration.HeldOut, f.Threads) {
		c.warn(source + " holds the rows that the model was fitted to, so expect more false alarms than --rate")
	}
	return detector, nil
}

// detect writes the answer to each row.
func (f *anomalyFlags) detect(ctx context.Context, c *console, model *modelfile.Model, detector *mixture.Detector, paths []string) error {
	header := []string{"score", "p_value", "anomalous"}
	explainer, err := mixture.Compose(model.Density().WithThreads(f.Threads))
	if err != nil {
		return err
	}
	if f.explain {
		header = append(header, "column", "expected")
	}
	seen, flagged, gaps := 0, 0, false
	err = f.apply(ctx, c, paths, header, func(batch *dataset.Table) (rowWriter, error) {
		found, err := detector.Detect(ctx, batch.X)
		var why *mixture.Explanation
		if err == nil && f.explain {
			why, err = explainer.Explain(ctx, batch.X)
		}
		if err != nil {
			return nil, err
		}
		for i, anomalous := range found.Anomalous {
			seen, flagged, gaps = seen+1, flagged+lists.OneIf(anomalous), gaps || floats.HasNaN(batch.X.RawRowView(i))
		}
		return func(w *dataset.Writer, i int) {
			writeFloats(w, found.Score[i], found.PValue[i])
			w.Int(lists.OneIf(found.Anomalous[i]))
			switch {
			case why == nil:
			case why.Column[i] < 0:
				w.Text("")
				w.Text("")
			default:
				w.Text(f.Match[why.Column[i]])
				writeValue(w, f.Levels, why.Column[i], why.Expected[i])
			}
		}, nil
	})
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%d of %d rows score above the threshold of %.6g", flagged, seen, detector.Threshold())
	if gaps {
		text += ", or above that for their own pattern of gaps"
	}
	c.note(text)
	return nil
}

// wereFitted recognises the rows of a fit by their number and their log-likelihood.
func wereFitted(ctx context.Context, model *modelfile.Model, x *mat.Dense, threads int) bool {
	outcome := model.Common()
	if n, _ := x.Dims(); float64(n) != outcome.Weight {
		return false
	}
	var density mixture.Density = outcome.Mixture
	if model.Composite() != nil {
		density = model.Density()
	}
	prediction, err := density.WithThreads(threads).Predict(ctx, x)
	return err == nil && scalar.EqualWithinRel(floats.Sum(prediction.LogDensity), outcome.LogLikelihood, 1e-9)
}
