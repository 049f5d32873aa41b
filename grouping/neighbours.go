package grouping

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/sample"
)

// A neighbour is a row of the scene, at a squared distance from another.
type neighbour struct {
	row      int
	distance float64
}

// countNeighbours sets the contacts. Each row of a sample shares its weight among its nearest
// neighbours, and a contact is the mean of what two components give each other. Distances are
// measured by the mean covariance of the components. Rows far from all other components are
// not searched, so separated clusters cost nothing.
func (s *scene) countNeighbours(ctx context.Context) error {
	most := mostSearched * math.Sqrt(searchedColumns/max(searchedColumns, float64(s.dim)))
	chosen := sample.Stratified(len(s.owner), min(int(most), searchedPerComponent*len(s.parts)), 0)
	members, scales := s.membersAmong(chosen), make([]float64, len(s.parts))
	for k, all := range lists.Members(s.owner, len(s.parts)) {
		scales[k] = float64(len(s.owner)) / float64(len(chosen))
		if len(members[k]) < min(len(all), usualNeighbours) { // or a rare cluster would have no neighbours of its own
			members[k] = lists.Pick(all, sample.Stratified(len(all), usualNeighbours, 0))
			scales[k] = float64(len(all)) / float64(len(members[k]))
		}
	}
	usual := usualNeighbours
	if s.tiles {
		usual *= flagNeighbours
	}
	found, err := s.search(ctx, members, neighbourCount(len(chosen), len(s.parts), usual))
	if err != nil {
		return err
	}
	for a, rows := range members {
		for _, row := range rows {
			weight := scales[a] * s.weights[row]
			if len(found[row]) == 0 {
				add(s.contacts, a, a, weight)
			}
			for _, near := range found[row] {
				share, theirs := weight/float64(len(found[row])), found[near.row]
				if b := s.owner[near.row]; a == b || theirs == nil || near.distance > reach*reach*theirs[len(theirs)-1].distance {
					add(s.contacts, a, a, share)
				} else {
					add(s.contacts, a, b, share/2)
				}
			}
		}
	}
	return nil
}

// membersAmong sorts some rows by their likeliest component.
func (s *scene) membersAmong(rows []int) [][]int {
	members := make([][]int, len(s.parts))
	for _, row := range rows {
		if k := s.owner[row]; k >= 0 {
			members[k] = append(members[k], row)
		}
	}
	return members
}

// neighbourCount returns how many neighbours each of n rows has. It is 1% of the rows, so that
// more rows do not mean a finer view, but not so many as would overflow a typical component.
func neighbourCount(n, components, usual int) int {
	return min(max(usual, min(n/100, n/components/3)), 1+n/8)
}

// closer reports whether two components are within a distance. The spread of a few rows says
// too little to rule that out.
func (s *scene) closer(a, b int, limit float64) bool {
	if min(s.parts[a].count, s.parts[b].count) < fewRows {
		limit *= fewRowsReach
	}
	return s.x != nil && s.distance.At(a, b) < limit
}

// search returns the nearest neighbours of each row whose component may touch another.
func (s *scene) search(ctx context.Context, members [][]int, count int) ([][]neighbour, error) {
	found, starts := make([][]neighbour, len(s.owner)), make([]int, len(members)+1)
	for k, own := range members {
		starts[k+1] = starts[k] + len(own)
	}
	white := sync.OnceValue(func() *sample.Columns {
		all := slices.Concat(members...)
		block := sample.Rows{D: s.dim, X: linalg.PickRows(s.x, all).RawMatrix().Data, Weights: make([]float64, len(all))}
		columns := block.Columns()
		whiten, _ := s.whiten(s.within, metricRidge)
		columns.Map(s.parts[s.owner[all[len(all)/2]]].mean, whiten)
		return columns
	})
	return found, parallel.For(ctx, s.threads, len(members), func(_, a int) error {
		own, near, touches := members[a], []int{a}, false
		for b := range members {
			if b != a && s.closer(a, b, 2*adjacent) {
				near, touches = append(near, b), touches || s.closer(a, b, adjacent)
			}
		}
		if len(own) == 0 || !touches {
			return nil
		}
		// A small cluster must not be made to look for neighbours outside itself.
		count := min(count, max(int(s.parts[a].count), leastNeighbours))
		room := make([]neighbour, count*len(own))
		white().Among(starts[a], len(own), func(i int, distances []float64) {
			distances[starts[a]+i] = math.Inf(1)
			best := room[i*count:][:0:count]
			for _, b := range near {
				best = nearest(best, distances[starts[b]:starts[b+1]], members[b])
			}
			found[own[i]] = best
		})
		return nil
	})
}

// nearest merges rows at a finite distance into best, which keeps the nearest, in order, up to its capacity.
func nearest(best []neighbour, distances []float64, rows []int) []neighbour {
	count, limit := cap(best), math.Inf(1)
	if len(best) == count {
		limit = best[count-1].distance
	}
	for i, distance := range distances {
		if distance >= limit {
			continue
		}
		best = best[:min(len(best)+1, count)]
		at := len(best) - 1
		for ; at > 0 && best[at-1].distance > distance; at-- {
			best[at] = best[at-1]
		}
		best[at] = neighbour{rows[i], distance}
		if len(best) == count {
			limit = best[count-1].distance
		}
	}
	return best
}

// volumes returns the sum of each component's contacts, which is about its count.
func (s *scene) volumes() []float64 {
	volumes, line := make([]float64, len(s.parts)), make([]float64, len(s.parts))
	for a := range volumes {
		for b := range line {
			line[b] = s.contacts.At(a, b)
		}
		volumes[a] = max(floats.Sum(line), faint)
	}
	return volumes
}
