package mixture

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
)

// A conditioner gives the distribution of some columns, the targets, for any number of rows that
// have the same numeric columns given. It factorises each component once. With g for the given
// columns, t for the targets and δ for the squared distance of y_g, a component becomes
//
//	πₖ ∝ πₖ pₖ(y_g) Π Tables[k][given codes]
//	μₖ = μ_t + S_tg S_gg⁻¹ (y_g - μ_g)
//	Sₖ = S_tt - S_tg S_gg⁻¹ S_gt
//
// A Student-t also gains g degrees of freedom, and its Sₖ is multiplied by (ν + δ)/(ν + g).
type conditioner struct {
	model      *Composite
	given      []int // numeric columns of an encoded row
	targets    []int // columns of the data
	places     []int // of each target among the numeric ones, or -1
	components []conditioned
	noise      *Noise    // on the numeric targets
	offsets    []float64 // of each term: its log weight, and the log of its density's constant

	// Set by condition, for one row.
	scores, weights []float64 // of each term

	shift, drawn []float64 // scratch
	u            univariate
}

// A conditioned is one component, on the given columns and then the targets.
type conditioned struct {
	element
	split
	shape      *shape    // of one target
	deviations []float64 // the root of Sₖ's diagonal, before the stretch

	// Set by condition, for one row.
	location          []float64 // μₖ
	distance, stretch float64   // √δ and √((ν + δ)/(ν + g))
}

func (c *Composite) conditioner(given, targets []int) (*conditioner, error) {
	slots := places(c.encoding.slot, targets)
	g, t, terms := len(given), len(slots), c.terms.terms()
	d := &conditioner{
		model: c, given: given, targets: targets, noise: c.terms.noise.on(slots),
		offsets: make([]float64, terms), scores: make([]float64, terms), weights: make([]float64, terms),
		shift: make([]float64, g), drawn: make([]float64, t),
	}
	for i, next := 0, 0; i < len(targets); i++ {
		if d.places = append(d.places, -1); c.encoding.slot[targets[i]] >= 0 {
			d.places[i], next = next, next+1
		}
	}
	for k := range d.offsets {
		d.offsets[k] = math.Log(c.terms.share(k))
	}
	for i := 0; d.noise != nil && i < g; i++ {
		d.offsets[terms-1] -= math.Log(c.terms.noise.width(given[i]))
	}
	if c.numeric == nil {
		return d, nil
	}
	order, elements := slices.Concat(given, slots), c.numeric.elements()
	d.components = make([]conditioned, len(elements))
	for k, e := range elements {
		p := &d.components[k]
		p.element, p.location = e.on(order), make([]float64, t)
		if k > 0 && slices.Equal(e.scale, elements[k-1].scale) && slices.Equal(e.loadings, elements[k-1].loadings) {
			p.split, p.deviations = d.components[k-1].split, d.components[k-1].deviations
		} else if !p.factorize(g) {
			return nil, fmt.Errorf("the covariance of component %d is too near singular to condition on", k)
		}
		p.shape = newShape(p.dofGiven(g))
		d.offsets[k] += logConstant(p.dof, p.independent, g, p.logDet())
	}
	return d, nil
}

func (p *conditioned) factorize(g int) (ok bool) {
	if p.split, ok = p.element.split(g); !ok {
		return false
	}
	p.deviations = p.variances()
	for i, v := range p.deviations {
		p.deviations[i] = math.Sqrt(v)
	}
	return true
}

// coupled reports whether the columns share one random scale, as those of a multivariate t do.
func (e element) coupled() bool { return e.dof > 0 && !e.independent }

// dofGiven returns the degrees of freedom that are left to the other columns, given g.
func (e element) dofGiven(g int) float64 {
	if e.coupled() {
		return e.dof + float64(g)
	}
	return e.dof
}

// stretchGiven returns what the deviations of the other columns are multiplied by, given g at a distance.
func (e element) stretchGiven(g int, distance float64) float64 {
	if e.coupled() {
		return math.Hypot(math.Sqrt(e.dof), distance) / math.Sqrt(e.dofGiven(g))
	}
	return 1
}

