package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

// selectFlags are the flags of gmm select.
type selectFlags struct {
	spec     specFlags
	data     dataFlags
	settings compare.BootstrapSettings

	method                 string
	components, structures []string
	all                    bool

	test, stability, intervals bool
	output, figure             string
	identity                   identityFlags
}

func newSelectCommand(c *console) *cobra.Command {
	var f selectFlags
	cmd := &cobra.Command{
		Use:   "select DATA... [-o MODEL.json]",
		Short: "Rank models over K and covariance structure",
		Long: `Fit every number of components under every covariance structure, and rank the fits.
A collapsed fit is shown but never chosen, and a failed one is shown with its reason.

Criteria:
  bic, aic, icl   for mle, map and cem; lower is better (default: bic)
  elbo            for vb and dpmm; higher is better (default)
  cv              the log density of held-out rows; higher is better
  silhouette      how well the clusters stand apart; higher is better`,
		Example: `  gmm select data.csv -o best.json --figure bic.svg
  gmm select data.csv -k 2-12 --covariance full,tied --criterion icl
  gmm select data.csv --csv table.csv
  gmm select data.csv --method vb
  gmm select data.csv --test --stability --intervals`,
		RunE: c.on(f.run),
	}
	f.register(c, cmd.Flags())
	return cmd
}

func (f *selectFlags) register(c *console, flags *pflag.FlagSet) {
	s := &f.settings
	flags.StringVar(&f.method, "method", method.MLE, "`name` of the method: mle, map, cem, vb, dpmm")
	flags.StringSliceVarP(&f.components, "components", "k", nil, "the `numbers` of components, as 2-12 or 2,4,8; a lone N means 1-N (default 1-9)")
	flags.StringSliceVar(&f.structures, "covariance", nil, "the `structures`, such as full,tied,VEV (default: all that the method has)")
	flags.IntSliceVar(&s.Ranks, "rank", nil, "low-rank covariances of each of these `ranks`, such as 2,5,10")
	borrowFlags(flags, f.spec.addModel, "prior", "concentration", "concentration-prior", "noise")
	endSection(flags, "The models")

	flags.StringVar((*string)(&s.Criterion), "criterion", "", "the `name` of the score that chooses (default: bic, or elbo)")
	flags.Var(count(&s.Folds, 2, compare.MaxFolds), "folds", "cross-validate in `N` parts (default 5)")
	flags.BoolVar(&s.NoCrossValidation, "no-cv", false, "leave out cross-validation")
	flags.BoolVar(&s.NoSilhouette, "no-silhouette", false, "leave out the silhouette")
	endSection(flags, "The scores")

	flags.BoolVar(&s.Thorough, "thorough", false, "fit each model by itself, as gmm fit would; the next six flags imply it")
	borrowFlags(flags, f.spec.addSearch, "textbook", "without", "start-method", "max-iter", "tol", "restarts", "seed", "threads")
	for _, o := range new(fit.Control).Options() { // and any other that the settings' Control carries to each fit
		if o.HasText() && !o.Unsaved && flags.Lookup(o.Name) == nil {
			addOption(flags, &optionFlag{Option: o}, o.Help)
		}
	}
	endSection(flags, "The search")

	flags.BoolVar(&f.test, "test", false, "test each K against K + 1 by the bootstrap likelihood ratio, in the winner's structure")
	flags.BoolVar(&f.stability, "stability", false, "count how often each K wins when the rows are resampled")
	flags.BoolVar(&f.intervals, "intervals", false, "give bootstrap intervals for the winner's parameters")
	flags.Var(count(&s.Replicates, 2, compare.MaxReplicates), "replicates", "resample `N` times (default 999, and 100 for --stability)")
	flags.Var(share(&s.Level), "level", "the `confidence` of --test and --intervals (default 0.95)")
	flags.Var(positive(&s.Subsample), "subsample", "the `share` of rows in a resample for --stability; 1 draws with replacement (default 0.8)")
	endSection(flags, "Uncertainty")

	f.data.add(flags, "left out of the fits and scored against the winner", true)

	flags.BoolVar(&f.all, "all", false, fmt.Sprintf("print all the scores of every model, and not only of the best %d", summary.Leaders))
	addFile(flags, &c.csvPath, written, "csv", "write the whole table to this `file`; - prints it in place of the summary")
	f.identity.add(flags)
	c.addJSONFlag(flags)
	addFile(flags, &f.output, written, "output", "save the winning model to this `file`; - prints it in place of the summary")
	addFile(flags, &f.figure, drawn, "figure", "draw the criterion against K in this .svg, .png or .pdf `file`")
	endSection(flags, "Output")
}

