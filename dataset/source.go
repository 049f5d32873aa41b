package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A Source is files opened for many passes. It is a rows.Weighted if Options.Weights is given.
type Source interface {
	rows.Shard
	io.Closer

	// Describe describes the whole table, also when this process holds only a share of it.
	Describe() Description

	// ReadLabels fills dst with the labels of the rows that begin at first.
	ReadLabels(dst []string, first int) error
}

// Open reads files once, as ReadFiles does, but does not keep the rows in memory. A .npy file
// of float64 in C order is read again in place. The rows of any other file go, at 8 bytes a
// value, to a file in the temporary folder that is gone when the Source is closed.
//
// With Options.Group, each process gets a run of the rows, which may be empty. An error in
// one process is returned in all.
func Open(ctx context.Context, paths []string, options *Options) (Source, error) {
	o := *cmp.Or(options, &Options{})
	if o.KeepOthers || len(o.Keep) > 0 {
		return nil, errors.New("dataset: Open does not support Keep or KeepOthers")
	}
	src, err := open(ctx, paths, o, false)
	if errors.Is(err, errCutInQuotes) {
		return open(ctx, paths, o, true)
	}
	return src, err
}

func open(ctx context.Context, paths []string, o Options, noSeeking bool) (Source, error) {
	parts, err := shareOut(paths, o.Group)
	src := &source{group: o.Group, classes: newCoder(nil)}
	var s *scan
	var coders map[int]*coder // this process's own
	if err == nil {
		s, err = newScan(ctx, paths, &o)
	}
	if err == nil {
		s.parts, s.plan.NoSeeking = parts, noSeeking || parts == nil
		coders, err = s.tally.Coders, src.load(s)
	}
	if o.Group != nil {
		err = agree(o.Group, s, err)
	}
	var kept []int
	if err == nil {
		kept, src.description, err = s.finish()
	}
	if err != nil {
		_ = src.Close() // the first error is the one to tell
		return nil, err
	}
	src.recoding = newRecoding(coders, kept, src.description.Levels)
	for _, seg := range src.segments {
		seg.keep(kept)
	}
	if src.weights != nil {
		return weightedSource{src}, nil
	}
	return src, nil
}

type source struct {
	description Description
	group       rows.Group
	rows        int
	segments    []*segment
	recoding    recoding

	weights, labels store
	classes         *coder // of the labels

	closers []io.Closer
	scratch sync.Pool
}

// A segment is the rows of one file.
type segment struct {
	store
	offset      int // in the store, of its first value
	first, rows int
	width       int   // of a row in the store
	columns     []int // to take from such a row; nil for all
}

// load reads the files, and stores what cannot be read again in place.
func (src *source) load(s *scan) (err error) {
	var spool store // shared by all files that need it
	spooled, inPlace := 0, false
	begin := func(in *input, plan format.Plan) (err error) {
		seg := &segment{first: src.rows}
		src.segments = append(src.segments, seg)
		offset, ok := in.InPlace(plan)
		if inPlace = ok && !s.options.InMemory; inPlace {
			seg.store, seg.width, seg.columns = diskStore{in.disk, offset}, len(in.Schema().Columns), plan.Columns
			src.closers, in.disk = append(src.closers, in.disk), nil
			return nil
		}
		if spool == nil {
			spool, err = src.newStore(s.options.InMemory)
		}
		if memory, ok := spool.(*memoryStore); ok {
			*memory, err = s.reserve(*memory, int((plan.To-plan.From)*float64(in.Schema().Rows)+1)*len(plan.Columns))
		}
		seg.store, seg.offset, seg.width = spool, spooled, len(plan.Columns)
		return err
	}
	if err := src.openExtras(s); err != nil {
		s.close()
		return err
	}
	return s.run(begin, func(b *format.Block) error {
		src.rows += b.Rows
		src.segments[len(src.segments)-1].rows += b.Rows
		if err := src.addExtras(b); err != nil || inPlace {
			return err
		}
		spooled += len(b.Values)
		return spool.add(b.Values)
	})
}

