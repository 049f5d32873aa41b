package fittest

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/testdata"
)

// Conjugate lists the structures that have a conjugate prior.
var Conjugate = []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical}

// Must returns the value, and panics on an error. It is for setting a test up.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewRand returns the generator of a seed.
func NewRand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x7e57)) }

// Choose returns one of the options at random.
func Choose[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// Bundled returns faithful, iris or wine, with its classes if it has any.
func Bundled(name string) synthetic.Sample {
	label := map[string]string{"iris": "species", "wine": "cultivar"}[name]
	table := Must(dataset.ReadFrom(context.Background(), Must(testdata.Files.Open(name+".csv")), &dataset.Options{Label: label}))
	sample := synthetic.Sample{X: table.X}
	if label != "" {
		sample.Labels = lists.Compact(table.Labels)
	}
	return sample
}

// Blobs returns slanted clusters of the given sizes, with neighbours so many deviations apart.
func Blobs(seed, d int, separation float64, sizes ...int) synthetic.Sample {
	return Must(synthetic.Gaussians(synthetic.Design{Columns: d, Sizes: sizes, Separation: separation}, uint64(seed)))
}

// Overlapping returns 2 to 4 clusters in 1 to 5 columns, so close that EM has work to do.
func Overlapping(random *rand.Rand) (_ synthetic.Sample, k int) {
	sizes := make([]int, 2+random.IntN(3))
	for i := range sizes {
		sizes[i] = 25 + random.IntN(40)
	}
	return Blobs(random.Int(), 1+random.IntN(5), 1.5+2*random.Float64(), sizes...), len(sizes)
}

// Amounts returns 150 log-normal values, whose logarithms have the given deviation, beside
// their triples. The covariance is singular, and dwarfs the spread of the typical rows.
func Amounts(seed int, deviation float64) *mat.Dense {
	random, x := NewRand(seed), mat.NewDense(150, 2, nil)
	for i := range 150 {
		amount := math.Exp(deviation * random.NormFloat64())
		x.SetRow(i, []float64{amount, 3 * amount})
	}
	return x
}

// Map returns x with each value v of column j replaced by f(j, v).
func Map(x mat.Matrix, f func(j int, v float64) float64) *mat.Dense {
	var mapped mat.Dense
	mapped.Apply(func(_, j int, v float64) float64 { return f(j, v) }, x)
	return &mapped
}

// WithGaps returns x with about that share of its values missing.
func WithGaps(random *rand.Rand, x mat.Matrix, share float64) *mat.Dense {
	return Map(x, func(_ int, v float64) float64 {
		if random.Float64() < share {
			return math.NaN()
		}
		return v
	})
}

// Rows returns the rows of x.
func Rows(x mat.Matrix) [][]float64 {
	n, _ := x.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Row(nil, i, x)
	}
	return rows
}

// Stack returns the matrix with these rows.
func Stack(rows [][]float64) *mat.Dense {
	x := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		x.SetRow(i, row)
	}
	return x
}

// Groups returns the rows of x that have each of k labels.
func Groups(x mat.Matrix, labels []int, k int) [][][]float64 {
	groups := make([][][]float64, k)
	for i, row := range Rows(x) {
		groups[labels[i]] = append(groups[labels[i]], row)
	}
	return groups
}

// RandomPrior returns a whole prior that suits the structure, with a d × d scale.
func RandomPrior(random *rand.Rand, structure mixture.Structure, d int) priors.Spec {
	prior := priors.Spec{
		Concentration: 0.5 + 2*random.Float64(), MeanPrecision: math.Exp(random.NormFloat64() - 1),
		Dof: float64(d) + 4*random.Float64(), Mean: make([]float64, d), Scale: make([]float64, d*d),
	}
	variance := 0.5 + 3*random.Float64()
	for j := range d {
		if structure != mixture.Spherical {
			variance = 0.5 + 3*random.Float64()
		}
		prior.Mean[j], prior.Scale[j*d+j] = random.NormFloat64(), variance
	}
	if !structure.AxisAligned() {
		slant := make([]float64, d)
		for j := range slant {
			slant[j] = random.NormFloat64()
		}
		for i := range prior.Scale {
			prior.Scale[i] += slant[i/d] * slant[i%d]
		}
	}
	return prior
}

// Source is a weighted table as a stream of rows.
type Source struct {
	*mat.Dense
	Weights []float64
}

// ReadRows implements rows.Source.
func (s Source) ReadRows(dst []float64, first int) error {
	copy(dst, s.RawMatrix().Data[first*s.RawMatrix().Stride:])
	return nil
}

// ReadWeights implements rows.Weighted.
func (s Source) ReadWeights(dst []float64, first int) error {
	copy(dst, s.Weights[first:])
	return nil
}
