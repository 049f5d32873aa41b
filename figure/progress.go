package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/fit"
)

// moveKinds fixes the marker of each kind of move, so that it is the same in every figure.
var moveKinds = []fit.MoveKind{fit.Merge, fit.Delete, fit.Split, fit.Birth, fit.Reorder, fit.SplitMerge, fit.Reseed}

// Trace draws an objective, such as "ELBO", after each iteration from the first, and marks the
// moves that raised it.
func Trace(objective string, trace []float64, moves []fit.Move) (*Figure, error) {
	if len(trace) == 0 {
		return nil, errors.New("the trace is empty")
	}
	f, err := Lines(Panel{X: Axis{Label: "iteration"}, Y: Axis{Label: objective}, Series: []Series{{X: iterations(len(trace)), Y: trace}}})
	if err != nil {
		return nil, err
	}
	marks, kinds, earlier := new(Points), slices.Clone(moveKinds), 0
	for _, move := range moves {
		if move.Iteration >= len(trace) {
			return nil, fmt.Errorf("a move at index %d of a trace of %d", move.Iteration, len(trace))
		}
		if move.Iteration < 0 {
			earlier++
		} else if y := trace[move.Iteration]; finite(y) {
			glyph := Glyph(1+indexOf(&kinds, move.Kind), 3.4)
			marks.add(float64(move.Iteration+1), y, glyph)
			f.legend.add(entry{name: string(move.Kind), glyph: glyph})
		}
	}
	if earlier > 0 {
		f.note("Not marked: %s made before the trace begins.", count(earlier, "move"))
	}
	f.Add(marks)
	return f, nil
}

// iterations returns 1, 2, …, n.
func iterations(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = float64(i + 1)
	}
	return xs
}

// Weights draws each component's share of the rows over the iterations of a fit. history[t][k] is
// the weight or count of component k after iteration t+1. Where an iteration has fewer entries,
// the later components have none.
func Weights(history [][]float64) (*Figure, error) {
	var shares [][]float64 // by component
	for t, weights := range history {
		total := floats.Sum(weights)
		if !(total > 0 && finite(total)) || floats.Min(weights) < 0 {
			return nil, fmt.Errorf("the weights of iteration %d must be finite, not negative, and not all zero", t+1)
		}
		for k, w := range weights {
			if k == len(shares) {
				shares = append(shares, make([]float64, len(history)))
			}
			shares[k][t] = w / total
		}
	}
	if len(shares) == 0 {
		return nil, errors.New("the history of weights is empty")
	}
	p := Panel{X: Axis{Label: "iteration"}, Y: Axis{Label: "weight", fromZero: true}}
	xs := iterations(len(history))
	for k, y := range shares {
		p.Series = append(p.Series, Series{Name: "component " + strconv.Itoa(k), X: xs, Y: y})
	}
	f, err := Lines(p)
	if err == nil && len(shares) > mostListed {
		f.legend = legend{}
		f.note("Each line is a component.")
	}
	return f, err
}

// A Direction says which end of a criterion is better.
type Direction bool

// The two directions.
const (
	LowerIsBetter  Direction = false
	HigherIsBetter Direction = true
)

// Criteria draws a criterion, such as "BIC", against the number of components, with one series for
// each family of models, and rings the best value. It zooms as [Panel.Zoom] does.
// Give NaN for a fit that must not be chosen.
func Criteria(criterion string, better Direction, series ...Series) (*Figure, error) {
	sign, which := 1.0, "lower"
	if better == HigherIsBetter {
		sign, which = -1, "higher"
	}
	p := Panel{X: Axis{Label: "components"}, Y: Axis{Label: fmt.Sprintf("%s (%s is better)", criterion, which)}, Series: series}
	p.Zoom(better)
	f, err := Lines(p)
	if err != nil {
		return nil, err
	}
	best, name := plotter.XY{Y: sign * math.Inf(1)}, ""
	for _, s := range series {
		for i, y := range s.Y {
			if x := s.at(i).x; finite(x) && finite(y) && sign*y < sign*best.Y {
				best, name = plotter.XY{X: x, Y: y}, s.Name
			}
		}
	}
	if !finite(best.Y) {
		return nil, fmt.Errorf("no fit has a finite %s", criterion)
	}
	if name != "" {
		name += ", "
	}
	ring, mark := draw.GlyphStyle{Color: ink, Radius: 5.5, Shape: draw.RingGlyph{}}, new(Points)
	mark.add(best.X, best.Y, ring)
	f.Add(mark)
	f.legend.add(entry{name: fmt.Sprintf("best: %sK = %g", name, best.X), glyph: ring})
	return f, nil
}

// Elbow draws the inertia of k-means against the number of clusters.
func Elbow(clusters []int, inertia []float64) (*Figure, error) {
	if len(clusters) != len(inertia) || len(inertia) == 0 {
		return nil, fmt.Errorf("%d numbers of clusters and %d inertias: want as many of each, and at least one", len(clusters), len(inertia))
	}
	s := Series{X: make([]float64, len(clusters)), Y: inertia}
	for i, k := range clusters {
		s.X[i] = float64(k)
	}
	return Lines(Panel{X: Axis{Label: "clusters"}, Y: Axis{Label: "within-cluster sum of squares", fromZero: true}, Series: []Series{s}})
}
