package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unsafe"

	"github.com/x448/float16"
)

// maxNPYHeader is far above the header of any array of plain numbers.
const maxNPYHeader = 1 << 16

// npyFile is a NumPy array.
type npyFile struct {
	file          *io.SectionReader
	offset        int64 // of the first value
	rows, columns int
	fortran       bool
	element       npyElement
	order         binary.ByteOrder
	native        bool // the values are this machine's float64
}

type npyElement struct {
	size   int
	decode func(dst []float64, raw []byte, order binary.ByteOrder) error
}

var npyElements = map[string]npyElement{
	"f8": elementOf(widen[float64]), "f4": elementOf(widen[float32]),
	"f2": elementOf(widenHalf),
	"i8": elementOf(widen[int64]), "i4": elementOf(widen[int32]),
	"i2": elementOf(widen[int16]), "i1": elementOf(widen[int8]),
	"u8": elementOf(widen[uint64]), "u4": elementOf(widen[uint32]),
	"u2": elementOf(widen[uint16]), "u1": elementOf(widen[uint8]), "b1": elementOf(widen[uint8]),
}

func widen[T float64 | float32 | int64 | int32 | int16 | int8 | uint64 | uint32 | uint16 | uint8](v T) float64 {
	return float64(v)
}

func widenHalf(bits uint16) float64 { return float64(float16.Frombits(bits).Float32()) }

func elementOf[T any](convert func(T) float64) npyElement {
	return npyElement{
		size: binary.Size(*new(T)),
		decode: func(dst []float64, raw []byte, order binary.ByteOrder) error {
			values := make([]T, len(dst))
			_, err := binary.Decode(raw, order, values)
			for i, v := range values {
				dst[i] = convert(v)
			}
			return err
		},
	}
}

func openNPY(file *io.SectionReader) (*npyFile, error) {
	header, offset, err := readNPYHeader(file)
	if err != nil {
		return nil, fmt.Errorf("damaged .npy header: %w", err)
	}
	f := &npyFile{file: file, offset: offset, columns: 1, order: binary.LittleEndian}
	dtype := header.dtype
	var known bool
	if f.element, known = npyElements[strings.TrimLeft(dtype, "<>|=")]; !known {
		return nil, fmt.Errorf("the array has type %s; save it as plain floats or integers", Quote(dtype))
	}
	if dtype[0] == '>' {
		f.order = binary.BigEndian
	}
	f.native = strings.HasSuffix(dtype, "f8") && f.order.Uint16([]byte{1, 0}) == binary.NativeEndian.Uint16([]byte{1, 0})

	switch shape := header.shape; len(shape) {
	case 1:
		f.rows = shape[0]
	case 2:
		f.rows, f.columns, f.fortran = shape[0], shape[1], header.fortran
	default:
		return nil, fmt.Errorf("the array has %d dimensions; reshape it to rows and columns", len(shape))
	}
	claimed, held := float64(f.rows)*float64(f.columns)*float64(f.element.size), file.Size()-offset
	switch {
	case f.rows < 0 || f.columns < 1:
		return nil, fmt.Errorf("the array has %d rows and %d columns", f.rows, f.columns)
	case claimed != float64(held):
		return nil, fmt.Errorf("the header claims %d rows of %d columns, which is %.0f bytes, but the file holds %d",
			f.rows, f.columns, claimed, held)
	case f.columns > MaxColumns:
		return nil, errTooWide
	}
	return f, nil
}

// An npyHeader is a Python dictionary. Its three keys may come in any order and any quotes.
type npyHeader struct {
	dtype   string
	fortran bool
	shape   []int
}

var (
	npyType  = lazyRegexp(`["']descr["']\s*:\s*(?:u?["']([^"']*)["']|(\[.*\]))`)
	npyOrder = lazyRegexp(`["']fortran_order["']\s*:\s*(True|False)`)
	npyShape = lazyRegexp(`["']shape["']\s*:\s*\(([^)]*)\)`)
)

