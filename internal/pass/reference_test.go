package pass

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

var background = context.Background()

// A form is a kind of Whiten.
type form string

const (
	full      form = "full"
	tied      form = "tied"
	diagonal  form = "diag"
	spherical form = "spherical"
	mixed     form = "mixed"
)

var forms = []form{full, tied, diagonal, spherical, mixed}

// A problem is rows drawn from the components that score them.
type problem struct {
	*Scorer
	x       *mat.Dense
	weights []float64
	labels  []int
}

func randomWhiten(rng *rand.Rand, d int, f form) []float64 {
	w := make([]float64, d)
	for j := range w {
		w[j] = math.Exp(rng.NormFloat64() / math.Sqrt(float64(4*d)))
	}
	if f == spherical {
		lists.Fill(w, w[0])
	}
	if f == diagonal || f == spherical || f == mixed && rng.IntN(2) == 0 {
		return w
	}
	w = linalg.Dense(w, d)
	for a := range d {
		for b := range a {
			w[a*d+b] = rng.NormFloat64() / float64(2*d)
		}
	}
	return w
}

// newProblem puts the means about that many deviations apart.
func newProblem(seed uint64, n, d, k int, f form, separation float64) *problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	p := &problem{Scorer: &Scorer{Components: make([]Component, k)}, x: mat.NewDense(n, d, nil)}
	for i := range p.Components {
		c := Component{Offset: -rng.Float64(), Mean: make([]float64, d), Whiten: p.Components[0].Whiten, Dof: 1 + 20*rng.Float64()}
		if f != tied || i == 0 {
			c.Whiten = randomWhiten(rng, d, f)
		}
		for j := range c.Mean {
			c.Mean[j] = separation * rng.NormFloat64() / math.Sqrt(float64(2*d))
		}
		p.Components[i] = c
	}
	for i := range n {
		for j, m := range p.Components[rng.IntN(k)].Mean {
			p.x.Set(i, j, m+rng.NormFloat64())
		}
	}
	return p
}

func (p *problem) weighted(rng *rand.Rand) *problem {
	p.weights = make([]float64, p.x.RawMatrix().Rows)
	for i := range p.weights {
		if i == 0 || rng.IntN(5) > 0 {
			p.weights[i] = rng.ExpFloat64()
		}
	}
	return p
}

func (p *problem) withHoles(rng *rand.Rand, share float64) *problem {
	p.x.Apply(func(_, _ int, v float64) float64 {
		if rng.Float64() < share {
			return math.NaN()
		}
		return v
	}, p.x)
	return p
}

func (p *problem) withNoise(rng *rand.Rand) *problem {
	_, d := p.x.Dims()
	p.HasNoise, p.Noise = true, -float64(d)-2
	for range d {
		p.NoiseLogWidths = append(p.NoiseLogWidths, 1+rng.Float64())
	}
	return p
}

func (p *problem) shifted(by float64) *problem {
	floats.AddConst(by, p.x.RawMatrix().Data)
	for _, c := range p.Components {
		floats.AddConst(by, c.Mean)
	}
	return p
}

func (p *problem) load(t testing.TB) *Data {
	t.Helper()
	data, err := Load(p.x, p.weights)
	require.NoError(t, err)
	data, err = data.WithLabels(p.labels)
	require.NoError(t, err)
	return data
}

func (p *problem) summarize(t testing.TB, data *Data, req Request) *Summary {
	t.Helper()
	summary, err := data.Summarize(background, p.Scorer, req)
	require.NoError(t, err)
	return summary
}

func eachKernel(t *testing.T, test func(t *testing.T)) {
	for _, name := range kernel.Supported() {
		restore := kernel.Use(name)
		t.Run(name, test)
		restore()
	}
}

// A completion is a row under one component, by the textbook's partitioned covariance.
type completion struct {
	score      float64
	y          []float64 // x - mean, with the conditional mean where x is missing
	covariance []float64 // conditional, d × d; nil for a complete row
}

// logKernelMass returns log ∫ exp(score - Offset) dz over d whitened columns.
func logKernelMass(tails Tails, dof float64, d int) float64 {
	switch tails {
	case Gaussian:
		return float64(d) / 2 * math.Log(2*math.Pi)
	case IndependentStudent:
		return float64(d) * logKernelMass(Student, dof, 1)
	}
	a, _ := math.Lgamma(dof / 2)
	b, _ := math.Lgamma((dof + float64(d)) / 2)
	return float64(d)/2*math.Log(dof*math.Pi) + a - b
}

func logKernel(tails Tails, dof float64, z []float64) (sum float64) {
	switch tails {
	case Gaussian:
		return -floats.Dot(z, z) / 2
	case Student:
		return -(dof + float64(len(z))) / 2 * math.Log1p(floats.Dot(z, z)/dof)
	}
	for j := range z {
		sum += logKernel(Student, dof, z[j:j+1])
	}
	return sum
}

func complete(tails Tails, c Component, x []float64) completion {
	d := len(x)
	y, w := floats.SubTo(make([]float64, d), x, c.Mean), linalg.Dense(c.Whiten, d)
	z := make([]float64, d)
	if !floats.HasNaN(x) {
		for a := range z {
			z[a] = floats.Dot(w[a*d:][:d], y)
		}
		return completion{score: c.Offset + logKernel(tails, c.Dof, z), y: y}
	}
	// Take the observed columns out of Σ one at a time, which leaves its Schur complement.
	root := linalg.Unwhiten(w, d)
	sigma, predicted := make([]float64, d*d), make([]float64, d)
	mat.NewDense(d, d, sigma).Mul(mat.NewDense(d, d, root), mat.NewDense(d, d, root).T())
	score := c.Offset + linalg.LogProduct(linalg.Diagonal(root, d)) + logKernelMass(tails, c.Dof, d)
	z = z[:0]
	for j, v := range y {
		if math.IsNaN(v) {
			continue
		}
		column := slices.Clone(sigma[j*d:][:d])
		z = append(z, (v-predicted[j])/math.Sqrt(column[j]))
		score -= math.Log(column[j]) / 2
		floats.AddScaled(predicted, (v-predicted[j])/column[j], column)
		for a := range d {
			floats.AddScaled(sigma[a*d:][:d], -column[a]/column[j], column)
		}
	}
	for j, v := range y {
		if math.IsNaN(v) {
			y[j] = predicted[j]
		}
	}
	return completion{score + logKernel(tails, c.Dof, z) - logKernelMass(tails, c.Dof, len(z)), y, sigma}
}

