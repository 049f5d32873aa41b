package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// blobs returns k unit Gaussians in d dimensions, and n rows from them.
func blobs(k, d, n int) (*mixture.Mixture, Data) {
	rng := rand.New(rand.NewPCG(uint64(k), uint64(d)))
	weights, means, variances := make([]float64, k), make([][]float64, k), make([][]float64, k)
	for c := range k {
		weights[c] = 1 / float64(k)
		for range d {
			means[c], variances[c] = append(means[c], 12*rng.Float64()), append(variances[c], 1)
		}
	}
	m := must(mixture.New(mixture.EII, weights, means, variances))
	x, _ := m.Sample(n, rng)
	return m, Data{X: x}
}

func encode(t testing.TB, f *Figure, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, f.Encode(&file, format))
	return file.Bytes()
}

// texts returns the strings in the SVG of f, which must be well formed and free of NaN.
func texts(t *testing.T, f *Figure) (found []string) {
	t.Helper()
	svg := encode(t, f, SVG)
	require.NotRegexp(t, "NaN|Inf", string(svg))
	decoder := xml.NewDecoder(bytes.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			found = append(found, string(text))
		}
	}
}

func line(y ...float64) Panel { return Panel{Series: []Series{{Y: y}}} }

func TestSameBytesEveryTime(t *testing.T) {
	ctx := t.Context()
	plane, rows := blobs(3, 2, 80)
	model := func(d int) func() (*Figure, error) {
		return func() (*Figure, error) {
			m, data := blobs(3, d, 60)
			return Model(ctx, m, data)
		}
	}
	for name, build := range map[string]func() (*Figure, error){
		"histogram": model(1), "clusters": model(2), "pairs": model(3), "principal": model(7),
		"contours":   func() (*Figure, error) { return Contours(ctx, plane, rows, 0, 1) },
		"boundaries": func() (*Figure, error) { return Boundaries(ctx, plane, rows, 1, 0) },
		"trace":      func() (*Figure, error) { return Trace("ELBO σ", []float64{1, 2, 4}, []fit.Move{{Kind: fit.Merge}}) },
		"weights":    func() (*Figure, error) { return Weights([][]float64{{1, 1, 1}, {2, 1}}) },
		"criteria":   func() (*Figure, error) { return Criteria("BIC", LowerIsBetter, Series{Y: []float64{3, 1, 2}}) },
		"elbow":      func() (*Figure, error) { return Elbow([]int{1, 2}, []float64{5, 1}) },
		"heat":       func() (*Figure, error) { return CoClustering(mat.NewDiagDense(3, []float64{1, 1, 1}), []int{1, 0, 1}) },
	} {
		t.Run(name, func(t *testing.T) {
			first, second := must(build()), must(build())
			first.DPI, second.DPI = 40, 40
			assert.NotEmpty(t, texts(t, first))
			for _, format := range []Format{SVG, PNG, PDF} {
				assert.True(t, bytes.Equal(encode(t, first, format), encode(t, second, format)), format)
			}
			assert.Contains(t, string(encode(t, first, PDF)), "/CreationDate (D:19700101")
		})
	}
}

func TestTextStaysText(t *testing.T) {
	names := []string{`<b>&_%$`, "=1+1", `$\alpha$`, "Größe σ Жук", "身長😀"}
	for _, name := range names {
		f := must(Lines(Panel{Title: name, X: Axis{Label: name}, Y: Axis{Label: name}, Series: []Series{{Name: name, Y: []float64{1}}}}))
		assert.Equal(t, 4, strings.Count(strings.Join(texts(t, f), "\n"), name))
	}
	f := must(Lines(line(1, 2)))
	f.Title = "a\x00b\xff"
	assert.Contains(t, texts(t, f), "a<U+0000>b\uFFFD")
}

func TestPDFHoldsUnicode(t *testing.T) {
	f := must(Lines(line(1, 2)))
	f.Title = "Größe σ 身😀"
	_, stream, _ := bytes.Cut(encode(t, f, PDF), []byte("stream\n"))
	page := must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(stream)))))
	want := must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String("Größe σ <U+8EAB><U+1F600>"))
	assert.True(t, bytes.Contains(page, []byte(want)))
}

func TestOwnFont(t *testing.T) {
	f := must(Lines(line(1, 2)))
	f.Font = liberationmonoregular.TTF
	assert.Contains(t, string(encode(t, f, SVG)), "Liberation Mono")
	assert.NotEmpty(t, encode(t, f, PDF))
	f.Font = []byte("not a font")
	assert.ErrorContains(t, f.Encode(io.Discard, PDF), "font")
}

func TestSave(t *testing.T) {
	dir, f := t.TempDir(), must(Lines(line(1, 2)))
	path := filepath.Join(dir, "a.PNG")
	require.NoError(t, f.Save(path))
	saved := must(os.ReadFile(path))
	assert.Greater(t, must(png.DecodeConfig(bytes.NewReader(saved))).Width, 900)

	assert.ErrorContains(t, f.Save(filepath.Join(dir, "a.gif")), ".svg, .png or .pdf")
	f.DPI = 1e6
	assert.ErrorContains(t, f.Save(path), "pixels")
	assert.Equal(t, saved, must(os.ReadFile(path)))
	assert.Len(t, must(os.ReadDir(dir)), 1)
}

