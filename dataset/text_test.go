package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/rows"
)

func readText(t testing.TB, text string, o Options) (*Table, error) {
	o.Spell = asFlag
	return ReadFrom(t.Context(), strings.NewReader(text), &o)
}

// asFlag names an option as a command might.
func asFlag(field string, value any) string {
	if value == nil {
		return "--" + strings.ToLower(field)
	}
	return fmt.Sprint("--", strings.ToLower(field), " ", value)
}

// show prints names and values, so that NaN compares equal to NaN.
func show(table *Table) string {
	return fmt.Sprint(table.Columns, table.X.RawMatrix().Data)
}

func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func gzipped(t testing.TB, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func utf16(t testing.TB, text string, order unicode.Endianness) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestLayoutsGiveTheSameTable(t *testing.T) {
	const clean = "a,b\n1.5,20\n-3,4.25\n5,6\n"
	for name, text := range map[string]string{
		"clean":                clean,
		"no last line end":     strings.TrimSpace(clean),
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":      "\ufeff" + clean,
		"UTF-16":               utf16(t, "a\tb\r\n1,5\t20\r\n-3\t4,25\r\n5\t6\r\n", unicode.LittleEndian),
		"UTF-16 big-endian":    utf16(t, clean, unicode.BigEndian),
		"gzip":                 gzipped(t, "\ufeff"+clean),
		"semicolons":           "a;b\n1,5;20\n-3;4,25\n5;6\n",
		"bars":                 "a | b\n1.5 | 20\n-3 | 4.25\n5 | 6\n",
		"aligned":              "   a     b\n 1.5    20 \n  -3\t4.25\n   5     6\n",
		"spaces and commas":    "a b\n1,5 20\n-3 4,25\n5 6\n",
		"padded":               "a , b\n1.5 , 20\n-3, 4.25\n5 ,6 \n",
		"quotes":               `"a","b"` + "\n" + `"1.5","20"` + "\n" + `"-3","4.25"` + "\n" + `"5","6"`,
		"quoted commas":        "a,b\n\"1,5\",20\n-3,\"4,25\"\n5,6\n",
		"spellings":            "a,b\n+1.5,2e1\n\u22123,425E-2\n5.,.6e+1\n",
		"write.csv":            "\"\",\"a\",\"b\"\n\"1\",1.5,20\n\"2\",-3,4.25\n\"7\",5,6\n",
		"write.csv2":           "\"\";\"a\";\"b\"\n\"1\";1,5;20\n\"2\";-3;4,25\n\"3\";5;6\n",
		"write.table":          "\"a\" \"b\"\n\"1\" 1.5 20\n\"2\" -3 4.25\n\"9\" 5 6\n",
		"write.table, tabs":    "a\tb\n4\t1.5\t20\n2\t-3\t4.25\n9\t5\t6\n",
		"write.table, escapes": `"a" "b" "c"` + "\n" + `"1" 1.5 20 "a \"b\" c"` + "\n" + `"2" -3 4.25 "\"d\""` + "\n" + `"3" 5 6 "e"`,
		"pandas":               ",a,b\n7,1.5,20\n0,-3,4.25\n7,5,6\n",
		"pandas twice":         ",Unnamed: 0,a,b\n0,4,1.5,20\n1,2,-3,4.25\n2,9,5,6\n",
		"identifier":           "a,ID,b\n1.5,107,20\n-3,33,4.25\n5,68,6\n",
		"savetxt":              "# a b\n1.5e+00 2.0e+01\n-3.0e+00 4.25e+00\n5.0e+00 6.0e+00\n",
		"savetxt, commas":      "# made on Monday\n# a b\n1.5,20\n-3,4.25\n5,6\n# end\n",
		"hash":                 "#" + clean,
		"hash, spaces":         "#a b\n1.5 20\n-3 4.25\n5 6\n",
		"comments":             "# it is 5\" long, or \"so\n# x,y\na,b\n1.5,20\n# 8,8\n-3,4.25\n#note\n5,6\n",
		"title":                "Survey of 2020\n" + clean,
		"title with a comma":   "Survey, spring\n\n" + clean,
		"title with a quote":   "\"Survey\" results\n" + clean,
		"padded title":         "Survey,\n,\n" + clean,
		"title above tabs":     "My data\n" + strings.ReplaceAll(clean, ",", "\t"),
		"title above spaces":   "My data from the lab\n" + strings.ReplaceAll(clean, ",", " "),
		"sep line":             "sep=,\n" + clean,
		"empty rows":           "\n\na,b\n\n1.5,20\n,\n  \n-3,4.25\n5,6\n,,\n\n",
		"trailing separators":  "a,b,\n1.5,20,\n-3,4.25,\n5,6\n",
		"trailing in rows":     "a,b\n1.5,20,\n-3,4.25,\n5,6,\n",
		"text":                 "a,note,b\n1.5,\"x, \"\"y\"\"\n1,2\",20\n-3,5\" disk,4.25\n5,,6\n",
		"hash in a row":        "code,a,b\n#x,1.5,20\n#y,-3,4.25\n#z,5,6\n",
		"dates":                "when,a,b\n2020-01-01 10:00,1.5,20\n2020-01-02 10:00,-3,4.25\n2020-01-03 10:00,5,6\n",
		"empty column":         "a,c,b\n1.5,,20\n-3,NA,4.25\n5,,6\n",
	} {
		table, err := readText(t, text, Options{})
		if assert.NoError(t, err, name) {
			assert.Equal(t, "[a b] [1.5 20 -3 4.25 5 6]", show(table), name)
			assert.True(t, table.Named, name)
		}
		slowly, err := ReadFrom(t.Context(), iotest.OneByteReader(strings.NewReader(text)), &Options{Spell: asFlag})
		assert.NoError(t, err, name)
		assert.Equal(t, table, slowly, name)
	}
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: "1,2\n3,4\n", want: "[x1 x2] [1 2 3 4]"},
		{text: "0,1\n2.5,3\n", want: "[x1 x2] [0 1 2.5 3]"},
		{text: "\"17\" 1 2\n\"4\" 3 4\n", want: "[x2 x3] [1 2 3 4]"},
		{text: "v\n17 1.5\n4 3\n", want: "[v] [1.5 3]"},
		{text: "Title\n17 1\n4 3\n", want: "[x1 x2] [17 1 4 3]"},
		{text: " 0 1\n0 1.5 2\n1 3 4\n", want: "[0 1] [1.5 2 3 4]"},
		{text: "7", want: "[x1] [7]"},
		{text: "1.5,2,cat\n", want: "[x1 x2] [1.5 2]"},
		{text: "u,1.5\nv,2\n", want: "[x2] [1.5 2]"},
		{text: "Title\n\n1,2\n3,4\n", want: "[x1 x2] [1 2 3 4]"},
		{text: "NA,NA\n3,4\n", want: "[x1 x2] [NaN NaN 3 4]"},
		{text: ",2\n3,4\n3,5\n", want: "[x1 x2] [NaN 2 3 4 3 5]"},
		{text: "Na,K\n#N/A,1\nnan,\n2,NaN\n", want: "[Na K] [NaN 1 NaN NaN 2 NaN]"},
		{text: "my value\n1\n\n\"\"\nNA\n2\n", want: "[my value] [1 NaN NaN 2]"},
		{text: "Length, mm\n1.5\n2\n", want: "[Length, mm] [1.5 2]"},
		{text: "x\n1,5\n2,25\n2\n", want: "[x] [1.5 2.25 2]"},
		{text: "\"x\"\n\"1\" 1.5\n\"2\" 3\n", want: "[x] [1.5 3]"},
		{text: "x\n1,5\n2,25\n", want: "[x] [5 25]"},
		{text: "1,05\n2,25\n", want: "[x1] [1.05 2.25]"},
		{text: "a;b\n1,234;2\n", want: "[a b] [1.234 2]"},
		{text: "a;b\n1\u00a0234,5;2\n", want: "[a b] [1234.5 2]"},
		{text: "a,a,a.1\n1,2,3\n", want: "[a a.2 a.1] [1 2 3]"},
		{text: "a,,c\n1,2,3\n", want: "[a x2 c] [1 2 3]"},
		{text: "0,1,2\n1.5,2.0,3.0\n", want: "[0 1 2] [1.5 2 3]"},
		{text: ",0,1\n5,1.5,2\n3,4,4\n", want: "[0 1] [1.5 2 4 4]"},
		{text: "id,0,1\n5,1.5,2\n3,4,4\n", want: "[0 1] [1.5 2 4 4]"},
		{text: "\"2019\",\"2020\"\n1,2\n3,4\n", want: "[2019 2020] [1 2 3 4]"},
		{text: "2019,2020\n1,2\n", options: Options{Header: "yes"}, want: "[2019 2020] [1 2]"},
		{text: "t,2020\n1,2\n3,4\n", options: Options{Header: "yes"}, want: "[t 2020] [1 2 3 4]"},
		{text: "0,1,2\n3,4,5\n", options: Options{Header: "no"}, want: "[x1 x2 x3] [0 1 2 3 4 5]"},
		{text: "a,b\ncm,kg\n1,2\n", options: Options{Skip: 2}, want: "[x1 x2] [1 2]"},
		{text: "1,2\na,b\n3,4\n", options: Options{Skip: 1}, want: "[a b] [3 4]"},
		{text: "a\tb\n1,234\t2\n", options: Options{Decimal: "."}, want: "[a b] [1234 2]"},
		{text: "a;b\n1.234,5;2\n", options: Options{Decimal: ","}, want: "[a b] [1234.5 2]"},
		{text: "1,5\n2,25\n", options: Options{Decimal: ","}, want: "[x1] [1.5 2.25]"},
		{text: "a\tb\n1,234\t2,345.5\n", want: "[a b] [1234 2345.5]"},
		{text: "a;b\n1.234;2.345,5\n", want: "[a b] [1234 2345.5]"},
		{text: "Visit date,a,StartDate,update\n45352.5,1,20240301,45000\n", want: "[a update] [1 45000]"},
		{text: "date,a\n1850,1\n", want: "[date a] [1850 1]"},
		{text: "GRÖSSE,body.mass\n1,2\n", options: Options{Match: []string{"body mass", "Größe"}}, want: "[body.mass GRÖSSE] [2 1]"},
		{text: "a:b\n1:2\n", options: Options{Separator: ":"}, want: "[a b] [1 2]"},
		{text: "A,b,c\n1,2,3\n", options: Options{Columns: []string{"3", "a"}}, want: "[c A] [3 1]"},
		{text: "a,b\n1,2\noops,3\n", options: Options{Ignore: []string{"a"}}, want: "[b] [2 3]"},
		{text: "c,B,a\nu,,2\n", options: Options{Match: []string{"a", "b"}}, want: "[a B] [2 NaN]"},
		{text: "1,NA\n", options: Options{Match: []string{"a", "b"}}, want: "[x1 x2] [1 NaN]"},
		{text: "p,q\n1,2\n", options: Options{Match: []string{"x1", "x2"}}, want: "[p q] [1 2]"},
	} {
		table, err := readText(t, c.text, c.options)
		if assert.NoError(t, err, c.text) {
			assert.Equal(t, c.want, show(table), c.text)
		}
	}
}

