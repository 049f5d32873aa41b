package experiments

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/testdata"
)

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
