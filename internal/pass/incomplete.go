package pass

import (
	"math"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// An imputer is the scratch memory for the incomplete rows of a tile.
//
// With its conditional mean in place of the missing values, a row has the distance of its
// marginal, and the moments that EM needs but for the conditional covariance. So for each
// component the rows are filled in, and given to the kernels that complete rows use. That is
// done after subtracting the mean, so that what is filled in keeps its digits at any offset.
type imputer struct {
	conditionals conditionals
	incomplete   kernel.Lines
	fills        []float64 // for each component with a full Whiten, a value for each hole

	incompleteSpace, centeredSpace, centeredRowSpace, fillSpace, resultSpace, pullSpace space
}

// zeros is the centre of rows that have been centred already.
var zeros [rows.MaxColumns]float64

// scoreIncomplete replaces the scores of the incomplete rows.
func (w *worker) scoreIncomplete(p *plan) {
	p.marginalOnce.Do(p.prepareMarginals)
	g := w.tile.gaps
	w.copyIncomplete()
	if !p.batched || p.whitening.Data != nil {
		w.conditionals.admit(g.patterns, len(p.Components))
		w.fills = w.fillSpace.take(len(p.Components) * len(g.holes))
	}
	for k := 0; k < len(p.Components) && p.ctx.Err() == nil; k++ {
		c := &p.Components[k]
		y := w.centered(p, c.Mean)
		for _, hole := range g.holes {
			y.Data[hole] = 0
		}
		logVolumes := w.sumSpace.take(len(g.patterns))
		if c.diagonal() {
			p.marginals[k].diagonalVolumes(logVolumes, g.patterns)
		} else {
			w.impute(p, k, y, logVolumes)
		}
		result := w.resultSpace.take(y.Len)
		w.scoreComponent(p, result, &y, c, zeros[:p.d])
		if p.keepsTails {
			w.keepIncompleteTails(p, k, result)
		}
		p.storeMarginals(w.scores.Line(k), result, k, g, logVolumes)
	}
	if p.HasNoise && p.NoiseLogWidths != nil {
		line := w.scores.Line(len(p.Components))
		for _, pat := range g.patterns {
			score := p.Noise + sumAt(p.NoiseLogWidths, pat.columns)
			for _, i := range g.rows[pat.first:][:pat.rows] {
				line[i] = score
			}
		}
	}
}

func sumAt(values []float64, indices []int32) (sum float64) {
	for _, j := range indices {
		sum += values[j]
	}
	return sum
}

func (w *worker) copyIncomplete() {
	x, places := w.tile.x, w.tile.gaps.rows
	w.incomplete = w.incompleteSpace.lines(x.Count, kernel.Lines{Stride: x.Stride, Len: kernel.InStrips(len(places))})
	for j := range x.Count {
		from, to := x.Line(j), w.incomplete.Line(j)
		for i, place := range places {
			to[i] = from[place]
		}
		lists.Fill(to[len(places):], to[0])
	}
}

// centered returns the incomplete rows less center, with any content in their holes.
func (w *worker) centered(p *plan, center []float64) kernel.Lines {
	y := w.centeredSpace.lines(p.d, w.incomplete)
	p.set.Subtract(y, w.incomplete, center)
	return y
}

// impute fills the holes of y, which hold zeros, with their conditional means under
// component k. It also sets each pattern's ½ log|conditional covariance|.
func (w *worker) impute(p *plan, k int, y kernel.Lines, logVolumes []float64) {
	const crowd = 4 // rows for which a strip of the vector kernel beats scalar code
	g := w.tile.gaps
	fills := w.fills[k*len(g.holes):][:len(g.holes)]
	rest := fills
	for index := range g.patterns {
		pat := &g.patterns[index]
		m, n := len(pat.columns), int(pat.rows)
		c := w.conditionals.get(p, k, index, pat.columns, n >= crowd)
		logVolumes[index] = c.logVolume
		if n >= crowd || c.illConditioned {
			part := kernel.Lines{Data: y.Data[pat.first:], Stride: y.Stride, Count: p.d, Len: kernel.InStrips(n)}
			means := w.resultSpace.lines(m, part)
			p.set.Sums(kernel.Linear, means, part, kernel.Terms{Data: c.slopes, Stride: kernel.TermsSize(p.d)})
			for a := range m {
				copy(rest[a*n:][:n], means.Line(a))
			}
		} else {
			w.imputeFew(rest, y, pat, p.marginals[k].precision, c.covariance)
		}
		rest = rest[m*n:]
	}
	for h, hole := range g.holes {
		y.Data[hole] = fills[h]
	}
}

// imputeFew finds the conditional means -C Λ[missing, :] y one row at a time. That spares the
// product of the two matrices, which a pattern of few rows would not repay.
func (w *worker) imputeFew(fills []float64, y kernel.Lines, pat *pattern, precision, covariance []float64) {
	d, m, n := y.Count, len(pat.columns), int(pat.rows)
	row, pull := w.oneRowSpace.take(d), w.pullSpace.take(m)
	for i := range n {
		values := y.Data[int(pat.first)+i:]
		for j := range row {
			row[j] = values[j*y.Stride]
		}
		for a, j := range pat.columns {
			pull[a] = linalg.Dot(row, precision[int(j)*d:])
		}
		for a := range m {
			fills[a*n+i] = -linalg.Dot(pull, covariance[a*m:])
		}
	}
}

// storeMarginals takes the scores of the rows as filled in, and stores in line the scores
// integrated over what they lack.
func (p *plan) storeMarginals(line, filled []float64, k int, g *gaps, logVolumes []float64) {
	c := &p.Components[k]
	for index := range g.patterns {
		pat := &g.patterns[index]
		m, scores := len(pat.columns), filled[pat.first:][:pat.rows]
		if p.Tails == Student && !math.IsInf(c.Offset, -1) {
			// Each missing column takes ½ from the exponent.
			ratio := (c.Dof + float64(p.d-m)) / (c.Dof + float64(p.d))
			for i, score := range scores {
				scores[i] = c.Offset + ratio*(score-c.Offset)
			}
		}
		gain := logVolumes[index] + p.marginals[k].logIntegrals[m]
		for i, place := range g.rows[pat.first:][:len(scores)] {
			line[place] = scores[i] + gain
		}
	}
}

// scatterIncomplete adds the expected moments of the incomplete rows under component k, and
// takes those rows out of its responsibilities.
func (w *worker) scatterIncomplete(s *summation, to *target, k int) {
	g, c, center := w.tile.gaps, &s.Components[k], s.center(k)
	line, r := w.scores.Line(k), w.resultSpace.take(w.incomplete.Len)
	for i, place := range g.rows {
		r[i], line[place] = line[place], 0
	}
	clear(r[len(g.rows):])

	y := w.centered(s.plan, center)
	if c.diagonal() {
		for _, hole := range g.holes {
			y.Data[hole] = 0
		}
	} else {
		for h, value := range w.fills[k*len(g.holes):][:len(g.holes)] {
			y.Data[g.holes[h]] = value
		}
	}
	if s.centers != nil { // the fills are measured from the mean
		for _, hole := range g.holes {
			j := int(hole) / y.Stride
			y.Data[hole] += c.Mean[j] - center[j]
		}
	}
	filled := s.newRowSet(y, &w.centeredRowSpace, 1)
	if !w.scatterFew(s, to, &filled, zeros[:s.d], r) {
		w.scatter(s, to, &y, zeros[:s.d], r)
	}

	for index := range g.patterns {
		pat, weight := &g.patterns[index], 0.0
		for _, v := range r[pat.first:][:pat.rows] {
			weight += v
		}
		if s.Tails == Student {
			weight = w.holeWeights[k*len(g.patterns)+index]
		}
		switch {
		case weight <= to.negligible:
		case c.diagonal():
			s.addVariances(to.second, weight, pat.columns, s.marginals[k].variances)
		default:
			s.addCovariance(to.second, weight, pat.columns, w.conditionals.get(s.plan, k, index, pat.columns, false).covariance)
		}
	}
}

// addVariances adds weight times the variances of some columns to a scatter.
func (s *summation) addVariances(second []float64, weight float64, columns []int32, variances []float64) {
	stride := linalg.DiagonalStride(second, s.d)
	for _, j := range columns {
		second[int(j)*stride] += weight * variances[j]
	}
}

// addCovariance adds weight times the covariance of some columns to a scatter.
func (s *summation) addCovariance(second []float64, weight float64, columns []int32, covariance []float64) {
	m := len(columns)
	for a, j := range columns {
		if s.diagonal {
			second[j] += weight * covariance[a*m+a]
			continue
		}
		row := second[int(j)*s.d:]
		for b, v := range covariance[a*m:][:a+1] {
			row[columns[b]] += weight * v
		}
	}
}