// openExtras makes the stores for weights and labels, which are read apart from the values.
func (src *source) openExtras(s *scan) (err error) {
	if s.plan.Weight != format.None {
		src.weights, err = src.newStore(s.options.InMemory)
	}
	if s.plan.Label != format.None && err == nil {
		src.labels, err = src.newStore(s.options.InMemory)
	}
	return err
}

func (src *source) addExtras(b *format.Block) error {
	if src.weights != nil {
		if err := src.weights.add(b.Weights); err != nil {
			return err
		}
	}
	if src.labels == nil {
		return nil
	}
	codes := make([]float64, len(b.Labels))
	for i, label := range b.Labels {
		codes[i] = float64(src.classes.code(label))
	}
	return src.labels.add(codes)
}

func (src *source) newStore(inMemory bool) (store, error) {
	if inMemory {
		return &memoryStore{}, nil
	}
	file, err := format.NewTemporary()
	if err != nil {
		return nil, err
	}
	src.closers = append(src.closers, file)
	return diskStore{file: file.File}, nil
}

// keep narrows the segment to some of the planned columns.
func (seg *segment) keep(kept []int) {
	if seg.columns != nil {
		kept = lists.Pick(seg.columns, kept)
	}
	if seg.columns = kept; len(kept) == seg.width && sort.IntsAreSorted(kept) {
		seg.columns = nil
	}
}

func (src *source) Dims() (rows, columns int) { return src.rows, len(src.description.Columns) }

func (src *source) Group() rows.Group { return src.group }

func (src *source) Describe() Description { return src.description }

func (src *source) checkRange(first, n int) error {
	if first < 0 || first > src.rows-n {
		return fmt.Errorf("dataset: cannot read %d rows from row %d of %d", n, first, src.rows)
	}
	return nil
}

func (src *source) ReadRows(dst []float64, first int) error {
	d := len(src.description.Columns)
	if len(dst)%d != 0 {
		panic("dataset: dst does not hold a whole number of rows")
	}
	if err := src.checkRange(first, len(dst)/d); err != nil {
		return err
	}
	i := sort.Search(len(src.segments), func(i int) bool { return src.segments[i].first+src.segments[i].rows > first })
	for ; len(dst) > 0; i++ {
		seg := src.segments[i]
		n := min(len(dst)/d, seg.first+seg.rows-first)
		if err := src.readSegment(dst[:n*d], seg, first-seg.first); err != nil {
			return err
		}
		src.recoding.apply(dst[:n*d], d)
		dst, first = dst[n*d:], first+n
	}
	return nil
}

// scratchValues is how many values are read at a time when only some columns are wanted.
// It is enough for the widest row.
const scratchValues = format.MaxColumns

func (src *source) readSegment(dst []float64, seg *segment, first int) error {
	at := seg.offset + first*seg.width
	if seg.columns == nil {
		return seg.read(dst, at)
	}
	scratch, ok := src.scratch.Get().(*[scratchValues]float64)
	if !ok {
		scratch = new([scratchValues]float64)
	}
	defer src.scratch.Put(scratch)
	for len(dst) > 0 {
		wide := scratch[:min(len(dst)/len(seg.columns), scratchValues/seg.width)*seg.width]
		if err := seg.read(wide, at); err != nil {
			return err
		}
		dst, at = dst[len(project(dst, wide, seg.width, seg.columns)):], at+len(wide)
	}
	return nil
}

func (src *source) ReadLabels(dst []string, first int) error {
	if src.labels == nil {
		return errors.New("dataset: no label column was asked for")
	}
	codes := make([]float64, len(dst))
	if err := src.readExtra(src.labels, codes, first); err != nil {
		return err
	}
	for i, code := range codes {
		dst[i] = src.classes.Names[int(code)]
	}
	return nil
}

func (src *source) readExtra(from store, dst []float64, first int) error {
	if err := src.checkRange(first, len(dst)); err != nil {
		return err
	}
	return from.read(dst, first)
}

func (src *source) Close() (err error) {
	for _, file := range src.closers {
		err = errors.Join(err, file.Close())
	}
	src.closers = nil
	return err
}

type weightedSource struct{ *source }

func (src weightedSource) ReadWeights(dst []float64, first int) error {
	return src.readExtra(src.weights, dst, first)
}
