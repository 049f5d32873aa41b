package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	thrift "github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/gmm/gmm/dataset/internal/format"
)

// These tests are of files as programs and people really save them.

func TestEncodings(t *testing.T) {
	for name, c := range map[string]struct {
		encoding.Encoding
		a, b string
	}{
		"windows-1252": {charmap.Windows1252, "Höhe", "Hühe"},
		"Latin-1":      {charmap.ISO8859_1, "é", "è"},
		"cp1251":       {charmap.Windows1251, "рост", "вест"},
		"cp850":        {charmap.CodePage850, "Höhe", "Hühe"},
		"shift_jis":    {japanese.ShiftJIS, "身長", "体重"},
		"utf-16le":     {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "é", "b"},
	} {
		clean := fmt.Sprintf("%[1]s;%[2]s;kind\r\n1,5;2;%[1]s\r\n3;4;%[2]s\r\n", c.a, c.b)
		text, err := c.NewEncoder().String(clean)
		require.NoError(t, err)
		options := Options{Encoding: name, Match: []string{c.b, c.a}, Label: "kind"}
		for _, file := range []string{text, gzipped(t, text), "\ufeff" + clean} {
			table, err := readText(t, file, options)
			require.NoError(t, err, name)
			assert.Equal(t, fmt.Sprintf("[%s %s] [2 1.5 4 3]", c.b, c.a), show(table))
			assert.Equal(t, []string{c.a, c.b}, table.Labels)
		}
		assert.Equal(t, 2, sharedRows(t, text, options))
		_, err = readText(t, text, Options{})
		assert.ErrorContains(t, err, "--encoding", name)
	}
}

func TestBytesOutsideTheEncodingAreNeverUsed(t *testing.T) {
	late := "a,b\n" + strings.Repeat("1.5,u\n", 2000) + "2,\xe9\n"
	for _, c := range []struct {
		text    string
		options Options
	}{
		{late, Options{Label: "b"}},
		{late, Options{Categorical: []string{"b"}}},
		{late, Options{Keep: []string{"b"}}},
		{late, Options{Match: []string{"a"}, KeepOthers: true}},
		{"a;b\n1;1\xa0200,5\n2;3\xa0400,5\n", Options{}},
		{"# \xe9 \xe8\n1 2\n", Options{}},
		{"\ufeff\xe9,b\n1,2\n", Options{}},
		{"\x98,b\n1,2\n", Options{Encoding: "shift_jis"}},
		{"a\n1\n", Options{Encoding: "ebcdic-klingon"}},
	} {
		_, err := readText(t, c.text, c.options)
		if fault, ok := errors.AsType[*Error](err); assert.True(t, ok, c.text[:4]) {
			assert.Equal(t, "Encoding", fault.Field)
		}
	}
	table, err := readText(t, "Gr\xf6\xdfen\n"+late, Options{})
	require.NoError(t, err, "a title and a column that are not read")
	assert.Equal(t, []string{"a"}, table.Columns)
	_, err = readText(t, fixture(t, "float64.npy"), Options{Encoding: "utf-16le"})
	assert.NoError(t, err)
}

func TestErrorsAreValuesAndSpellNoFlag(t *testing.T) {
	paths := writeFiles(t, "a,b\n1,2\n\n3,oops\n4,5\n")
	want := Error{File: paths[0], Line: 4, Row: 2, Column: 2, Name: "b", Field: "Missing"}
	_, err := ReadFiles(t.Context(), paths, nil)
	_, errs := openShared(t, 2, paths, Options{})
	for i, err := range append(errs, err) {
		got, ok := errors.AsType[*Error](err)
		require.True(t, ok)
		assert.Contains(t, got.Problem, "Options.Ignore")
		assert.NotContains(t, got.Problem, "--")
		if got.Problem, got.cause = "", nil; i < len(errs) {
			got.Row = want.Row // a later share does not know it
		}
		assert.Equal(t, want, *got)
	}
}