// An expectation is the naive E-step of one row.
type expectation struct {
	completions   []completion
	scores, resp  []float64
	logNormalizer float64
}

func (p *problem) expect(i int) (e expectation) {
	x := p.x.RawRowView(i)
	for _, c := range p.Components {
		done := complete(p.Tails, c, x)
		e.completions, e.scores = append(e.completions, done), append(e.scores, done.score)
	}
	if p.HasNoise {
		noise := p.Noise
		for j, v := range x {
			if math.IsNaN(v) {
				noise += p.NoiseLogWidths[j]
			}
		}
		e.scores = append(e.scores, noise)
	}
	e.resp = make([]float64, len(e.scores))
	best, confined := floats.MaxIdx(e.scores), p.labels != nil && p.labels[i] >= 0
	if confined {
		best = p.labels[i]
	}
	if confined || p.Hard {
		e.resp[best], e.logNormalizer = 1, e.scores[best]
		return e
	}
	for k, score := range e.scores {
		e.resp[k] = math.Exp(score - e.scores[best])
	}
	e.logNormalizer = floats.LogSumExp(e.scores)
	floats.Scale(1/floats.Sum(e.resp), e.resp)
	return e
}

// reference summarises in two passes, with every row in every component.
func (p *problem) reference() *Summary {
	n, d := p.x.Dims()
	summary, all := &Summary{}, make([]expectation, n)
	for i := range all {
		e, w := p.expect(i), 1.0
		if p.weights != nil {
			w = p.weights[i]
		}
		summary.LogNormalizer += w * e.logNormalizer
		summary.LogMax += w * math.Log(floats.Max(e.resp))
		floats.Scale(w, e.resp)
		if all[i] = e; p.HasNoise {
			summary.Noise += e.resp[len(p.Components)]
		}
	}
	for k, c := range p.Components {
		m := rows.Moments{Mean: make([]float64, d), Scatter: make([]float64, d*d)}
		for _, e := range all {
			m.Count += e.resp[k]
			floats.AddScaled(m.Mean, e.resp[k], e.completions[k].y)
		}
		if m.Count > 0 {
			floats.Scale(1/m.Count, m.Mean)
		}
		for _, e := range all {
			y := e.completions[k].y
			floats.Sub(y, m.Mean)
			for a := range d {
				floats.AddScaled(m.Scatter[a*d:][:d], e.resp[k]*y[a], y)
			}
			if covariance := e.completions[k].covariance; covariance != nil {
				floats.AddScaled(m.Scatter, e.resp[k], covariance)
			}
		}
		floats.Add(m.Mean, c.Mean)
		summary.Moments = append(summary.Moments, m)
	}
	return summary
}

const tolerance = 1e-12

func near(t *testing.T, want, got, scale float64, what string) {
	t.Helper()
	if want != got && !(math.Abs(want-got) <= tolerance*scale) {
		t.Fatalf("%s is %v, want %v (off by %.2g of its scale)", what, got, want, math.Abs(want-got)/scale)
	}
}

// requireClose compares with a summary whose scatters are full. An entry of a scatter is
// measured against the diagonal entries of its row and column.
func requireClose(t *testing.T, want, got *Summary) {
	t.Helper()
	weight := want.Noise
	for k, w := range want.Moments {
		g, d := got.Moments[k], len(w.Mean)
		weight += w.Count
		near(t, w.Count, g.Count, w.Count+1e-240, "a count")
		if w.Count < 1e-6 {
			continue
		}
		// A component of one row has no spread to measure by.
		spread := func(a int) float64 { return math.Sqrt(math.Abs(w.Scatter[a*d+a]) + w.Count/100) }
		for a := range d {
			near(t, w.Mean[a], g.Mean[a], spread(a)/math.Sqrt(w.Count)+1e-3*math.Abs(w.Mean[a]), "a mean")
			if len(g.Scatter) == d {
				near(t, w.Scatter[a*d+a], g.Scatter[a], spread(a)*spread(a), "a diagonal scatter")
				continue
			}
			for b := range d {
				near(t, w.Scatter[a*d+b], g.Scatter[a*d+b], spread(a)*spread(b), "a scatter")
				near(t, g.Scatter[b*d+a], g.Scatter[a*d+b], 0, "the mirror image of a scatter")
			}
		}
	}
	near(t, want.Noise, got.Noise, want.Noise, "the noise")
	near(t, want.LogNormalizer, got.LogNormalizer, math.Abs(want.LogNormalizer)+weight, "the log normaliser")
	near(t, want.LogMax, got.LogMax, weight, "the log max")
}

// check compares every kernel and both forms of scatter with the reference.
func (p *problem) check(t *testing.T) {
	t.Helper()
	want := p.reference()
	eachKernel(t, func(t *testing.T) {
		for _, diagonal := range []bool{false, true} {
			requireClose(t, want, p.summarize(t, p.load(t), Request{Diagonal: diagonal, LogMax: true}))
		}
	})
}
