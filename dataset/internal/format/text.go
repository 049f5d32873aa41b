package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/gmm/gmm/internal/parallel"
)

const (
	// chunkBytes is how much text one goroutine parses at a time.
	chunkBytes = 1 << 18

	// maxParsers bounds the memory taken by chunks on a machine with many cores.
	maxParsers = 32

	// The layout is judged from headLines lines. If they are long, fewer will do once there
	// are chunkBytes of them.
	headLines     = 1000
	leastHeadRows = 25
)

var errLongLine = fmt.Errorf("longer than the limit of %d MiB for a line, or a quote is never closed", MaxLineBytes>>20)

// textFile is delimited text. It is cut into chunks of whole rows, which are parsed in parallel.
type textFile struct {
	ctx    context.Context
	layout *layout
	text   textStream
	whole  *io.SectionReader // nil for a pipe
	plain  bool              // offsets in the text are offsets in whole
	start  int64             // of the first row

	encoding encoding.Encoding

	// What has been read so far, for errors. In a later part of the file, the lines before
	// it are counted only if there is an error, and the rows are not known.
	lines, rows int
	uncounted   int64
	rowsUnknown bool
}

// A textStream is text of which a part has been read and not yet used.
type textStream struct {
	r       io.Reader
	pending []byte
	ended   bool
}

// read adds what one read gives to the pending text. At the end it supplies a last line end.
func (s *textStream) read() error {
	if n := len(s.pending); n == cap(s.pending) {
		s.pending = slices.Grow(s.pending, max(n, 1<<16))
	}
	n, err := s.r.Read(s.pending[len(s.pending):cap(s.pending)])
	s.pending = s.pending[:len(s.pending)+n]
	if s.ended = errors.Is(err, io.EOF); !s.ended {
		return err
	}
	if len(s.pending) > 0 && s.pending[len(s.pending)-1] != '\n' {
		s.pending = append(s.pending, '\n')
	}
	return nil
}

// line returns the place after the pending line that begins at start, reading as needed.
// At the end of the text that is start itself.
func (s *textStream) line(start int) (int, error) {
	for end := start; ; {
		end = lineEnd(s.pending, end)
		switch {
		case end-start > MaxLineBytes:
			return 0, errLongLine
		case end < len(s.pending) && (s.pending[end] == '\n' || end+1 < len(s.pending)):
			return pastLineEnd(s.pending, end), nil
		case s.ended:
			return start, nil
		}
		if err := s.read(); err != nil {
			return 0, err
		}
	}
}

func openText(ctx context.Context, r io.Reader, whole *io.SectionReader, plain bool, options TextOptions) (*textFile, error) {
	if options.Footer > 0 {
		r, plain = &footerCutter{text: textStream{r: r}, lines: options.Footer}, false
	}
	f := &textFile{ctx: ctx, text: textStream{r: r}, whole: whole, plain: plain, encoding: options.Encoding}
	for ; f.lines < options.Skip; f.lines++ {
		n, err := f.text.line(0)
		if err != nil {
			return nil, f.lineError(err, 0)
		} else if n == 0 {
			return nil, options.Spell.Errorf("no rows: %s is %d, and there are only %d lines", OptionSkip, options.Skip, f.lines)
		}
		f.text.pending, f.start = f.text.pending[n:], f.start+int64(n)
	}
	head, err := f.head()
	if err != nil {
		return nil, err
	}
	if f.layout, err = detectLayout(head, f.lines, options); err != nil {
		return nil, err
	}
	body := head[f.layout.start:]
	f.lines += countLines(head[:f.layout.start])
	f.text.pending, f.start = f.text.pending[f.layout.start:], f.start+int64(f.layout.start)
	if whole != nil && plain && len(body) > 0 {
		f.layout.schema.Rows = int(1.1 * float64(whole.Size()) / float64(len(body)) * float64(f.layout.rows))
	}
	return f, nil
}

// head returns the first lines. Which they are does not depend on how reads were cut up.
func (f *textFile) head() ([]byte, error) {
	size := 0
	for lines, rows := 0, 0; rows < headLines && (size < chunkBytes || rows < leastHeadRows) && size < MaxLineBytes; lines++ {
		end, err := f.text.line(size)
		if err != nil {
			return nil, f.lineError(err, lines)
		} else if end == size {
			break
		}
		if line := f.text.pending[size:end]; !isLineEnd(line[0]) && !bytes.HasPrefix(line, []byte("# ")) {
			rows++
		}
		size = end
	}
	return f.text.pending[:size], nil
}

func (f *textFile) lineError(err error, lines int) error {
	if !errors.Is(err, errLongLine) {
		return err
	}
	fault := &Error{Line: lines + 1, Problem: err.Error()}
	f.locate(fault)
	return fault
}

func (f *textFile) Schema() Schema { return f.layout.schema }

