package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset/internal/format"
)

func fixture(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func npyText(dtype, order, shape string, values []float64) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	return string(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))) + header + string(format.Bytes(values))
}

func parquetText[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	require.NoError(t, parquet.Write(&file, rows, options...))
	return file.String()
}

func TestFilesFromNumPyAndArrow(t *testing.T) {
	want := map[string]string{
		"vector.npy":      "[x1] [-1 2 3]",
		"float16.parquet": "[a b] [1.5 -20 NaN 0.25]",
		"pandas.parquet":  "[a b] [1.5 20 NaN 40 5 60]",
		"types.parquet":   "[single small unsigned money] [0.5 -3 4e+09 -1.1 NaN 4 1 NaN]",
	}
	for _, name := range []string{"float64", "float32", "float16", "big_endian", "int64", "int16", "uint8", "fortran"} {
		want[name+".npy"] = "[x1 x2] [1 20 3 40 5 60]"
	}
	for name, want := range want {
		table, err := Read(t.Context(), "testdata/"+name, nil)
		require.NoError(t, err)
		assert.Equal(t, want, show(table), name)

		table, err = readText(t, gzipped(t, fixture(t, name)), Options{})
		require.NoError(t, err)
		assert.Equal(t, want, show(table), name)
	}
}

func TestParquetColumnsInOtherUses(t *testing.T) {
	table, err := Read(t.Context(), "testdata/pandas.parquet", &Options{Label: "kind", Weights: "b"})
	require.NoError(t, err)
	assert.Equal(t, []string{"u", "v", ""}, table.Labels)
	assert.Equal(t, []float64{20, 40, 60}, table.Weights)
	assert.Contains(t, table.Notes[0], `index column "patient"`)

	table, err = Read(t.Context(), "testdata/types.parquet", &Options{Columns: []string{"flag"}, Label: "small", Skip: 1})
	require.NoError(t, err)
	assert.Equal(t, "[flag] [1 0]", show(table))
	assert.Equal(t, []string{"-3", "4"}, table.Labels)
	assert.Contains(t, table.Notes[0], "do not apply")
}

func TestBadBinaryFiles(t *testing.T) {
	types := fixture(t, "types.parquet")
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: npyText("'<f8'", "False", "(1000000000000, 8)", []float64{1}), want: "claims 1000000000000 rows"},
		{text: npyText("'<f8'", "False", "(4611686018427387904, 4)", nil), want: "claims"},
		{text: npyText("'<f8'", "False", "(0, 1000000000000)", nil), want: "limit"},
		{text: npyText("'<f8'", "False", "(-1, -1)", []float64{1}), want: "-1 rows"},
		{text: npyText("'<f8'", "False", "(0, 3)", nil), want: "no rows"},
		{text: npyText("'<f8'", "False", "(1, 1, 1)", []float64{1}), want: "3 dimensions"},
		{text: npyText("'|O'", "False", "(1,)", []float64{1}), want: `type "|O"`},
		{text: npyText("'<f8'", "True", "(2, 2)", []float64{1, 2, math.Inf(1), 4}), want: `row 1, column 2 ("x2"): +Inf`},
		{text: npyText("'<f8'", "False", "(2, 2)", []float64{1, 2, 3, -4}), options: Options{Weights: "2"}, want: `row 2, column 2 ("x2"): the weight -4`},
		{text: "\x93NUMPY\x02\x00\xff\xff\xff\xff", want: "4294967295 bytes long"},
		{text: "\x93NUMPY\x01\x00\x04\x00{}{}", want: "damaged .npy header"},
		{text: types[:len(types)/2], want: "damaged Parquet"},
		{text: types, options: Options{Columns: []string{"list"}}, want: `column 2 ("list")`},
	} {
		_, err := readText(t, c.text, c.options)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestATableLargerThanMemoryIsRefused(t *testing.T) {
	const n = 1 << 40 // bytes, in a file that is one hole
	header := npyText("'|u1'", "False", fmt.Sprintf("(%d,)", n), nil)
	path := writeFiles(t, header)[0]
	if runtime.GOOS != "linux" || os.Truncate(path, int64(len(header))+n) != nil {
		t.Skip("this system has no sparse files")
	}
	_, err := Read(t.Context(), path, nil)
	assert.ErrorContains(t, err, "8796.1 GB of memory")
}

func TestParquetFooterThatClaimsTooManyRows(t *testing.T) {
	type row struct{ A float64 }
	file := []byte(parquetText(t, make([]row, 50)))
	footer := file[len(file)-8-int(binary.LittleEndian.Uint32(file[len(file)-8:])):]
	// In Thrift's compact form a field of 64 bits that holds 50 is 0x16 0x64.
	copy(footer, bytes.ReplaceAll(footer, []byte{0x16, 0x64}, []byte{0x16, 0x7e}))
	_, err := readText(t, string(file), Options{})
	assert.ErrorContains(t, err, "claims more rows than the file holds")
}

func TestDamageNeverPanics(t *testing.T) {
	for _, name := range []string{"fortran.npy", "types.parquet"} {
		file, refused := []byte(fixture(t, name)), 0
		for i := 6; i < len(file); i += 3 {
			file[i] ^= 0x55
			if _, err := readText(t, string(file), Options{}); err != nil {
				refused++
			}
			file[i] ^= 0x55
		}
		assert.Positive(t, refused, name)
	}
}
