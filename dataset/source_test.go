package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/rows"
)

func writeFiles(t testing.TB, texts ...string) (paths []string) {
	dir := t.TempDir()
	for i, text := range texts {
		paths = append(paths, filepath.Join(dir, fmt.Sprint("part", i)))
		require.NoError(t, os.WriteFile(paths[i], []byte(text), 0o600))
	}
	return paths
}

// contents are rows with their weights and labels.
type contents struct {
	Values, Weights []float64
	Labels          []string
}

func (c *contents) add(values, weights []float64, labels []string) {
	c.Values, c.Weights, c.Labels = append(c.Values, values...), append(c.Weights, weights...), append(c.Labels, labels...)
}

// drain reads a source in blocks of random sizes, and closes it.
func (c *contents) drain(t *testing.T, src Source) {
	rng := rand.New(rand.NewPCG(1, 1))
	n, d := src.Dims()
	for first := 0; first < n; {
		size := min(1+rng.IntN(70_000), n-first)
		values, weights, labels := make([]float64, size*d), make([]float64, size), make([]string, size)
		require.NoError(t, src.ReadRows(values, first))
		require.NoError(t, src.(rows.Weighted).ReadWeights(weights, first))
		require.NoError(t, src.ReadLabels(labels, first))
		c.add(values, weights, labels)
		first += size
	}
	assert.Error(t, src.ReadRows(make([]float64, d), n))
	require.NoError(t, src.Close())
}

// everyFormat returns the same n rows as files of each format, and the rows of one of them.
func everyFormat(t *testing.T, n int) (files []string, want contents, options Options) {
	type record struct{ A, W, Kind, B float64 }
	var records []record
	var values []float64
	for i := range n {
		r := record{float64(i) + 0.25, float64(i % 5), float64(i % 3), -float64(i) / 8}
		records, values = append(records, r), append(values, r.A, r.W, r.Kind, r.B)
		want.add([]float64{r.A, r.B}, []float64{r.W}, []string{fmt.Sprint(i % 3)})
	}
	text := func(header, layout string) string {
		return header + lines(n, func(i int) string {
			return fmt.Sprintf(layout, records[i].A, records[i].W, records[i].Kind, records[i].B)
		})
	}
	shape := fmt.Sprintf("(%d, 4)", n)
	return []string{
		text("a,w,kind,b\r\n", "%v,%v,%v,%v\r"),
		npyText("'<f8'", "False", shape, values),
		gzipped(t, text("b;kind;w;a\n", "%[4]v;%[3]v;%[2]v;%[1]v")),
		npyText("'<f8'", "True", shape, mat.DenseCopyOf(mat.NewDense(n, 4, values).T()).RawMatrix().Data),
		parquetText(t, records, parquet.MaxRowsPerRowGroup(int64(n/3+1)), parquet.PageBufferSize(4096)),
		text("a,w,kind,b,note\n", "%v,%v,%v,%v,\"two\nlines\""),
	}, want, Options{Weights: "2", Label: "3"}
}

func TestEveryWayOfReadingAgrees(t *testing.T) {
	files, one, options := everyFormat(t, 40_000)
	paths := writeFiles(t, files...)
	var want contents
	for range files {
		want.add(one.Values, one.Weights, one.Labels)
	}
	same := func(got contents, how string) { assert.True(t, assert.ObjectsAreEqual(want, got), how) }

	table, err := ReadFiles(t.Context(), paths, &options)
	require.NoError(t, err)
	same(contents{table.X.RawMatrix().Data, table.Weights, table.Labels}, "ReadFiles")

	reader, err := OpenReader(t.Context(), paths, &options)
	require.NoError(t, err)
	var batches contents
	for {
		batch, err := reader.Next(7001)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		require.Zero(t, len(batches.Labels)%7001)
		batches.add(batch.X.RawMatrix().Data, batch.Weights, batch.Labels)
	}
	require.NoError(t, reader.Close())
	same(batches, "OpenReader")

	for _, options.InMemory = range []bool{false, true} {
		src, err := Open(t.Context(), paths, &options)
		require.NoError(t, err)
		assert.Equal(t, table.Description, src.Describe())
		var got contents
		got.drain(t, src)
		same(got, "Open")
	}
}

