package classify

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

const (
	// judgedRows is about the most rows on which a prior is judged.
	judgedRows = 4096

	// densityWeight is the loss for a nat per column of a row's own density. It is small, and
	// decides among priors that classify about equally well.
	densityWeight = 0.03
)

// A judge scores a prior by how well each training row is predicted from all the others.
type judge struct {
	*trainer
	*layout
	chosen []int      // the rows that are judged
	counts []float64  // how many rows each stands for
	filled *mat.Dense // their values, with missing ones imputed
}

// newJudge takes an equal number of rows from each class, or all that it has.
func (t *trainer) newJudge(ctx context.Context, l *layout) (*judge, error) {
	j, random := &judge{trainer: t, layout: l}, rand.New(rand.NewPCG(t.Seed, 0))
	for _, members := range t.members() {
		taken := len(members)
		if len(t.class) > judgedRows {
			random.Shuffle(taken, func(a, b int) { members[a], members[b] = members[b], members[a] })
			taken = min(taken, judgedRows/len(t.names))
		}
		for _, i := range members[:taken] {
			j.chosen, j.counts = append(j.chosen, i), append(j.counts, t.weights[i]*float64(len(members))/float64(taken))
		}
	}
	j.filled = linalg.PickRows(t.x, j.chosen)
	if !t.incomplete {
		return j, nil
	}
	return j, j.impute(ctx)
}

// impute fills in each row from the components of its own class.
func (j *judge) impute(ctx context.Context) error {
	all, err := j.gaussians(ctx, j.layout, firstShrinkage)
	if err != nil {
		return err
	}
	_, means, covariances := all.Parameters()
	_, d := j.filled.Dims()
	for class := range j.names {
		first, last := j.componentsOf(class)
		weights := engine.Counts(j.moments[first:last])
		floats.Scale(1/floats.Sum(weights), weights)
		own, err := mixture.New(j.Covariance, weights, means[first:last], covariances[first:last])
		if err != nil {
			return err
		}
		at := lists.Where(len(j.chosen), func(r int) bool { return j.class[j.chosen[r]] == class })
		block := j.filled.Slice(at[0], at[0]+len(at), 0, d).(*mat.Dense)
		imputed, err := own.Impute(ctx, block)
		if err != nil {
			return err
		}
		block.Copy(imputed)
	}
	return nil
}

// loss returns the mean Brier score, Σ (probability - truth)² over the classes, of the rows
// when each is left out. Unlike the log loss it is not decided by a few confident mistakes.
func (j *judge) loss(ctx context.Context, s Shrinkage) (float64, error) {
	scores, err := j.scores(ctx, s)
	if err != nil {
		return 0, err
	}
	_, d := j.filled.Dims()
	var sum float64
	row, probabilities := make([]float64, len(scores)), make([]float64, len(j.names))
	for r, i := range j.chosen {
		for k := range row {
			row[k] = scores[k][r]
		}
		first, last := j.componentsOf(j.class[i])
		own := floats.LogSumExp(row[first:last])
		if math.IsInf(own, -1) {
			continue // the only row of its class
		}
		special.Normalize(row)
		clear(probabilities)
		for k, class := range j.classOf {
			probabilities[class] += row[k]
		}
		probabilities[j.class[i]]--
		sum += j.counts[r] * (floats.Dot(probabilities, probabilities) - densityWeight*own/float64(d))
	}
	return sum / floats.Sum(j.counts), nil
}

// scores returns, for each component and row, log(count × predictive density) with one copy
// of that row left out.
func (j *judge) scores(ctx context.Context, s Shrinkage) ([][]float64, error) {
	posteriors, err := j.posteriors(ctx, j.layout, s)
	if err != nil {
		return nil, err
	}
	scores := make([][]float64, len(posteriors))
	return scores, parallel.For(ctx, j.Threads, len(posteriors), func(_, k int) error {
		q := posteriors[k]
		predictive, err := mixture.NewPredictive([]float64{1}, []mixture.Student{q.Predictive()}, 1)
		if err != nil {
			return err
		}
		scored, err := predictive.WithThreads(1).Predict(ctx, j.filled)
		if err != nil {
			return err
		}
		scores[k] = scored.LogDensity
		floats.AddConst(math.Log(q.MeanPrecision), scores[k])
		for r, i := range j.chosen {
			for _, p := range j.parts[i] {
				if p.component == k {
					scores[k][r] = leftOut(q, j.filled.RawRowView(r), p.share*min(1, j.weights[i]))
				}
			}
		}
		return nil
	})
}

// leftOut returns log(count × predictive density) at x for the posterior q, less the weight
// u that x has in it. With δ = x - m, r = β/(β-u) and D = δᵀΨ⁻¹δ, taking it out leaves
//
//	Ψ' = Ψ - ur δδᵀ,   |Ψ'| = (1 - urD) |Ψ|,   D' = r²D / (1 - urD)
//
// A diagonal Ψ is the same for each column alone.
func leftOut(q priors.NormalWishart, x []float64, u float64) float64 {
	d, w, count := len(x), q.Precision, q.MeanPrecision-u
	if count < 1e-9*q.MeanPrecision {
		return math.Inf(-1)
	}
	width := d
	if w.Form() == priors.Diagonal {
		width = 1
	}
	r, inflation, p := q.MeanPrecision/count, 1+1/count, float64(width)
	dof, root := w.Dof()-u-w.Form().MinDof(d), w.MeanRoot() // rootᵀ root = νΨ⁻¹
	constant := special.LogGamma((dof+p)/2) - special.LogGamma(dof/2) - p/2*math.Log(math.Pi*inflation*w.Dof())
	score := math.Log(count) + float64(d/width)*constant + linalg.LogProduct(linalg.Diagonal(root, d))
	for first := 0; first < d; first += width {
		distance := linalg.Distance(root[first:first+width*width], x[first:first+width], q.Mean[first:]) / w.Dof()
		left := max(1-u*r*distance, 1e-15)
		score -= math.Log(left)/2 + (dof+p)/2*math.Log1p(r*r*distance/left/inflation)
	}
	return score
}
