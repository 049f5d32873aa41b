package mixture

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
)

// An Explanation has one entry in each slice for each row.
type Explanation struct {
	Column   []int     // the one that is most out of line given the others; -1 for a row with no value
	Expected []float64 // what Impute gives for it, from the others
}

// Explain finds the value in each row that is the most surprising given the rest of the row. That
// is the one with the least tail probability, so units do not matter. For a number, it is the
// two-sided tail of each component, averaged with the weights that the other columns give: a value
// in the gap between two clusters is far from both. For a level or a pile, it is the total
// probability of those that are no likelier. A share is judged by its ratio to the reference, which
// is itself never named, and is expected where the other ratios put that one.
func (c *Composite) Explain(ctx context.Context, x mat.Matrix) (*Explanation, error) {
	n, err := countRows(x, c.Dim())
	if err != nil {
		return nil, err
	}
	low, high, err := c.bounds()
	if err != nil {
		return nil, err
	}
	found := &Explanation{Column: make([]int, n), Expected: make([]float64, n)}
	t, others := table{Matrix: x, model: c}, newDense(n, c.Dim())
	err = t.eachGroup(ctx, n, func(g group) error {
		e, err := c.explainer(g.given)
		if err != nil {
			return err
		}
		return t.visit(g.rows, func(i int, row, z []float64) error {
			for _, s := range g.given {
				z[s] = min(max(z[s], low[s]), high[s])
			}
			found.Column[i] = e.mostSurprising(z)
			for _, j := range c.encoding.coded {
				if c.encoding.columns[j].unseen(row[j]) {
					found.Column[i] = j
				}
			}
			switch j := found.Column[i]; {
			case j < 0:
				found.Expected[i] = math.NaN()
			case c.encoding.isShare(j):
				log := c.encoding.shares.Log
				found.Expected[i] = log.Inverse(log.Forward(row[c.encoding.shares.Reference()]) + e.expected(c.encoding.slot[j], z))
			default:
				row[j] = math.NaN()
			}
			others.SetRow(i, row)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	_, err = c.impute(ctx, others, func(row []float64, d *conditioner, i int) {
		for target, j := range d.targets {
			if row[j] = 0; j == found.Column[i] {
				row[j] = d.univariate(target).expected()
				found.Expected[i] = row[j]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// bounds returns, for each numeric column, a range that reaches a million deviations past every
// component. Further out, taking one value's part out of a squared distance would leave no digits.
func (c *Composite) bounds() (low, high []float64, err error) {
	const reach = 1e6
	d, err := c.unconditional(c.encoding.numeric)
	if err != nil {
		return nil, nil, err
	}
	low, high = make([]float64, c.terms.dim), make([]float64, c.terms.dim)
	lists.Fill(low, math.Inf(1))
	lists.Fill(high, math.Inf(-1))
	for _, p := range d.components {
		for s, deviation := range p.deviations {
			low[s], high[s] = min(low[s], p.location[s]-reach*deviation), max(high[s], p.location[s]+reach*deviation)
		}
	}
	return low, high, nil
}

// An explainer leaves out each value of a row in turn, at the cost of scoring the row twice. With
// P = S⁻¹ and u = P (y - μ), the others put yⱼ at yⱼ - uⱼ/Pⱼⱼ with variance 1/Pⱼⱼ, and their own squared
// distance is δ - uⱼ²/Pⱼⱼ.
type explainer struct {
	*conditioner
	precisions, solved [][]float64 // Pⱼⱼ and u, for each component
	shapes             []*shape    // of one column given the others
	without, tails     []float64   // of each term
	codes              []float64
}

func (c *Composite) explainer(given []int) (*explainer, error) {
	d, err := c.conditioner(given, nil)
	if err != nil {
		return nil, err
	}
	d.confine()
	e := &explainer{conditioner: d, without: make([]float64, len(d.scores)), tails: make([]float64, len(d.scores))}
	for _, p := range d.components {
		e.precisions, e.solved = append(e.precisions, p.precisions()), append(e.solved, make([]float64, len(given)))
		e.shapes = append(e.shapes, newShape(p.dofGiven(max(len(given)-1, 0))))
	}
	return e, nil
}

// mostSurprising returns a column of the data, given an encoded row.
func (e *explainer) mostSurprising(z []float64) int {
	copy(e.scores, e.offsets)
	for k, p := range e.components {
		e.scores[k] += e.regress(k, z)
		p.solve(e.solved[k])
	}
	e.model.addCodes(e.scores, z)
	encoding, worst, least := e.model.encoding, -1, math.Inf(1)
	consider := func(j int, logTail float64) {
		if logTail < least {
			worst, least = j, logTail
		}
	}
	for position, s := range e.given {
		consider(encoding.numeric[s], e.logTailOfNumber(position, z[s]))
	}
	for t, code := range z[len(encoding.numeric):] {
		if j := encoding.coded[t]; code > 0 || code == 0 && encoding.columns[j].IsCategorical() {
			consider(j, e.logTailOfCode(t, int(code)))
		}
	}
	return worst
}

func (e *explainer) logTailOfNumber(position int, y float64) float64 {
	for k, p := range e.components {
		root := math.Sqrt(e.precisions[k][position])
		z := e.solved[k][position] / root
		stretch := p.stretchGiven(len(e.given)-1, math.Sqrt(max(p.distance*p.distance-z*z, 0)))
		e.without[k] = e.scores[k] - e.shapes[k].logDensity(z/stretch) - math.Log(root/stretch)
		e.tails[k] = e.without[k] + e.shapes[k].logTails(z/stretch)
	}
	s := e.given[position]
	if noise, k := e.model.terms.noise, len(e.components); noise != nil { // nothing in its box is out of line
		e.without[k], e.tails[k] = e.scores[k]+math.Log(noise.width(s)), math.Inf(-1)
		if y >= noise.Min[s] && y <= noise.Max[s] {
			e.tails[k] = e.without[k]
		}
	}
	if t := e.model.encoding.table[e.model.encoding.numeric[s]]; t >= 0 {
		floats.Sub(e.without, e.model.logTables[t][0])
	}
	return floats.LogSumExp(e.tails) - floats.LogSumExp(e.without)
}

// expected returns the mean of numeric column s of the row last given to mostSurprising, given the others.
func (e *explainer) expected(s int, z []float64) float64 {
	position, mean := slices.Index(e.given, s), z[s]
	e.logTailOfNumber(position, z[s])
	softmax(e.without)
	for k := range e.components {
		mean -= e.without[k] * e.solved[k][position] / e.precisions[k][position]
	}
	return mean
}

func (e *explainer) logTailOfCode(t, code int) float64 {
	softmax(floats.SubTo(e.weights, e.scores, e.model.logTables[t][code]))
	e.codes = e.probabilities(e.codes, t)
	var tail float64
	for _, p := range e.codes {
		if p <= e.codes[code] {
			tail += p
		}
	}
	return math.Log(tail)
}

// logTails returns the log probability of lying further out than ±z. A Student-t is first taken to
// its normal equivalent by Wallace's (1959) approximation, which is close enough to rank values.
func (s *shape) logTails(z float64) float64 {
	const underflow = 30 // of erfc, beyond which its leading term is right to 0.1%
	if z = math.Abs(z); s.dof > 0 {
		z = (8*s.dof + 1) / (8*s.dof + 3) * math.Sqrt(s.dof*math.Log1p(z*z/s.dof))
	}
	if z > underflow {
		return normal.logDensity(z) + math.Log(2/z)
	}
	return math.Log(math.Erfc(z / math.Sqrt2))
}
