package grouping

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
)

// Latent classes take the columns to be independent within each class. A real class has columns that
// go together, and is cut into pieces for that.

// tilesFlags reports whether most columns are flags, and those still go together within the
// components, by more than chance. Only positive correlations count, since the flags of one
// category exclude each other.
func (s *scene) tilesFlags() bool {
	if 2*len(s.flags) <= s.dim {
		return false
	}
	flags := s.flags[:min(len(s.flags), mostFull)]
	scatter := linalg.NewRect(len(flags), len(flags))
	var rows, squares, pairs float64
	for _, p := range s.parts {
		centred := s.centred(&p, flags, 1)
		scatter.AddCross(1, centred, centred)
		rows += p.count
	}
	for a := range flags {
		for b, product := range scatter.Row(a)[:a] {
			if pairs++; product > 0 {
				squares += product * product / (scatter.Row(a)[a] * scatter.Row(b)[b])
			}
		}
	}
	// By chance half of the correlations r are positive, so 2 n r² over those has the mean 1 and the variance 5.
	return 2*rows*squares/pairs > 1+dependenceErrors*math.Sqrt(5/pairs)
}
