package covariance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

func maximize(t testing.TB, p Problem, moments []rows.Moments, previous *Estimate) *Estimate {
	t.Helper()
	estimate := new(Estimate)
	err := p.Maximize(estimate, moments, previous)
	require.NoError(t, err)
	return estimate
}

func totalCost(e *Estimate, moments []rows.Moments) (sum float64) {
	for k, m := range moments {
		d, f := len(m.Mean), e.Factors[k]
		sum += m.Count*f.LogDet + floats.Dot(linalg.Dense(linalg.Gram(f.Whiten, d), d), m.Scatter)
	}
	return sum
}

// randomRows returns n rows of a random Gaussian, with column j in units[j].
func randomRows(rng *rand.Rand, n int, units []float64) [][]float64 {
	d := len(units)
	normal := func(int, int, float64) float64 { return rng.NormFloat64() }
	z, mixing := mat.NewDense(n, d, nil), mat.NewDense(d, d, nil)
	z.Apply(normal, z)
	mixing.Apply(normal, mixing)
	for j := range d {
		mixing.Set(j, j, 2*math.Sqrt(float64(d)))
	}
	var x mat.Dense
	x.Product(z, mixing, mat.NewDiagDense(d, units))
	x.Scale(math.Exp(rng.NormFloat64()/2)/math.Sqrt(float64(5*d)), &x)
	table := make([][]float64, n)
	for i := range table {
		table[i] = x.RawRowView(i)
	}
	return table
}

func momentsOf(table [][]float64, weights []float64) (m rows.Moments) {
	for i, row := range table {
		weight := 1.0
		if weights != nil {
			weight = weights[i]
		}
		m = m.Merge(rows.MomentsOf(row, weight, false))
	}
	return m
}

func repeat(v float64, n int) []float64 { return slices.Repeat([]float64{v}, n) }

func randomMoments(rng *rand.Rand, components, d, leastRows int) []rows.Moments {
	moments := make([]rows.Moments, components)
	for k := range moments {
		moments[k] = momentsOf(randomRows(rng, leastRows+rng.IntN(3*d), repeat(1, d)), nil)
	}
	return moments
}

// checkEstimate checks the structure, the floor and the consistency of each factor, to a
// relative tolerance.
func checkEstimate(t *testing.T, p Problem, e *Estimate, d int, tolerance float64) {
	t.Helper()
	code, floor := p.Structure.Code(), p.Floor
	if !isUnitFree(code) {
		floor = repeat(slices.Min(floor), d)
	}
	for _, f := range e.Factors {
		require.Equal(t, p.Structure.AxisAligned() || d == 1, len(f.Covariance) == d)
		_, logDet, ok := linalg.Whiten(f.Covariance, d)
		require.True(t, ok)
		require.InDelta(t, logDet, f.LogDet, tolerance)

		var scaled, relative mat.Dense
		w := mat.NewDense(d, d, linalg.Dense(f.Whiten, d))
		scaled.Mul(w, mat.NewDiagDense(d, floor))
		relative.Mul(&scaled, w.T())
		values, _, _ := linalg.Eigen(relative.RawMatrix().Data, d)
		require.LessOrEqual(t, values[d-1], 1+1e-8, "below the floor")
		if values[d-1] > 1-1e-9 {
			require.NotEmpty(t, f.Floored)
		}
		for _, u := range f.Floored {
			v := mat.NewVecDense(d, u)
			require.InDelta(t, 1, mat.Inner(v, linalg.Sym(f.Covariance, d), v), tolerance)
		}
		checkShared(t, code, e.Factors[0], f, d, tolerance)
	}
}

// checkShared checks that a and b have in common what the code says.
func checkShared(t *testing.T, code string, a, b Factor, d int, tolerance float64) {
	t.Helper()
	if code[0] == 'E' {
		require.InDelta(t, a.LogDet, b.LogDet, 1e-7, "volume")
	}
	ratio := math.Exp((b.LogDet - a.LogDet) / float64(d))
	valuesA, _, _ := linalg.Eigen(a.Covariance, d)
	valuesB, _, _ := linalg.Eigen(b.Covariance, d)
	for j := range d {
		switch code[1] {
		case 'I':
			require.Equal(t, b.Covariance[0], b.Covariance[j], "sphere")
		case 'E':
			require.InEpsilon(t, ratio*valuesA[j], valuesB[j], tolerance, "shape")
		}
	}
	if code[2] == 'E' {
		var ab mat.Dense
		ab.Mul(linalg.Sym(a.Covariance, d), linalg.Sym(b.Covariance, d))
		ab.Scale(1/(valuesA[d-1]*valuesB[d-1]), &ab)
		require.True(t, mat.EqualApprox(&ab, ab.T(), 1e-10), "orientation")
	}
}