func TestErrorsNameThePlaceAndTheRemedy(t *testing.T) {
	many := "a,b\n" + strings.Repeat("1.5,2\r\n", 300_000)
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{text: "", want: "no rows"},
		{text: "# nothing\n", want: "no rows"},
		{text: "a,b\n", want: "no rows"},
		{text: "a,b\nx,y\nz,w\n", want: "no numeric columns"},
		{text: "a,b\n1,oops\n3,4\n", want: `input: line 2 \(row 1\), column 2 \("b"\): "oops" is not a number.*--ignore`},
		{text: "a,b\n1,2\n\n0x10,4\n", want: `line 4 \(row 2\), column 1.*"0x10"`},
		{text: "a,b\n1,?\n2,?\n3,?\n4,5\n5,6\n", want: `line 2 .*"\?" is not a number`},
		{text: "oops,2\n3,4\n5,6\n", want: `line 1: column 1: "oops".*--header`},
		{text: "a\noops\n1\n2\n", want: `line 2: "oops".*--skip 1`},
		{text: "a,b\noops,oops\n1,2\n", want: `line 2: "oops,oops".*--skip 1`},
		{text: "a,b\noops\n1,2\n3,4\n", want: `line 2.*"oops"`},
		{text: "a,b\n1,2\na,b\n3,4\n", want: `line 3.*no numbers`},
		{text: "a,b\n1,2\n", options: Options{Header: "no"}, want: `line 1.*"a" is not a number`},
		{text: many + "3,oops\n", want: `line 300002 \(row 300001\), column 2`},
		{text: many + "\"3,5\",1\n", want: `line 300002.*--decimal`},
		{text: "a,b\n1,-Inf\n", want: `line 2 \(row 1\), column 2.*finite`},
		{text: "a,b\n1,-1e200\n", want: `line 2 \(row 1\), column 2.*limit`},
		{text: "a,b\n1e999,1\n", want: `column 1.*finite`},
		{text: "a,b\n1,2\n3\n4,5\n", want: `line 3.*expected 2 fields.*found 1`},
		{text: "a,b\n1,2\n3,4,5\n", want: `line 3.*expected 2 fields.*found 3`},
		{text: "1,2\n3,4,5\n6,7,8\n", want: `line 1.*expected 3 fields`},
		{text: "a,b\n1,5,3\n1,25,4\n", want: `line 1.*--decimal`},
		{text: "a,b,c,d\n1,2\n3,4\n", want: `line 1.*4 fields.*--skip 1`},
		{text: "a,b\n1,x\n2,\"y\n3,z\n", want: `line 3.*never closed`},
		{text: "a,b\n1,x\n2,\"y\n3,\"z\"\n", want: `line 3.*closing quote`},
		{text: "a\tb\n1,234\t2\n", want: `line 2.*"1,234".*--decimal`},
		{text: "a;b\n1.234;200\n", want: `line 2.*"1.234".*--decimal`},
		{text: "0,1,2\n3,4,5\n", want: `line 1.*--header yes`},
		{text: "kind,400,410\n" + strings.Repeat("oak,1.5,2\n", 20), want: `line 1.*--header yes`},
		{text: "a,b\n1,2\n", options: Options{Columns: []string{"c"}}, want: `--columns: there is no column "c"; the columns are "a", "b"`},
		{text: "aa,AA\n1,2\n", options: Options{Label: "Aa"}, want: `--label: "Aa" could be any`},
		{text: "a,b\n1,2\n", options: Options{Label: "a", Columns: []string{"a"}}, want: "named twice"},
		{text: "a,b\n1,x\n", options: Options{Columns: []string{"b"}}, want: `"x" is not a number`},
		{text: "a,b\n1,2\n", options: Options{Match: []string{"a", "c"}}, want: `lacks a column of the model.*"c"`},
		{text: "1,2,3\n", options: Options{Match: []string{"a", "c"}}, want: `2 columns are needed \("a", "c"\), and the data has 3`},
		{text: "a,w\n1,2\n3,-1\n", options: Options{Weights: "w"}, want: `line 3 \(row 2\), column 2.*negative`},
		{text: "a,w\n1,2\n3,\n", options: Options{Weights: "w"}, want: `line 3.*weight is missing`},
		{text: "1\n", options: Options{Separator: "ab"}, want: "--separator must"},
		{text: "1\n", options: Options{Decimal: ";"}, want: "--decimal must"},
		{text: "1\n", options: Options{Header: "2"}, want: "--header must"},
		{text: "1\n", options: Options{Skip: 3}, want: "--skip is 3"},
		{text: "n,a\n1,2\n2,3\nTotal,5\n", want: `line 4.*"Total".*--footer`},
		{text: "1\n", options: Options{Footer: 3}, want: "last 3 lines.*--footer"},
		{text: "PK\x03\x04....", want: "zip archive"},
		{text: "a\x00,\x00b\x00\n\x00", want: "not a table"},
		{text: gzipped(t, many)[:2000], want: "cut short"},
		{text: strings.Repeat("1,", rows.MaxColumns) + "1\n", want: "limit of 20000"},
		{text: strings.Repeat("1,", format.MaxColumns) + "1\n", want: "limit of 200000"},
	} {
		_, err := readText(t, c.text, c.options)
		if assert.Error(t, err, c.want) {
			assert.Regexp(t, c.want, err.Error())
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessLineIsRefused(t *testing.T) {
	for _, before := range []int{0, 2000} {
		_, err := ReadFrom(t.Context(), io.MultiReader(strings.NewReader(strings.Repeat("1,2\n", before)), endless('7')), nil)
		assert.ErrorContains(t, err, fmt.Sprintf("line %d: longer than the limit", before+1))
	}
}

func TestNotesLabelsAndWeights(t *testing.T) {
	table, err := readText(t, "Title\n,a,w,town,kind,none\n0,1,2,x,1.0,\n# x\n1,,0,y,e\u0301,\n2,3,.5,z,NA,\n", Options{Label: "KIND", Weights: "w"})
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "é", ""}, table.Labels)
	assert.Equal(t, []float64{2, 0, 0.5}, table.Weights)
	assert.Equal(t, Description{Columns: []string{"a"}, Named: true, Missing: 1, Notes: []string{
		`the table begins on line 2; passed over the text above it, from "Title"`,
		`left out the index column "column 1", taken for row names or numbers; to use such a column, list it with the others in --columns`,
		`left out the text column "town"`,
		`left out the empty column "none"`,
		`passed over 1 comment line among the rows`,
		`1 missing value in column "a"`,
	}}, table.Description)
}

