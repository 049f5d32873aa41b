package synthetic

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Outlier is the label of a row that belongs to no cluster.
const Outlier = -1

// A Sample is a set of rows, in random order, with the cluster that each came from.
type Sample struct {
	X      *mat.Dense
	Labels []int // from 0, or Outlier
}

// Each use of a seed has its own stream, so that one seed can serve for all of them, and
// for the fit as well.
const (
	populationStream = iota + 0x5eed
	drawStream
	hardStream
	heldOutStream
)

// shuffle puts the rows in random order, in place.
func (s Sample) shuffle(rng *rand.Rand) Sample {
	rng.Shuffle(len(s.Labels), func(i, j int) {
		s.Labels[i], s.Labels[j] = s.Labels[j], s.Labels[i]
		a, b := s.X.RawRowView(i), s.X.RawRowView(j)
		for c := range a {
			a[c], b[c] = b[c], a[c]
		}
	})
	return s
}

// gaussian is the distribution of mean + axesᵀz for standard normal z.
type gaussian struct {
	mean []float64
	axes *mat.Dense // each row is a principal axis times its standard deviation
}

// randomGaussian returns a Gaussian at the origin with a random orientation, whose
// deviations along its axes are uniform between shortest and 1.
func randomGaussian(rng *rand.Rand, d int, shortest float64) gaussian {
	axes := orthonormalRows(rng, d, d)
	for i := range d {
		floats.Scale(uniform(rng, shortest, 1), axes.RawRowView(i))
	}
	return gaussian{mean: make([]float64, d), axes: axes}
}

// draw returns sizes[k] rows from each clusters[k], in order of cluster.
func (s Shape) draw(rng *rand.Rand, clusters []gaussian, sizes []int) Sample {
	var labels []int
	for k, size := range sizes {
		labels = append(labels, slices.Repeat([]int{k}, size)...)
	}
	x := mat.NewDense(len(labels), len(clusters[0].mean), nil)
	z := make([]float64, len(clusters[0].mean))
	for i, k := range labels {
		row := x.RawRowView(i)
		s.standard(rng, z)
		for axis := range row {
			floats.AddScaled(row, z[axis], clusters[k].axes.RawRowView(axis))
		}
		floats.Add(row, clusters[k].mean)
	}
	return Sample{X: x, Labels: labels}
}

// orthonormalRows returns n ≤ d random orthonormal vectors, by Gram-Schmidt.
func orthonormalRows(rng *rand.Rand, n, d int) *mat.Dense {
	basis := mat.NewDense(n, d, nil)
	for i := range n {
		v := direction(rng, d)
		for j := range i {
			floats.AddScaled(v, -floats.Dot(v, basis.RawRowView(j)), basis.RawRowView(j))
		}
		floats.ScaleTo(basis.RawRowView(i), 1/floats.Norm(v, 2), v)
	}
	return basis
}

// direction returns a unit vector, uniform on the sphere.
func direction(rng *rand.Rand, d int) []float64 {
	v := make([]float64, d)
	for j := range v {
		v[j] = rng.NormFloat64()
	}
	floats.Scale(1/floats.Norm(v, 2), v)
	return v
}

func uniform(rng *rand.Rand, low, high float64) float64 {
	return low + (high-low)*rng.Float64()
}