// readNPYHeader returns the header, and the offset of the first value.
func readNPYHeader(file *io.SectionReader) (header npyHeader, offset int64, err error) {
	var prefix [12]byte
	if _, err := file.ReadAt(prefix[:], 0); err != nil {
		return header, 0, errors.New("it is cut short")
	}
	var length int64
	switch version := prefix[6]; version {
	case 1:
		offset, length = 10, int64(binary.LittleEndian.Uint16(prefix[8:]))
	case 2, 3:
		offset, length = 12, int64(binary.LittleEndian.Uint32(prefix[8:]))
	default:
		return header, 0, fmt.Errorf("its version is %d, and only 1 to 3 are known", version)
	}
	if length > min(maxNPYHeader, file.Size()-offset) {
		return header, 0, fmt.Errorf("it claims to be %d bytes long", length)
	}
	text := make([]byte, length)
	if _, err := file.ReadAt(text, offset); err != nil {
		return header, 0, err
	}
	header, err = parseNPYHeader(string(text))
	return header, offset + length, err
}

func parseNPYHeader(text string) (header npyHeader, _ error) {
	dtype, order, shape := npyType().FindStringSubmatch(text), npyOrder().FindStringSubmatch(text), npyShape().FindStringSubmatch(text)
	if dtype == nil || order == nil || shape == nil {
		return header, fmt.Errorf("%s lacks descr, fortran_order or shape", Quote(strings.TrimSpace(text)))
	}
	header.dtype, header.fortran = dtype[1]+dtype[2], order[1] == "True"
	for digits := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(digits, "L")) // Python 2 marks a long integer
		if err != nil {
			return header, fmt.Errorf("the shape is %s", Quote(shape[1]))
		}
		header.shape = append(header.shape, n)
	}
	return header, nil
}

func (f *npyFile) Schema() Schema {
	return Schema{Columns: make([]Column, f.columns), Rows: f.rows}
}

func (f *npyFile) Read(plan Plan, visit func(*Block) error) error {
	first, end := plan.span(int64(f.rows))
	step := min(max(blockValues/f.columns, 16), int(end-first))
	values, room := make([]float64, step*f.columns), newBlock(&plan, step)
	labels, levels := binaryLabels(&plan), newLevelSets(&plan)
	for row := int(first); row < int(end); row += step {
		n := min(step, int(end)-row)
		block := room.Slice(0, n)
		rowStride, columnStride, err := f.readRows(values[:n*f.columns], row)
		if err != nil {
			return err
		}
		for i := range n {
			record, dst := values[i*rowStride:], block.Values[i*len(plan.Columns):]
			for j, column := range plan.Columns {
				dst[j] = record[column*columnStride]
			}
			for j, categorical := range plan.Categorical {
				if categorical {
					dst[j] = levels.code(j, labels.number(dst[j]))
				}
			}
			for j, column := range plan.Others {
				if column != None {
					block.Others[i*len(plan.Others)+j] = numberText(record[column*columnStride])
				}
			}
			if plan.Weight != None {
				block.Weights[i] = record[plan.Weight*columnStride]
			}
			if plan.Label != None {
				block.Labels[i] = labels.number(record[plan.Label*columnStride])
			}
		}
		if err := block.finish(&plan, row, levels); err != nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

// readRows fills dst with rows in the file's own order, and returns their strides.
func (f *npyFile) readRows(dst []float64, first int) (rowStride, columnStride int, err error) {
	if !f.fortran {
		return f.columns, 1, f.readValues(dst, first*f.columns)
	}
	n := len(dst) / f.columns
	for j := 0; j < f.columns && err == nil; j++ {
		err = f.readValues(dst[j*n:][:n], j*f.rows+first)
	}
	return 1, n, err
}

func (f *npyFile) readValues(dst []float64, first int) error {
	offset := f.offset + int64(first)*int64(f.element.size)
	if f.native {
		_, err := f.file.ReadAt(Bytes(dst), offset)
		return err
	}
	raw := make([]byte, len(dst)*f.element.size)
	if _, err := f.file.ReadAt(raw, offset); err != nil {
		return err
	}
	return f.element.decode(dst, raw, f.order)
}

// Bytes returns the memory of values, so that a file can be read straight into it.
func Bytes(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}
