package format

import (
	"bufio"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	compact "github.com/parquet-go/parquet-go/encoding/thrift"
	thrift "github.com/parquet-go/parquet-go/format"
)

// A parquetCursor walks down one column of a row group, and stores its values in blocks.
type parquetCursor struct {
	leaf  int
	store func(b *Block, row int, v parquet.Value)

	// For a column of float64 that is read as numbers: its place in a row of so many values.
	place, width int
	doubles      []float64 // what is left of a page that holds them plainly

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	row    int64           // in the group
	empty  map[int64][]int // by their first row, the lengths of the pages that hold no value
}

// seek goes to a row of a group.
func (c *parquetCursor) seek(f *parquetFile, group int, row int64, scratch []parquet.Value) (err error) {
	if c.pages != nil {
		if err := c.pages.Close(); err != nil {
			return err
		}
	}
	c.pages, c.values, c.doubles, c.row = f.file.RowGroups()[group].ColumnChunks()[c.leaf].Pages(), nil, nil, 0
	if c.empty, err = emptyPages(f.file, &f.file.Metadata().RowGroups[group].Columns[c.leaf].MetaData); err != nil {
		return err
	}
	if row > 0 && len(c.empty) == 0 {
		return c.pages.SeekToRow(row)
	}
	for c.row < row && err == nil {
		_, err = c.read(scratch[:min(int64(len(scratch)), row-c.row)])
	}
	return err
}

// emptyPages finds the pages of version 2 that have no bytes after their levels, since all their
// values are null. The library hands the missing bytes to the codec, which fails.
func emptyPages(file *parquet.File, chunk *thrift.ColumnMetaData) (map[int64][]int, error) {
	if chunk.Codec == thrift.Uncompressed {
		return nil, nil
	}
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = min(start, chunk.DictionaryPageOffset)
	}
	const headerBytes = 256 // a header is seldom longer
	pages, empty := io.NewSectionReader(file, start, chunk.TotalCompressedSize), map[int64][]int{}
	buffered := bufio.NewReaderSize(pages, headerBytes)
	decoder := compact.NewDecoder(new(compact.CompactProtocol).NewReader(buffered))
	for row := int64(0); row < chunk.NumValues; buffered.Reset(pages) {
		var header thrift.PageHeader
		if err := decoder.Decode(&header); err != nil || header.Type == thrift.DataPage || header.CompressedPageSize < 0 {
			break // reading the pages reports any damage
		}
		if v2 := header.DataPageHeaderV2.V; header.Type == thrift.DataPageV2 {
			if v2.NumNulls == v2.NumValues && header.CompressedPageSize == v2.DefinitionLevelsByteLength {
				empty[row] = append(empty[row], max(int(v2.NumValues), 0))
			}
			row += int64(v2.NumValues)
		}
		if _, err := pages.Seek(int64(header.CompressedPageSize)-int64(buffered.Buffered()), io.SeekCurrent); err != nil {
			return nil, err
		}
	}
	return empty, nil
}

// nulls is the values of an empty page: how many are left.
type nulls int

func (left *nulls) ReadValues(dst []parquet.Value) (int, error) {
	n := min(len(dst), int(*left))
	clear(dst[:n])
	if *left -= nulls(n); *left == 0 {
		return n, io.EOF
	}
	return n, nil
}

func (c *parquetCursor) nextPage() (err error) {
	parquet.Release(c.page)
	c.page, err = c.pages.ReadPage()
	switch lengths := c.empty[c.row]; {
	case len(lengths) > 0:
		c.values, c.empty[c.row], err = new(nulls(lengths[0])), lengths[1:], nil
	case errors.Is(err, io.EOF):
		err = errors.New("the footer claims more rows than the file holds")
	case err == nil:
		c.values = c.page.Values()
	}
	return err
}

// read reads some values, or none if a page ends.
func (c *parquetCursor) read(dst []parquet.Value) (int, error) {
	if c.values == nil {
		if err := c.nextPage(); err != nil {
			return 0, err
		}
	}
	n, err := c.values.ReadValues(dst)
	switch c.row += int64(n); {
	case errors.Is(err, io.EOF):
		c.values, err = nil, nil
	case err == nil && n == 0:
		err = io.ErrNoProgress
	}
	return n, err
}

// takeDoubles takes the values of a new page as they lie, if it has no nulls and no dictionary.
// That spares making a parquet.Value of each, which is most of the cost of reading.
func (c *parquetCursor) takeDoubles() {
	if _, empty := c.values.(*nulls); !empty && c.page.NumValues() > 0 && c.page.NumNulls() == 0 && c.page.Dictionary() == nil {
		data := c.page.Data()
		c.values, c.doubles = nil, data.Double()
	}
}

func (c *parquetCursor) fill(block *Block, scratch []parquet.Value) error {
	for row := 0; row < block.Rows; {
		if c.width > 0 && c.values == nil && len(c.doubles) == 0 {
			if err := c.nextPage(); err != nil {
				return err
			}
			c.takeDoubles()
		}
		if n := min(len(c.doubles), block.Rows-row); n > 0 {
			for i, value := range c.doubles[:n] {
				block.Values[(row+i)*c.width+c.place] = value
			}
			c.doubles, c.row, row = c.doubles[n:], c.row+int64(n), row+n
			continue
		}
		n, err := c.read(scratch[:block.Rows-row])
		if err != nil {
			return err
		}
		for i, v := range scratch[:n] {
			c.store(block, row+i, v)
		}
		row += n
	}
	return nil
}