// borrowFlags adds some of the flags that register would.
func borrowFlags(flags *pflag.FlagSet, register func(*pflag.FlagSet), names ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	register(all)
	for _, name := range names {
		flags.AddFlag(all.Lookup(name))
	}
}

// check refuses all that can be refused before the data are read.
func (f *selectFlags) check(c *console) (err error) {
	s, flags := &f.settings, c.flags
	if s.Components, err = parseRanges(f.components); err != nil {
		return err
	}
	for _, name := range f.structures {
		s.Structures = append(s.Structures, mixture.Structure(name))
	}
	f.spec.Method, f.spec.Components = f.method, 1 // every fit is given its number
	if err := f.spec.check(flags); err != nil {
		return err
	}
	f.use(f.spec.Spec)
	if !f.all && c.csvPath == "" && c.jsonPath == "" {
		s.Leaders = summary.Leaders
	}
	switch {
	case slices.Contains(f.structures, ""):
		return errors.New("--covariance lists an empty name")
	case flags.Changed("replicates") && !f.test && !f.stability && !f.intervals:
		return errors.New("--replicates needs --test, --stability or --intervals")
	case flags.Changed("level") && !f.test && !f.intervals:
		return errors.New("--level needs --test or --intervals")
	case flags.Changed("subsample") && (!f.stability || s.Subsample < 0.01 || s.Subsample > 1):
		return errors.New("--subsample needs --stability, and a share from 0.01 to 1")
	case f.test && (s.Method == method.VB || s.Method == method.DPMM):
		return fmt.Errorf("--test does not apply to the method %s: it is supported only by mle, map, cem", s.Method)
	case f.all && (c.csvPath == standardStream || f.output == standardStream):
		return errors.New("--all is part of the summary, which - replaces")
	}
	return s.Check()
}

// use takes from a spec what it shares with the settings.
func (f *selectFlags) use(spec method.Spec) {
	s := &f.settings
	s.Method, s.Noise, s.Prior, s.ConcentrationPrior, s.Control = spec.Method, spec.Noise, spec.Prior, spec.ConcentrationPrior, spec.Control
}

// parseRanges reads numbers and ranges such as 2-5. A lone number N means 1-N.
func parseRanges(items []string) (numbers []int, _ error) {
	for _, item := range items {
		first, last, isRange := strings.Cut(strings.Replace(item, ":", "-", 1), "-")
		if !isRange {
			if last = first; len(items) == 1 {
				first = "1"
			}
		}
		least, errFirst := strconv.Atoi(first)
		most, errLast := strconv.Atoi(last)
		if errFirst != nil || errLast != nil || least < 1 || least > most || most > rows.MaxComponents {
			return nil, fmt.Errorf("-k %q: want numbers or ranges, such as 2-12 or 2,4,8, from 1 to the limit of %d", item, rows.MaxComponents)
		}
		numbers = append(numbers, compare.Range(least, most)...)
	}
	return numbers, nil
}

