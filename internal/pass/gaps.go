package pass

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gmm/gmm/internal/kernel"
)

// gaps says which values of a tile are missing. A pass copies the incomplete rows to a tile
// of their own, in which those with the same pattern are next to each other.
type gaps struct {
	rows     []int32 // the place in the first tile of each row of the second
	patterns []pattern
	holes    []int32 // offsets in the second tile, by pattern, then column, then row
}

// A pattern is a set of missing columns, and the rows that lack just those.
type pattern struct {
	key         string // identifies the columns
	columns     []int32
	first, rows int32 // in the tile of incomplete rows
}

// takeGaps finds the NaNs of x, and replaces them with zeros.
func takeGaps(set *kernel.Set, x kernel.Lines) *gaps {
	// The columns that row i lacks are columns[starts[i]:starts[i+1]].
	var starts [MaxTileRows + 2]int32
	words := x.Len / kernel.Strip
	marks := make([]uint32, x.Count*words)
	for j := range x.Count {
		set.Above(marks[j*words:][:words], x.Line(j), math.Inf(1))
	}
	eachMark(marks, words, func(i, _ int) { starts[i+2]++ })
	for i := range x.Len {
		starts[i+2] += starts[i+1]
	}
	columns := make([]int32, starts[x.Len+1])
	eachMark(marks, words, func(i, j int) {
		x.Data[j*x.Stride+i] = 0
		columns[starts[i+1]] = int32(j)
		starts[i+1]++
	})
	return groupRows(starts[:x.Len+1], columns, x.Stride)
}

// eachMark calls f with the row and column of each bit, where a column has that many words.
func eachMark(marks []uint32, words int, f func(i, j int)) {
	for j := range len(marks) / words {
		for m, word := range marks[j*words:][:words] {
			for ; word != 0; word &= word - 1 {
				f(m*kernel.Strip+bits.TrailingZeros32(word), j)
			}
		}
	}
}

// groupRows returns the gaps where row i lacks columns[starts[i]:starts[i+1]].
func groupRows(starts, columns []int32, stride int) *gaps {
	encoded := make([]byte, 0, 2*len(columns))
	for _, j := range columns {
		encoded = binary.LittleEndian.AppendUint16(encoded, uint16(j))
	}
	var (
		keys      = string(encoded)
		known     = map[string]int{}
		patterns  = make([]pattern, 0, MaxTileRows)
		patternOf [MaxTileRows]int
	)
	incomplete := byLength(starts)
	for _, i := range incomplete {
		from, to := starts[i], starts[i+1]
		key := keys[2*from : 2*to]
		index, ok := known[key]
		if !ok {
			index, known[key] = len(patterns), len(patterns)
			patterns = append(patterns, pattern{key: key, columns: columns[from:to]})
		}
		patternOf[i] = index
		patterns[index].rows++
	}

	g, count := &gaps{patterns: slices.Clone(patterns), holes: make([]int32, 0, len(columns))}, int32(0)
	for index := range g.patterns {
		p := &g.patterns[index]
		p.first, patterns[index].first = count, count
		count += p.rows
		for _, j := range p.columns {
			for i := p.first; i < count; i++ {
				g.holes = append(g.holes, j*int32(stride)+i)
			}
		}
	}
	g.rows = make([]int32, count)
	for _, i := range incomplete {
		next := &patterns[patternOf[i]].first
		g.rows[*next] = i
		*next++
	}
	return g
}

// byLength returns the incomplete rows, those that lack the fewest columns first. The short
// loops over their columns then have lengths that the processor can predict.
func byLength(starts []int32) []int32 {
	rows := make([]int32, 0, len(starts))
	for i := range int32(len(starts) - 1) {
		if length := starts[i+1] - starts[i]; length > 0 {
			rows = append(rows, length*MaxTileRows+i)
		}
	}
	slices.Sort(rows)
	for i := range rows {
		rows[i] %= MaxTileRows
	}
	return rows
}

// missingIn returns the columns that a row of the first tile lacks.
func (g *gaps) missingIn(row int) []int32 {
	place := int32(slices.Index(g.rows, int32(row)))
	if place < 0 {
		return nil
	}
	return g.patterns[slices.IndexFunc(g.patterns, func(p pattern) bool { return place < p.first+p.rows })].columns
}
