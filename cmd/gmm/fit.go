package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
)

// fitFlags are the flags of gmm fit.
type fitFlags struct {
	spec     specFlags
	input    inputFlags
	identity identityFlags

	output      string
	elbow       bool
	elbowFigure string
	sampled     sampledFlags
}

func newFitCommand(c *console) *cobra.Command {
	var f fitFlags
	cmd := &cobra.Command{
		Use:   "fit DATA... [-o MODEL.json]",
		Short: "Fit one model and print a summary",
		Long: `Fit a Gaussian mixture to the numeric columns of DATA, and print a summary.
Several files are read as one table. Missing values are integrated out.

Methods:
` + methodLines() + `
A flag that does not apply to the method is an error.`,
		Example: `  gmm fit data.csv -o model.json
  gmm fit iris.csv --label species
  gmm fit data.csv --method mle -k 3 --covariance VEV --noise
  gmm fit data.csv --method mle --textbook --start model.json --max-iter 10 --tol 0
  gmm fit data.csv --method kmeans -k 8 --elbow
  gmm fit part-*.npy --stream -o model.json`,
		RunE: c.on(f.run),
	}
	flags := cmd.Flags()
	f.spec.addModel(flags)
	flags.StringVar(&f.input.known, "known", "", forMethods(method.Labels, "a `column` with the class of some rows, and empty for the rest"))
	endSection(flags, "The model")
	f.spec.addSearch(flags)
	flags.StringVar(&f.input.startLabels, "start-labels", "", "begin with an M-step from the classes in this `column`")
	_ = flags.SetAnnotation("checkpoint", roleKey, []string{written}) // the flag exists
	endSection(flags, "The search")
	f.input.add(flags, "left out of the fit and scored against it", true)
	flags.BoolVar(&f.input.stream, "stream", false, "never hold the data in memory")
	endSection(flags, "Input")
	addFile(flags, &f.output, written, "output", "save the model to this `file`; - prints it in place of the summary")
	f.identity.add(flags)
	c.addJSONFlag(flags)
	flags.BoolVar(&f.elbow, "elbow", false, "kmeans: also print the inertia for 1 to -k centres")
	addFile(flags, &f.elbowFigure, drawn, "elbow-figure", "kmeans: draw that curve in this .svg, .png or .pdf `file`")
	f.sampled.add(flags)
	endSection(flags, "Output")
	return cmd
}

// methodLines lists the methods for the help.
func methodLines() (lines string) {
	for _, m := range method.All {
		lines += fmt.Sprintf("  %-8s %s\n", m.Name, m.Help)
	}
	return lines
}

// check refuses all that can be refused before the data are read.
func (f *fitFlags) check(c *console) error {
	if err := f.spec.check(c.flags); err != nil {
		return err
	}
	switch {
	case c.group() != nil && method.Require(f.spec.Name(), method.Stream) != nil:
		return usagef("--method %s is not supported under MPI", f.spec.Name())
	case c.group() != nil && f.input.known+f.input.startLabels != "":
		return usagef("--known and --start-labels are not supported under MPI")
	case f.elbow && f.output == standardStream:
		return usagef("--elbow is part of the summary, which -o - replaces; use --elbow-figure")
	case c.group() != nil && f.spec.Checkpoint != "":
		return usagef("--checkpoint is not supported under MPI; limit a job with --max-iter, and give its model to the next as --start")
	case f.spec.Checkpoint == standardStream:
		return usagef("--checkpoint needs a file")
	}
	return f.sampled.check()
}

func (f *fitFlags) run(ctx context.Context, c *console, paths []string) error {
	if err := f.check(c); err != nil {
		return err
	}
	f.watchCheckpoint(c)
	f.input.Threads, f.input.TextAsCategories = f.spec.Threads, f.spec.Name() == method.Auto
	f.input.Categorical, _ = f.spec.Options["categorical"].([]string)
	in, err := f.input.load(ctx, c, paths)
	if err != nil {
		return err
	}
	defer in.close()
	spec, err := f.resolve(c, in)
	if err != nil {
		return err
	}
	if err := f.identity.check(in.Columns); err != nil {
		return err
	}
	if in.table != nil {
		defer paceCollector(in.table.X.Dims())()
	}
	result, err := in.fit(ctx, c, spec)
	if err == nil && f.spec.grouped {
		result, err = in.group(ctx, result, f.spec.clusters)
	}
	if err != nil {
		return err
	}
	model := &modelfile.Model{Result: result, Columns: in.Columns, Missing: f.input.Missing}
	errNames := f.identify(c, model) // which must not cost the user the fit
	if err := c.save(f.output, model.Write); err != nil {
		return err
	}

	c.reportModel(model, f.input.Weights)
	if f.input.Label != "" {
		if err := in.score(ctx, c, model, f.input.Label, spec.Threads); err != nil {
			return err
		}
	}
	c.warnOf(model)
	return errors.Join(errNames, f.reportElbow(ctx, c, in, spec, result), f.sampled.save(ctx, c, result), c.saveJSON())
}

// watchCheckpoint tells the user what becomes of a checkpoint. The fit checks what the file holds.
func (f *fitFlags) watchCheckpoint(c *console) {
	if info, err := os.Stat(f.spec.Checkpoint); err == nil && info.Size() > 0 {
		c.note("the checkpoint " + f.spec.Checkpoint + " exists, so the fit resumes from it if it matches")
	}
	if f.spec.Checkpoint != "" {
		f.spec.CheckpointStopped = func(reason error) { c.warn(reason.Error()) }
	}
}

// identify numbers and names the clusters, after the start and the flags.
func (f *fitFlags) identify(c *console, model *modelfile.Model) error {
	start := f.spec.start
	if start != nil && f.spec.keepsPlaces() && start.Density().Len() == model.Density().Len() {
		model.Names, start = start.Names, nil
	}
	return f.identity.apply(c, model, start)
}

// resolve completes the spec with what the data say.
func (f *fitFlags) resolve(c *console, in *input) (spec method.Spec, err error) {
	if f.input.known != "" {
		if f.spec.start != nil {
			f.spec.Components = cmp.Or(f.spec.Components, f.spec.start.Density().Len())
		}
		if f.spec.Labels, f.spec.Components, err = knownComponents(c, in.classes, f.spec.Components); err != nil {
			return spec, err
		}
	}
	if f.input.startLabels != "" {
		if f.spec.Start.Labels, err = startComponents(in.classes); err != nil {
			return spec, err
		}
		if f.spec.holds != nil {
			f.spec.Components = cmp.Or(f.spec.Components, slices.Max(f.spec.Start.Labels)+1)
		}
	}
	if f.sampled.coClustering != "" && in.table.X.RawMatrix().Rows > gibbs.MaxCoClustering {
		return spec, usagef("--co-clustering has a limit of %d rows", gibbs.MaxCoClustering)
	}
	if spec, err = f.spec.resolve(in.Description); err != nil {
		return spec, err
	}
	c.note(f.spec.notes...)
	record, _ := method.Lookup(spec.Name()) // checked before
	if _, exact := record.New().Result.(*mle.Result); exact && spec.Components == 0 && spec.Start.Model == nil && spec.Start.Labels == nil {
		c.note("without -k, there is a component for each cluster that vb finds, and more if far outliers take some; to choose by BIC, use gmm select")
	}
	return spec, nil
}