// confine leaves out the unlisted components. They are as wide as a prior, and may have no mean.
func (d *conditioner) confine() {
	lists.Fill(d.offsets[d.model.terms.choices():], math.Inf(-1))
}

// condition sets the weights and the components for an encoded row.
func (d *conditioner) condition(z []float64) {
	copy(d.scores, d.offsets)
	for k := range d.components {
		d.scores[k] += d.regress(k, z)
	}
	d.model.addCodes(d.scores, z)
	if !finite(floats.Max(d.scores)) { // every squared distance overflowed, so the nearest takes all
		for k, p := range d.components {
			if finite(d.offsets[k]) {
				d.scores[k] = -min(p.distance, math.MaxFloat64)
			}
		}
	}
	copy(d.weights, d.scores)
	softmax(d.weights)
}

// regress conditions component k, and returns its log density at the given values, less the constant.
func (d *conditioner) regress(k int, z []float64) (score float64) {
	p, g := &d.components[k], len(d.given)
	for i, s := range d.given {
		d.shift[i] = z[s] - p.mean[i]
	}
	if p.distance = p.regress(p.location, d.shift); math.IsNaN(p.distance) {
		p.distance = math.Inf(1)
	}
	p.stretch = p.stretchGiven(g, p.distance)
	floats.Add(p.location, p.mean[g:])
	switch {
	case p.dof == 0:
		return -p.distance * p.distance / 2
	case p.coupled():
		return -p.dofGiven(g) / 2 * math.Log1p(p.distance*p.distance/p.dof)
	}
	for i, shift := range d.shift {
		score -= (p.dof + 1) / 2 * math.Log1p(shift*shift/p.scale[i]/p.dof)
	}
	return score
}

// negligible is the weight below which a term changes no mean or quantile that a float holds.
const negligible = 1e-30

// probabilities stores the probability of each code of coded column t in dst, and returns it.
func (d *conditioner) probabilities(dst []float64, t int) []float64 {
	dst = lists.Resize(dst, len(d.model.logTables[t]))
	clear(dst)
	for k, w := range d.weights {
		floats.AddScaled(dst, w, d.model.tables[k][t])
	}
	return dst
}

// univariate returns the distribution of target i, which is valid until the next call.
func (d *conditioner) univariate(i int) *univariate {
	e, u := d.model.encoding, &d.u
	j, place := d.targets[i], d.places[i]
	t := e.table[j]
	u.column, u.terms, u.codes = &e.columns[j], u.terms[:0], u.codes[:0]
	if t >= 0 {
		u.codes = d.probabilities(u.codes, t)
	}
	for k, w := range d.weights {
		if t >= 0 {
			w *= d.model.tables[k][t][0]
		}
		switch {
		case w < negligible || place < 0:
		case k == len(d.components):
			u.terms = append(u.terms, term{w, d.noise.middle(place), d.noise.width(place) / uniformWidth, uniform})
		default:
			p := &d.components[k]
			u.terms = append(u.terms, term{w, p.location[place], p.stretch * p.deviations[place], p.shape})
		}
	}
	return u
}

// draw sets the targets in the row x, jointly.
func (d *conditioner) draw(x []float64, rng *rand.Rand) {
	k := choose(floats.CumSum(d.scores, d.weights), rng)
	switch {
	case len(d.drawn) == 0:
	case k == len(d.components):
		d.noise.draw(d.drawn, rng)
	default:
		p := &d.components[k]
		p.draw(d.drawn, rng)
		floats.Scale(p.stretch, d.drawn)
		drawTails(d.drawn, p.dofGiven(len(d.given)), p.independent, rng)
		floats.Add(d.drawn, p.location)
	}
	d.model.finishDraw(x, d.targets, k, d.drawn, rng)
}

// elements returns the components of the numeric targets.
func (d *conditioner) elements() []element {
	elements := make([]element, len(d.components))
	for k, p := range d.components {
		e := element{mean: p.location, dof: p.dofGiven(len(d.given)), independent: p.independent}
		e.scale, e.loadings = p.rest()
		floats.Scale(p.stretch*p.stretch, e.scale)
		floats.Scale(p.stretch, e.loadings)
		elements[k] = e
	}
	return elements
}
