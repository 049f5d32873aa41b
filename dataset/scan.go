package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gmm/gmm/dataset/internal/format"
)

// An input is an open file.
type input struct {
	*format.File
	name string
	disk *os.File // nil for standard input, and once a Source has taken it over
}

func (in *input) close() {
	_ = in.Close() // nothing was written
	if in.disk != nil {
		_ = in.disk.Close()
	}
}

// A scan is one pass over files that are read as one table. The first file decides the columns.
type scan struct {
	ctx     context.Context
	paths   []string
	options Options
	text    format.TextOptions
	*selection
	first *input // until it has been read
	parts []part // of each file; nil for the whole of all
	tally tally
}

func newScan(ctx context.Context, paths []string, options *Options) (*scan, error) {
	s := &scan{ctx: ctx, paths: paths, options: *cmp.Or(options, &Options{})}
	var err error
	if s.text, err = s.options.text(); err != nil {
		return nil, err
	}
	switch i := slices.Index(paths, "-"); {
	case len(paths) == 0:
		return nil, errors.New("no file to read")
	case i >= 0 && slices.Contains(paths[i+1:], "-"):
		return nil, errors.New("standard input can be read only once")
	}
	if s.first, err = s.open(paths[0]); err != nil {
		return nil, err
	}
	if s.selection, err = selectColumns(s.first.Schema(), &s.options); err != nil {
		s.close()
		return nil, fileError(paths[0], err)
	}
	notes := s.tally.Notes
	s.tally = s.newTally()
	s.tally.Notes = notes
	return s, nil
}

func (s *scan) close() {
	if s.first != nil {
		s.first.close()
		s.first = nil
	}
}

func (s *scan) open(path string) (*input, error) {
	in := &input{name: path}
	r, err := s.openBytes(in)
	if err == nil {
		in.File, err = format.Open(s.ctx, r, s.text)
	}
	if err != nil {
		if in.disk != nil {
			_ = in.disk.Close()
		}
		return nil, fileError(path, err)
	}
	notes := in.Schema().Notes
	if given := s.options.textOnly(); !in.IsText() && given != nil {
		notes = append(notes, "the file is not text, so these do not apply: "+strings.Join(given, ", "))
	}
	for _, note := range notes {
		if len(s.paths) > 1 {
			note = displayName(path) + ": " + note
		}
		s.tally.Notes = append(s.tally.Notes, note)
	}
	return in, nil
}

// openBytes returns the content of a file, as an *io.SectionReader if it is a regular one.
func (s *scan) openBytes(in *input) (r io.Reader, err error) {
	if in.name == "-" && s.options.Stdin != nil {
		return io.MultiReader(s.options.Stdin), nil
	} else if in.name == "-" {
		return os.Stdin, nil
	}
	if in.disk, err = os.Open(in.name); err != nil {
		return nil, err
	}
	info, err := in.disk.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return in.disk, err
	}
	return io.NewSectionReader(in.disk, 0, info.Size()), nil
}

// run calls begin before each file, and visit with each of its blocks.
func (s *scan) run(begin func(*input, format.Plan) error, visit func(*format.Block) error) error {
	defer s.close()
	for i := range s.paths {
		if s.parts != nil && s.parts[i].from == s.parts[i].to {
			continue
		}
		if err := s.readFile(i, begin, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) readFile(i int, begin func(*input, format.Plan) error, visit func(*format.Block) error) (err error) {
	in, plan := s.first, s.plan
	if i == 0 {
		s.first = nil
	} else if in, err = s.open(s.paths[i]); err != nil {
		return err
	}
	defer in.close()
	if i > 0 {
		if plan, err = s.planFor(in.Schema(), &s.options); err != nil {
			return fileError(in.name, err)
		}
	}
	if s.options.KeepOthers || s.keep != nil {
		notes, err := s.alignOthers(&plan, in)
		if err != nil {
			return fileError(in.name, err)
		}
		s.tally.Notes = append(s.tally.Notes, notes...)
	}
	if plan.To = 1; s.parts != nil {
		plan.From, plan.To = s.parts[i].from, s.parts[i].to
	}
	var end *ending
	if in.IsText() && !s.options.EveryRow && s.options.Footer != NoFooter {
		end = newEnding(len(plan.Columns))
	}
	if err = begin(in, plan); err == nil {
		err = in.Read(plan, func(b *format.Block) error {
			if err := cmp.Or(s.ctx.Err(), s.encode(b)); err != nil {
				return err
			}
			s.tally.add(in.name, b)
			if end != nil {
				end.add(s.measurements(b.Values))
			}
			return visit(b)
		})
	}
	switch {
	case err != nil || end == nil:
	case plan.From == 0 && plan.To == 1:
		err = end.check(s.spell)
	default:
		s.tally.Endings[i] = end
	}
	if err != nil {
		return fileError(in.name, err)
	}
	return nil
}

// project copies the chosen columns of rows of the given width into dst, and returns the
// part of dst that it filled. If the columns ascend, dst may be the rows themselves.
func project(dst, rows []float64, width int, columns []int) []float64 {
	n := 0
	for row := range slices.Chunk(rows, width) {
		for _, j := range columns {
			dst[n] = row[j]
			n++
		}
	}
	return dst[:n]
}
