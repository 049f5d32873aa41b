package grouping

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
)

// agglomerate extends the edges to a spanning tree, always joining the two groups with the
// least separation. It spends the scene's matrices, which come to describe groups.
func (s *scene) agglomerate(edges []edge) []edge {
	groups, live := s.singletons(), s.singletons()
	volumes, heights := s.volumes(), make([]float64, len(groups))
	total, least, perOverlap := floats.Sum(volumes), leastContact, contactPerOverlap
	if s.tiles {
		perOverlap = flagContactPerOverlap
	} else if s.looksGaussian() {
		least = gaussianContact
	}

	// apart is the separation of groups that do not mingle, by their nearest components.
	apart := s.rejected
	for a := range groups {
		for b := range a {
			distance := s.distance.At(a, b)
			if seam := apart.At(a, b); seam == 0 || apartAt(distance) < seam {
				apart.SetSym(a, b, apartAt(distance))
			}
			// Across a clear gap, rows are neighbours only because other columns blur it.
			if distance > clearGap && min(volumes[a], volumes[b]) > fewRows {
				s.contacts.SetSym(a, b, s.contacts.At(a, b)*clearGap*clearGap/(distance*distance))
			}
		}
	}
	merge := func(e edge) {
		a, b := groups[e.a], groups[e.b]
		groups.Merge(a, b)
		live = slices.DeleteFunc(live, func(g int) bool { return g == b })
		// A few outliers lie between clusters, so they bring no contacts to the one that they join.
		brings := func(g, host int) float64 {
			return float64(lists.OneIf(volumes[g] >= fewRows || volumes[host] <= hostSize*volumes[g]))
		}
		fromA, fromB := brings(a, b), brings(b, a)
		volumes[a], heights[a] = volumes[a]+volumes[b], max(heights[a], heights[b], e.separation)
		for _, c := range live {
			s.contacts.SetSym(a, c, fromA*s.contacts.At(a, c)+fromB*s.contacts.At(b, c))
			add(s.overlap, a, c, s.overlap.At(b, c))
			apart.SetSym(a, c, min(apart.At(a, c), apart.At(b, c)))
		}
	}
	for _, e := range edges {
		merge(e)
	}
	for len(live) > 1 {
		best := edge{separation: math.Inf(1)}
		for i, a := range live {
			for _, b := range live[:i] {
				mingled := mingling(s.contacts.At(a, b), perOverlap*s.overlap.At(a, b), least, volumes[a], volumes[b], total)
				if separation := min(mingled, supported(apart.At(a, b), min(volumes[a], volumes[b]))); separation < best.separation {
					best = edge{a, b, separation}
				}
			}
		}
		best.separation = max(best.separation, heights[best.a], heights[best.b])
		merge(best)
		edges = append(edges, best)
	}
	return edges
}

// supported lowers a separation towards 1 where the smaller group has only a few rows, so
// that a coarser cut gives up its outliers before its clusters.
func supported(separation, rows float64) float64 {
	return 1 + 1/(1/(separation-1)+fewRows*fewRows/max(rows*rows, 1))
}

// mingling returns the separation of two groups of the given volumes, by their contact. If
// neighbours were drawn at random it would be a b / total, as in the modularity of a graph.
// Overlapping clusters have contact too, but that is explained: the model knows that they share rows.
func mingling(contact, explained, least, a, b, total float64) float64 {
	if contact == 0 {
		return math.Inf(1)
	}
	separation := resolution * a * b / total / contact
	if unexplained := (least*a*b/(a+b) + explained) / contact; unexplained >= 1 {
		return max(separation, unexplained)
	}
	return separation
}
