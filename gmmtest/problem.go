package gmmtest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// The sizes of a problem. The most rows fill several tiles, so that threads have work to share.
const (
	fewestRows     = 60
	mostRows       = 700
	mostColumns    = 4
	mostComponents = 4

	shownRows = 12 // a report lists the rows of a problem that has no more
)

// A problem is a seed and some sizes, from which all its numbers follow.
type problem struct {
	*Settings
	seed                      uint64
	rows, columns, components int
}

func newProblem(s *Settings, seed uint64) problem {
	random := rand.New(rand.NewPCG(seed, 0))
	return problem{s, seed, fewestRows + random.IntN(mostRows-fewestRows), cmp.Or(s.Columns, 1+random.IntN(mostColumns)), 1 + random.IntN(mostComponents)}
}

// random returns the same stream at every call.
func (p problem) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(p.seed, 1+stream)) }

// smaller returns the problems that are one step smaller. Each component keeps a row.
func (p problem) smaller() (problems []problem) {
	for _, sizes := range [][3]int{
		{p.rows, p.columns, p.components - 1}, {p.rows, p.columns - 1, p.components},
		{p.rows / 2, p.columns, p.components}, {p.rows - max(1, p.rows/8), p.columns, p.components},
	} {
		if sizes[2] >= 1 && sizes[0] >= sizes[2] && sizes[1] >= max(1, p.Columns) {
			problems = append(problems, problem{p.Settings, p.seed, sizes[0], sizes[1], sizes[2]})
		}
	}
	return problems
}

// data returns the rows, and a poor start for each, so that a fit has far to climb.
func (p problem) data() (x *mat.Dense, start []int) {
	const separation, gapShare, misplaced = 3, 0.1, 0.3
	x = mat.NewDense(p.rows, p.columns, nil)
	for i := range p.rows {
		random, row, k := p.random(uint64(i)), x.RawRowView(i), i%p.components
		if start = append(start, k); i >= p.components && random.Float64() < misplaced {
			start[i] = random.IntN(p.components)
		}
		for j := range row {
			row[j] = separation*float64((k+j)%p.components) + random.NormFloat64()*(1+float64(k)/4)
		}
		if p.Row != nil {
			p.Row(row, k, random)
		}
		for j := 1; j < len(row) && p.Gaps && i >= p.components; j++ {
			if random.Float64() < gapShare {
				row[j] = math.NaN()
			}
		}
	}
	return x, start
}

// counts shares the weight of the rows unevenly among the components.
func (p problem) counts(stream uint64) []float64 {
	random, counts := p.random(stream), make([]float64, p.components)
	for k := range counts {
		share := random.Float64()
		counts[k] = math.Round(100*float64(p.rows)*share*share) / 100
	}
	return counts
}

// withRows adds the rows to an error, if they are few enough to read.
func withRows(err error, x *mat.Dense) error {
	if n, _ := x.Dims(); isFault(err) && n <= shownRows {
		return fmt.Errorf("%w\nthe rows are\n%.6g", err, mat.Formatted(x))
	}
	return err
}
