package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/atomicfile"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// isFile reports whether the value of -o names a file, and not standard output.
func isFile(output string) bool { return output != "" && output != standardStream }

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

func checkStdinOnce(inputs []string) error {
	if i := slices.Index(inputs, standardStream); i >= 0 && slices.Contains(inputs[i+1:], standardStream) {
		return usagef("standard input can be read only once")
	}
	return nil
}

// checkFigure refuses a path whose ending is not that of a figure. An empty one asks for none.
func checkFigure(path string) error {
	if path == "" {
		return nil
	}
	_, err := figure.FormatOf(path)
	return usage(err)
}

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a) // without a working folder, nothing can be written anyway
	b, _ = filepath.Abs(b)
	return a == b
}

// checkOutputs is checkOutput for several, which must also differ. Empty ones are not asked for.
func (c *console) checkOutputs(outputs, inputs []string) error {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(path string) bool { return path == "" })
	for i, output := range outputs {
		if slices.ContainsFunc(outputs[:i], func(other string) bool { return samePath(other, output) }) {
			return usagef("%s is named for two outputs", output)
		}
		if err := c.checkOutput(output, inputs...); err != nil {
			return err
		}
	}
	return nil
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

// save is output for what is written only where it is asked for.
func (c *console) save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return c.output(path, write)
}
