package gmmtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// tileRows is the most that a tile has.
const tileRows = 256

// Family checks the components that build returns, which should have random parameters:
//
//   - Score adds a number to each line, and leaves the rows as they are;
//   - a row's score does not depend on the other rows of its tile;
//   - a KL between components is not negative: each scores its own draws best, on average;
//   - statistics merge, and weights equal copies, for Settings.Statistics and the components' own;
//   - threads change nothing.
//
// It returns nil if all hold.
func Family(t assert.TestingT, build func(components, columns int, random *rand.Rand) family.Components, settings *Settings) *Failure {
	return run(t, cmp.Or(settings, &Settings{}), append(familyProperties(func(p problem) (family.Components, error) {
		return build(p.components, p.columns, p.random(0)), nil
	}), property{"a KL between components is not negative", func(p problem) error {
		return scoresItsOwnDrawsBest(p, build(p.components, p.columns, p.random(0)))
	}}))
}

func familyProperties(build func(problem) (family.Components, error)) []property {
	on := func(check func(p problem, c family.Components, x *mat.Dense) error) func(problem) error {
		return func(p problem) error {
			c, err := build(p)
			if err != nil {
				return refusal{err}
			}
			x, _ := p.data()
			x = linalg.PickRows(x, lists.UpTo(min(p.rows, tileRows)))
			return withRows(check(p, c, x), x)
		}
	}
	return []property{
		{"Score adds a number to each line, and changes no row", on(func(p problem, c family.Components, x *mat.Dense) error {
			const before = 7
			want, tile := scores(c, x, p.components), tileOf(x, p.components)
			if i := slices.IndexFunc(want, func(score float64) bool { return !(score < math.Inf(1)) }); i >= 0 {
				return fmt.Errorf("row %d has the score %g under component %d", i%x.RawMatrix().Rows, want[i], i/x.RawMatrix().Rows)
			}
			lists.Fill(tile.Lines, before)
			if c.Score(tile); !floats.Same(tile.X, tileOf(x, p.components).X) {
				return errors.New("the tile's rows were changed")
			}
			floats.AddConst(before, want)
			return same("on lines that held 7", want, linesOf(tile, x))
		})},
		{"a row's score does not depend on the other rows", on(func(p problem, c family.Components, x *mat.Dense) error {
			all, n := scores(c, x, p.components), x.RawMatrix().Rows
			for i := n - 1; i >= 0; i -= 1 + n/8 {
				together := mat.Col(nil, i, mat.NewDense(p.components, n, all))
				if err := same(fmt.Sprintf("row %d alone", i), together, scores(c, linalg.PickRows(x, []int{i}), p.components)); err != nil {
					return err
				}
			}
			return nil
		})},
		{"statistics merge, and weights equal copies", on(func(p problem, c family.Components, x *mat.Dense) error {
			own, _ := c.(family.Statistics)
			return cmp.Or(statisticsMerge(p, p.Statistics, x), statisticsMerge(p, own, x))
		})},
		{"threads change no score", on(func(p problem, c family.Components, x *mat.Dense) error {
			return sideBySide(func() []float64 { return scores(c, x, p.components) })
		})},
	}
}

// tileOf lays out the rows as the loop does.
func tileOf(x *mat.Dense, components int) *family.Tile {
	n, d := x.Dims()
	padded := kernel.InStrips(n)
	t := &family.Tile{Len: padded, Columns: d, Components: components, Stride: padded, X: make([]float64, d*padded), Lines: make([]float64, components*padded)}
	for j := range d {
		for i := range padded {
			t.Column(j)[i] = x.At(min(i, n-1), j)
		}
	}
	t.Complete = !floats.HasNaN(t.X)
	return t
}

// linesOf returns the tile's lines one after another, without the padding.
func linesOf(t *family.Tile, x *mat.Dense) (values []float64) {
	for k := range t.Components {
		values = append(values, t.Line(k)[:x.RawMatrix().Rows]...)
	}
	return values
}

func scores(c family.Scorer, x *mat.Dense, components int) []float64 {
	tile := tileOf(x, components)
	c.Score(tile)
	return linesOf(tile, x)
}

// statisticsMerge compares the sums of all rows with those of two parts, and with those of
// the rows at half their weight, added twice.
func statisticsMerge(p problem, s family.Statistics, x *mat.Dense) error {
	if s == nil {
		return nil
	}
	all := lists.UpTo(x.RawMatrix().Rows)
	for k := range p.components {
		sum := func(factor float64, parts ...[]int) []float64 {
			sums := make([]float64, s.Size())
			for _, part := range slices.DeleteFunc(parts, func(part []int) bool { return len(part) == 0 }) {
				tile := tileOf(linalg.PickRows(x, part), p.components)
				for place, i := range part {
					tile.Line(k)[place] = factor * float64(1+i%3)
				}
				s.Add(sums, k, tile)
			}
			return sums
		}
		whole, cut := sum(1, all), len(all)/2
		if err := cmp.Or(same("summed in two parts", whole, sum(1, all[:cut], all[cut:])), same("summed twice at half the weight", whole, sum(0.5, all, all))); err != nil {
			return err
		}
	}
	return nil
}

// scoresItsOwnDrawsBest estimates the KL from each component to every other. Rand and Score then
// cannot be of different densities by much.
func scoresItsOwnDrawsBest(p problem, c family.Components) error {
	const errorsAllowed = 5
	x, random := mat.NewDense(tileRows, p.columns, nil), p.random(1)
	for k := range p.components {
		for i := range tileRows {
			c.Rand(x.RawRowView(i), k, random)
		}
		lines := mat.NewDense(p.components, tileRows, scores(c, x, p.components))
		for other := range p.components {
			kl, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, tileRows), lines.RawRowView(k), lines.RawRowView(other)), nil)
			if kl < -errorsAllowed*deviation/math.Sqrt(tileRows)-tolerance {
				return fmt.Errorf("the draws of component %d score %.4g higher, on average, under component %d", k, -kl, other)
			}
		}
	}
	return nil
}
