package pass

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

const (
	// negligibleScore is how far below a row's best a score may be left out: e⁻⁴⁰ is a fiftieth of
	// the rounding error. The bounds keep one more nat, for their own rounding.
	negligibleScore = 40
	boundedScore    = negligibleScore + 1

	// A sparse row costs as much as 50 to 100 components do in the vector kernels, or more with few
	// columns, and a stream pays for both. The K × K table limits K, and takes sparseRows for each to repay.
	fewestSparse, mostSparse, fewestSparseColumns, sparseRows = 200, 4096, 8, 20

	sparseProbes = 8  // components whose reach tells whether the table is worth making
	mostNear     = 96 // components that may matter to the usual rows of another, on average
)

// A vicinity says which components can matter to a row, given one that it lies near.
//
// Let Δ = μₒ - μₖ, D = |Wₖ Δ| and v = WₖᵀWₖ Δ / D. By Cauchy-Schwarz a row's distance from k is at
// least D + vᵀ(x - μₒ), and the last term is at least -|v| σₒ r, where r is its distance from o and
// σₒ is o's longest axis. So k cannot matter until r reaches some radius.
type vicinity struct {
	radii []float32     // for o and k, at oK + k
	usual float32       // the radius that few rows pass
	near  [][]neighbour // for each o, those of a lesser radius, the least first
}

type neighbour struct {
	k        int
	radius   float32
	distance float64   // D
	gradient []float64 // v
}

// newVicinity returns that of the summation's components, or nil unless a sparse pass would pay.
// That depends on the scorer and on the table's shape alone.
func (s *summation) newVicinity() *vicinity {
	components, d := len(s.Components), s.d
	if components < fewestSparse || components > mostSparse || d < fewestSparseColumns || s.data.n < sparseRows*components ||
		s.batched || s.diagonal || s.entropy || s.furtherSums > 0 || s.Family != nil || s.Hard || s.HasNoise || s.data.topLabel >= 0 ||
		slices.ContainsFunc(s.Components, func(c Component) bool { return c.diagonal() }) {
		return nil
	}
	v := &vicinity{radii: make([]float32, components*components), usual: float32(radiusAt(d, 3)), near: make([][]neighbour, components)}
	table := s.newRadiusTable()
	near := 0
	for probe := range sparseProbes {
		near += table.fill(v, probe*components/sparseProbes)
	}
	if near > sparseProbes*min(mostNear, components/sparseProbes) {
		return nil
	}
	// These fail only when the context ends, and then so does the pass.
	_ = parallel.For(s.ctx, s.threads, components, func(_, k int) error {
		table.fill(v, k)
		return nil
	})
	_ = parallel.For(s.ctx, s.threads, components, func(_, o int) error {
		v.near[o] = table.neighbours(v, o)
		return nil
	})
	return v
}

// radiusAt returns the distance whose square is so many deviations above the mean of a χ².
func radiusAt(d int, deviations float64) float64 {
	return math.Sqrt(float64(d) + deviations*math.Sqrt(float64(2*d)))
}

// A radiusTable is what the radii are worked out from.
type radiusTable struct {
	*plan
	means      *Data
	units      []float64   // of the columns, in which lengths are measured
	longest    []float64   // a bound on each component's σ
	precisions [][]float64 // WᵀW
}

func (p *plan) newRadiusTable() *radiusTable {
	d, components := p.d, len(p.Components)
	t := &radiusTable{plan: p, units: make([]float64, d), longest: make([]float64, components), precisions: make([][]float64, components)}
	var means []float64
	for k, c := range p.Components {
		means, t.precisions[k] = append(means, c.Mean...), linalg.Gram(c.Whiten, d)
		floats.Add(t.units, linalg.Diagonal(t.precisions[k], d))
	}
	for j, sum := range t.units {
		t.units[j] = math.Sqrt(float64(components) / sum)
	}
	t.means = FromRows(means, d, nil, nil)
	square := make([]float64, d*d)
	for k, c := range p.Components {
		root := linalg.Unwhiten(c.Whiten, d)
		for j, unit := range t.units {
			floats.Scale(1/unit, root[j*d:][:d])
		}
		// σ¹⁶ is at most the trace of the covariance's eighth power.
		linalg.CrossProduct(square, root, d)
		linalg.CrossProduct(root, square, d)
		linalg.CrossProduct(square, root, d)
		t.longest[k] = math.Pow(floats.Dot(square, square), 1.0/16)
	}
	return t
}

