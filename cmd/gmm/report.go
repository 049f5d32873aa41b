package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/summary"
)

// reports are the summaries that a command prints, and where their figures go.
type reports struct {
	jsonPath, csvPath string
	tables            map[string]summary.Summary

	replaced bool // a flag has given standard output to something else
	printed  bool
}

func (c *console) addJSONFlag(flags *pflag.FlagSet) {
	addFile(flags, &c.jsonPath, written, "json", "write the figures of all that is printed to this `file`; - prints them in place of the summary")
}

// addTableFlags is addJSONFlag for a command that has only one summary, which can then be CSV too.
func (c *console) addTableFlags(flags *pflag.FlagSet) {
	addFile(flags, &c.csvPath, written, "csv", "write the figures to this `file`; - prints them in place of the summary")
	c.addJSONFlag(flags)
}

// reportOnly reports a command's one summary.
func (c *console) reportOnly(name string, s summary.Summary) error {
	c.report(name, s)
	return cmp.Or(c.save(c.csvPath, s.WriteCSV), c.saveJSON())
}

// report records a summary, and prints it unless standard output is taken.
func (c *console) report(name string, s summary.Summary) {
	if c.tables[name] = s; !c.replaced {
		c.print(c.stdout, s)
	}
}

// reportAsked is report for a summary that a flag asked for. If it would otherwise be lost, it goes
// to standard error.
func (c *console) reportAsked(name string, s summary.Summary) {
	if c.report(name, s); c.replaced && c.jsonPath == "" {
		c.print(c.stderr, s)
	}
}

func (r *reports) print(w io.Writer, s summary.Summary) {
	if r.printed {
		fmt.Fprintln(w)
	}
	fmt.Fprint(w, s)
	r.printed = true
}

// saveJSON writes the figures, if they were asked for.
func (c *console) saveJSON() error {
	return c.save(c.jsonPath, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(c.tables)
	})
}
