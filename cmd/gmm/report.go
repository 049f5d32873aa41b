package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/summary"
)

// A report prints summaries, and keeps their figures for --json.
type report struct {
	path   string // of the JSON
	csv    string // for a command that has only one summary
	w      io.Writer
	tables map[string]summary.Summary

	replaced bool // something else has standard output
	printed  bool
}

func (r *report) addFlag(flags *pflag.FlagSet) {
	flags.StringVar(&r.path, "json", "", "write the figures of all that is printed to this `file`; - prints them in place of the summary")
}

// addFlags is addFlag for a command that has only one summary, which can then be CSV too.
func (r *report) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.csv, "csv", "", "write the figures to this `file`; - prints them in place of the summary")
	r.addFlag(flags)
}

// only reports a command's one summary.
func (r *report) only(c *console, name string, s summary.Summary) error {
	r.begin(c, r.csv)
	r.add(name, s)
	if err := c.save(r.csv, s.WriteCSV); err != nil {
		return err
	}
	return r.save(c)
}

// begin takes note of the command's other outputs.
func (r *report) begin(c *console, outputs ...string) {
	r.w, r.tables = c.stdout, map[string]summary.Summary{}
	if r.replaced = slices.ContainsFunc(append(outputs, r.path), isStdout); r.replaced {
		r.w = c.stderr
	}
}

// add records a summary, and prints it unless standard output is taken.
func (r *report) add(name string, s summary.Summary) {
	if r.tables[name] = s; r.replaced {
		return
	}
	r.print(s)
}

// addAsked is add for a summary that a flag asked for. If it would otherwise be lost, it goes to
// standard error.
func (r *report) addAsked(name string, s summary.Summary) {
	if r.add(name, s); r.replaced && r.path == "" {
		r.print(s)
	}
}

func (r *report) print(s summary.Summary) {
	if r.printed {
		fmt.Fprintln(r.w)
	}
	fmt.Fprint(r.w, s)
	r.printed = true
}

// save writes the JSON, if it was asked for.
func (r *report) save(c *console) error {
	return c.save(r.path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r.tables)
	})
}

func isStdout(path string) bool { return path == standardStream || path == "/dev/stdout" }