// fill sets the radii of component k around every other, and returns how many are less than usual.
func (t *radiusTable) fill(v *vicinity, k int) (near int) {
	w := borrowWorker()
	defer w.release()
	d, c := t.d, &t.Components[k]
	scaled, terms := slices.Clone(t.precisions[k]), kernel.Terms{Data: w.termSpace.take(kernel.TermsSize(d)), Stride: kernel.TermsSize(d)}
	for j, unit := range t.units {
		floats.Scale(unit, scaled[j*d:][:d])
	}
	terms.Put(0, 0, 1, make([]float64, d), nil, 1)
	for i := range t.means.tileCount() {
		means := t.means.held(i)
		shifts, gradients, lines := w.whitenedSpace.lines(d, means.x), w.scoreSpace.lines(d, means.x), w.rowSpace.lines(2, means.x)
		t.set.Subtract(shifts, means.x, c.Mean)
		clear(gradients.Data)
		t.set.Multiply(&gradients, 1, &kernel.Factors{Data: scaled, Down: d, Across: 1}, &shifts)
		t.set.Sums(kernel.Squares, lines.Slice(0, 1), gradients, terms)
		t.set.Triangular(lines.Line(1), &means.x, c.Mean, c.Whiten, 0)
		slopes, halves := lines.Line(0), lines.Line(1)
		for row := range means.rows {
			// The radius is the r at which (D - g r)² = r² + lead, with g = |v| σₒ.
			o := means.first + row
			dd, lead := -2*halves[row], max(0, 2*(boundedScore+c.Offset-t.Components[o].Offset))
			hh := t.longest[o] * t.longest[o] * slopes[row] // (D g)²
			radius := float32((dd - lead) / (math.Sqrt(hh) + math.Sqrt(dd+(hh/dd-1)*lead)))
			if !(radius > 0 && radius <= math.MaxFloat32) {
				radius = 0
			}
			if v.radii[o*len(t.Components)+k] = radius; radius <= v.usual {
				near++
			}
		}
	}
	return near
}

// neighbours returns the components that can matter to the usual rows of o.
func (t *radiusTable) neighbours(v *vicinity, o int) (near []neighbour) {
	for k, radius := range v.around(o) {
		if k != o && radius <= v.usual {
			near = append(near, neighbour{k: k, radius: radius})
		}
	}
	slices.SortFunc(near, func(a, b neighbour) int { return cmp.Compare(a.radius, b.radius) })
	shift, gradients := make([]float64, t.d), make([]float64, len(near)*t.d)
	for i := range near {
		n, c := &near[i], &t.Components[near[i].k]
		floats.SubTo(shift, t.Components[o].Mean, c.Mean)
		n.gradient = gradients[i*t.d:][:t.d]
		t.set.Multiply(&kernel.Lines{Data: n.gradient, Stride: t.d, Count: 1, Len: t.d}, 1,
			&kernel.Factors{Data: shift, Across: 1}, &kernel.Lines{Data: t.precisions[n.k], Stride: t.d, Count: t.d, Len: t.d})
		if n.distance = math.Sqrt(floats.Dot(shift, n.gradient)); n.distance > 0 {
			floats.Scale(1/n.distance, n.gradient)
		} else {
			lists.Fill(n.gradient, 0)
		}
	}
	return near
}

func (v *vicinity) around(o int) []float32 { return v.radii[o*len(v.near):][:len(v.near)] }
