package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Case is a small data set whose clusters are plain to see, but which has one feature
// that troubles mixture fitters.
type Case struct {
	Name  string
	About string
	K     int // the true number of clusters
	FitK  int // the number to ask for, where a method needs one: K, but for one case
	Sample
}

// HardCases returns 27 cases. Most are the first, "control", changed in one way.
func HardCases(seed uint64) []Case {
	b := caseBuilder{rng: rand.New(rand.NewPCG(seed, hardStream))}
	b.control = b.blobs(4, 12, 200, 200, 200)
	b.add("control", "three distinct clusters in four columns", b.edit(func([]float64, int) {}))
	b.addUnits()
	b.addRedundantColumns()
	b.addTies()
	b.addOutliers()
	b.addShapes()
	return b.cases
}

type caseBuilder struct {
	rng     *rand.Rand
	control Sample
	cases   []Case
}

func (b *caseBuilder) addUnits() {
	b.add("scale_tiny", "every value multiplied by 1e-6",
		b.edit(func(x []float64, _ int) { floats.Scale(1e-6, x) }))
	b.add("scale_huge", "every value multiplied by 1e8",
		b.edit(func(x []float64, _ int) { floats.Scale(1e8, x) }))
	b.add("mixed_units", "columns whose units span eleven orders of magnitude",
		b.edit(func(x []float64, _ int) { floats.Mul(x, []float64{1e-5, 1e-2, 1e2, 1e6}) }))
	b.add("offset", "1e9 added to every value",
		b.edit(func(x []float64, _ int) { floats.AddConst(1e9, x) }))
	b.add("loud_noise_column", "an extra column of noise with deviation 1e4",
		b.withColumn(func([]float64, int) float64 { return 5e4 + 1e4*b.rng.NormFloat64() }))
	b.add("tight_and_far", "one cluster shrunk to deviation 1e-3 and moved to 1e4",
		b.edit(func(x []float64, label int) {
			if label == 0 {
				for j := range x {
					x[j] = 1e4 + 1e-3*b.rng.NormFloat64()
				}
			}
		}))
}

func (b *caseBuilder) addRedundantColumns() {
	total := func(x []float64, _ int) float64 { return x[0] + x[1] }
	b.add("constant_column", "an extra column that never changes",
		b.withColumn(func([]float64, int) float64 { return 7 }))
	b.add("collinear", "an extra column that adds up two others", b.withColumn(total))
	large := b.withColumn(total)
	large.X.Scale(1e6, large.X)
	b.add("collinear_large", "a column that adds up two others, all in millions", large)
	b.add("proportions", "rows that sum to 1", b.edit(func(x []float64, _ int) {
		floats.AddConst(20, x)
		floats.Scale(1/floats.Sum(x), x)
	}))
}

func (b *caseBuilder) addTies() {
	b.add("duplicate_rows", "one row repeated 150 more times",
		b.withRows(150, 0, func() []float64 { return b.control.X.RawRowView(0) }))
	b.add("rounded", "every value rounded to a whole number", b.edit(func(x []float64, _ int) {
		for j := range x {
			x[j] = math.Round(x[j])
		}
	}))
	opinions := [][]float64{{1, 1, 5, 5, 1, 5}, {5, 5, 1, 5, 1, 1}, {1, 5, 5, 1, 5, 1}}
	b.add("likert", "three groups that answer six questions on a five-point scale",
		b.derive(func(_ []float64, label int) (answers []float64) {
			for _, opinion := range opinions[label] {
				answers = append(answers, min(max(math.Round(opinion+0.6*b.rng.NormFloat64()), 1), 5))
			}
			return answers
		}))
	amountUnless := func(zero bool) float64 {
		if zero {
			return 0
		}
		return math.Exp(0.5 * b.rng.NormFloat64())
	}
	b.add("zero_inflated", "an extra column of amounts, 60% of them zero",
		b.withColumn(func([]float64, int) float64 { return amountUnless(b.rng.Float64() < 0.6) }))
	b.add("zero_in_one_cluster", "an extra column of amounts, all zero in one cluster",
		b.withColumn(func(_ []float64, label int) float64 { return amountUnless(label == 0) }))
	b.add("binary_column", "an extra column of coin tosses",
		b.withColumn(func([]float64, int) float64 { return float64(b.rng.IntN(2)) }))
}

