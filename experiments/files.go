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

func (f *fileSource) open(ctx context.Context, files *shelf) (err error) {
	if f.File == "-" {
		return errors.New("standard input is not supported, since a run could not be repeated; give a file")
	}
	f.table, err = files.read(ctx, f.File, dataset.Options{
		Columns: f.Columns, Ignore: f.Ignore, Label: f.Label, Weights: f.Weights,
		Separator: f.Separator, Decimal: f.Decimal, Header: f.Header, Skip: f.Skip,
	})
	return err
}

// A bundledSource is one of the public data sets that are built in.
type bundledSource struct {
	Columns []string `param:"columns"`

	name, label string
	table
}

func (b *bundledSource) open(ctx context.Context, _ *shelf) error {
	text, err := testdata.Files.ReadFile(b.name + ".csv")
	if err != nil {
		return err
	}
	b.table, err = newTable(dataset.ReadFrom(ctx, bytes.NewReader(text), &dataset.Options{Columns: b.Columns, Label: b.label}))
	return err
}

// A table is the same sample at every seed.
type table struct {
	sample *Sample
	notes  []string // what was left out in reading it
}

// newTable takes what a reader returns.
func newTable(t *dataset.Table, err error) (table, error) {
	if err != nil {
		return table{}, err
	}
	sample := &Sample{X: t.X, Weights: t.Weights, Columns: t.Columns}
	sample.Labels, sample.Components = numberLabels(t.Labels)
	return table{sample, t.Notes}, nil
}

func (t *table) draw(uint64) (*Sample, error) { return t.sample, nil } //nolint:unparam // it implements source

// A shelf reads each file of a run once.
type shelf struct {
	dir    string           // where relative paths begin
	tables map[string]table // by path and options; the shelves of all the studies share it
}

func (s *shelf) read(ctx context.Context, path string, options dataset.Options) (table, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	key := fmt.Sprintf("%q %#v", path, options)
	if _, done := s.tables[key]; !done {
		t, err := newTable(dataset.Read(ctx, path, &options))
		if err != nil {
			return table{}, err
		}
		s.tables[key] = t
	}
	return s.tables[key], nil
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
