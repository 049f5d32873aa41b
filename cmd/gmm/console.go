package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/mpi"
	"github.com/gmm/gmm/summary"
)

// A console is the world outside one run of the command.
type console struct {
	stdin  io.Reader
	stdout *checkedWriter
	stderr io.Writer

	quiet bool           // no progress and no notes
	flags *pflag.FlagSet // of the command that runs; nil until the command line is accepted
	world *mpi.World     // nil until joined
	reports
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	return &console{stdin: stdin, stdout: &checkedWriter{w: stdout}, stderr: stderr, reports: reports{tables: map[string]summary.Summary{}}}
}

// A checkedWriter keeps its first error, so that printing needs no checks of its own.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (n int, _ error) {
	if w.err == nil {
		n, w.err = w.w.Write(p)
	}
	return n, w.err
}

// note tells the user of things that were done on their behalf.
func (c *console) note(notes ...string) {
	for _, note := range notes {
		if !c.quiet {
			fmt.Fprintln(c.stderr, "note:", english.Printable(note))
		}
	}
}

// warn tells the user of reasons to doubt a result.
func (c *console) warn(warnings ...string) {
	for _, warning := range warnings {
		if c.leads() {
			fmt.Fprintln(c.stderr, "warning:", english.Printable(warning))
		}
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
