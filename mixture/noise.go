package mixture

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// Noise is a component that is uniform on a box, there to take outliers. Its density, one
// over the volume of the box, is applied to rows outside the box too, so that a new
// outlier further out than any before is still noise. It is drawn from inside the box.
type Noise struct {
	Weight   float64
	Min, Max []float64 // opposite corners of the box
}

func (n *Noise) clone() *Noise {
	return &Noise{Weight: n.Weight, Min: slices.Clone(n.Min), Max: slices.Clone(n.Max)}
}

func (n *Noise) check(d int) error {
	if !(n.Weight >= 0) {
		return errors.New("the weight of the noise must be a number that is not negative")
	}
	if len(n.Min) != d || len(n.Max) != d {
		return fmt.Errorf("the corners of the noise box have %d and %d columns, want %d", len(n.Min), len(n.Max), d)
	}
	for j := range d {
		if !linalg.IsPositive(n.width(j)) {
			return rows.Errorf("the noise box runs from %g to %g in %v: want a finite, positive width", n.Min[j], n.Max[j], rows.Column(j))
		}
	}
	return nil
}

func (n *Noise) width(j int) float64 { return n.Max[j] - n.Min[j] }

func (n *Noise) middle(j int) float64 { return n.Min[j] + n.width(j)/2 }

// addTo gives the scorer the constant score of the noise: its log weight less its log volume.
func (n *Noise) addTo(s *pass.Scorer, logWeight float64) {
	s.HasNoise = true
	s.NoiseLogWidths = make([]float64, len(n.Min))
	for j := range s.NoiseLogWidths {
		s.NoiseLogWidths[j] = math.Log(n.width(j))
	}
	s.Noise = logWeight - floats.Sum(s.NoiseLogWidths)
}

// on returns the noise on the given columns, or nil if n is nil.
func (n *Noise) on(columns []int) *Noise {
	if n == nil {
		return nil
	}
	return &Noise{Weight: n.Weight, Min: lists.Pick(n.Min, columns), Max: lists.Pick(n.Max, columns)}
}

func (n *Noise) draw(x []float64, rng *rand.Rand) {
	for j := range x {
		x[j] = n.Min[j] + rng.Float64()*n.width(j)
	}
}
