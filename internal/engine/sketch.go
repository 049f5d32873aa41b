package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/rows"
)

// On a real table most moves only refine the shape of a cluster that has been found already. A
// sketch leaves those out.

// sketching reports whether the search is a quick one for the number of components.
func (p *Problem) sketching() bool { return p.Coarse && !p.Exact }

// sketch splits components, and peels off far rows, for as long as that finds clusters.
func (r *run) sketch() error {
	if r.refining {
		if err := r.prune(); err != nil {
			return err
		}
	}
	for round := 0; round < baseRounds && r.components() < r.Components; round++ {
		h, err := r.neighbourhood()
		if err != nil {
			return err
		}
		clusters, merit := r.sizeable(), r.merit()
		split, _, err := r.tryInTurn(h.plainSplits)
		if !split && err == nil {
			_, _, err = r.tryInTurn(h.peels)
		}
		if err == nil && (split || r.sizeable() > clusters || r.merit()-merit > upsetGain*r.data.Weight()) {
			err = r.prune()
		}
		if err != nil || !split && r.sizeable() <= clusters { // a heavy tail has no end of outliers
			return err
		}
	}
	return nil
}

// sizeable returns how many components hold more than a few rows.
func (r *run) sizeable() int {
	return floats.Count(func(count float64) bool { return count >= rowsPerPiece*r.Profile.RowWeight }, Counts(r.Summary.Moments))
}

// leastGain returns what a split from these halves must gain to be proposed, or +Inf if it need not
// be tried. A sketch wants only new clusters. Those of another family show no gap, but gain much.
func (s *site) leastGain(kind fit.MoveKind, halves []rows.Moments, filled *sample.Columns) float64 {
	switch {
	case !s.sketching():
		return math.Inf(-1)
	case kind == fit.Split && slices.Min(Counts(halves)) < rowsPerPiece*s.Profile.RowWeight:
		return math.Inf(1)
	case !s.around.Model.Scorer.Outlines && s.parted(halves, filled):
		return math.Inf(-1)
	case s.rows.Side != nil || s.around.Model.Scorer.Outlines:
		return clusterGain * s.data.Weight() / s.share
	}
	return math.Inf(1)
}

// parted reports whether the halves of a cut are clusters of their own. Their means must lie far
// apart, beyond what chance gives in so many columns. Halves that each hold several clusters in a
// row are closer, but have a stretch between them that is all but empty.
func (s *site) parted(halves []rows.Moments, filled *sample.Columns) bool {
	whiten, ok := s.whitener(Pool(halves))
	if !ok {
		return true
	}
	a, b, d := halves[0].Count/s.Profile.RowWeight, halves[1].Count/s.Profile.RowWeight, float64(s.rows.D)
	apart := linalg.Times(whiten, floats.SubTo(make([]float64, s.rows.D), halves[1].Mean, halves[0].Mean))
	square, flattery := floats.Dot(apart, apart), 1.0
	if !s.Diagonal {
		flattery = 1 - d/(a+b) // the inverse of a sample covariance is too large
	}
	chance := chosenHalves * d * (1/a + 1/b)
	if square*flattery-chance > clusterGap*clusterGap {
		return true
	}
	if chance > 1 || square == 0 { // the discriminant could make a gap of its own
		return false
	}
	var counts [valleyBins]float64
	for i, t := range filled.Project(halves[0].Mean, linalg.PullBack(whiten, apart)) {
		if t > 0 && t < square {
			counts[int(t/square*valleyBins)%valleyBins] += filled.Weights[i] / s.Profile.RowWeight
		}
	}
	usual := floats.Sum(counts[:]) / valleyBins
	return usual > rowsPerPiece && floats.Min(counts[:]) < valleyDepth*usual && min(a, b) > usual
}
