package dataset

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spelled returns a table's values with the names of levels in place of their codes.
func spelled(d Description, values []float64) (cells []string) {
	for i, value := range values {
		if levels := d.Levels[i%len(d.Columns)]; levels != nil && value >= 0 {
			cells = append(cells, levels[int(value)])
		} else {
			cells = append(cells, fmt.Sprint(value))
		}
	}
	return cells
}

func TestCategoriesAreTheSameHoweverTheyAreRead(t *testing.T) {
	type record struct {
		Colour string `parquet:",optional"`
		X      float64
		Grade  int64
	}
	const n = 30_000
	rng, records := rand.New(rand.NewPCG(1, 2)), make([]record, n)
	var want []string
	for i := range records { // "blue" comes late, so that the first ranks never see it
		r := record{[]string{"red", "", "green", "blue"}[rng.IntN(3+i*2/n)], rng.Float64(), []int64{10, 9, -1}[rng.IntN(3)]}
		records[i], want = r, append(want, map[bool]string{true: "NaN", false: r.Colour}[r.Colour == ""], fmt.Sprint(r.X), fmt.Sprint(r.Grade))
	}
	text := "Colour,X,Grade\n" + lines(n, func(i int) string {
		return fmt.Sprintf("%s,%v,%d%s", records[i].Colour, records[i].X, records[i].Grade, []string{"", ".0"}[i%2])
	})
	levels := [][]string{{"blue", "green", "red"}, nil, {"-1", "9", "10"}}
	for _, path := range writeFiles(t, text, parquetText(t, records)) {
		paths, options := []string{path}, Options{Categorical: []string{"grade", "colour"}}
		same := func(how string, d Description, values []float64) {
			assert.Equal(t, levels, d.Levels, how)
			assert.True(t, assert.ObjectsAreEqual(want, spelled(d, values)), how)
		}
		table, err := ReadFiles(t.Context(), paths, &options)
		require.NoError(t, err)
		same("Read", table.Description, table.X.RawMatrix().Data)

		reader, err := OpenReader(t.Context(), paths, &Options{Match: table.Columns, Levels: levels})
		require.NoError(t, err)
		assert.Equal(t, levels, reader.Describe().Levels)
		batch, err := reader.Next(n)
		require.NoError(t, errors.Join(err, reader.Close()))
		same("OpenReader", batch.Description, batch.X.RawMatrix().Data)

		sources, errs := openShared(t, 4, paths, options)
		require.NoError(t, errors.Join(errs...))
		var all []float64
		for _, src := range sources {
			rows, d := src.Dims()
			values := make([]float64, rows*d)
			require.NoError(t, errors.Join(src.ReadRows(values, 0), src.Close()))
			assert.Equal(t, table.Description, src.Describe())
			all = append(all, values...)
		}
		same("Open", table.Description, all)
	}

	src, err := Open(t.Context(), writeFiles(t, npyText("'<f8'", "False", "(3,)", []float64{20, 5, 20})), &Options{Categorical: []string{"1"}})
	require.NoError(t, err)
	values := make([]float64, 3)
	require.NoError(t, errors.Join(src.ReadRows(values, 0), src.Close()))
	assert.Equal(t, []float64{1, 0, 1}, values)
}

func TestTextIsReadAsCategoriesWhereItOutnumbersTheNumbers(t *testing.T) {
	cells := map[string]func(i int) any{
		"vote": func(i int) any { return []string{"y", "n", "NA"}[i%3] },
		"view": func(i int) any { return []string{"do not agree", "agree a lot", "2 or more"}[i/2%3] },
		"name": func(i int) any { return fmt.Sprint("n", i*9/10) },
		"day":  func(i int) any { return fmt.Sprint("2020-01-0", 1+i%4) },
		"site": func(int) any { return "here" },
		"id":   func(i int) any { return 100 + i },
		"x":    func(i int) any { return float64(i%7) / 4 },
	}
	for header, want := range map[string]string{
		"vote,view":          "vote view",
		"view":               "view",
		"x,vote":             "x",
		"vote,x,view":        "vote x view",
		"name,day,site,x":    "x",
		"name,vote,x":        "x",
		"id,name,vote,day":   "vote",
		"id,view,x,day,vote": "view x vote",
	} {
		text := header + "\n" + lines(60, func(i int) string {
			var row []string
			for name := range strings.SplitSeq(header, ",") {
				row = append(row, fmt.Sprint(cells[name](i+2)))
			}
			return strings.Join(row, ",")
		})
		options := Options{TextAsCategories: true}
		if header == "view" {
			options.Separator = ","
		}
		table, err := readText(t, text, options)
		require.NoError(t, err, header)
		assert.Equal(t, want, strings.Join(table.Columns, " "), header)
		assert.Equal(t, 60, table.X.RawMatrix().Rows, header)
		assert.Equal(t, want == "x", table.Levels == nil, header)
		assert.Equal(t, strings.Contains(header, "name"), strings.Contains(fmt.Sprint(table.Notes), `"name"`), header)
	}
}