func TestMissingLabels(t *testing.T) {
	table, err := readText(t, "a,kind\n1,#N/A\n2,N/A\n3,NULL\n4,<NA>\n5,.\n6,-99.0\n7,Na\n8,None\n", Options{Label: "kind", Missing: []string{".", "-99"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"", "", "", "", "", "", "Na", "None"}, table.Labels)
}

func TestCodesForMissingValues(t *testing.T) {
	type row struct {
		A float64
		B float32
	}
	options := Options{Missing: []string{".", "-99", "999.9", "1e300"}}
	for _, file := range []string{
		"x1,x2\n.,.\n1,999.90\n-99.0,2\n",
		"x1;x2\n.;1e300\n1;999,9\n-99;2\n",
		npyText("'<f8'", "False", "(3, 2)", []float64{1e300, -99, 1, 999.9, -99, 2}),
		parquetText(t, []row{{-99, -99}, {1, 999.9}, {-99, 2}}),
	} {
		src, err := Open(t.Context(), writeFiles(t, file), &options)
		require.NoError(t, err)
		values := make([]float64, 6)
		require.NoError(t, errors.Join(src.ReadRows(values, 0), src.Close()))
		assert.Equal(t, "[NaN NaN 1 NaN NaN 2]", fmt.Sprint(values))
		assert.Equal(t, 4, src.Describe().Missing)
	}
	_, err := readText(t, "a,w\n1,999\n", Options{Weights: "w", Missing: []string{"999"}})
	assert.ErrorContains(t, err, "the weight is missing")
}

func TestAFirstRowOfTextWithoutItsNumbers(t *testing.T) {
	table, err := readText(t, "who,a\nAnn,NA\nBob,2\n", Options{})
	require.NoError(t, err)
	assert.Equal(t, "[a] [NaN 2]", show(table))
}

func TestIdentifiersWithRepeats(t *testing.T) {
	twice := func(i int) any { return 7000 + 13*(i*37%80) }
	for _, c := range []struct {
		names      string
		value      func(i int) any
		identifies bool
	}{
		{"ID|patient_id|PassengerId|userid|Sample no.|subject|MRN", twice, true},
		{"ID", func(i int) any { return []string{"", "7", "7.0", "900"}[i%4] }, true},
		{"index|row", func(i int) any { return i % 40 }, true},
		{"index|NO|age|lipid|cases", twice, false},
		{"ID", func(i int) any { return float64(i) / 8 }, false},
	} {
		for name := range strings.SplitSeq(c.names, "|") {
			table, err := readText(t, "a,"+name+"\n"+lines(100, func(i int) string { return fmt.Sprint("2.5,", c.value(i)) }), Options{})
			require.NoError(t, err)
			assert.Equal(t, c.identifies, len(table.Columns) == 1, name)
		}
	}
	type row struct{ A, ID float64 }
	table, err := readText(t, parquetText(t, []row{{1.5, 7}, {2, math.NaN()}, {3, 7}}), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"A"}, table.Columns)
}

func TestAHeaderOfNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	cells := func(d int, cell func(j int) float64) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(func() (row []float64) {
			for j := range d {
				row = append(row, cell(j))
			}
			return row
		}()), "[]"), " ", ",")
	}
	spectra := func(d int, lead func(i int) string) string {
		return lines(30, func(i int) string { return lead(i) + cells(d, func(int) float64 { return rng.Float64() }) })
	}
	none, named := func(int) string { return "" }, func(i int) string { return fmt.Sprint("s", i, ",") }
	even, uneven := func(j int) float64 { return float64(400 + 2*j) }, func(j int) float64 { return 1e7 / float64(400+j) }
	for text, d := range map[string]int{
		cells(5, even) + "\n" + spectra(5, none):                   5,
		"Spectra\n" + cells(40, uneven) + "\n" + spectra(40, none): 40,
		"sample," + cells(40, even) + "\n" + spectra(40, named):    40,
		cells(40, even) + ",fat\n" + spectra(41, none):             41,
	} {
		table, err := readText(t, text, Options{})
		require.NoError(t, err)
		assert.True(t, table.Named)
		assert.Len(t, table.Columns, d)
		assert.Equal(t, 30, table.X.RawMatrix().Rows)
	}
	for _, header := range []string{"2019,2020,2021", cells(10, func(j int) float64 { return float64(j) / 10 })} {
		_, err := readText(t, header+"\n"+spectra(strings.Count(header, ",")+1, none), Options{})
		assert.ErrorContains(t, err, "--header yes")
	}
	growth := lines(30, func(int) string { return cells(10, func(j int) float64 { return float64(j) + rng.Float64() }) })
	for _, text := range []string{growth, "100,250,900\n" + spectra(3, none), "1,2,3,4,5\n6,7,8,9,10\n"} {
		table, err := readText(t, text, Options{})
		require.NoError(t, err)
		assert.False(t, table.Named)
	}
}

