package pass

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/lists"
)

type shape struct {
	n, d, k int
	form    form
}

func (s shape) String() string { return fmt.Sprintf("%s-%dx%d-K%d", s.form, s.n, s.d, s.k) }

const overlapping, separated = 3, 20

func (s shape) problem(separation float64) *problem {
	return newProblem(1, s.n, s.d, s.k, s.form, separation)
}

func (s shape) request() Request { return Request{Diagonal: s.form == diagonal || s.form == spherical} }

var largeShapes = []shape{
	{1_000_000, 2, 8, full}, {200_000, 8, 16, full}, {100_000, 16, 16, full}, {50_000, 64, 16, full}, {20_000, 128, 8, full},
	{100_000, 40, 128, diagonal}, {500_000, 8, 16, diagonal}, {1_000_000, 1, 3, full}, {500_000, 3, 7, full},
	{50_000, 5, 100, full}, {500_000, 13, 1, full}, {100_000, 33, 3, full}, {100_000, 16, 16, tied},
}

func run(b *testing.B, shapes []shape, prepare func(b *testing.B, s shape) func() error) {
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			step := prepare(b, s)
			for b.Loop() {
				if err := step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func summarizing(data *Data, s *Scorer, req Request) func() error {
	return func() error {
		_, err := data.Summarize(background, s, req)
		return err
	}
}

func runSummarize(b *testing.B, shapes []shape, build func(s shape) *problem) {
	run(b, shapes, func(b *testing.B, s shape) func() error {
		p := build(s)
		return summarizing(p.load(b), p.Scorer, s.request())
	})
}

func BenchmarkOverlapping(b *testing.B) {
	runSummarize(b, largeShapes, func(s shape) *problem { return s.problem(overlapping) })
}

func BenchmarkSeparated(b *testing.B) {
	runSummarize(b, largeShapes, func(s shape) *problem { return s.problem(separated) })
}

func BenchmarkSmall(b *testing.B) {
	shapes := []shape{{8, 2, 1, full}, {150, 4, 1, full}, {150, 4, 3, full}, {272, 2, 9, full}, {178, 13, 3, full}, {5000, 6, 9, full}}
	runSummarize(b, shapes, func(s shape) *problem { return s.problem(overlapping) })
}

func BenchmarkHard(b *testing.B) {
	shapes := []shape{{1_000_000, 2, 8, spherical}, {100_000, 2, 100, spherical}, {200_000, 16, 16, spherical}, {50_000, 64, 64, spherical}, {20_000, 256, 10, spherical}}
	runSummarize(b, shapes, func(s shape) *problem {
		p := s.problem(overlapping)
		p.Hard = true
		for _, c := range p.Components {
			lists.Fill(c.Whiten, 1)
		}
		return p
	})
}

func BenchmarkMissing(b *testing.B) {
	for _, share := range []float64{0, 0.001, 0.1} {
		b.Run(fmt.Sprint(share), func(b *testing.B) {
			shapes := []shape{{100_000, 4, 8, full}, {50_000, 16, 8, full}, {20_000, 50, 8, full}, {20_000, 50, 8, diagonal}}
			runSummarize(b, shapes, func(s shape) *problem { return s.problem(overlapping).withHoles(rand.New(rand.NewPCG(1, 1)), share) })
		})
	}
}

// A file is a rows.Source of raw values.
type file struct {
	*os.File
	n, d int
}

func bytesOf(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 8*len(values))
}

func (f file) Dims() (int, int) { return f.n, f.d }

func (f file) ReadRows(dst []float64, first int) error {
	_, err := f.ReadAt(bytesOf(dst), int64(8*first*f.d))
	return err
}

func BenchmarkStreaming(b *testing.B) {
	run(b, largeShapes, func(b *testing.B, s shape) func() error {
		p, path := s.problem(overlapping), filepath.Join(b.TempDir(), "rows")
		require.NoError(b, os.WriteFile(path, bytesOf(p.x.RawMatrix().Data), 0o600))
		f, err := os.Open(path)
		require.NoError(b, err)
		b.Cleanup(func() { require.NoError(b, f.Close()) })
		data, err := Open(background, file{f, s.n, s.d})
		require.NoError(b, err)
		return summarizing(data, p.Scorer, s.request())
	})
}

func BenchmarkScoreStudent(b *testing.B) {
	run(b, largeShapes, func(_ *testing.B, s shape) func() error {
		p := s.problem(overlapping)
		if p.Tails = Student; s.form == diagonal {
			p.Tails = IndependentStudent
		}
		return func() error { return Score(background, p.x, p.Scorer, 0, func(*Tile) {}) }
	})
}

func BenchmarkLoad(b *testing.B) {
	run(b, []shape{{150, 4, 1, full}, {5000, 6, 1, full}, {1_000_000, 2, 1, full}, {50_000, 64, 1, full}}, func(_ *testing.B, s shape) func() error {
		x := s.problem(0).x
		return func() error {
			_, err := Load(x, nil)
			return err
		}
	})
}
