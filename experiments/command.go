package experiments

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/experiments/internal/process"
	"github.com/gmm/gmm/fit"
)

// ErrCommandsNotAllowed is returned for a study with a command, unless [Settings] allow them.
var ErrCommandsNotAllowed = errors.New("commands are not allowed")

// DefaultTimeout is how long a command may take on one cell, unless it has a timeout.
const DefaultTimeout = 10 * time.Minute

// The places in a command's arguments that each cell fills in.
const (
	dataPlace = "{data}"
	outPlace  = "{out}"
	kPlace    = "{k}"
	seedPlace = "{seed}"
)

// A command is a method that is another program.
type command struct {
	Line    []string `param:"command"`
	K       int      `param:"k"`
	KnownK  bool     `param:"known_k"`
	Timeout float64  `param:"timeout"` // in seconds
	Depends []string `param:"depends"` // more files whose change refits the cells

	dir   string            // where it runs
	files map[string]string // the SHA-256 of each file that it names
}

// newCommand reads the parameters. Any other than a command's own must have a place in it.
func newCommand(params Params) (*command, error) {
	c := &command{}
	placed, line := map[string]string{}, show(params["command"])
	var values []string
	for _, key := range sortedKeys(params) {
		place := "{" + key + "}"
		if strings.Contains(line, place) && !slices.Contains([]string{dataPlace, outPlace, kPlace, seedPlace}, place) {
			placed[key], values = place, append(values, place, flagText(params[key]))
		}
	}
	if err := params.decode(placed, c); err != nil {
		return nil, err
	}
	switch {
	case len(c.Line) == 0 || c.Line[0] == "":
		return nil, errors.New(`command must be a program and its arguments, as in ["python", "peer.py", "{data}", "{out}"]`)
	case c.KnownK && c.K > 0:
		return nil, errors.New("give either k or known_k")
	case (c.KnownK || c.K > 0) && !c.has(kPlace):
		return nil, errors.New("k or known_k is given, but the command has no {k}")
	}
	c.Line = collect(c.Line, strings.NewReplacer(values...).Replace)
	return c, nil
}

func (c *command) has(place string) bool {
	return slices.ContainsFunc(c.Line, func(argument string) bool { return strings.Contains(argument, place) })
}

// open hashes the program, each argument that names a file, and what the command depends on.
func (c *command) open(files *shelf) error {
	c.dir, c.files = files.dir, map[string]string{}
	for i, name := range c.Line {
		if strings.HasPrefix(name, "-") {
			_, name, _ = strings.Cut(name, "=")
		}
		path := files.path(name)
		if i == 0 && filepath.Base(name) == name {
			path, _ = exec.LookPath(name) // a missing program fails its own cells
		}
		if hash, err := files.hash(path); err == nil {
			c.files[name] = hash
		}
	}
	for _, name := range c.Depends {
		hash, err := files.hash(files.path(name))
		if err != nil {
			return fmt.Errorf("depends: %w", err)
		}
		c.files[name] = hash
	}
	return nil
}

// remarks are what a command says of itself, in lines of its standard output.
type remarks struct {
	versions []string // from "version: scikit-learn 1.9"
	seconds  float64  // from "seconds: 0.25", the time without starting up and reading
}

func remarksOf(output string) (r remarks) {
	for line := range strings.Lines(output) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "version":
			r.versions = append(r.versions, strings.ToValidUTF8(value, "\uFFFD"))
		case "seconds":
			if seconds, err := time.ParseDuration(value + "s"); err == nil && seconds > 0 {
				r.seconds = seconds.Seconds()
			}
		}
	}
	return r
}

// fit runs the command on a task. Its files are made in a folder of their own under scratch.
func (c *command) fit(ctx context.Context, task *Task, scratch string) (_ fit.Result, said remarks, err error) {
	k := cmp.Or(c.K, task.Components)
	switch {
	case k == 0 && c.has(kPlace):
		return nil, said, errors.New("{k} has no value: give k, or a label column for the true number of clusters")
	case len(task.Weights) > 0:
		return nil, said, errors.New("the rows have weights, which a command cannot be given")
	}
	dir := filepath.Join(scratch, rand.Text())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, said, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what is left goes with the whole scratch folder
	data, out := filepath.Join(dir, "data.csv"), filepath.Join(dir, "out")
	if err := writeRows(data, task.Sample); err != nil {
		return nil, said, err
	}
	fill := strings.NewReplacer(dataPlace, data, outPlace, out, kPlace, strconv.Itoa(k),
		seedPlace, strconv.FormatUint(task.Control.Seed%(1<<31), 10)) // R's seeds have 31 bits

	seconds := cmp.Or(c.Timeout, DefaultTimeout.Seconds())
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(min(seconds, 1e9)*float64(time.Second)),
		fmt.Errorf("timed out after %g s; a longer timeout may be given", seconds))
	defer cancel()
	output, err := process.Run(ctx, c.dir, collect(c.Line, fill.Replace))
	var result fit.Result
	if said = remarksOf(output); err == nil {
		result, err = readOutput(out, task.Sample)
	}
	if err != nil { // worded alike on every run
		err = errors.New(strings.NewReplacer(data, dataPlace, out, outPlace).Replace(err.Error()))
	}
	return result, said, err
}

func (s *Sample) columnNames() []string {
	if len(s.Columns) > 0 {
		return s.Columns
	}
	return dataset.DefaultNames(s.X.RawMatrix().Cols)
}

func writeRows(path string, s *Sample) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // every write is checked
	w := dataset.NewWriter(file)
	w.Header(s.columnNames()...)
	w.Rows(s.X)
	return w.Flush()
}

// checkNoCommands refuses a plan that would run another program.
func (p *plan) checkNoCommands() error {
	for _, d := range p.designs {
		for _, v := range d.methods {
			if v.command != nil {
				return fmt.Errorf("experiment %s: the method %q runs %q, but %w", d.Name, v.name, v.command.Line, ErrCommandsNotAllowed)
			}
		}
	}
	return nil
}