func TestALineThatNamesTheSeparator(t *testing.T) {
	for _, text := range []string{"sep=^\na^b\n1,5^2\n", "\"sep=~\"\r\na~b\r\n1.5~2\r\n", "\ufeffSEP=_\na_b\n1.5_2\n"} {
		table, err := readText(t, text, Options{})
		require.NoError(t, err)
		assert.Equal(t, "[a b] [1.5 2]", show(table))
		assert.Empty(t, table.Notes)
	}
}

func TestEverySpellingOfANumPyHeader(t *testing.T) {
	for _, header := range []string{
		"{'shape': (1, 2), 'fortran_order': False, 'descr': '<f8'}",
		"{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2)}  \n",
		"{'descr': '<f8', 'fortran_order': False, 'shape': (1L, 2L), }\n",
		`{"descr":"<f8","fortran_order":True,"shape":(1,2,)}`,
	} {
		for _, version := range []byte{1, 2, 3} {
			prefix := binary.LittleEndian.AppendUint32(append([]byte("\x93NUMPY"), version, 0), uint32(len(header)))
			if version == 1 {
				prefix = prefix[:10]
			}
			table, err := readText(t, string(prefix)+header+string(format.Bytes([]float64{1.5, 2})), Options{})
			require.NoError(t, err, header)
			assert.Equal(t, "[x1 x2] [1.5 2]", show(table))
		}
	}
}

func TestDurationsAndPeriodsAreNoMeasurements(t *testing.T) {
	for _, name := range []string{"ticks.parquet", "arrow_ticks.parquet"} {
		table, err := readText(t, fixture(t, name), Options{})
		require.NoError(t, err)
		assert.Equal(t, "[a] [1.5 2.5]", show(table))
		assert.Contains(t, table.Notes[0], `"wait"`)
		_, err = readText(t, fixture(t, name), Options{Match: []string{"wait"}})
		assert.ErrorContains(t, err, "it holds durations")
	}
}

// A foreignCodec compresses as another writer of Parquet does.
type foreignCodec struct {
	compress.Codec
	code  thrift.CompressionCodec
	frame func(plain, packed []byte) []byte
}

func (c foreignCodec) CompressionCodec() thrift.CompressionCodec { return c.code }

func (c foreignCodec) Encode(_, src []byte) ([]byte, error) {
	packed, err := c.Codec.Encode(nil, src)
	return c.frame(src, packed), err
}

func TestParquetOfOtherWriters(t *testing.T) {
	type row struct {
		A float64
		B *float64
	}
	rows, want := make([]row, 3000), []float64{}
	for i := range rows {
		if rows[i].A, want = float64(i)/2, append(want, float64(i)/2, math.NaN()); i/500%2 == 1 {
			rows[i].B, want[2*i+1] = new(-float64(i)), -float64(i)
		}
	}
	for name, codec := range map[string]foreignCodec{
		"LZ4 blocks": {&parquet.Lz4Raw, thrift.Lz4, func(_, packed []byte) []byte { return packed }},
		"Hadoop's LZ4": {&parquet.Lz4Raw, thrift.Lz4, func(plain, packed []byte) []byte {
			return append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(plain))), uint32(len(packed))), packed...)
		}},
		"no bytes for a page of nulls": {&parquet.Snappy, thrift.Snappy, func(plain, packed []byte) []byte { return packed[:len(packed)*min(len(plain), 1)] }},
	} {
		file := parquetText(t, rows, parquet.Compression(codec), parquet.DataPageVersion(2), parquet.PageBufferSize(128))
		sources, errs := openShared(t, 4, writeFiles(t, file), Options{})
		require.NoError(t, errors.Join(errs...), name)
		var got []float64
		for _, src := range sources {
			n, d := src.Dims()
			values := make([]float64, n*d)
			require.NoError(t, errors.Join(src.ReadRows(values, 0), src.Close()))
			got = append(got, values...)
		}
		assert.True(t, fmt.Sprint(want) == fmt.Sprint(got), name)
	}
}
