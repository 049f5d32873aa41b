package categorical_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/internal/fittest"
)

func TestTheTotalOfTheSumsIsTheSumOfTheScores(t *testing.T) {
	const n = 32
	for seed := range 20 {
		random := fittest.NewRand(seed)
		levels, table := make(categorical.Levels, 1+random.IntN(4)), [][]float64{}
		tile := &family.Tile{Len: n, Columns: len(levels), Components: 1, Stride: n, Lines: make([]float64, n)}
		for c := range levels {
			levels[c] = 1 + random.IntN(5)
			table = append(table, nil)
			for range levels[c] {
				table[c] = append(table[c], -random.ExpFloat64())
			}
			for range n {
				tile.X = append(tile.X, fittest.Choose(random, float64(random.IntN(levels[c])), float64(random.IntN(6)), math.NaN()))
			}
		}
		tables := categorical.Tables{table}
		tables.Score(tile)
		scores := tile.Lines
		tile.Lines = make([]float64, n)
		for i := range tile.Lines {
			tile.Lines[i] = random.Float64()
		}
		sums := make([]float64, 2+levels.Size()) // after those of some other part
		levels.Add(sums[2:], 0, tile)
		assert.InDelta(t, floats.Dot(scores, tile.Lines), tables.Total(0, sums), 1e-12)
	}
}