func TestRowNumbers(t *testing.T) {
	table, err := readText(t, lines(30, func(i int) string { return fmt.Sprint(i+1, " 2.5") }), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"x2"}, table.Columns)
}

func TestShuffledRowNumbers(t *testing.T) {
	for _, c := range []struct {
		name        string
		first, step int
		note        string
	}{
		{"sample", 0, 1, "left out the index"},
		{"X", 5, 3, "left out the index"},
		{"year", 1900, 1, "is used, though"},
		{"income", 20_000, 977, ""},
	} {
		text := c.name + ",a\n" + lines(100, func(i int) string { return fmt.Sprint(c.first+i*37%100*c.step, ",2.5") })
		table, err := readText(t, text, Options{})
		require.NoError(t, err)
		assert.Equal(t, strings.HasPrefix(c.note, "left out"), table.Columns[0] == "a", c.name)
		assert.Contains(t, strings.Join(table.Notes, ""), c.note)
		assert.Equal(t, c.note == "", len(table.Notes) == 0, c.name)
	}
}

func TestSerialNumbersAreLeftOut(t *testing.T) {
	type row struct {
		A       float64
		Subject int64
	}
	for name, c := range map[string]struct {
		value func(i int) int
		want  []string
	}{
		"serial":       {func(i int) int { return 1001 + i }, []string{"A"}},
		"some dropped": {func(i int) int { return 1001 + i*3/2 }, []string{"A"}},
		"shuffled":     {func(i int) int { return 1001 + i*37%100 }, []string{"A"}},
		"repeated":     {func(i int) int { return 20 + i/2 }, []string{"A"}},
		"far apart":    {func(i int) int { return 20_000 + i*i }, []string{"A"}},
		"yes or no":    {func(i int) int { return i % 2 }, []string{"A", "Subject"}},
	} {
		rows := make([]row, 100)
		for i := range rows {
			rows[i] = row{2.5, int64(c.value(i))}
		}
		for _, file := range []string{
			parquetText(t, rows),
			"A,Subject\n" + lines(100, func(i int) string { return fmt.Sprint("2.5,", c.value(i)) }),
			"Subject;A\n" + lines(100, func(i int) string { return fmt.Sprint(c.value(i), ",0;2,5") }),
		} {
			table, err := readText(t, file, Options{})
			require.NoError(t, err)
			assert.ElementsMatch(t, c.want, table.Columns, name)
		}
	}
	table, err := readText(t, "case,subject\n"+lines(30, func(i int) string { return fmt.Sprint(i, ",", 1001+i) }), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"subject"}, table.Columns, "the last numeric column stays")
}

