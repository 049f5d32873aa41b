package auto

import (
	"math"

	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/transform"
)

// leastStretch gains a nat for each value in a pile.
const leastStretch = math.E

// stretchPiles gives a stretch to each column of a wide table that has a pile at one end, such
// as a pixel's zeros. Low-rank components take a pile to be far wider than its cell, or they
// would sort the rows by it. The stretch makes the cell as wide, and so wins back its density.
func (v *survey) stretchPiles() {
	const glance = 64 // rows, which show whether any column has a pile
	few := sample.Stratified(v.rows.Len(), glance, 0)
	for j, extent := range v.ranges {
		var atMin, atMax float64
		for _, i := range few {
			switch v.rows.Row(i)[j] {
			case extent.Min:
				atMin++
			case extent.Max:
				atMax++
			}
		}
		pile, inward := extent.Min, 1.0
		if atMax > atMin {
			pile, inward = extent.Max, -1
		}
		if share := max(atMin, atMax) / float64(len(few)); share*share > lowrank.PileTies && max(atMin, atMax) > 2 && !extent.Constant() {
			v.found[j].Transform = v.stretchOf(j, pile, inward, extent.Max-extent.Min)
		}
	}
}

// stretchOf returns the map for the pile of column j, whose other values lie in the given
// direction, or the identity. The cell is as wide as the gap to the nearest of them.
func (v *survey) stretchOf(j int, pile, inward, span float64) transform.Map {
	var total, piled, sum, squares float64
	cell := span
	for i, weight := range v.rows.Weights {
		switch gap := (v.rows.Row(i)[j] - pile) * inward; {
		case gap == 0:
			total, piled = total+weight, piled+weight
		case gap > 0:
			total, sum, squares, cell = total+weight, sum+weight*gap, squares+weight*gap*gap, min(cell, gap)
		}
	}
	variance := squares/total - sum/total*sum/total
	width := math.Sqrt(12 * lowrank.PileVariance(variance, piled/total*piled/total)) // of a uniform error
	m := transform.Map{Kind: transform.Stretch, Shift: pile + inward*cell/2, Scale: 1, Power: width / cell, Low: pile - cell/2, High: pile + cell/2}
	if span <= lowrank.FewSteps*cell || !(m.Power > leastStretch) || m.Validate() != nil {
		return transform.Map{}
	}
	return m
}
