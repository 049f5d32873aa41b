package format

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File is an open table of any format.
type File struct {
	decoder
	temporary *Temporary
	stop      func()
}

// Open reads the beginning of r, and tells the format from it. An *io.SectionReader is read
// in place. From any other reader, a binary format is first copied to a temporary file.
func Open(ctx context.Context, r io.Reader, options TextOptions) (*File, error) {
	f := &File{stop: func() {}}
	whole, seekable := r.(*io.SectionReader)
	if !seekable {
		r, f.stop = interruptible(ctx, r)
	}
	if err := f.open(ctx, r, whole, options); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) open(ctx context.Context, r io.Reader, whole *io.SectionReader, options TextOptions) error {
	content, plain, err := inflate(r)
	if err != nil {
		return err
	}
	magic, _ := content.Peek(6) // a failure shows again on the next read
	isNPY, isParquet := bytes.Equal(magic, []byte("\x93NUMPY")), bytes.HasPrefix(magic, []byte("PAR1\x15"))
	switch {
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return errors.New("this is a zip archive, such as .xlsx or .npz; save the table as CSV or .npy")
	case !isNPY && !isParquet:
		text, same := decode(content, options.Encoding)
		f.decoder, err = openText(ctx, text, whole, plain && same, options)
		return err
	case whole == nil || !plain:
		if f.temporary, err = NewTemporary(); err != nil {
			return err
		}
		size, err := io.Copy(f.temporary, stoppable{content, ctx})
		if err != nil {
			return err
		}
		whole = io.NewSectionReader(f.temporary, 0, size)
	}
	if isNPY {
		f.decoder, err = openNPY(whole)
	} else {
		f.decoder, err = openParquet(whole, options.Missing)
	}
	return err
}

// IsText reports whether the file is delimited text.
func (f *File) IsText() bool {
	_, ok := f.decoder.(*textFile)
	return ok
}

// InPlace returns the offset of the first planned row, if the reader given to Open holds
// the rows one after another as this machine's float64 values.
func (f *File) InPlace(plan Plan) (offset int64, ok bool) {
	array, ok := f.decoder.(*npyFile)
	if !ok || !array.native || array.fortran || f.temporary != nil || plan.Categorical != nil || plan.Missing.numbers != nil {
		return 0, false
	}
	first, _ := plan.span(int64(array.rows))
	return array.offset + 8*first*int64(array.columns), true
}

// Close frees what Open took. It does not close the reader.
func (f *File) Close() error {
	f.stop()
	if f.temporary != nil {
		return f.temporary.Close()
	}
	return nil
}

// inflate undoes gzip. It reports whether the result is the plain bytes of r.
func inflate(r io.Reader) (content *bufio.Reader, plain bool, err error) {
	content = bufio.NewReader(r)
	if magic, _ := content.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return content, true, nil
	}
	inflated, err := gzip.NewReader(content)
	if err != nil {
		return nil, false, fmt.Errorf("damaged gzip file: %w", err)
	}
	return bufio.NewReader(gzipErrors{inflated}), false, nil
}

// decode returns text as UTF-8. A byte-order mark overrides the encoding, which is nil for UTF-8.
// It reports whether the result is the same bytes.
func decode(content *bufio.Reader, e encoding.Encoding) (text io.Reader, same bool) {
	first, _ := content.Peek(1)
	marked := len(first) == 1 && first[0] >= 0xef
	if e == nil && !marked {
		return content, true
	}
	decoder := cmp.Or(e, encoding.Nop).NewDecoder()
	return transform.NewReader(bufio.NewReaderSize(content, 1<<16), unicode.BOMOverride(decoder)), false
}

// gzipErrors says where a bare "unexpected EOF" comes from.
type gzipErrors struct{ io.Reader }

func (r gzipErrors) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the gzip file is cut short")
	}
	return n, err
}

// interruptible returns a reader that fails once ctx is done, even while r is blocked.
func interruptible(ctx context.Context, r io.Reader) (_ io.Reader, stop func()) {
	out, in := io.Pipe()
	go func() {
		_, err := io.Copy(in, r)
		_ = in.CloseWithError(err)
	}()
	release := context.AfterFunc(ctx, func() { _ = in.CloseWithError(ctx.Err()) })
	return out, func() {
		release()
		_ = out.Close()
	}
}

// A stoppable is a reader that fails from the next read on, once ctx is done.
type stoppable struct {
	io.Reader
	ctx context.Context
}

func (r stoppable) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, cmp.Or(r.ctx.Err(), err)
}

// A Temporary is a file that is gone once it is closed. Where the system allows, it has no
// name, and is gone even if the process is killed.
type Temporary struct {
	*os.File
	named bool
}

// NewTemporary creates a file in the system's temporary folder.
func NewTemporary() (*Temporary, error) {
	file, err := os.CreateTemp("", "gmm-rows-")
	if err != nil {
		return nil, fmt.Errorf("no temporary file (set TMPDIR to a folder with room): %w", err)
	}
	return &Temporary{File: file, named: os.Remove(file.Name()) != nil}, nil
}

// Close closes and removes the file.
func (t *Temporary) Close() error {
	err := t.File.Close()
	if t.named {
		return errors.Join(err, os.Remove(t.Name()))
	}
	return err
}