func TestAColumnThatCountsUpIsJudgedByItsName(t *testing.T) {
	body := lines(40, func(i int) string { return fmt.Sprint(1980+i, ",2.5") })
	for _, name := range []string{"year", "age", "wave number", "sample size", "lipid", "ACID", "cases"} {
		table, err := readText(t, name+",a\n"+body, Options{})
		require.NoError(t, err)
		assert.Equal(t, []string{name, "a"}, table.Columns)
	}
	for _, name := range []string{"store_id", "PassengerId", "patientid", "Sample no.", "ID number"} {
		table, err := readText(t, name+",a\n"+body, Options{})
		require.NoError(t, err)
		assert.Equal(t, []string{"a"}, table.Columns, name)
	}
}

func TestTheValuesOfAFrequencyTableAreNoIndex(t *testing.T) {
	table, err := readText(t, "value,count\n"+lines(40, func(i int) string { return fmt.Sprint(i, ",", i%7) }), Options{Weights: "count"})
	require.NoError(t, err)
	assert.Equal(t, []string{"value"}, table.Columns)
}

func TestRowNamesThatRWroteTwice(t *testing.T) {
	table, err := readText(t, ",X,a\n"+lines(50, func(i int) string { return fmt.Sprintf("%d,%d,2.5", i+1, 1+i*37%50) }), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, table.Columns)
}

