package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/mpi"
)

// A console is the world outside one run of the command.
type console struct {
	stdin  io.Reader
	stdout *checkedWriter
	stderr io.Writer

	quiet   bool       // no progress and no notes
	started bool       // the command line was accepted
	world   *mpi.World // nil until joined
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	return &console{stdin: stdin, stdout: &checkedWriter{w: stdout}, stderr: stderr}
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

// interruptibleStdin returns standard input as a reader that stops waiting when ctx ends.
func (c *console) interruptibleStdin(ctx context.Context) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, c.stdin)
		w.CloseWithError(err)
	}()
	return r
}
