package mixture

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

var nan = math.NaN()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

func normals(rng *rand.Rand, n int, scale float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = scale * rng.NormFloat64()
	}
	return v
}

// randomCovariances returns k matrices λ D A Dᵀ that have the structure, and no narrower one.
func randomCovariances(rng *rand.Rand, s Structure, k, d int) [][]float64 {
	code := s.Code()
	volume, shape, axes := 1.0, make([]float64, d), mat.NewDense(d, d, nil)
	for j := range d {
		axes.Set(j, j, 1)
	}
	covariances := make([][]float64, k)
	for c := range covariances {
		redraw := func(part int) bool { return code[part] == 'V' || code[part] == 'E' && c == 0 }
		if redraw(0) {
			volume = math.Exp(0.5 * rng.NormFloat64())
		}
		if redraw(1) {
			shape = normals(rng, d, 0.7)
			floats.AddConst(-floats.Sum(shape)/float64(d), shape)
		}
		if redraw(2) {
			var qr mat.QR
			qr.Factorize(mat.NewDense(d, d, normals(rng, d*d, 1)))
			qr.QTo(axes)
		}
		values := mat.NewDiagDense(d, nil)
		for j, logShape := range shape {
			values.SetDiag(j, volume*math.Exp(logShape))
		}
		var product mat.Dense
		product.Product(axes, values, axes.T())
		covariances[c] = product.RawMatrix().Data
	}
	return covariances
}

// randomMixture returns overlapping components, with noise on [-8, 8] if its weight is positive.
func randomMixture(rng *rand.Rand, s Structure, k, d int, noise float64) *Mixture {
	weights, means := make([]float64, k), make([][]float64, k)
	for c := range k {
		weights[c], means[c] = 0.3+rng.Float64(), normals(rng, d, 1.5)
	}
	floats.Scale((1-noise)/floats.Sum(weights), weights)
	if noise == 0 {
		return must(New(s, weights, means, randomCovariances(rng, s, k, d)))
	}
	box := Noise{Weight: noise, Min: make([]float64, d), Max: make([]float64, d)}
	floats.AddConst(-8, box.Min)
	floats.AddConst(8, box.Max)
	return must(NewWithNoise(s, weights, means, randomCovariances(rng, s, k, d), box))
}

// randomPredictive returns three components in d dimensions, of which two are listed.
func randomPredictive(rng *rand.Rand, d int, independent bool) *Predictive {
	structure := Full
	if independent {
		structure = Diagonal
	}
	var components []Student
	for k, scale := range randomCovariances(rng, structure, 3, d) {
		components = append(components, Student{Mean: normals(rng, d, 1), Scale: scale, Dof: []float64{30, 7, 3}[k], Independent: independent})
	}
	return must(NewPredictive([]float64{0.5, 0.3, 0.2}, components, 2))
}

func gonumNormal(m *Mixture, k int) *distmv.Normal {
	normal, _ := distmv.NewNormal(m.ComponentMean(k), m.ComponentCovariance(k), nil)
	return normal
}

// integrate returns the integral of f from low to high.
func integrate(f func(float64) float64, low, high float64) float64 {
	return quad.Fixed(f, low, high, 400, nil, 0)
}

// integrateLine returns the integral of f over the real line, by x = sinh t.
func integrateLine(f func(float64) float64) (sum float64) {
	const step = 0.04
	for i := -200; i <= 200; i++ {
		t := step * float64(i)
		sum += f(math.Sinh(t)) * math.Cosh(t) * step
	}
	return sum
}

// withHoles replaces a share of the values of x with NaN.
func withHoles(rng *rand.Rand, x *mat.Dense, share float64) *mat.Dense {
	var holed mat.Dense
	holed.Apply(func(_, _ int, v float64) float64 {
		if rng.Float64() < share {
			return nan
		}
		return v
	}, x)
	return &holed
}
