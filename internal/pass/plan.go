package pass

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// A plan is a Scorer laid out for the kernels, with all else that the workers of one pass
// share.
type plan struct {
	planState
	termSpace, whiteningSpace, shiftSpace space
	marginalSpace                         space
}

// planState is the part of a plan that does not outlive its pass.
type planState struct {
	*Scorer
	ctx     context.Context
	set     *kernel.Set
	data    *Data
	d       int
	threads int

	keepsTails bool    // Student tails are to be summarised
	rowWise    RowWise // the Family, if it is one

	// If all components have a diagonal Whiten, or share a full one, terms scores them all
	// at once. In the second case it applies to the rows after whitening.
	batched   bool
	form      kernel.Form
	terms     kernel.Terms
	whitening kernel.Terms

	marginalOnce sync.Once
	marginals    []marginal
}

var plans = sync.Pool{New: func() any { return new(plan) }}

// newPlan returns a plan that must be released. The scorer must be valid.
func newPlan(ctx context.Context, t *Data, s *Scorer, threads int) *plan {
	p := plans.Get().(*plan)
	p.Scorer, p.ctx, p.data, p.d, p.threads = s, ctx, t, t.d, threads
	p.set, _ = kernel.Active()
	if s.Outlines {
		p.rowWise, _ = s.Family.(RowWise)
		return p
	}
	diagonal, isotropic, tied := true, true, true
	for k := range s.Components {
		c := &s.Components[k]
		diagonal = diagonal && c.diagonal()
		isotropic = isotropic && diagonal && allEqual(c.Whiten)
		tied = tied && c.sharesWhiten(&s.Components[0])
	}
	size := kernel.TermsSize(t.d)
	p.terms = kernel.Terms{Data: p.termSpace.take(len(s.Components) * size), Stride: size}
	switch {
	case isotropic && s.Tails != IndependentStudent:
		p.batched, p.form = true, kernel.Squares
		for k := range s.Components {
			c := &s.Components[k]
			p.terms.Put(k, p.distanceOffset(c), -c.Whiten[0]*c.Whiten[0]/2, c.Mean, nil, 1)
		}
	case diagonal:
		p.batched = true
		for k := range s.Components {
			p.form = p.putDiagonal(p.terms.From(k), &s.Components[k], s.Components[k].Mean)
		}
	case tied && len(s.Components) > 1 && t.d > 2:
		p.shareWhitening()
	}
	return p
}

func (p *plan) release() {
	p.planState = planState{}
	plans.Put(p)
}

func (c *Component) diagonal() bool { return len(c.Whiten) == len(c.Mean) }

func (c *Component) sharesWhiten(other *Component) bool {
	return &c.Whiten[0] == &other.Whiten[0] && len(c.Whiten) == len(other.Whiten)
}

func allEqual(values []float64) bool {
	for _, v := range values {
		if v != values[0] {
			return false
		}
	}
	return true
}

// distanceOffset returns what the distance kernels add. Student tails add Offset later.
func (p *plan) distanceOffset(c *Component) float64 {
	if p.Tails == Gaussian {
		return c.Offset
	}
	return 0
}

// putDiagonal stores the first sum of terms for a component with a diagonal Whiten.
func (p *plan) putDiagonal(terms kernel.Terms, c *Component, center []float64) kernel.Form {
	if p.Tails == IndependentStudent {
		terms.Put(0, 0, 1, center, c.Whiten, 1/math.Sqrt(c.Dof))
		return kernel.Products
	}
	terms.Put(0, p.distanceOffset(c), -0.5, center, c.Whiten, 1)
	return kernel.ScaledSquares
}

// shareWhitening plans to score by W (x - a) - W (mean - a), where a is the first mean. It
// gives up if the means are so far apart that this difference would lose digits.
func (p *plan) shareWhitening() {
	const farthest = 512 // deviations
	d, anchor, w := p.d, p.Components[0].Mean, p.Components[0].Whiten
	shift := p.shiftSpace.take(d)
	for k := range p.Components {
		c := &p.Components[k]
		for a := range shift {
			sum, size := 0.0, 0.0
			for j, f := range w[a*d:][:a+1] {
				term := f * (c.Mean[j] - anchor[j])
				sum, size = sum+term, size+math.Abs(term)
			}
			if size > farthest {
				return
			}
			shift[a] = sum
		}
		p.terms.Put(k, p.distanceOffset(c), -0.5, shift, nil, 1)
	}
	p.batched, p.form = true, kernel.Squares
	p.whitening = kernel.Terms{Data: p.whiteningSpace.take(d * p.terms.Stride), Stride: p.terms.Stride}
	for a := range d {
		p.whitening.Put(a, 0, 1, anchor, w[a*d:][:d], 1)
	}
}

// vectorCycles estimates the time to score or scatter a vector of rows for one component.
func vectorCycles(d int, diagonal bool) float64 {
	if diagonal {
		return float64(d + 2)
	}
	return float64(d*(d+5))/4 + 2
}

// scoringCycles estimates the time to score and normalise one row.
func (p *plan) scoringCycles() float64 {
	const normalizing = 8
	loading := float64(p.d) / 2
	if p.Family != nil { // which is taken to be plain Go
		loading += float64(p.scores() * p.data.width())
	}
	return loading + float64(p.scores()+1)*(normalizing+vectorCycles(p.d, p.batched))/float64(p.set.Lanes())
}

// interrupted reports whether to abandon a tile, where one takes long enough to matter.
func (p *plan) interrupted() bool { return p.d >= 32 && p.ctx.Err() != nil }

// checkFor reports why a pass of s over t cannot run.
func (s *Scorer) checkFor(t *Data) error {
	if _, err := kernel.Active(); err != nil {
		return err
	}
	if t.topLabel >= len(s.Components) {
		return fmt.Errorf("a row has the label %d, but there are only %d components", t.topLabel, len(s.Components))
	}
	return s.check(t.d)
}

func (s *Scorer) check(d int) error {
	switch {
	case len(s.Components) == 0:
		return errors.New("there are no components")
	case s.HasNoise && !(s.Noise <= math.MaxFloat64):
		return fmt.Errorf("the score of noise is %g", s.Noise)
	case s.HasNoise && s.NoiseLogWidths != nil && len(s.NoiseLogWidths) != d:
		return fmt.Errorf("the noise has %d columns, and the data have %d", len(s.NoiseLogWidths), d)
	}
	for k := range s.Components {
		c := &s.Components[k]
		switch {
		case len(c.Mean) != d:
			return fmt.Errorf("component %d has %d columns, and the data have %d", k, len(c.Mean), d)
		case !c.diagonal() && (len(c.Whiten) != d*d || s.Tails == IndependentStudent):
			return fmt.Errorf("the scale of component %d has the wrong size, %d, for %d columns", k, len(c.Whiten), d)
		case s.Tails != Gaussian && !(c.Dof > 0 && c.Dof <= math.MaxFloat64):
			return fmt.Errorf("component %d has %g degrees of freedom", k, c.Dof)
		case !(c.Offset <= math.MaxFloat64) || !allFinite(c.Mean),
			(k == 0 || !c.sharesWhiten(&s.Components[k-1])) && !allFinite(c.Whiten):
			return fmt.Errorf("component %d has a parameter that is not finite", k)
		}
	}
	return nil
}

func allFinite(values []float64) bool { return math.Abs(floats.Sum(values)) <= math.MaxFloat64 }
