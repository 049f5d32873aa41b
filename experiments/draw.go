package experiments

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"
)

// A draw describes the sample of one replicate of one data set.
type draw struct {
	Seed          uint64
	Hash          string // of the sample, or the error that came in its place
	Rows, Columns int
	Components    int
}

// seedOf returns the seed of a replicate. With 48 bits it survives a spreadsheet.
func (d *design) seedOf(data, replicate int) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %d", d.Seed, d.data[data].name, replicate))
	return binary.BigEndian.Uint64(sum[:]) >> 16
}

// A workbench holds what the cells of a draw share while they run.
type workbench struct {
	sample   func() (*Sample, error)
	baseline func() attempt
	scratch  string // a folder for the files of commands
}

// newWorkbench prepares the draw of a cell. Nothing is computed until it is asked for.
func newWorkbench(ctx context.Context, c cell, threads int, scratch string) *workbench {
	w := &workbench{scratch: scratch}
	w.sample = sync.OnceValues(func() (*Sample, error) {
		sample, err := c.sample(ctx)
		described := draw{Seed: c.design.seedOf(c.data, c.replicate)}
		if err != nil {
			described.Hash = err.Error()
		} else {
			described.Hash, described.Components = sample.hash(), sample.Components
			described.Rows, described.Columns = sample.X.Dims()
		}
		*c.draw() = described
		return sample, err
	})
	w.baseline = sync.OnceValue(func() attempt {
		return cell{c.design, c.data, c.replicate, c.design.baseline}.attempt(ctx, w, threads)
	})
	return w
}

// sample draws the cell's rows, which are the same every time.
func (c cell) sample(ctx context.Context) (sample *Sample, err error) {
	err = guard(func() (err error) {
		sample, err = c.design.data[c.data].draw(ctx, c.design.seedOf(c.data, c.replicate))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	return sample, nil
}
