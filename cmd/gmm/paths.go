package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/atomicfile"
	"github.com/gmm/gmm/internal/lists"
)

// standardStream is the path of standard input or output.
const standardStream = "-"

// isFile reports whether the value of -o names a file, and not standard output.
func isFile(output string) bool { return output != "" && output != standardStream }

func isStdout(path string) bool { return path == standardStream || path == "/dev/stdout" }

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a) // without a working folder, nothing can be written anyway
	b, _ = filepath.Abs(b)
	return a == b
}

// The roles of a file that a flag names.
const (
	roleKey = "role"

	read    = "read"
	begun   = "begun" // read, and may be replaced by the model that begins from it
	written = "written"
	drawn   = "drawn"   // written, in the format of a figure
	revised = "revised" // written, and may be the first operand
)

// addFile registers a flag that names a file, for checkFiles to check.
func addFile(flags *pflag.FlagSet, path *string, role, name, help string) {
	flags.StringVarP(path, name, strings.TrimPrefix(shortNames[name], "-"), "", help)
	flags.Lookup(name).Annotations = map[string][]string{roleKey: {role}}
}

// addOutput registers -o for a result that otherwise goes to standard output.
func addOutput(flags *pflag.FlagSet, path *string) {
	addFile(flags, path, written, "output", "write to this `file`, and not to standard output")
}

// checkFiles refuses, before any work, the paths of the command line that cannot serve in their roles.
func (c *console) checkFiles(operands []string) error {
	inputs, outputs, roles := slices.Clone(operands), []string{}, []string{}
	c.flags.Visit(func(flag *pflag.Flag) {
		role, path := strings.Join(flag.Annotations[roleKey], ""), flag.Value.String()
		if role == begun && samePath(path, c.flags.Lookup("output").Value.String()) {
			return // so no other output may have that path
		}
		if role == read || role == begun {
			inputs = append(inputs, path)
		} else if role != "" {
			outputs, roles = append(outputs, path), append(roles, role)
		}
	})
	if i := slices.Index(inputs, standardStream); i >= 0 && slices.Contains(inputs[i+1:], standardStream) {
		return usagef("standard input can be read only once")
	}
	c.replaced = slices.ContainsFunc(outputs, isStdout)
	for i, path := range outputs {
		if _, err := figure.FormatOf(path); err != nil && roles[i] == drawn {
			return usage(err)
		} else if slices.ContainsFunc(outputs[:i], func(other string) bool { return samePath(other, path) }) {
			return usagef("%s is named for two outputs", path)
		} else if err := c.checkOutput(path, inputs[lists.OneIf(roles[i] == revised):]); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput refuses a path that cannot be written or that is one of the inputs.
func (c *console) checkOutput(path string, inputs []string) error {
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

// saveFigure writes the result of a function that draws.
func (c *console) saveFigure(path string, draw func() (*figure.Figure, error)) error {
	if path == "" || !c.leads() {
		return nil
	}
	f, err := draw()
	if err != nil {
		return err
	}
	return f.Save(path)
}
