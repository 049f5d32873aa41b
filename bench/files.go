package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/modelfile"
)

// The files that children read and write, in the bench's folder.
const (
	dataFile        = "data.npy"
	textFile        = "data.csv"
	meansFile       = "means.npy"
	covariancesFile = "covariances.npy"
	floorFile       = "floor.npy"
	startFile       = "start.json"
)

// create writes a file, and waits for the disk so that no timing has to.
func (b *bench) create(name string, write func(io.Writer) error) error {
	file, err := os.Create(b.path(name))
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

// saveBlocks writes n rows of d columns as .npy, a block at a time. The header always has
// 128 bytes, which keeps the readers in R and C++ short.
func (b *bench) saveBlocks(name string, n, d int, blocks iter.Seq[[]float64]) error {
	return b.create(name, func(w io.Writer) error {
		header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", n, d)
		if _, err := fmt.Fprintf(w, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header); err != nil {
			return err
		}
		for block := range blocks {
			if err := binary.Write(w, binary.LittleEndian, block); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *bench) saveRows(name string, rows ...[]float64) error {
	return b.saveBlocks(name, len(rows), len(rows[0]), slices.Values(rows))
}

// saveData takes a whole matrix, not a view of part of one.
func (b *bench) saveData(x *mat.Dense) error {
	raw := x.RawMatrix()
	return b.saveBlocks(dataFile, raw.Rows, raw.Cols, slices.Chunk(raw.Data[:raw.Rows*raw.Cols], 1<<16))
}

func (b *bench) saveText(x *mat.Dense) error {
	return b.create(textFile, func(w io.Writer) error {
		text := dataset.NewWriter(w)
		text.Header(dataset.DefaultNames(x.RawMatrix().Cols)...)
		text.Rows(x)
		return text.Flush()
	})
}

func (b *bench) saveProblem(p *problem) error {
	_, means, covariances := p.start.Parameters()
	return errors.Join(
		b.saveData(p.x), b.saveRows(meansFile, means...), b.saveRows(covariancesFile, covariances...),
		modelfile.Model{Result: &fit.Outcome{Mixture: p.start}}.Save(b.path(startFile)),
	)
}

// classColumns names the column of classes in each public data set that has one.
var classColumns = map[string]string{
	"iris": "species", "wine": "cultivar", "banknote": "Status", "diabetes": "class", "digits": "label",
	"r15": "label", "a1": "label", "d31": "label", "unbalance": "label", "birch1": "label",
	"hepta": "label", "tetra": "label", "engytime": "label",
}

// publicSets reads each data set that -match lets through, and saves it for the children.
// Under -quick it takes only the first.
func (b *bench) publicSets(names ...string) iter.Seq2[string, *dataset.Table] {
	return func(yield func(string, *dataset.Table) bool) {
		for _, name := range names[:b.size(len(names), 1)] {
			if !b.wants(name) {
				continue
			}
			set, err := b.readPublic(name)
			if b.ok(err) && b.ok(b.saveData(set.X)) && !yield(name, set) {
				return
			}
		}
	}
}

func (b *bench) readPublic(name string) (*dataset.Table, error) {
	for _, folder := range []string{filepath.Join(b.data, "benchmarks"), filepath.Join(b.data, "bundled"), "testdata"} {
		path := filepath.Join(folder, name+".csv")
		if _, err := os.Stat(path); err == nil {
			return dataset.Read(b.ctx, path, &dataset.Options{Label: classColumns[name]})
		}
	}
	return nil, fmt.Errorf("the data set %s is missing: give its folder with -data", name)
}
