package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	thrift "github.com/parquet-go/parquet-go/format"
)

type parquetFile struct {
	file    *parquet.File
	columns []*parquet.Column
	schema  Schema
	names   []string // of the columns
	half    []bool   // by leaf: whether it is float16, which the library takes for plain bytes

	ticks map[string]string // by name, the columns of durations or periods
}

func openParquet(file *io.SectionReader, missing Missing) (*parquetFile, error) {
	f := &parquetFile{}
	err := guard(func() (err error) {
		if f.file, err = parquet.OpenFile(file, file.Size(), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(pageCodecs()...)); err != nil {
			return err
		}
		f.describe()
		return f.checkClaims()
	})
	switch {
	case err != nil:
		return nil, damagedParquet(err)
	case len(f.columns) > MaxColumns:
		return nil, errTooWide
	}
	for j, column := range f.schema.Columns {
		if name := f.columns[j].Name(); !utf8.ValidString(name) {
			return nil, damagedParquet(fmt.Errorf("the column name %s is not UTF-8", Quote(name)))
		} else if column.Kind == Text && !column.Opaque && f.holds(j, parquet.ByteArray, parquet.Boolean) {
			f.schema.Columns[j].Levels = countLevels(column.Name, f.head(Plan{Label: j, Missing: Missing{words: missing.words}}).Labels)
		}
	}
	markIndexes(f.schema.Columns, func(j int) []float64 {
		// Floats count only under a telling name: pandas makes them of integers with a gap.
		if !f.holds(j, parquet.Int32, parquet.Int64) && !isTelling(f.schema.Columns[j].Name) {
			return nil
		}
		return f.head(Plan{Columns: []int{j}, Label: None, Missing: missing}).Values
	})
	return f, nil
}

func damagedParquet(err error) error { return fmt.Errorf("damaged Parquet file: %w", err) }

func (f *parquetFile) describe() {
	var index []any
	index, f.ticks = readMetadata(f.file)
	for _, element := range f.file.Metadata().Schema {
		if _, half := element.LogicalType.Value.(*thrift.Float16Type); element.Type.Valid {
			f.half = append(f.half, half)
		}
	}
	f.columns = f.file.Root().Columns()
	f.schema.Named = true
	// Compression has no bound, so the count of rows is trusted only up to a value for a bit.
	f.schema.Rows = int(min(f.file.NumRows(), 8*f.file.Size()/int64(max(len(f.columns), 1))))
	for _, c := range f.columns {
		column := Column{Name: cleanText(c.Name()), Opaque: f.text(c) == nil}
		switch {
		case slices.Contains(index, any(c.Name())):
			column.Kind = Index
		case !isFlat(c) || f.number(c) == nil || c.Type().Kind() == parquet.Boolean:
			column.Kind = Text
		}
		f.schema.Columns, f.names = append(f.schema.Columns, column), append(f.names, column.Name)
	}
}

func (f *parquetFile) holds(column int, kinds ...parquet.Kind) bool {
	return slices.Contains(kinds, f.columns[column].Type().Kind())
}

// head returns the first rows, or as many as can be read. Reading all rows reports any fault.
func (f *parquetFile) head(plan Plan) (rows Block) {
	plan.Weight, plan.Names = None, f.names
	_ = f.readRows(&plan, 0, min(f.file.NumRows(), headLines), func(b *Block) error {
		rows.Append(b)
		return nil
	})
	return rows
}

func isFlat(c *parquet.Column) bool { return c.Leaf() && !c.Repeated() }

// checkClaims compares the footer with itself and with the size of the file.
func (f *parquetFile) checkClaims() error {
	var rows int64
	for _, group := range f.file.Metadata().RowGroups {
		rows += group.NumRows
		for _, chunk := range group.Columns {
			if m := chunk.MetaData; group.NumRows < 0 || m.NumValues < group.NumRows || m.TotalCompressedSize > f.file.Size() {
				return errors.New("the footer claims more data than the file holds")
			}
		}
	}
	if rows != f.file.NumRows() || rows < 0 {
		return fmt.Errorf("the footer claims %d rows, but the file holds %d", f.file.NumRows(), rows)
	}
	return nil
}

// number returns how the values of a flat column become numbers, or nil if they do not.
func (f *parquetFile) number(c *parquet.Column) func(parquet.Value) float64 {
	if f.ticks[c.Name()] != "" {
		return nil
	} else if f.half[c.Index()] {
		return func(v parquet.Value) float64 { return widenHalf(binary.LittleEndian.Uint16(v.ByteArray())) }
	}
	t := c.Type()
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case nil:
		case *thrift.DecimalType:
			return func(v parquet.Value) float64 { return parquetDecimal(v, logical.Scale) }
		case *thrift.IntType:
			if !logical.IsSigned && t.Kind() == parquet.Int32 {
				return func(v parquet.Value) float64 { return float64(v.Uint32()) }
			} else if !logical.IsSigned {
				return func(v parquet.Value) float64 { return float64(v.Uint64()) }
			}
		default:
			return nil
		}
	}
	switch t.Kind() {
	case parquet.Double:
		return parquet.Value.Double
	case parquet.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case parquet.Int64:
		return func(v parquet.Value) float64 { return float64(v.Int64()) }
	case parquet.Int32, parquet.Boolean:
		return func(v parquet.Value) float64 { return float64(v.Int32()) }
	}
	return nil
}