func TestTotalsAreNotFitted(t *testing.T) {
	body := "who,a,b,c\n" + lines(30, func(i int) string { return fmt.Sprintf("p,%d.5,2,7", i) })
	for footer, n := range map[string]int{"Total,450,60,210": 1, "Total,450.1,,\r\n,,,\r\nMean,15,2,7\r\n,,,\r\n": 2} {
		paths, want := writeFiles(t, body+footer, body+footer), fmt.Sprintf("part0: row 31 is the sum.* Options.Footer = %d,", n)
		_, err := ReadFiles(t.Context(), paths, nil)
		assert.Regexp(t, want, err)
		_, errs := openShared(t, 5, paths, Options{})
		for _, err := range errs {
			assert.Regexp(t, want, err)
		}
		for option, rows := range map[int]int{n: 60, NoFooter: 60 + 2*n} {
			table, err := ReadFiles(t.Context(), paths, &Options{Footer: option})
			require.NoError(t, err)
			assert.Equal(t, rows, table.X.RawMatrix().Rows)
		}
		_, err = ReadFiles(t.Context(), paths, &Options{EveryRow: true})
		assert.NoError(t, err)
	}
	_, err := readText(t, strings.Repeat("1\n-1\n", 20)+"1\n1\n", Options{})
	assert.NoError(t, err, "a sum met by chance")
	_, err = readText(t, "2\n"+strings.Repeat("0\n", 20)+"2\n0\n", Options{})
	assert.NoError(t, err, "rare counts")
	_, err = readText(t, strings.Repeat("2\n", 20)+"40\n3\n1\n2\n5\n1\n", Options{})
	assert.NoError(t, err, "one large value, far from the end")
}