func TestOpenLeavesNoFileAndReadsNPYInPlace(t *testing.T) {
	paths := writeFiles(t, "a,none\n1,\n2,\n", npyText("'<f8'", "False", "(2, 2)", []float64{1, math.NaN(), 2, math.NaN()}))
	temporary := t.TempDir()
	for i, folder := range []string{temporary, filepath.Join(temporary, "absent")} {
		t.Setenv("TMPDIR", folder)
		src, err := Open(t.Context(), paths[i:i+1], nil)
		require.NoError(t, err)
		assert.NotImplements(t, (*rows.Weighted)(nil), src)
		values := make([]float64, 2)
		require.NoError(t, src.ReadRows(values, 0))
		assert.Equal(t, []float64{1, 2}, values)
		if entries, _ := os.ReadDir(temporary); runtime.GOOS != "windows" {
			assert.Empty(t, entries)
		}
		require.NoError(t, src.Close())
	}
}

func TestFilesThatDisagree(t *testing.T) {
	for second, want := range map[string]string{
		"a,c\n1,2\n":     `part1: it lacks a column of the first file: there is no column "b"`,
		"a,b,c\n1,2,3\n": `part1: the first file lacks its column "c"`,
		"1,2,3\n":        "part1: it has 3 columns",
		"b,a\nx,1\n":     `part1: line 2 (row 1), column 1 ("b")`,
	} {
		_, err := ReadFiles(t.Context(), writeFiles(t, "a,b\n1,2\n", second), nil)
		assert.ErrorContains(t, err, want)
	}
	_, err := Read(t.Context(), "absent.csv", nil)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestFilesWithAndWithoutNames(t *testing.T) {
	const bare, named, turned = "1,2\n", ",a,b\n7,1,2\n", "b,a\n2,1\n"
	for _, c := range []struct{ files, match []string }{
		{files: []string{bare, named, named}},
		{files: []string{named, bare, turned}},
		{files: []string{bare, turned, named}, match: []string{"a", "b"}},
	} {
		table, err := ReadFiles(t.Context(), writeFiles(t, c.files...), &Options{Match: c.match})
		require.NoError(t, err, c)
		assert.Equal(t, []float64{1, 2, 1, 2, 1, 2}, table.X.RawMatrix().Data, c)
	}
	_, err := ReadFiles(t.Context(), writeFiles(t, bare, named, turned), nil)
	assert.ErrorContains(t, err, "put a file with names first")
}

// member is a rank of a group of goroutines. mail[from][to] carries their messages.
type member struct {
	rank int
	mail [][]chan []float64
}

func (m member) Rank() int { return m.rank }

func (m member) AllGather(values []float64) (all [][]float64, _ error) {
	for _, box := range m.mail[m.rank] {
		box <- values
	}
	for _, boxes := range m.mail {
		all = append(all, <-boxes[m.rank])
	}
	return all, nil
}

func openShared(t *testing.T, size int, paths []string, options Options) ([]Source, []error) {
	mail := make([][]chan []float64, size)
	for from := range mail {
		for range size {
			mail[from] = append(mail[from], make(chan []float64, 2))
		}
	}
	sources, errs := make([]Source, size), make([]error, size)
	var running sync.WaitGroup
	for rank := range size {
		own := options
		own.Group = member{rank, mail}
		running.Go(func() { sources[rank], errs[rank] = Open(t.Context(), paths, &own) })
	}
	running.Wait()
	return sources, errs
}

// sharedRows returns how many rows three ranks find in a text.
func sharedRows(t *testing.T, text string, options Options) (total int) {
	sources, errs := openShared(t, 3, writeFiles(t, text), options)
	require.NoError(t, errors.Join(errs...))
	for _, src := range sources {
		n, _ := src.Dims()
		total += n
		require.NoError(t, src.Close())
	}
	return total
}

func TestSharesMakeUpTheTable(t *testing.T) {
	for n, sizes := range map[int][]int{3: {1, 2, 5, 40}, 50_000: {3}} {
		files, _, options := everyFormat(t, n)
		paths := writeFiles(t, files...)
		for i := range len(paths) + 1 {
			chosen := paths
			if i < len(paths) {
				chosen = paths[i : i+1]
			}
			table, err := ReadFiles(t.Context(), chosen, &options)
			require.NoError(t, err)
			for _, size := range sizes {
				sources, errs := openShared(t, size, chosen, options)
				require.NoError(t, errors.Join(errs...))
				var got contents
				for _, src := range sources {
					assert.Equal(t, table.Description, src.Describe())
					if share, _ := src.Dims(); n > 3 && i < 2 {
						assert.InEpsilon(t, n/size, share, 0.1)
					}
					got.drain(t, src)
				}
				want := contents{table.X.RawMatrix().Data, table.Weights, table.Labels}
				require.True(t, assert.ObjectsAreEqual(want, got), "%d rows, file %d, %d ranks", n, i, size)
			}
		}
	}
}

func TestSharesCutInsideLateQuotes(t *testing.T) {
	remark := "3.5,\"" + strings.Repeat("7,looks like a row\n", 50) + "\"\n"
	text := "a,remark\n" + strings.Repeat("1.5,x\n", 2000) + strings.Repeat(remark, 1000)
	assert.Equal(t, 3000, sharedRows(t, text, Options{}))
	_, errs := openShared(t, 3, writeFiles(t, text+"1,\"open\n"), Options{})
	for _, err := range errs {
		assert.ErrorContains(t, err, "never closed")
	}
}

func TestSharesAgreeOnColumnsAndErrors(t *testing.T) {
	text := "a,late,none\n" + strings.Repeat("1.5,,\r\n", 200_000) + "2,3,\n"
	sources, errs := openShared(t, 3, writeFiles(t, text), Options{})
	require.NoError(t, errors.Join(errs...))
	for _, src := range sources {
		assert.Equal(t, []string{"a", "late"}, src.Describe().Columns)
		assert.Equal(t, 200_000, src.Describe().Missing)
		require.NoError(t, src.Close())
	}
	for want, paths := range map[string][]string{
		`part0: line 200003, column 1 ("a"): "oops"`:    writeFiles(t, text+"oops,,\n"),
		`part0: line 200003, column 2 ("late"): "oops"`: writeFiles(t, gzipped(t, text+"1,oops,\n")),
		"regular file": {"-"},
		"absent.csv":   {"absent.csv"},
	} {
		_, errs := openShared(t, 3, paths, Options{})
		for _, err := range errs {
			assert.ErrorContains(t, err, want)
		}
	}
}

func openText(t *testing.T, r io.Reader) *Reader {
	reader, err := OpenReader(t.Context(), []string{"-"}, &Options{Stdin: r, EveryRow: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, reader.Close()) })
	return reader
}