func (f *textFile) Read(plan Plan, visit func(*Block) error) error {
	first, end, err := f.narrow(&plan)
	if err != nil {
		return err
	}
	prompt := plan.Prompt && f.whole == nil
	parsers := make([]*parser, min(4*parallel.Workers(plan.Threads, maxParsers), maxParsers))
	if prompt {
		parsers = parsers[:1]
	}
	uses := fieldUses(&plan, f.layout.width)
	for i := range parsers {
		parsers[i] = newParser(f.layout, &plan, uses)
	}
	var readErr error
	for offset := f.start; readErr == nil; {
		n := 0
		for n < len(parsers) && readErr == nil {
			p := parsers[n]
			switch p.chunk, readErr = f.nextChunk(p.chunk, prompt); {
			case readErr != nil:
			case offset >= end:
				readErr = io.EOF
			case offset >= first:
				n++
			default:
				f.lines, f.rowsUnknown, readErr = f.lines+countLines(p.chunk), true, f.ctx.Err()
			}
			offset += int64(len(p.chunk))
		}
		if err := f.parse(parsers[:n], plan.Threads, visit); err != nil {
			return err
		}
	}
	if errors.Is(readErr, io.EOF) {
		return nil
	}
	return f.lineError(readErr, 0)
}

// parse runs the parsers at once, and hands over their blocks in order.
func (f *textFile) parse(parsers []*parser, threads int, visit func(*Block) error) error {
	if err := parallel.For(f.ctx, threads, len(parsers), func(_, i int) error {
		parsers[i].parse()
		return nil
	}); err != nil {
		return err
	}
	for _, p := range parsers {
		if p.err != nil {
			f.locate(p.err)
			return p.err
		}
		for _, word := range p.block.Words {
			f.locate(word)
		}
		f.lines, f.rows = f.lines+p.lines, f.rows+p.block.Rows
		if err := visit(&p.block); err != nil {
			return err
		}
	}
	return nil
}

// nextChunk returns the next whole rows, or io.EOF. It takes over the memory of spare.
func (f *textFile) nextChunk(spare []byte, prompt bool) ([]byte, error) {
	s := &f.text
	for want := chunkBytes; ; want = 2 * len(s.pending) {
		if prompt && want == chunkBytes {
			want = 0
		} else if prompt && len(s.pending) < chunkBytes {
			want = len(s.pending) + 1
		}
		for !s.ended && len(s.pending) < want {
			s.pending = slices.Grow(s.pending, want-len(s.pending))
			if err := s.read(); err != nil {
				return nil, err
			}
		}
		// Only as much as was asked for is looked at, so that every process cuts alike.
		text := s.pending
		if !prompt {
			text = text[:min(want, len(text))]
		}
		size, final := len(text), s.ended && len(text) == len(s.pending)
		if !final {
			size = f.layout.wholeRows(text)
		}
		// Blank lines are held back until it is known that a row follows them.
		if filled := len(bytes.TrimRight(text[:size], "\r\n")); filled > 0 {
			size = pastLineEnd(text, filled)
		} else if final {
			return nil, io.EOF
		} else if size < chunkBytes/2 {
			size = 0
		}
		if lineEnd(text, 0) > MaxLineBytes || size == 0 && len(text) > MaxLineBytes {
			return nil, errLongLine
		} else if size > 0 {
			chunk := s.pending[:size]
			s.pending = append(spare[:0], s.pending[size:]...)
			return chunk, nil
		}
	}
}

// narrow restricts reading to the planned part. Where it cannot seek to a row, it returns
// the offsets between which the chunks of that part begin.
func (f *textFile) narrow(plan *Plan) (first, end int64, err error) {
	switch {
	case plan.From == 0 && plan.To == 1:
		return 0, math.MaxInt64, nil
	case f.whole == nil:
		return 0, 0, errors.New("a pipe cannot be shared between processes")
	case !f.plain || f.layout.multiline || plan.NoSeeking:
		inflated, _, err := inflate(io.NewSectionReader(f.whole, 0, f.whole.Size()))
		if err != nil {
			return 0, 0, err
		}
		content, _ := decode(inflated, f.encoding)
		size, err := io.Copy(io.Discard, stoppable{content, f.ctx})
		first, end = plan.span(size)
		return first, end, err
	}
	first, end = plan.span(max(f.whole.Size()-f.start, 0))
	if first, err = f.rowAfter(f.start + first); err != nil {
		return 0, 0, err
	}
	if end, err = f.rowAfter(f.start + end); err != nil {
		return 0, 0, err
	}
	f.text = textStream{r: io.NewSectionReader(f.whole, first, end-first)}
	f.uncounted, f.rowsUnknown = first-f.start, first > f.start
	return 0, math.MaxInt64, nil
}

// rowAfter returns the offset at which the line that holds the given one is over.
func (f *textFile) rowAfter(offset int64) (int64, error) {
	if offset == f.start {
		return offset, nil
	}
	rest := textStream{r: io.NewSectionReader(f.whole, offset, f.whole.Size()-offset)}
	n, err := rest.line(0)
	return min(offset+int64(n), f.whole.Size()), err
}

// locate turns a place in the chunk at hand into a place in the file.
func (f *textFile) locate(err *Error) {
	if f.uncounted > 0 {
		before := textStream{r: io.NewSectionReader(f.whole, f.start, f.uncounted)}
		for n, _ := before.line(0); n > 0; n, _ = before.line(0) { // a fault there is an earlier process's to report
			before.pending, f.lines = before.pending[n:], f.lines+1
		}
		f.uncounted = 0
	}
	err.Line += f.lines
	if err.Row += f.rows; f.rowsUnknown || err.Row == f.rows {
		err.Row = 0
	}
}
