package experiments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/testdata"
)

// Streams of random numbers, so that one seed serves for all the steps of a cell.
const (
	rowStream = iota + 0xe4be
	testStream
	troubleStream
	holdoutStream
	startStream
)

// A dataVariant is a data set at one point of its grid.
type dataVariant struct {
	variant
	*Data
	source      source // nil for a user's generator
	preparation preparation
}

// A source is a built-in kind of data. Its tagged fields are its parameters.
type source interface {
	// open reads or checks what all draws share, so that a mistake stops the run before it begins.
	open(ctx context.Context, files *shelf) error

	// draw returns a sample that the caller must not alter.
	draw(seed uint64) (*Sample, error)
}

// A preparation holds the parameters that all built-in data have.
type preparation struct {
	Generator           string  `param:"generator"`
	Seed                *uint64 `param:"seed,zero"` // the same rows for every replicate
	Holdout             float64 `param:"holdout"`
	Standardize         bool    `param:"standardize"`
	PrincipalComponents int     `param:"principal_components"`
}

// resolve fills in the name, and returns the variants.
func (d *Data) resolve() ([]dataVariant, error) {
	if d.Name == "" && d.Generate == nil {
		generator, _ := d.Params["generator"].(string)
		file, _ := d.Params["file"].(string)
		d.Name = cmp.Or(generator, strings.TrimPrefix(filepath.Base(file), "."))
	}
	d.Name = cmp.Or(d.Name, "data")
	variants, err := expand(d.Name, d.Params, d.Grid)
	if err != nil {
		return nil, err
	}
	out := collect(variants, func(v variant) dataVariant { return dataVariant{variant: v, Data: d} })
	for i := 0; i < len(out) && d.Generate == nil; i++ {
		if err := out[i].decode(); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (v *dataVariant) decode() error {
	name, _ := v.params["generator"].(string)
	newSource, known := generators[name]
	switch {
	case known:
		v.source = newSource()
	case v.params["generator"] != nil:
		return unknown("generator", show(v.params["generator"]), sortedKeys(generators))
	default:
		v.source = &fileSource{}
	}
	if err := v.params.decode(v.source, &v.preparation); err != nil {
		return err
	}
	switch {
	case !known && v.params["file"] == nil:
		return fmt.Errorf("give a file, or a generator: %s", strings.Join(sortedKeys(generators), ", "))
	case v.preparation.Holdout >= 1:
		return fmt.Errorf("holdout is %g, but must be a share below 1", v.preparation.Holdout)
	}
	return nil
}

// draw returns the sample of a replicate.
func (v *dataVariant) draw(ctx context.Context, seed uint64) (*Sample, error) {
	if v.source == nil {
		sample, err := v.Generate(ctx, v.params.clone(), seed)
		if err != nil {
			return nil, err
		}
		return sample, sample.check()
	}
	if v.preparation.Seed != nil {
		seed = *v.preparation.Seed
	}
	sample, err := v.source.draw(seed)
	if err != nil {
		return nil, err
	}
	return v.preparation.apply(*sample, seed)
}

func (p preparation) apply(s Sample, seed uint64) (_ *Sample, err error) {
	if p.Holdout > 0 {
		if s, err = s.holdOut(p.Holdout, seed); err != nil {
			return nil, err
		}
	}
	if p.Standardize {
		scaler, err := dataset.FitScaler(s.X, s.Weights)
		if err == nil {
			err = s.transform(scaler.Apply)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.PrincipalComponents > 0 {
		pca, err := dataset.FitPCA(s.X, s.Weights, p.PrincipalComponents)
		if err == nil {
			err = s.transform(pca.Apply)
		}
		if err != nil {
			return nil, err
		}
		s.Columns = nil
		for j := range p.PrincipalComponents {
			s.Columns = append(s.Columns, fmt.Sprintf("principal component %d", j+1))
		}
	}
	return &s, nil
}

// transform maps the fitted and the held-out rows, whose true density is then no longer known.
func (s *Sample) transform(f func(mat.Matrix) (*mat.Dense, error)) (err error) {
	if s.X, err = f(s.X); err == nil && s.Test != nil {
		s.Test, err = f(s.Test)
	}
	s.TestLogDensity = nil
	return err
}

// holdOut moves a random share of the rows to Test.
func (s Sample) holdOut(share float64, seed uint64) (Sample, error) {
	n, _ := s.X.Dims()
	held := int(math.Round(share * float64(n)))
	if held == 0 || held == n {
		return s, fmt.Errorf("a holdout of %g leaves no rows on one side, since there are only %d", share, n)
	}
	order := rand.New(rand.NewPCG(seed, holdoutStream)).Perm(n)
	test, train := order[:held], order[held:]
	slices.Sort(train)
	s.Test, s.TestWeights, s.TestLogDensity = linalg.PickRows(s.X, test), pick(s.Weights, test), nil
	s.X, s.Weights, s.Labels = linalg.PickRows(s.X, train), pick(s.Weights, train), pick(s.Labels, train)
	return s, nil
}

// pick returns the values at some indices, or nil if there are no values.
func pick[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	return collect(indices, func(i int) T { return values[i] })
}

// A fileSource is a user's file.
type fileSource struct {
	File      string   `param:"file"`
	Columns   []string `param:"columns"`
	Ignore    []string `param:"ignore"`
	Label     string   `param:"label"`
	Weights   string   `param:"weights"`
	Separator string   `param:"separator"`
	Decimal   string   `param:"decimal"`
	Header    string   `param:"header"`
	Skip      int      `param:"skip,zero"`

	table
}

func (f *fileSource) open(ctx context.Context, files *shelf) error {
	if f.File == "-" {
		return errors.New("standard input is not supported, since a run could not be repeated; give a file")
	}
	path := f.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(files.dir, path)
	}
	options := dataset.Options{
		Columns: f.Columns, Ignore: f.Ignore, Label: f.Label, Weights: f.Weights,
		Separator: f.Separator, Decimal: f.Decimal, Header: f.Header, Skip: f.Skip,
	}
	return files.read(&f.table, path, options, func(o *dataset.Options) (*dataset.Table, error) { return dataset.Read(ctx, path, o) })
}

// A bundledSource is one of the public data sets that are built in.
type bundledSource struct {
	Columns []string `param:"columns"`

	name, label string
	table
}

func (b *bundledSource) open(ctx context.Context, files *shelf) error {
	return files.read(&b.table, b.name, dataset.Options{Columns: b.Columns, Label: b.label}, func(o *dataset.Options) (*dataset.Table, error) {
		text, err := testdata.Files.ReadFile(b.name + ".csv")
		if err != nil {
			return nil, err
		}
		return dataset.ReadFrom(ctx, bytes.NewReader(text), o)
	})
}

// A table is the same sample at every seed.
type table struct {
	sample *Sample
	notes  []string // what was left out in reading it
}

func (t *table) draw(uint64) (*Sample, error) { return t.sample, nil } //nolint:unparam // it implements source

// A shelf reads each table of a study once.
type shelf struct {
	dir    string
	tables map[string]table
}

func (s *shelf) read(dst *table, name string, options dataset.Options, read func(*dataset.Options) (*dataset.Table, error)) error {
	key := fmt.Sprintf("%q %#v", name, options)
	if _, done := s.tables[key]; !done {
		t, err := read(&options)
		if err != nil {
			return err
		}
		sample := &Sample{X: t.X, Weights: t.Weights, Columns: t.Columns}
		sample.Labels, sample.Components = numberLabels(t.Labels)
		s.tables[key] = table{sample, t.Notes}
	}
	*dst = s.tables[key]
	return nil
}

// numberLabels numbers the classes in order of appearance, with -1 for a missing label.
func numberLabels(names []string) (labels []int, classes int) {
	index := map[string]int{"": -1}
	for _, name := range names {
		if _, seen := index[name]; !seen {
			index[name] = len(index) - 1
		}
		labels = append(labels, index[name])
	}
	return labels, len(index) - 1
}

// notes returns what the reader of a file left out.
func (v *dataVariant) notes() []string {
	if file, ok := v.source.(*fileSource); ok {
		return collect(file.notes, func(note string) string { return v.name + ": " + note })
	}
	return nil
}