func TestReaderKeepsARowForEachRow(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n,\n1,2\n\n,\n3,4\n\n": "[a b] [NaN NaN 1 2 NaN NaN 3 4]",
		"a\n\n1\n\n2\n\n\n":         "[a] [NaN 1 NaN 2]",
		"a,b\n1,\n2,\n":             "[a] [1 2]",
	} {
		batch, err := openText(t, strings.NewReader(text)).Next(10)
		require.NoError(t, err)
		assert.Equal(t, want, show(batch))
	}
	_, err := openText(t, strings.NewReader("a,b\n"+strings.Repeat("1.5,\n", 2000)+"1,2\n")).Next(5000)
	assert.ErrorContains(t, err, `column "b" is empty at first`)
}

func TestEmptyRowsAreKeptOrCounted(t *testing.T) {
	const text = "a,b\n,\n1,2\n\n,\n"
	table, err := readText(t, text, Options{EveryRow: true})
	require.NoError(t, err)
	assert.Equal(t, "[a b] [NaN NaN 1 2 NaN NaN]", show(table))

	table, err = readText(t, text, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"passed over 2 empty rows"}, table.Notes)
	reader, err := OpenReader(t.Context(), writeFiles(t, text), nil)
	require.NoError(t, err)
	batch, err := reader.Next(10)
	require.NoError(t, errors.Join(err, reader.Close()))
	assert.Equal(t, table, batch)
}

func TestReaderHandsOverRowsAsTheyArrive(t *testing.T) {
	out, in := io.Pipe()
	defer func() { assert.NoError(t, in.Close()) }()
	go fmt.Fprint(in, strings.Repeat("1.5,2\n", 1000))
	reader := openText(t, out)
	_, err := reader.Next(1000)
	require.NoError(t, err)
	go fmt.Fprint(in, "3,4\n5,")
	batch, err := reader.Next(1)
	require.NoError(t, err)
	assert.Equal(t, "[x1 x2] [3 4]", show(batch))
}

func TestCancellingEndsABlockedRead(t *testing.T) {
	out, in := io.Pipe()
	defer func() { assert.NoError(t, in.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		fmt.Fprint(in, "1,2\n")
		cancel()
	}()
	_, err := ReadFrom(ctx, out, nil)
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkReadText(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, layout := range map[string]string{"shortest": "%v,%v,%v,%v", "rounded": "%.3f,%.3f,%.3f,%.3f"} {
		text := lines(200_000, func(int) string {
			return fmt.Sprintf(layout, rng.NormFloat64(), rng.NormFloat64(), 10*rng.NormFloat64(), 100*rng.NormFloat64())
		})
		path := writeFiles(b, text)[0]
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := Read(b.Context(), path, nil)
				require.NoError(b, err)
			}
		})
	}
}