func TestLegendIsClearOfThePanels(t *testing.T) {
	for _, panels := range []int{1, 2, 7} {
		for _, entries := range []int{1, 14, 60} {
			ps := make([]Panel, panels)
			for i := range entries {
				ps[0].Series = append(ps[0].Series, Series{Name: strings.Repeat("n", i+1), Y: []float64{1}})
			}
			p := must(newPage(must(Lines(ps...)), SVG))
			key, data := p.legendArea, p.panelArea
			assert.True(t, key.Min.X >= data.Max.X || key.Max.Y <= data.Min.Y)
			assert.True(t, key.Min.X >= 0 && key.Min.Y >= 0 && key.Max.X <= p.size.X && key.Max.Y <= p.size.Y)
		}
	}
}

func TestGrid(t *testing.T) {
	named := func(names ...string) *Figure {
		var p Panel
		for _, name := range names {
			p.Series = append(p.Series, Series{Name: name, Y: []float64{1, math.NaN()}})
		}
		return must(Lines(p))
	}
	left := named("a", "b")
	left.Title = "left"
	grid := must(Grid(left, named("a", "b")))
	assert.Len(t, grid.legend.entries, 2)
	assert.Len(t, grid.Notes, 1)
	assert.Contains(t, texts(t, grid), "left")

	_, err := Grid(left, named("b"))
	assert.ErrorContains(t, err, "another colour")
}

func TestAGridJoinsALineAndMarkersOfOneColour(t *testing.T) {
	history := func(iterations int) *Figure { return must(Weights(slices.Repeat([][]float64{{1, 2}}, iterations))) }
	joined := must(Grid(history(mostMarkers+1), history(2))).legend.entries[1]
	assert.Equal(t, Color(1), joined.line.Color)
	assert.Equal(t, Color(1), joined.glyph.Color)
}

func TestAGridGivesWeightsOnlyIfItsPanelsAgree(t *testing.T) {
	legendOf := func(ks ...int) (labels []string) {
		var figures []*Figure
		for _, k := range ks {
			m, data := blobs(k, 2, 10)
			figures = append(figures, must(Model(t.Context(), m, data)))
		}
		for _, e := range must(Grid(figures...)).legend.entries {
			labels = append(labels, e.label())
		}
		return labels
	}
	assert.Equal(t, []string{"cluster 0 (50%)", "cluster 1 (50%)", "1σ", "2σ", "3σ"}, legendOf(2, 2))
	assert.Equal(t, []string{"cluster 0", "cluster 1", "cluster 2", "1σ", "2σ", "3σ"}, legendOf(2, 3, 2))
}

func TestBadInput(t *testing.T) {
	ctx := t.Context()
	m, data := blobs(2, 2, 5)
	single, _ := blobs(2, 1, 0)
	infinite := Data{X: mat.NewDense(1, 2, []float64{0, math.Inf(1)})}
	errorOf := func(_ *Figure, err error) error { return err }
	sized := func(width vg.Length) error {
		f := must(Lines(line(1)))
		f.PanelWidth = width
		return f.Encode(io.Discard, SVG)
	}
	for want, err := range map[string]error{
		"mixture is nil":        errorOf(Model(ctx, nil, data)),
		"have 2 columns":        errorOf(Model(ctx, single, data)),
		"1 column names":        errorOf(Model(ctx, m, Data{Names: []string{"a"}})),
		"1 weights for 5":       errorOf(Model(ctx, m, Data{X: data.X, Weights: []float64{1}})),
		"no column of index 2":  errorOf(Clusters(ctx, m, data, 0, 2)),
		"named twice":           errorOf(Contours(ctx, m, data, 1, 1)),
		"no column of index -1": errorOf(Histogram(m, data, -1)),
		"row 1, column 2":       errorOf(Histogram(m, infinite, 1)),
		"Inf":                   errorOf(Model(ctx, m, infinite)),
		"pairs of 1 column":     errorOf(Pairs(ctx, single, Data{})),
		"at least 2 columns":    errorOf(PrincipalComponents(ctx, single, Data{})),
		"needs two columns":     errorOf(Boundaries(ctx, single, Data{}, 0, 1)),
		"at least one panel":    errorOf(Lines()),
		"2 values of X":         errorOf(Lines(Panel{Series: []Series{{X: []float64{1, 2}, Y: []float64{1}}}})),
		"0 of High":             errorOf(Lines(Panel{Series: []Series{{Y: []float64{1}, Low: []float64{1}}}})),
		"run from 0 to 1":       errorOf(Lines(Panel{Y: Axis{Log: true, Max: 1}})),
		"trace is empty":        errorOf(Trace("", nil, nil)),
		"index 3":               errorOf(Trace("", []float64{1}, []fit.Move{{Iteration: 3}})),
		"iteration 2":           errorOf(Weights([][]float64{{1}, {}})),
		"finite BIC":            errorOf(Criteria("BIC", LowerIsBetter, Series{Y: []float64{math.NaN()}})),
		"0 inertias":            errorOf(Elbow([]int{1}, nil)),
		"matrix is empty":       errorOf(HeatMap(nil, Axis{}, Axis{}, Axis{})),
		"want a square":         errorOf(CoClustering(data.X, nil)),
		"figure 0 of the":       errorOf(Grid(nil)),
		"no panels":             new(Figure).Encode(io.Discard, SVG),
		"unknown figure":        must(Lines(line(1))).Encode(io.Discard, "gif"),
		"each side from 1.25":   sized(-3),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	m, data := blobs(8, 2, 1_000_000)
	for _, format := range []Format{SVG, PNG, PDF} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(encode(b, must(Model(b.Context(), m, data)), format))), "file-bytes")
			}
		})
	}
}