func (f *selectFlags) run(ctx context.Context, c *console, paths []string) error {
	if err := f.check(c); err != nil {
		return usage(err)
	}
	f.data.Threads = f.spec.Threads
	data, err := f.data.read(ctx, c, paths)
	if err != nil {
		return err
	}
	spec, err := f.spec.resolve(data.Description)
	if err != nil {
		return err
	}
	f.use(spec)
	if err := f.identity.check(data.Columns); err != nil {
		return err
	}

	defer paceCollector(data.X.Dims())()
	finish := c.follow("fitting", &f.settings.Progress)
	table, err := compare.Select(ctx, data.X, data.Weights, &f.settings.Settings)
	if finish(); err != nil {
		return rows.Locate(err, data.Columns, 0)
	}

	if table.Best == nil {
		return cmp.Or(f.reportModels(ctx, c, data, table, nil), c.saveJSON(), errors.New(strings.Join(table.Warnings, "; ")))
	}
	model := &modelfile.Model{Result: table.Best.Fit, Columns: data.Columns, Missing: f.data.Missing}
	errNames := f.identity.apply(c, model, nil) // which must not cost the user the sweep
	criteria := func() (*figure.Figure, error) { return drawCriteria(table) }
	if err := cmp.Or(c.save(f.output, model.Write), c.saveFigure(f.figure, criteria)); err != nil {
		return err
	}
	// The test comes first, since the tables have its p-values. They are given even if it fails.
	test, errTest := f.runTest(ctx, c, data, table.Best)
	if err := cmp.Or(f.reportModels(ctx, c, data, table, test), errTest); err != nil {
		return err
	}
	if err := f.reportWinner(ctx, c, data, table, model, test); err != nil {
		return err
	}
	return cmp.Or(c.saveJSON(), errNames)
}

func (f *selectFlags) reportModels(ctx context.Context, c *console, data *dataset.Table, table *compare.Table, test *compare.RatioTest) error {
	var classified []mixture.Structure // nil is all
	if c.csvPath == "" && c.jsonPath == "" && table.Best != nil {
		classified = append(classified, table.Best.Structure)
	}
	if err := table.Classify(ctx, data.X, data.Weights, f.spec.Threads, classified...); err != nil {
		return err
	}
	models := summary.Selection(table, test, f.all)
	if c.report("models", models); !f.all && !c.replaced && len(table.Cells) > summary.Leaders {
		c.note("--all or --csv gives the scores of every model")
	}
	return c.save(c.csvPath, models.WriteCSV)
}

func (f *selectFlags) reportWinner(ctx context.Context, c *console, data *dataset.Table, table *compare.Table, model *modelfile.Model, test *compare.RatioTest) error {
	c.report("profiles", summary.Profiles(table, table.Best.Structure, test))
	c.report("classification", summary.Classification(table.Best.Classification, model))
	if f.data.Label != "" {
		in := &input{Description: data.Description, table: data}
		if err := in.score(ctx, c, model, f.data.Label, f.spec.Threads); err != nil {
			return err
		}
	}
	c.warnOf(model)
	c.warn(table.Warnings...)
	if test != nil && c.csvPath != "" {
		c.report("test", summary.RatioTest(test)) // the CSV has it too
	} else if test != nil {
		c.reportAsked("test", summary.RatioTest(test))
	}
	if f.stability {
		finish := c.follow("resampling", &f.settings.Progress)
		wins, err := compare.Stability(ctx, data.X, data.Weights, &f.settings)
		if finish(); err != nil {
			return err
		}
		c.reportAsked("stability", summary.Stability(wins))
	}
	if !f.intervals {
		return nil
	} else if model.Common().LowRank != nil {
		return errors.New("--intervals is not supported for the winner's low-rank covariances")
	}
	finish := c.follow("refitting", &f.settings.Progress)
	intervals, err := compare.Intervals(ctx, data.X, data.Weights, table.Best.Fit.Common().Mixture, &f.settings)
	if finish(); err != nil {
		return err
	}
	c.reportAsked("intervals", summary.Intervals(intervals, data.Columns))
	c.warn(intervals.Warnings...)
	return nil
}

func (f *selectFlags) runTest(ctx context.Context, c *console, data *dataset.Table, best *compare.Cell) (*compare.RatioTest, error) {
	if !f.test {
		return nil, nil
	}
	settings := f.settings
	settings.Structures = []mixture.Structure{best.Structure}
	finish := c.follow("testing", &settings.Progress)
	test, err := compare.LikelihoodRatio(ctx, data.X, data.Weights, &settings)
	if finish(); err == nil {
		c.warn(test.Warnings...)
	}
	return test, err
}

func drawCriteria(t *compare.Table) (*figure.Figure, error) {
	var series []figure.Series
	for _, structure := range t.Structures {
		s := figure.Series{Name: structure.String(), Y: t.Curve(structure, t.Criterion)}
		for _, k := range t.Components {
			s.X = append(s.X, float64(k))
		}
		series = append(series, s)
	}
	return figure.Criteria(t.Criterion.Label(), figure.Direction(t.Criterion.HigherIsBetter()), series...)
}