func TestMeansAreNotFitted(t *testing.T) {
	body := "who,a,b,c\n" + lines(30, func(i int) string { return fmt.Sprintf("p,%d.5,%d,7", i*7%30, i*i%17) }) + "p,,1,7\n"
	for footer, want := range map[string]string{ // b has the mean 243/31
		"Average,15,7.838709677,7":                                  "row 32 is the mean of the first 31 rows.* Options.Footer = 1,",
		"Mittelwert,15,7.8387,":                                     "row 32 is the mean.* Options.Footer = 1,",
		"n,30,31,31\nmin,0.5,0,7\nmean,15,7.83871,7\nmax,29.5,16,7": "row 34 is the mean of the first 31 rows.* Options.Footer = 4,",
	} {
		paths := writeFiles(t, body+footer)
		_, err := ReadFiles(t.Context(), paths, nil)
		assert.Regexp(t, want, err)
		_, errs := openShared(t, 3, paths, Options{})
		assert.Regexp(t, want, errs[0])
	}
	for name, text := range map[string]string{
		"centre points":      strings.Repeat("100,10,300\n200,90,500\n200,10,500\n100,90,300\n", 4) + strings.Repeat("150,50,400\n", 3),
		"a middle cluster":   strings.Repeat("0,1,0\n99,101,100\n101,99,100\n200,199,200\n", 10) + "100,100,100",
		"near the mean":      body + "p,15,7.85,7",
		"ratings":            strings.Repeat(strings.Repeat("1,", 40)+"5\n"+strings.Repeat("5,", 40)+"1\n", 10) + strings.Repeat("3,", 40) + "3",
		"rare flags":         lines(50, func(i int) string { return strings.Repeat("0,", i) + "1" + strings.Repeat(",0", 50-i) }) + strings.Repeat("0,", 50) + "0",
		"one row many times": strings.Repeat("0.123456,7.654321\n", 1000),
	} {
		_, err := readText(t, text, Options{})
		assert.NoError(t, err, name)
	}
}

