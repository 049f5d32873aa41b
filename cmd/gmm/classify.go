package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

func newClassifyCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "classify train|validate|predict",
		Short: "Tell labelled classes apart, with a mixture for each",
		Long: `Classify rows by Bayes' rule, with one Bayesian mixture for each class. The classes share
a prior, whose strength is chosen by leave-one-out prediction, so there is nothing to tune.`,
		Example: `  gmm classify validate iris.csv --label species
  gmm classify train iris.csv --label species -o classifier.json
  gmm classify predict classifier.json new.csv`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("say what to do: train, validate or predict") },
	}
	cmd.AddCommand(newTrainCommand(c), newValidateCommand(c), newClassifyPredictCommand(c))
	return cmd
}

// trainFlags are those of the commands that train a classifier.
type trainFlags struct {
	dataFlags
	settings classify.Settings
	priors   []string
}

// register adds the flags to a command, after its own, and has it call work with the rows.
func (f *trainFlags) register(c *console, cmd *cobra.Command, work func(context.Context, *dataset.Table) error) *cobra.Command {
	flags := cmd.Flags()
	flags.VarP(count(&f.settings.MaxComponents, 1, rows.MaxComponents), "components", "k", "at most `N` components for each class (default: the data decide)")
	flags.StringVar((*string)(&f.settings.Covariance), "covariance", "", "the `structure`: full, diag or low-rank (default: full, or low-rank for a very wide table)")
	flags.StringSliceVar(&f.priors, "class-priors", nil, "equal, or `CLASS=P,...` for every class (default: their shares of the rows)")
	addSeed(flags, &f.settings.Seed)
	addThreads(flags, &f.settings.Threads)
	c.addJSONFlag(flags)
	f.add(flags, "which is to be predicted (required)", true)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		table, err := f.load(cmd.Context(), c, paths)
		if err != nil {
			return err
		}
		return rows.Locate(work(cmd.Context(), table), table.Columns, 0)
	}
	return cmd
}

// load checks the flags, reads the rows, and completes the settings.
func (f *trainFlags) load(ctx context.Context, c *console, paths []string) (table *dataset.Table, err error) {
	if f.Label == "" {
		return nil, usagef("--label is missing: name the column of classes")
	}
	if structure, err := mixture.ParseStructure(f.settings.Covariance.String()); f.settings.Covariance != mixture.LowRankStructure &&
		(err != nil || structure.Code() != mixture.Full.Code() && structure.Code() != mixture.Diagonal.Code()) {
		return nil, usagef("--covariance %s is not supported by the classifier: use full, diag or low-rank", f.settings.Covariance)
	}
	equal := slices.Equal(f.priors, []string{"equal"})
	if f.priors != nil && !equal {
		if f.settings.Priors, err = parseClassPriors(f.priors); err != nil {
			return nil, err
		}
	}
	f.Threads = f.settings.Threads
	if table, err = f.read(ctx, c, paths); err == nil && equal {
		f.settings.Priors = equalPriors(table)
	}
	return table, err
}

func parseClassPriors(items []string) (map[string]float64, error) {
	priors := map[string]float64{}
	for _, item := range items {
		i := strings.LastIndexByte(item, '=') // a class may have one too
		prior, err := parseFinite(item[i+1:])
		class := item[:max(i, 0)]
		if err != nil || class == "" || prior <= 0 || priors[class] != 0 {
			return nil, usagef("--class-priors has %q: want equal, or CLASS=P once for each class, with P above 0", item)
		}
		priors[class] = prior
	}
	return priors, nil
}

func equalPriors(table *dataset.Table) map[string]float64 {
	priors := map[string]float64{}
	for i, class := range table.Labels {
		if table.Weights == nil || table.Weights[i] > 0 {
			priors[class] = 1
		}
	}
	return priors
}

func newTrainCommand(c *console) *cobra.Command {
	var f trainFlags
	var output string
	cmd := &cobra.Command{
		Use:     "train DATA... --label COLUMN [-o CLASSIFIER.json]",
		Short:   "Train a classifier and print a summary",
		Example: "  gmm classify train iris.csv --label species -o classifier.json",
	}
	addFile(cmd.Flags(), &output, written, "output", "save the classifier to this `file`; - prints it in place of the summary")
	return f.register(c, cmd, func(ctx context.Context, table *dataset.Table) error {
		bar := c.progress("training")
		result, err := classify.Fit(ctx, table.X, table.Labels, table.Weights, &f.settings)
		if bar.finish(); err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			c.note(warning.Describe(table.Columns))
		}
		if err := c.save(output, modelfile.Classifier{Classifier: result.Classifier, Columns: table.Columns, Missing: f.Missing}.Write); err != nil {
			return err
		}
		return c.reportOnly("classes", summary.Classifier(result))
	})
}

func newValidateCommand(c *console) *cobra.Command {
	var f trainFlags
	var folds int
	cmd := &cobra.Command{
		Use:   "validate DATA... --label COLUMN",
		Short: "Estimate the accuracy by cross-validation",
		Long: `Deal the rows of each class at random into folds, and classify each fold by a classifier
that is trained on the others. Print the accuracy, and which classes were taken for which.`,
		Example: "  gmm classify validate iris.csv --label species --folds 5 --seed 2",
	}
	cmd.Flags().Var(count(&folds, 2, math.MaxInt32), "folds", fmt.Sprintf("use `N` folds (default %d)", classify.DefaultFolds))
	return f.register(c, cmd, func(ctx context.Context, table *dataset.Table) error {
		bar := c.progress("cross-validating")
		v, err := classify.CrossValidate(ctx, table.X, table.Labels, table.Weights, folds, &f.settings)
		if bar.finish(); err != nil {
			return err
		}
		return c.reportOnly("validation", summary.Validation(v))
	})
}

func newClassifyPredictCommand(c *console) *cobra.Command {
	var f applyFlags
	var probabilities bool
	cmd := &cobra.Command{
		Use:   "predict CLASSIFIER DATA...",
		Short: "Classify rows",
		Long: `Write CSV with a row for each row of DATA: its most probable class, the probability of
that class, and the log density, which is low for a row that is unlike every class.
Columns are matched by name, and missing values are integrated out.`,
		Example: "  gmm classify predict classifier.json new.csv --probabilities",
		RunE: func(cmd *cobra.Command, args []string) error {
			saved, err := openSaved(c, args[0], modelfile.LoadClassifier, modelfile.ReadClassifier)
			if err != nil {
				return err
			}
			classifier, classes := saved.WithThreads(f.Threads), saved.Classes()
			if f.Match = saved.Columns; f.Match == nil {
				f.Match = dataset.DefaultNames(saved.Dim())
			}
			f.addMissing(saved.Missing)
			header := []string{"class", "probability", "log_density"}
			for k := 0; probabilities && k < len(classes); k++ {
				header = append(header, "probability_"+classes[k].Name)
			}
			return f.apply(cmd.Context(), c, args[1:], header, func(batch *dataset.Table) (rowWriter, error) {
				p, err := classifier.Predict(cmd.Context(), batch.X)
				return func(w *dataset.Writer, i int) {
					w.Text(classes[p.Class[i]].Name)
					writeFloats(w, p.Probabilities.At(i, p.Class[i]), p.LogDensity[i])
					if probabilities {
						writeFloats(w, p.Probabilities.RawRowView(i)...)
					}
				}, err
			})
		},
	}
	cmd.Flags().BoolVar(&probabilities, "probabilities", false, "add the probability of every class")
	f.register(cmd)
	return cmd
}
