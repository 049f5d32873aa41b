package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/gmm/gmm/internal/atomicfile"
	"github.com/gmm/gmm/internal/mpi"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// isFile reports whether the value of -o names a file, and not standard output.
func isFile(output string) bool { return output != "" && output != standardStream }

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

// printf prints a result.
func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.stdout, format, args...) }

// note tells the user of things that were done on their behalf.
func (c *console) note(notes ...string) {
	for _, note := range notes {
		if !c.quiet {
			fmt.Fprintln(c.stderr, "note:", printable(note))
		}
	}
}

// warn tells the user of a reason to doubt a result.
func (c *console) warn(warning string) {
	if c.leads() {
		fmt.Fprintln(c.stderr, "warning:", printable(warning))
	}
}

// printable replaces the control characters in a user's text, which a terminal would obey.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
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

// checkOutput refuses, before any long work, a path that cannot be written or that is one
// of the inputs. An empty path or "-" is standard output.
func (c *console) checkOutput(path string, inputs ...string) error {
	if !isFile(path) || !c.leads() {
		return nil
	}
	if existing, err := os.Stat(path); err == nil {
		if !existing.Mode().IsRegular() && !existing.IsDir() {
			return nil // to try a pipe would use it up
		}
		for _, input := range inputs {
			if info, err := c.statInput(input); err == nil && os.SameFile(info, existing) {
				return usagef("the output %s is also an input, and would be overwritten; choose another path", path)
			}
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
		}
		_ = file.Close() // nothing was written
	}
	errTrial := errors.New("only a trial")
	if err := atomicfile.Write(path, func(io.Writer) error { return errTrial }); !errors.Is(err, errTrial) {
		return err
	}
	return nil
}

func (c *console) statInput(path string) (os.FileInfo, error) {
	if file, ok := c.stdin.(*os.File); ok && path == standardStream {
		return file.Stat()
	}
	return os.Stat(path)
}

// output writes a file whole or not at all. An empty path or "-" is standard output.
func (c *console) output(path string, write func(io.Writer) error) error {
	switch {
	case !c.leads():
		return nil
	case !isFile(path):
		return write(c.stdout)
	}
	return atomicfile.Write(path, write)
}