func TestATableOfWordsMayLackAHeader(t *testing.T) {
	body := strings.Repeat("y,n,u\nn,n,v\ny,y,v\n", 4)
	for text, want := range map[string]string{body: "x1", "a,b,c\n" + body: "a", "Votes\n\na,b,c\n" + body: "a"} {
		table, err := readText(t, text, Options{TextAsCategories: true})
		require.NoError(t, err)
		assert.Equal(t, want, table.Columns[0])
		assert.Equal(t, 12, table.X.RawMatrix().Rows)
	}
	model := Options{Match: []string{"x1", "x2"}, Levels: [][]string{{"n", "y"}, {"u", "v"}}}
	_, err := readText(t, "y,u\nn,v\n", model)
	assert.ErrorContains(t, err, "--header no")
	model.Header = "no"
	table, err := readText(t, "y,u\nn,v\n", model)
	require.NoError(t, err)
	assert.Equal(t, "[x1 x2] [1 0 0 1]", show(table))
}

func TestLevelsThatLookAlikeArePointedOut(t *testing.T) {
	table, err := readText(t, "x,kind\n1,yes\n2,Yes.\n3,no\n", Options{Categorical: []string{"kind"}})
	require.NoError(t, err)
	assert.Equal(t, []string{`"Yes." and "yes" are two levels of column "kind"`}, table.Notes)
}

func TestNewRowsTakeTheLevelsOfTheModel(t *testing.T) {
	const text = "flag,x,kind\nTRUE,1,v\nfalse,2,new\n,3,u\n"
	options := Options{Match: []string{"kind", "x", "flag"}, Levels: [][]string{{"v", "u", "w"}, nil, {"False", "True"}}}
	table, err := readText(t, text, options)
	require.NoError(t, err)
	assert.Equal(t, "[kind x flag] [0 1 1 NaN 2 0 1 3 NaN]", show(table))
	assert.Equal(t, options.Levels, table.Levels)
	assert.Contains(t, table.Notes, `took 1 value in column "kind" for missing, since the model has no level "new"`)

	options.KeepOthers = true
	table, err = readText(t, text, options)
	require.NoError(t, err)
	assert.Equal(t, []string{"v", "1", "True", "new", "2", "False", "u", "3", "NaN"}, spelled(table.Description, table.X.RawMatrix().Data))
	assert.Len(t, options.Levels[0], 3)
}

func TestCategoriesThatCannotBeRead(t *testing.T) {
	many := "a,b\n" + lines(MaxLevels+1, func(i int) string { return fmt.Sprint("1.5,n", i) })
	b := []string{"b"}
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{many, Options{Categorical: b}, `column 2 ("b"): more than the limit of 10000 levels`},
		{strings.Repeat("a,b\nu,y\nv,n\nu,n\nv,y\n", 3), Options{TextAsCategories: true}, "the header comes again"},
		{"a,doors\n1,2\n2,4\n3,more\n", Options{TextAsCategories: true}, "name it with --categorical"},
		{"a,b\n1,\n", Options{Categorical: b}, "which is empty"},
		{"a,b\n1,u\n", Options{Categorical: b, Label: "b"}, "named twice"},
		{"a,c\n1,u\n", Options{Categorical: b}, `--categorical: there is no column "b"`},
		{"a,b\n1,u\n", Options{Categorical: b, Match: b}, "does not apply to new rows"},
	} {
		_, err := readText(t, c.text, c.options)
		assert.ErrorContains(t, err, c.want)
	}
	_, errs := openShared(t, 3, writeFiles(t, many), Options{Categorical: b})
	assert.ErrorContains(t, errs[2], "limit of 10000 levels")
	_, err := OpenReader(t.Context(), []string{"-"}, &Options{Categorical: b, Stdin: io.MultiReader(strings.NewReader(many))})
	assert.ErrorContains(t, err, "only with a model's levels")
}
