package profile

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
)

const (
	probeRows = 100 // rows whose neighbours are looked for

	fewestEdges = 10   // cells, from which to judge how a table thins out
	singleShare = 0.05 // of the cells at the edge hold a single row, at least, under true counts

	placedRows = 2048 // the most among which weights are compared with those of their neighbours
	vicinity   = 20   // one in so many rows lies in the vicinity of another, and most often in its cluster
	clearSigns = 3    // standard errors, by which a sign test is passed
)

// fillGrid reports whether most of the distinct rows have another in an adjacent cell.
func (p *Profile) fillGrid(cells *sample.Rows) bool {
	probes, crowded := sample.Stratified(cells.Len(), probeRows, 0), 0
	for _, probe := range probes {
		for i := range cells.Len() {
			if i != probe && p.adjacent(cells.Row(probe), cells.Row(i)) {
				crowded++
				break
			}
		}
	}
	return 2*crowded > len(probes)
}

// adjacent reports whether two rows lack the same values, and differ by at most a cell in each other.
func (p *Profile) adjacent(a, b []float64) bool {
	for j := range a {
		if math.Abs(a[j]-b[j]) > 1.5*p.Columns[j].cell || math.IsNaN(a[j]) != math.IsNaN(b[j]) {
			return false
		}
	}
	return true
}

// edgeWeight returns the median weight of the cells that have an empty one beside them, within
// the columns' ranges. It is 1 if there are too few, or if some hold a single row.
func (p *Profile) edgeWeight(cells *sample.Rows) float64 {
	var weights []float64
	var singles float64
	for _, probe := range sample.Stratified(cells.Len(), 4*probeRows, 0) {
		if p.atEdge(cells, cells.Row(probe)) {
			if weights = append(weights, cells.Weights[probe]); cells.Weights[probe] <= 1 {
				singles++
			}
		}
		if singles > singleShare*4*probeRows {
			return 1
		}
	}
	if len(weights) < fewestEdges || singles > singleShare*float64(len(weights)) {
		return 1
	}
	slices.Sort(weights)
	return weights[len(weights)/2]
}

// atEdge reports whether the row lacks any of its neighbours along a column.
func (p *Profile) atEdge(cells *sample.Rows, row []float64) bool {
	lacking := 0
	for j, c := range p.Columns {
		if c.Step > 0 && row[j] > c.Min {
			lacking++
		}
		if c.Step > 0 && row[j] < c.Max {
			lacking++
		}
	}
	for i := 0; i < cells.Len() && lacking > 0; i++ {
		if other := cells.Row(i); p.adjacent(row, other) {
			differing := 0
			for j, x := range other {
				if math.Abs(x-row[j]) > 0 {
					differing++
				}
			}
			if differing == 1 {
				lacking--
			}
		}
	}
	return lacking > 0
}

// followPosition reports whether the weights vary smoothly from row to row, as those of a
// histogram or an importance sample do. They then hold the shape of the clusters. A sign test
// asks whether a row's weight is closer to its nearest neighbour's than to one in its vicinity.
func (p *Profile) followPosition(some *sample.Rows) bool {
	some = some.Thin(placedRows, 0)
	filled, whiten := some.Filled(p.Centre()), p.Spreads(false)
	for j, spread := range whiten {
		whiten[j] = 1 / spread
	}
	points := filled.Columns()
	var lead, decided float64
	for _, probe := range sample.Stratified(some.Len(), 2*probeRows, 0) {
		distances := points.Distances(filled.Row(probe), whiten)[:some.Len()]
		distances[probe] = math.Inf(1)
		order := lists.Descending(distances)
		contrast := func(rank int) float64 {
			return math.Abs(math.Log(some.Weights[order[len(order)-rank]] / some.Weights[probe]))
		}
		if difference := contrast(max(4, len(order)/vicinity)) - contrast(1); difference != 0 {
			lead, decided = lead+math.Copysign(1, difference), decided+1
		}
	}
	return lead > clearSigns*math.Sqrt(decided)
}
