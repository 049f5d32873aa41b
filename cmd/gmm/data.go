package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
)

// dataFlags say what to read from DATA, and how. Call readFor to read new rows for a model, and set
// Threads to limit the cores that parse.
type dataFlags struct {
	dataset.Options
	counted bool // eachBatch shows its progress, since no result goes to the terminal meanwhile
}

// add registers the flags that choose columns and describe the layout of a file.
func (d *dataFlags) add(flags *pflag.FlagSet) {
	d.Spell = spellDataFlag
	flags.StringSliceVar(&d.Columns, "columns", nil, "use only these `columns`, by name or by number from 1")
	flags.StringSliceVar(&d.Ignore, "ignore", nil, "leave out these `columns`")
	flags.StringSliceVar(&d.Missing, "missing", nil, "`codes` that mark a missing value, such as . or -99, beside NA and the like")
	flags.StringVar(&d.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 (default: UTF-8)")
	flags.StringVar(&d.Separator, "separator", "", "the `character` between fields, or tab or space (default: detected)")
	flags.StringVar(&d.Decimal, "decimal", "", "the decimal `mark`, . or , (default: detected)")
	flags.StringVar(&d.Header, "header", "", "whether the table begins with column names: `yes|no` (default: detected)")
	flags.IntVar(&d.Skip, "skip", 0, "skip `N` lines above the table")
	flags.Var((*footer)(&d.Footer), "footer", "skip `N` lines below the table, such as totals or means; 0 says that there are none")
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
func (d *dataFlags) addForModel(flags *pflag.FlagSet) {
	d.add(flags)
	flags.Lookup("columns").Usage = "the `columns` that stand for the model's, in its order (default: matched by name)"
	flags.Lookup("missing").Usage = "`codes` that mark a missing value, beside the model's own"
}

// readFor has rows read as those of a model were: its columns, its levels and its codes for a missing value.
func (d *dataFlags) readFor(model *modelfile.Model) {
	d.Match, d.Levels = model.ColumnNames(), levelsOf(model)
	d.addMissing(model.Missing)
}

// addMissing adds codes for a missing value to those of --missing.
func (d *dataFlags) addMissing(codes []string) {
	d.Missing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(codes, d.Missing))))
}

// addWeights registers --weights.
func (d *dataFlags) addWeights(flags *pflag.FlagSet) {
	flags.StringVar(&d.Weights, "weights", "", "the `column` of row weights")
}

// addLabel registers --label, with the use that the command makes of it.
func (d *dataFlags) addLabel(flags *pflag.FlagSet, use string) {
	flags.StringVar(&d.Label, "label", "", "a `column` of classes, "+use)
}

// options returns the checked options for reading the paths.
func (d *dataFlags) options(c *console, paths []string) (*dataset.Options, error) {
	options := d.Options
	options.Stdin = c.stdin
	if err := cmp.Or(usage(options.Check()), checkStdinOnce(paths)); err != nil {
		return nil, err
	}
	if c.isTyped(paths) {
		c.note("reading rows from the terminal; end them with Ctrl-D")
	}
	return &options, nil
}

// read reads the files into memory as one table, and prints the notes on it.
func (d *dataFlags) read(ctx context.Context, c *console, paths []string) (*dataset.Table, error) {
	options, err := d.options(c, paths)
	if err != nil {
		return nil, err
	}
	options.Keep = nil // these rows are not the ones that are answered
	bar := showReading(c, paths)
	table, err := dataset.ReadFiles(ctx, paths, options)
	bar.finish()
	if err != nil {
		return nil, err
	}
	c.note(table.Notes...)
	return table, nil
}

// open opens the files for many passes, and prints the notes on them. Under MPI it gives this
// process's share of the rows.
func (d *dataFlags) open(ctx context.Context, c *console, paths []string) (dataset.Source, error) {
	options, err := d.options(c, paths)
	if err != nil {
		return nil, err
	}
	options.Group = c.group()
	bar := showReading(c, paths)
	src, err := dataset.Open(ctx, paths, options)
	bar.finish()
	if err != nil {
		return nil, err
	}
	c.note(src.Describe().Notes...)
	return src, nil
}

// isTyped reports whether some of the rows come from a terminal.
func (c *console) isTyped(paths []string) bool {
	return slices.Contains(paths, standardStream) && isTerminal(c.stdin)
}

// showReading shows a spinner, unless the rows may be being typed.
func showReading(c *console, paths []string) *progress {
	if c.isTyped(paths) {
		return hiddenProgress()
	}
	return c.progress("reading", 0)
}

// batchRows returns how many rows to handle at a time, if each takes so many numbers.
func batchRows(width int) int { return min(max(1<<20/max(width, 1), 256), 1<<15) }

// eachBatch goes through the files once, and then prints the notes on them. It first tells begin
// the columns, and learns from it how many rows to take at a time.
func (d *dataFlags) eachBatch(ctx context.Context, c *console, paths []string, begin func(dataset.Description) int, visit func(*dataset.Table) error) error {
	options, err := d.options(c, paths)
	if err != nil {
		return err
	}
	reader, err := dataset.OpenReader(ctx, paths, options)
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }() // it was only read
	bar := hiddenProgress()
	if d.counted {
		bar = showReading(c, paths)
	}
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