// text returns how the values of a column become text, or nil if they do not.
func (f *parquetFile) text(c *parquet.Column) func(parquet.Value) string {
	if !isFlat(c) || f.ticks[c.Name()] != "" {
		return nil
	}
	number, kind := f.number(c), c.Type().Kind()
	var logical any
	if t := c.Type().LogicalType(); t != nil {
		logical = t.Value
	}
	switch logical := logical.(type) {
	case *thrift.StringType, *thrift.EnumType, *thrift.JsonType, *thrift.NullType:
		return parquet.Value.String
	case *thrift.DateType:
		return func(v parquet.Value) string { return time.Unix(86400*int64(v.Int32()), 0).UTC().Format(time.DateOnly) }
	case *thrift.TimestampType:
		layout, unit := "2006-01-02 15:04:05.999999999", int64(logical.Unit.Value.Duration())
		if logical.IsAdjustedToUTC {
			layout += "Z07:00"
		}
		return func(v parquet.Value) string {
			perSecond := int64(time.Second) / unit
			return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*unit).UTC().Format(layout)
		}
	case *thrift.IntType: // an identifier may have more digits than a float holds
		if !logical.IsSigned && kind == parquet.Int64 {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
		} else if kind == parquet.Int64 {
			return parquet.Value.String
		}
	case nil:
		if kind == parquet.Int64 || kind == parquet.Boolean {
			return parquet.Value.String
		}
	}
	if number == nil {
		return nil
	}
	return func(v parquet.Value) string { return numberText(number(v)) }
}

// parquetDecimal returns the number nearest to an integer divided by 10^scale.
func parquetDecimal(v parquet.Value, scale int32) float64 {
	digits := v.String()
	if v.Kind() != parquet.Int32 && v.Kind() != parquet.Int64 { // big-endian two's complement
		raw := v.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		digits = n.String()
	}
	value, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(-int(scale)), 64) // Inf if out of range
	return value
}

func (f *parquetFile) Schema() Schema { return f.schema }

func (f *parquetFile) Read(plan Plan, visit func(*Block) error) error {
	first, end := plan.span(f.file.NumRows())
	return f.readRows(&plan, first, end, visit)
}

func (f *parquetFile) readRows(plan *Plan, first, end int64, visit func(*Block) error) error {
	levels := newLevelSets(plan)
	cursors, err := f.cursors(plan, levels)
	if err != nil {
		return err
	}
	step := min(int64(max(blockValues/len(cursors), 64)), end-first)
	room, values := newBlock(plan, int(step)), make([]parquet.Value, step)
	var start int64 // the first row of the group
	for _, group := range f.file.RowGroups() {
		from, to := max(first, start), min(end, start+group.NumRows())
		for row := from; row < to; row += step {
			block := room.Slice(0, int(min(step, to-row)))
			for _, c := range cursors {
				if err := guard(func() error {
					if row == from {
						if err := c.seek(group, from-start); err != nil {
							return err
						}
					}
					return c.fill(block, values)
				}); err != nil {
					return damagedParquet(err)
				}
			}
			if err := block.finish(plan, int(row), levels); err != nil {
				return err
			}
			if err := visit(block); err != nil {
				return err
			}
		}
		start += group.NumRows()
	}
	return nil
}

// label returns how the values of a flat column become labels. It panics at text that is not
// UTF-8, as the library does at other damage.
func (f *parquetFile) label(c *parquet.Column, labels labelSet) func(parquet.Value) string {
	text := f.text(c)
	if text == nil {
		text = parquet.Value.String
	}
	return func(v parquet.Value) string {
		if v.IsNull() {
			return ""
		}
		label, ok := labels.text([]byte(text(v)))
		if !ok {
			panic(fmt.Sprintf("%s in column %s is not UTF-8", Quote(text(v)), Quote(c.Name())))
		}
		return label
	}
}

func (f *parquetFile) cursors(plan *Plan, levels levelSets) ([]*parquetCursor, error) {
	var cursors []*parquetCursor
	d, labels := len(plan.Columns), binaryLabels(plan)
	for j, column := range append(slices.Clone(plan.Columns), plan.Weight, plan.Label) {
		if column == None {
			continue
		}
		c, isLevel, isLabel := f.columns[column], j < d && plan.isCategorical(j), j == d+1
		if what := f.ticks[c.Name()]; what != "" && !isLabel {
			return nil, plan.at(None, column, &Error{Problem: "it holds " + what + "; save them as numbers, in a unit of your choice"})
		} else if !isFlat(c) || !isLabel && !isLevel && f.number(c) == nil {
			return nil, plan.at(None, column, &Error{Problem: "it does not hold one plain number for each row"})
		}
		convert, label := f.number(c), f.label(c, labels)
		number := func(v parquet.Value) float64 {
			if v.IsNull() {
				return math.NaN()
			}
			return convert(v)
		}
		cursor := &parquetCursor{leaf: c.Index()}
		switch {
		case isLevel:
			cursor.store = func(b *Block, i int, v parquet.Value) { b.Values[i*d+j] = levels.code(j, label(v)) }
		case j < d:
			cursor.store = func(b *Block, i int, v parquet.Value) { b.Values[i*d+j] = number(v) }
			if c.Type().Kind() == parquet.Double {
				cursor.place, cursor.width = j, d
			}
		case isLabel:
			cursor.store = func(b *Block, i int, v parquet.Value) { b.Labels[i] = label(v) }
		default:
			cursor.store = func(b *Block, i int, v parquet.Value) { b.Weights[i] = number(v) }
		}
		cursors = append(cursors, cursor)
	}
	for j, column := range plan.Others {
		if column == None {
			continue
		}
		text := f.text(f.columns[column])
		cursors = append(cursors, &parquetCursor{leaf: f.columns[column].Index(), store: func(b *Block, i int, v parquet.Value) {
			cell := &b.Others[i*len(plan.Others)+j]
			if *cell = ""; !v.IsNull() {
				*cell = text(v)
			}
		}})
	}
	return cursors, nil
}
