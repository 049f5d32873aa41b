package format

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	thrift "github.com/parquet-go/parquet-go/format"
)

// A pageCodec also takes a page of version 2 that has no bytes after its levels, since all its
// values are null. The library's codecs fail on it.
type pageCodec struct{ compress.Codec }

func (c pageCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

func pageCodecs() (codecs []compress.Codec) {
	for code := thrift.Snappy; code <= thrift.Lz4Raw; code++ {
		codecs = append(codecs, pageCodec{parquet.LookupCompressionCodec(code)})
	}
	return codecs
}

// A parquetCursor walks down one column of a row group, and stores its values in blocks.
type parquetCursor struct {
	leaf  int
	store func(b *Block, row int, v parquet.Value)

	// For a column of float64 that is read as numbers: its place in a row of so many values.
	place, width int

	pages   parquet.Pages
	page    parquet.Page
	values  parquet.ValueReader // what is left of the page
	doubles []float64           // the same, if it holds them plainly
}

// seek goes to a row of a group.
func (c *parquetCursor) seek(group parquet.RowGroup, row int64) error {
	if c.pages != nil {
		_ = c.pages.Close() // they were only read
	}
	if c.pages, c.values, c.doubles = group.ColumnChunks()[c.leaf].Pages(), nil, nil; row == 0 {
		return nil
	}
	return c.pages.SeekToRow(row)
}

// nextPage takes float64 values as they lie, if the page has no nulls and no dictionary. That
// spares making a parquet.Value of each, which is most of the cost of reading.
func (c *parquetCursor) nextPage() (err error) {
	parquet.Release(c.page)
	switch c.page, err = c.pages.ReadPage(); {
	case errors.Is(err, io.EOF):
		err = errors.New("the footer claims more rows than the file holds")
	case err != nil:
	case c.width > 0 && c.page.NumValues() > 0 && c.page.NumNulls() == 0 && c.page.Dictionary() == nil:
		data := c.page.Data()
		c.doubles = data.Double()
	default:
		c.values = c.page.Values()
	}
	return err
}

func (c *parquetCursor) fill(block *Block, scratch []parquet.Value) (err error) {
	for row := 0; row < block.Rows && err == nil; {
		n := min(len(c.doubles), block.Rows-row)
		switch {
		case n > 0:
			for i, value := range c.doubles[:n] {
				block.Values[(row+i)*c.width+c.place] = value
			}
			c.doubles = c.doubles[n:]
		case c.values == nil:
			err = c.nextPage()
		default:
			if n, err = c.values.ReadValues(scratch[:block.Rows-row]); errors.Is(err, io.EOF) {
				c.values, err = nil, nil
			} else if err == nil && n == 0 {
				err = io.ErrNoProgress
			}
			for i, v := range scratch[:n] {
				c.store(block, row+i, v)
			}
		}
		row += n
	}
	return err
}
