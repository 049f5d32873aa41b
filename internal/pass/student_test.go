package pass

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// lastColumn scores a row by k times its last value, and sums that value.
type lastColumn struct{}

func (lastColumn) Size() int { return 1 }

func (lastColumn) Score(t *family.Tile) {
	for k := range t.Components {
		for i, v := range t.Column(t.Columns - 1) {
			if !math.IsNaN(v) {
				t.Line(k)[i] += float64(k) * v
			}
		}
	}
}

func (lastColumn) Add(sums []float64, k int, t *family.Tile) {
	for i, v := range t.Column(t.Columns - 1) {
		if !math.IsNaN(v) {
			sums[0] += t.Line(k)[i] * v
		}
	}
}

// naiveStudent returns a row's score under c, and its moments for a weight of 1, by inverting
// the covariance of its observed columns.
func naiveStudent(c Component, row []float64) (score float64, m rows.Moments) {
	d := len(c.Mean)
	var sigma mat.Dense
	_ = sigma.Inverse(mat.NewDense(d, d, linalg.Gram(linalg.Dense(c.Whiten, d), d)))
	masked, y, seen := mat.NewDense(d, d, nil), mat.NewVecDense(d, nil), mat.NewDiagDense(d, nil)
	observed := 0.0
	for a := range d {
		masked.Set(a, a, 1)
		if !math.IsNaN(row[a]) {
			y.SetVec(a, row[a]-c.Mean[a])
			seen.SetDiag(a, 1)
			observed++
			for b := range d {
				if !math.IsNaN(row[b]) {
					masked.Set(a, b, sigma.At(a, b))
				}
			}
		}
	}
	var inverse, slopes, explained mat.Dense
	_ = inverse.Inverse(masked)
	slopes.Product(&sigma, seen, &inverse, seen)
	explained.Mul(&slopes, &sigma)
	var filled mat.VecDense
	filled.MulVec(&slopes, y)

	distance, shape, whole := mat.Inner(y, &inverse, y), (c.Dof+observed)/2, (c.Dof+float64(d))/2
	score = c.Offset + (float64(d)-observed)/2*math.Log(math.Pi*c.rate()) + math.Log(mat.Det(&sigma)/mat.Det(masked))/2 +
		special.LogGamma(shape) - special.LogGamma(whole) - shape*math.Log1p(distance/c.rate())
	rate := (c.rate() + distance) / 2
	m = rows.MomentsOf(floats.AddTo(make([]float64, d), c.Mean, filled.RawVector().Data), shape/rate, false)
	floats.SubTo(m.Scatter, sigma.RawMatrix().Data, explained.RawMatrix().Data)
	m.Sums = []float64{1, special.Digamma(shape) - math.Log(rate), 0}
	return score, m
}

func TestStudentTailsWithSideColumnsMatchANaivePass(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		n, d, count := 1+random.IntN(700), 1+random.IntN(5), 1+random.IntN(4)
		x, weights := mat.NewDense(n, d+1, nil), make([]float64, n)
		for i := range n {
			weights[i] = random.ExpFloat64()
			for j := range d + 1 {
				if x.Set(i, j, 2*random.NormFloat64()); seed%2 == 1 && random.IntN(5) == 0 {
					x.Set(i, j, math.NaN())
				}
			}
		}
		scorer := &Scorer{Tails: Student, Family: lastColumn{}}
		for range count {
			c := Component{Offset: random.NormFloat64(), Dof: 1 + 9*random.Float64(), Excess: random.Float64(), Whiten: make([]float64, d*d)}
			for a := range d {
				c.Mean, c.Whiten[a*d+a] = append(c.Mean, random.NormFloat64()), 0.5+random.Float64()
				for b := 0; b < a && seed%3 != 0; b++ {
					c.Whiten[a*d+b] = random.NormFloat64() / 2
				}
			}
			if seed%3 == 0 {
				c.Whiten = linalg.Diagonal(c.Whiten, d)
			}
			scorer.Components = append(scorer.Components, c)
		}

		want, scores, own := Summary{Moments: make([]rows.Moments, count)}, make([]float64, count), make([]rows.Moments, count)
		for i, weight := range weights {
			row := x.RawRowView(i)
			for k, c := range scorer.Components {
				if scores[k], own[k] = naiveStudent(c, row); !math.IsNaN(row[d]) {
					scores[k], own[k].Sums[2] = scores[k]+float64(k)*row[d], row[d]
				}
			}
			total := floats.LogSumExp(scores)
			want.LogNormalizer += weight * total
			for k, score := range scores {
				r := weight * math.Exp(score-total)
				want.Moments[k], want.Entropy = want.Moments[k].Merge(own[k].Scale(r)), want.Entropy-r*(score-total)
			}
		}

		data, err := LoadBeside(x, weights, 1)
		require.NoError(t, err)
		got, err := data.Summarize(t.Context(), scorer, Request{Entropy: true})
		require.NoError(t, err)
		assert.InDelta(t, want.LogNormalizer, got.LogNormalizer, 1e-8, "seed %d", seed)
		assert.InDelta(t, want.Entropy, got.Entropy, 1e-8, "seed %d", seed)
		for k, m := range want.Moments {
			assert.InDelta(t, m.Count, got.Moments[k].Count, 1e-8, "seed %d", seed)
			assert.InDeltaSlice(t, m.Mean, got.Moments[k].Mean, 1e-8, "seed %d", seed)
			assert.InDeltaSlice(t, m.Scatter, got.Moments[k].Scatter, 1e-7, "seed %d", seed)
			assert.InDeltaSlice(t, m.Sums, got.Moments[k].Sums, 1e-8, "seed %d", seed)
		}
	}
}