func TestLogsMayBeMinusInfinity(t *testing.T) {
	values := []float64{math.Inf(-1), -math.MaxFloat64}
	for _, file := range []string{"-inf,-1.7976931348623157e308", npyText("'<f8'", "False", "(1, 2)", values)} {
		table, err := readText(t, file, Options{Logs: true})
		require.NoError(t, err)
		assert.Equal(t, values, table.X.RawRowView(0))
	}
	_, err := readText(t, "Inf,1", Options{Logs: true})
	assert.ErrorContains(t, err, "finite")
}

func TestFooterIsCutFromAnySource(t *testing.T) {
	text := "a,b\n" + strings.Repeat("1.5,2\n", 100_000) + "\nSource: a \"survey\n"
	table, err := ReadFrom(t.Context(), iotest.HalfReader(strings.NewReader(text)), &Options{Footer: 1})
	require.NoError(t, err)
	assert.Equal(t, 100_000, table.X.RawMatrix().Rows)
	assert.Equal(t, 100_000, sharedRows(t, text, Options{Footer: 1}))
	_, err = ReadFrom(t.Context(), endless('7'), &Options{Footer: 1})
	assert.ErrorContains(t, err, "longer than the limit")
}

func TestColumnsThatBeginLate(t *testing.T) {
	text := "a,late,remark\n" + strings.Repeat("1.5,,\n", 5000) + "2,3,fine\n"
	table, err := readText(t, text, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "late"}, table.Columns)
	assert.Equal(t, []float64{2, 3}, table.X.RawRowView(5000))
	assert.Contains(t, table.Notes, `left out the text column "remark"`)

	_, err = readText(t, text+"2,oops,\n", Options{})
	assert.ErrorContains(t, err, `line 5003 (row 5002), column 2 ("late")`)
}

func TestQuotedLineEndsAcrossChunks(t *testing.T) {
	const n = 100_000
	text := "note,a\r\n" + lines(n, func(i int) string { return fmt.Sprintf("\"one,1\r\n\"\"two\"\",2\n\",%d.5\r", i) })
	for _, threads := range []int{1, 3} {
		table, err := readText(t, text, Options{Threads: threads})
		require.NoError(t, err)
		values := table.X.RawMatrix().Data
		require.Len(t, values, n)
		for i, value := range values {
			if value != float64(i)+0.5 {
				t.Fatalf("row %d is %g", i, value)
			}
		}
	}
}

// FuzzText checks that any text gives an error or a sound table, which survives writing.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,2\n", "# a b\n1 2e3\n", "t\n\n\"\";\"a\"\r\n\"1\";1,5\r\n", "\"a\" \"b\"\n\"1\" 2 \"x\\\"\"\n",
		",0,1\n0,NA,\n", "a\tb\t\n1\t\"x\ny\"\t\n#\n", "x\n1,5\n2\n",
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		options := Options{
			Header: []string{"", "yes", "no", ""}[flags&3], Separator: []string{"", "", ",", "space"}[flags>>2&3],
			Decimal: []string{"", ","}[flags>>4&1], Label: []string{"", "1"}[flags>>5&1], Skip: int(flags >> 7),
		}
		table, err := readText(t, text, options)
		if err != nil {
			return
		}
		values := table.X.RawMatrix().Data
		for _, value := range values {
			require.False(t, math.IsInf(value, 0))
		}
		var written strings.Builder
		w := NewWriter(&written)
		w.Header(table.Columns...)
		w.Rows(table.X)
		require.NoError(t, w.Flush())
		again, err := readText(t, written.String(), Options{Columns: table.Columns})
		require.NoError(t, err, written.String())
		require.Equal(t, show(table), show(again))
	})
}
