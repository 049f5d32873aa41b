package dataset

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	awkward := []string{"=1+1", "'=1+1", "<b>&_%$", "2019", "0", "NA", "# x", `a "b", c`, "a;b", "two\nlines", "-x", "@a", "'tis", `C:\`, `a\" b`}
	headers := [][]string{awkward, {"0", "1"}, {"NA", "2019"}}
	for _, name := range awkward {
		headers = append(headers, []string{name})
	}
	for _, names := range headers {
		x := mat.NewDense(50, len(names), nil)
		x.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() * math.Pow(10, float64(rng.IntN(60)-30)) }, x)
		var text strings.Builder
		w := NewWriter(&text)
		w.Header(names...)
		w.Rows(x)
		require.NoError(t, w.Flush())
		table, err := readText(t, text.String(), Options{})
		if assert.NoError(t, err, names) {
			assert.Equal(t, names, table.Columns)
			assert.True(t, mat.Equal(x, table.X))
		}
	}
}

func TestWriterCells(t *testing.T) {
	var text strings.Builder
	w := NewWriter(&text)
	for _, cell := range []string{"=1+1", " +A1", "-1.5", "-inf", "plain text"} {
		w.Text(cell)
	}
	w.Int(-7)
	for _, value := range []float64{0.1, 1234567, 1e-7, math.NaN()} {
		w.Float(value)
	}
	w.EndRow()
	require.NoError(t, w.Flush())
	assert.Equal(t, "'=1+1,' +A1,-1.5,'-inf,plain text,-7,0.1,1234567,1e-07,NaN\n", text.String())
}

func TestWriterKeepsTheFirstError(t *testing.T) {
	out, in := io.Pipe()
	require.NoError(t, out.Close())
	w := NewWriter(in)
	w.Rows(mat.NewDense(100_000, 1, nil))
	assert.ErrorIs(t, w.Err(), io.ErrClosedPipe)
	assert.ErrorIs(t, w.Flush(), io.ErrClosedPipe)
}
