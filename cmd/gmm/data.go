package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/modelfile"
)

// dataFlags say what to read from DATA, and how. Set Threads to limit the cores that parse.
type dataFlags struct {
	dataset.Options
	counted bool // eachBatch shows its progress, since no result goes to the terminal meanwhile
}

// add ends a command's own flags, and registers those that choose columns and describe the layout of
// a file. It has --label if the command has a use for one, and --weights if it is weighted.
func (d *dataFlags) add(flags *pflag.FlagSet, labelUse string, weighted bool) {
	endSection(flags, "Flags")
	if d.Spell = spellDataFlag; labelUse != "" {
		flags.StringVar(&d.Label, "label", "", "a `column` of classes, "+labelUse)
	}
	if weighted {
		flags.StringVar(&d.Weights, "weights", "", "the `column` of row weights")
	}
	flags.StringSliceVar(&d.Columns, "columns", nil, "use only these `columns`, by name or by number from 1")
	flags.StringSliceVar(&d.Ignore, "ignore", nil, "leave out these `columns`")
	flags.StringSliceVar(&d.Missing, "missing", nil, "`codes` that mark a missing value, such as . or -99, beside NA and the like")
	flags.StringVar(&d.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 (default: UTF-8)")
	flags.StringVar(&d.Separator, "separator", "", "the `character` between fields, or tab or space (default: detected)")
	flags.StringVar(&d.Decimal, "decimal", "", "the decimal `mark`, . or , (default: detected)")
	flags.StringVar(&d.Header, "header", "", "whether the table begins with column names: `yes|no` (default: detected)")
	flags.IntVar(&d.Skip, "skip", 0, "skip `N` lines above the table")
	addSetting(flags, option.CountOrZero(&d.Footer, "footer", math.MaxInt32, dataset.NoFooter,
		"skip `N` lines below the table, such as totals or means; 0 says that there are none"))
	endSection(flags, "Input")
}

// spellDataFlag gives the flag for a field of dataset.Options, as it is typed.
func spellDataFlag(field string, value any) string {
	flag := "--" + strings.ToLower(field)
	switch {
	case value == nil:
		return flag
	case field == "InMemory":
		return "gmm fit --stream"
	case field == "Header":
		return fmt.Sprintf("%s=%v", flag, value)
	case field == "Footer" && value == dataset.NoFooter:
		value = 0
	case field == "Decimal":
		return fmt.Sprintf("%s %q", flag, value)
	}
	return fmt.Sprintf("%s %v", flag, value)
}

// addForModel is add for a command that reads new rows for a model.
func (d *dataFlags) addForModel(flags *pflag.FlagSet, weighted bool) {
	d.add(flags, "", weighted)
	flags.Lookup("columns").Usage = "the `columns` that stand for the model's, in its order (default: matched by name)"
	flags.Lookup("missing").Usage = "`codes` that mark a missing value, beside the model's own"
}

// onModel is console.onModel for a command that reads rows as the model's were read: with its
// columns, its levels and its codes for a missing value.
func (d *dataFlags) onModel(c *console, work modelJob) runFunc {
	return c.onModel(func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
		if flag := givenIn(c.flags, "Input"); flag != "" && len(paths) == 0 && !c.flags.Changed("calibrate") {
			return usagef("--%s applies to DATA, and there is none", flag)
		}
		d.Match, d.Levels = model.ColumnNames(), levelsOf(model)
		d.addMissing(model.Missing)
		return work(ctx, c, model, paths)
	})
}

// addMissing adds codes for a missing value to those of --missing.
func (d *dataFlags) addMissing(codes []string) {
	d.Missing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(codes, d.Missing))))
}

// openFiles opens the files with one of the functions of package dataset, under the flags.
func openFiles[T any](ctx context.Context, c *console, options dataset.Options, paths []string,
	open func(context.Context, []string, *dataset.Options) (T, error)) (opened T, _ error) {
	if err := options.Check(); err != nil {
		return opened, usage(err)
	}
	if c.isTyped(paths) {
		c.note("reading rows from the terminal; end them with Ctrl-D")
	}
	defer c.progressIf(!c.isTyped(paths), "reading").finish()
	options.Stdin, options.Group = c.stdin, c.group()
	return open(ctx, paths, &options)
}

// read reads the files into memory as one table, and prints the notes on it.
func (d *dataFlags) read(ctx context.Context, c *console, paths []string) (*dataset.Table, error) {
	options := d.Options
	options.Keep = nil // these rows are not the ones that are answered
	table, err := openFiles(ctx, c, options, paths, dataset.ReadFiles)
	if err == nil {
		c.note(table.Notes...)
	}
	return table, err
}

// isTyped reports whether some of the rows come from a terminal.
func (c *console) isTyped(paths []string) bool {
	return slices.Contains(paths, standardStream) && isTerminal(c.stdin)
}

// batchRows returns how many rows to handle at a time, if each takes so many numbers.
func batchRows(width int) int { return min(max(1<<20/max(width, 1), 256), 1<<15) }

// eachBatch goes through the files once, and then prints the notes on them. It first tells begin
// the columns, and learns from it how many rows to take at a time.
func (d *dataFlags) eachBatch(ctx context.Context, c *console, paths []string, begin func(dataset.Description) int, visit func(*dataset.Table) error) error {
	reader, err := openFiles(ctx, c, d.Options, paths, dataset.OpenReader)
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }() // it was only read
	bar := c.progressIf(d.counted && !c.isTyped(paths), "reading")
	defer bar.finish()
	n := begin(reader.Describe())
	for done := n; ; done += n {
		batch, err := reader.Next(n)
		if errors.Is(err, io.EOF) {
			bar.finish()
			c.note(reader.Describe().Notes...)
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
		bar.describe("%d rows", done)
	}
}
