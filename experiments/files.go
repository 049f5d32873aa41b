package experiments

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/testdata"
)

// A fileSource is a user's file.
type fileSource struct {
	File        string   `param:"file"`
	Columns     []string `param:"columns"`
	Ignore      []string `param:"ignore"`
	Label       string   `param:"label"`
	Weights     string   `param:"weights"`
	Categorical []string `param:"categorical"`
	Missing     []string `param:"missing"`
	Encoding    string   `param:"encoding"`
	Separator   string   `param:"separator"`
	Decimal     string   `param:"decimal"`
	Header      string   `param:"header"`
	Skip        int      `param:"skip,zero"`
	Footer      *int     `param:"footer,zero"`

	table
}

func (f *fileSource) open(ctx context.Context, files *shelf) (err error) {
	if f.File == "-" {
		return errors.New("standard input is not supported, since a run could not be repeated; give a file")
	}
	options := dataset.Options{
		Categorical: f.Categorical, Missing: f.Missing, Encoding: f.Encoding,
		Columns: f.Columns, Ignore: f.Ignore, Label: f.Label, Weights: f.Weights,
		Separator: f.Separator, Decimal: f.Decimal, Header: f.Header, Skip: f.Skip,
	}
	if f.Footer != nil {
		options.Footer = cmp.Or(*f.Footer, dataset.NoFooter)
	}
	f.table, err = files.read(ctx, f.File, options)
	return err
}

// spellKey names an option of the reader as a spec gives it.
func spellKey(field string, value any) string {
	key := strings.ToLower(field)
	switch {
	case value == nil:
		return key
	case field == "Footer" && value == dataset.NoFooter:
		value = 0
	}
	text, _ := json.Marshal(value) // strings, numbers and lists are the same in TOML
	return key + " = " + string(text)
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
	b.table, err = newTable(dataset.ReadFrom(ctx, bytes.NewReader(text), &dataset.Options{Columns: b.Columns, Label: b.label, Spell: spellKey}))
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
	sample := &Sample{X: t.X, Weights: t.Weights, Columns: t.Columns, Levels: t.Levels}
	sample.Labels, sample.Components = numberLabels(t.Labels)
	return table{sample, t.Notes}, nil
}

func (t *table) draw(uint64) (*Sample, error) { return t.sample, nil } //nolint:unparam // it implements source

// A shelf reads each file of a run once.
type shelf struct {
	dir    string            // where relative paths begin
	tables map[string]table  // by path and options; the shelves of all the studies share it
	hashes map[string]string // by path, and shared likewise
}

func (s *shelf) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.dir, name)
}

func (s *shelf) hash(path string) (_ string, err error) {
	if s.hashes[path] == "" {
		s.hashes[path], err = hashFile(path)
	}
	return s.hashes[path], err
}

func (s *shelf) read(ctx context.Context, path string, options dataset.Options) (table, error) {
	path = s.path(path)
	key := fmt.Sprintf("%q %#v", path, options)
	if _, done := s.tables[key]; !done {
		options.Spell = spellKey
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
