package experiments

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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
	if d.Generate != nil {
		return out, nil
	}
	for i := range out {
		if err := out[i].decode(); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (v *dataVariant) decode() error {
	params := v.params()
	name, _ := params["generator"].(string)
	newSource, known := generators[name]
	switch {
	case known:
		v.source = newSource()
	case params["generator"] != nil:
		return unknown("generator", show(params["generator"]), sortedKeys(generators))
	default:
		v.source = &fileSource{}
	}
	if err := params.decode(nil, v.source, &v.preparation); err != nil {
		return err
	}
	switch {
	case !known && params["file"] == nil:
		return fmt.Errorf("give a file, or a generator: %s", strings.Join(sortedKeys(generators), ", "))
	case v.preparation.Holdout >= 1:
		return fmt.Errorf("holdout is %g, but must be a share below 1", v.preparation.Holdout)
	}
	return nil
}

// draw returns the sample of a replicate.
func (v *dataVariant) draw(ctx context.Context, seed uint64) (*Sample, error) {
	if v.source == nil {
		sample, err := v.Generate(ctx, v.params(), seed)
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

// notes returns what the reader of a file left out, and what becomes of categories.
func (v *dataVariant) notes() (notes []string) {
	var categories bool
	switch source := v.source.(type) {
	case *fileSource:
		notes, categories = slices.Clone(source.notes), len(source.Categorical) > 0
	case *shaped:
		categories = source.Categories > 0
	}
	if categories {
		notes = append(notes, "a method that does not fit categories gets their codes as numbers")
	}
	return collect(notes, func(note string) string { return v.name + ": " + note })
}

func notesOf(designs ...*design) (notes []string) {
	for _, d := range designs {
		notes = append(notes, d.notes...)
		for _, v := range d.data {
			notes = append(notes, v.notes()...)
		}
	}
	return firsts(notes)
}