func forEachStructure(t *testing.T, test func(t *testing.T, structure mixture.Structure, rng *rand.Rand)) {
	for i, structure := range mixture.Structures() {
		t.Run(structure.String(), func(t *testing.T) { test(t, structure, rand.New(rand.NewPCG(1, uint64(i)))) })
	}
}

// No other covariances of the structure, near or far, cost less than the M-step's.
func TestFlooredStepIsOptimal(t *testing.T) {
	forEachStructure(t, func(t *testing.T, structure mixture.Structure, rng *rand.Rand) {
		for range 40 {
			components, d := 1+rng.IntN(4), 1+rng.IntN(6)
			p := Problem{Structure: structure, Floor: make([]float64, d)}
			for j := range p.Floor {
				p.Floor[j] = 0.3 * math.Exp(rng.NormFloat64())
			}
			moments := randomMoments(rng, components, d, 1)
			best := maximize(t, p, moments, nil)
			checkEstimate(t, p, best, d, 1e-4)
			for _, step := range []float64{1e-3, 1e-2, 1e-1} {
				nearby := randomMoments(rng, components, d, 1)
				for k, m := range moments {
					nearby[k] = m.Merge(nearby[k].Scale(step))
				}
				rival := maximize(t, p, nearby, best)
				require.LessOrEqual(t, totalCost(best, moments), totalCost(rival, moments)+1e-7)
			}
		}
	})
}

func TestNeverWorseThanPrevious(t *testing.T) {
	forEachStructure(t, func(t *testing.T, structure mixture.Structure, rng *rand.Rand) {
		for range 30 {
			components, d := 2+rng.IntN(4), 2+rng.IntN(6)
			p := Problem{Structure: structure, Floor: repeat(math.Pow(10, -4*rng.Float64()), d)}
			previous := maximize(t, p, randomMoments(rng, components+1, d, 2), nil)
			moments := randomMoments(rng, components, d, 2)
			previous = maximize(t, p, moments, previous)
			for step := range 6 {
				if step%3 == 0 {
					slices.Reverse(moments)
					moments[0] = randomMoments(rng, 1, d, 1)[0]
				}
				if step == 5 { // as when a fit starts from a saved model
					previous = &Estimate{Factors: previous.Factors}
				}
				next := maximize(t, p, moments, previous)
				checkEstimate(t, p, next, d, 1e-2)
				require.LessOrEqual(t, totalCost(next, moments), totalCost(previous, moments)+1e-7)
				previous = next
			}
		}
	})
}

// hardTables returns, by name, the rows of the components of some degenerate mixtures.
func hardTables(rng *rand.Rand) map[string][][][]float64 {
	draw := func(units []float64, sizes ...int) (tables [][][]float64) {
		for _, n := range sizes {
			tables = append(tables, randomRows(rng, n, units))
		}
		return tables
	}
	edit := func(tables [][][]float64, f func(row []float64)) [][][]float64 {
		for _, row := range slices.Concat(tables...) {
			f(row)
		}
		return tables
	}
	ones := repeat(1, 4)
	return map[string][][][]float64{
		"far pair":       append(draw(ones, 30, 30), draw(repeat(1e5, 4), 2)...),
		"only far pairs": draw(repeat(1e5, 4), 2, 2),
		"single rows":    draw(ones, 1, 1, 1),
		"one single row": draw(ones, 30, 1, 30),
		"wide":           draw(repeat(1, 20), 6, 5),
		"one flat":       append(draw(repeat(1, 40), 90), draw(append(repeat(0, 39), 1), 2)...),
		"constant":       edit(draw(ones, 30, 20, 40), func(row []float64) { row[1] = 0.1 }),
		"collinear":      edit(draw(ones, 30, 20, 40), func(row []float64) { row[3] = row[0] + row[1] }),
		"mixed units":    draw([]float64{1e6, 1, 1e-4, 1e3}, 30, 3, 40),
	}
}

// The cost is summed from the rows, as a pass does, since tr(Σ⁻¹S) loses its digits here.
func costOfRows(e *Estimate, tables [][][]float64, weights [][]float64, moments []rows.Moments) (sum float64) {
	for k, f := range e.Factors {
		for i, row := range tables[k] {
			sum += weights[k][i] * (f.LogDet + linalg.Distance(f.Whiten, row, moments[k].Mean))
		}
	}
	return sum
}