func (b *caseBuilder) addOutliers() {
	b.add("one_outlier", "one extra row that holds the code 99999", b.withRows(1, Outlier, func() []float64 {
		return append([]float64{99999}, b.control.X.RawRowView(0)[1:]...)
	}))
	b.add("few_outliers", "six extra rows, far off in random directions", b.withRows(6, Outlier, func() []float64 {
		x := direction(b.rng, 4)
		floats.Scale(uniform(b.rng, 100, 300), x)
		return x
	}))
}

func (b *caseBuilder) addShapes() {
	b.add("thin_cluster", "one cluster has 12 rows in 20 columns", b.blobs(20, 12, 200, 200, 12))
	b.add("wide", "100 columns and only 60 rows", b.blobs(100, 36, 20, 20, 20))
	b.add("unbalanced", "clusters with 96%, 3% and 1% of 1,000 rows", b.blobs(4, 12, 960, 30, 10))
	b.add("small_sample", "15 rows to a cluster", b.blobs(4, 12, 15, 15, 15))
	b.add("grid", "a square lattice of nine clusters", b.blobs(2, 12, slices.Repeat([]int{60}, 9)...))
	b.add("parallel_bands", "three clusters side by side, 30 times longer than wide",
		b.derive(func(_ []float64, label int) []float64 {
			return []float64{30 * b.rng.NormFloat64(), 12*float64(label) + b.rng.NormFloat64()}
		}))
	b.add("one_gaussian", "no clusters to find", b.blobs(4, 12, 500))

	copies := b.blobs(4, 12, 40, 40, 40)
	for i, label := range copies.Labels {
		copies.X.SetRow(i, b.control.X.RawRowView(200*label))
	}
	b.add("few_distinct_rows", "copies of only three rows, to be fitted with five components", copies)
	b.cases[len(b.cases)-1].FitK = 5
}

func (b *caseBuilder) add(name, about string, sample Sample) {
	k := slices.Max(sample.Labels) + 1
	b.cases = append(b.cases, Case{Name: name, About: about, K: k, FitK: k, Sample: sample.shuffle(b.rng)})
}

// blobs draws slanted clusters with deviations from 0.6 to 1. Their means are the corners
// of a regular simplex with edges of length gap, or lie on a lattice if d is too small.
func (b *caseBuilder) blobs(d int, gap float64, sizes ...int) Sample {
	corners := orthonormalRows(b.rng, min(len(sizes), d), d)
	side := int(math.Ceil(math.Sqrt(float64(len(sizes)))))
	clusters := make([]gaussian, len(sizes))
	for k := range clusters {
		clusters[k] = randomGaussian(b.rng, d, 0.6)
		if mean := clusters[k].mean; len(sizes) <= d {
			floats.ScaleTo(mean, gap/math.Sqrt2, corners.RawRowView(k))
		} else {
			mean[0], mean[1] = gap*float64(k/side), gap*float64(k%side)
		}
	}
	return Shape{}.draw(b.rng, clusters, sizes)
}

// derive makes a new sample from a copy of each of the control's rows.
func (b *caseBuilder) derive(row func(x []float64, label int) []float64) Sample {
	var values []float64
	for i, label := range b.control.Labels {
		values = append(values, row(mat.Row(nil, i, b.control.X), label)...)
	}
	n := len(b.control.Labels)
	return Sample{X: mat.NewDense(n, len(values)/n, values), Labels: slices.Clone(b.control.Labels)}
}

func (b *caseBuilder) edit(change func(x []float64, label int)) Sample {
	return b.derive(func(x []float64, label int) []float64 {
		change(x, label)
		return x
	})
}

func (b *caseBuilder) withColumn(value func(x []float64, label int) float64) Sample {
	return b.derive(func(x []float64, label int) []float64 { return append(x, value(x, label)) })
}

func (b *caseBuilder) withRows(count, label int, row func() []float64) Sample {
	control := b.control.X.RawMatrix()
	values, labels := slices.Clone(control.Data), slices.Clone(b.control.Labels)
	for range count {
		values, labels = append(values, row()...), append(labels, label)
	}
	return Sample{X: mat.NewDense(len(labels), control.Cols, values), Labels: labels}
}