func TestDegenerateComponents(t *testing.T) {
	for name, tables := range hardTables(rand.New(rand.NewPCG(2, 3))) {
		t.Run(name, func(t *testing.T) {
			forEachStructure(t, func(t *testing.T, structure mixture.Structure, rng *rand.Rand) {
				d := len(tables[0][0])
				p := Problem{Structure: structure, Floor: repeat(1e-10, d)}
				if name == "mixed units" {
					p.Floor = []float64{1e2, 1.0 / 12, 1e-18, 1e-4}
				}
				var previous *Estimate
				for step := range 12 {
					moments, weights := make([]rows.Moments, len(tables)), make([][]float64, len(tables))
					for k, table := range tables {
						for range table {
							weights[k] = append(weights[k], 1+rng.Float64()*math.Pow(0.2, float64(step)))
						}
						moments[k] = momentsOf(table, weights[k])
					}
					next := maximize(t, p, moments, previous)
					checkEstimate(t, p, next, d, 2e-2)
					if previous != nil {
						require.LessOrEqual(t, costOfRows(next, tables, weights, moments),
							costOfRows(previous, tables, weights, moments)+1e-7, "step %d", step)
					}
					previous = next
				}
			})
		})
	}
}

// Here the least eigenvalue of a scatter is rounding error, yet can be far above the floor.
func TestCollinearColumnsInMixedUnits(t *testing.T) {
	rng := rand.New(rand.NewPCG(14, 15))
	for range 1000 {
		units := []float64{math.Pow(10, -8*rng.Float64()), math.Pow(10, -8*rng.Float64()), math.Pow(10, -8*rng.Float64())}
		table := randomRows(rng, 4, units)
		for _, row := range table {
			row[1] = row[0] * units[1] / units[0]
		}
		tables := [][][]float64{table[:3], table[3:]}
		p := Problem{Structure: mixture.VEV, Floor: repeat(math.Pow(1e-8*slices.Min(units), 2), 3)}
		var previous *Estimate
		for range 4 {
			weights := [][]float64{{1, 1, 1 + rng.Float64()/100}, {1}}
			moments := []rows.Moments{momentsOf(tables[0], weights[0]), momentsOf(tables[1], weights[1])}
			next := maximize(t, p, moments, previous)
			if previous != nil {
				require.LessOrEqual(t, costOfRows(next, tables, weights, moments), costOfRows(previous, tables, weights, moments)+1e-6)
			}
			previous = next
		}
	}
}

func TestEmptyComponentsHaveNoSay(t *testing.T) {
	forEachStructure(t, func(t *testing.T, structure mixture.Structure, rng *rand.Rand) {
		moments := randomMoments(rng, 3, 3, 10)
		padded := append(slices.Clone(moments), rows.Moments{}, moments[0].Scale(0), moments[1].Scale(1e-320), moments[2].Scale(1e-60))
		for _, floor := range [][]float64{nil, repeat(0.3, 3)} {
			p := Problem{Structure: structure, Floor: floor}
			want, got := maximize(t, p, moments, nil), maximize(t, p, padded, nil)
			assert.InDelta(t, totalCost(want, moments), totalCost(got, moments), 1e-7)
			p.Floor = repeat(1e-9, 3)
			checkEstimate(t, p, got, 3, 1e-8)
		}
	})
}

func TestThreadsGiveTheSameBits(t *testing.T) {
	moments := randomMoments(rand.New(rand.NewPCG(4, 5)), 3, 41, 10)
	for _, structure := range []mixture.Structure{mixture.VVV, mixture.EVV, mixture.VEV} {
		p := Problem{Structure: structure, Floor: repeat(0.01, 41), Threads: 1}
		want := maximize(t, p, moments, nil)
		p.Threads = 3
		assert.Equal(t, want, maximize(t, p, moments, nil))
	}
}

func BenchmarkMaximize(b *testing.B) {
	for _, d := range []int{2, 4, 13, 128} {
		rng := rand.New(rand.NewPCG(6, 7))
		moments := [2][]rows.Moments{randomMoments(rng, 5, d, 3*d), randomMoments(rng, 5, d, 3*d)}
		for k, m := range moments[0] {
			moments[1][k] = m.Merge(moments[1][k].Scale(0.003))
		}
		for _, structure := range mixture.Structures() {
			b.Run(fmt.Sprintf("d=%d/%s", d, structure), func(b *testing.B) {
				p := Problem{Structure: structure, Floor: repeat(1e-10, d)}
				estimate, spare := maximize(b, Problem{Structure: mixture.Tied}, moments[0], nil), new(Estimate)
				for i := 0; b.Loop(); i++ {
					_ = p.Maximize(spare, moments[i%2], estimate)
					estimate, spare = spare, estimate
				}
			})
		}
	}
}
