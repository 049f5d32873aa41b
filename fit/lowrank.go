package fit

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/mixture"
)

// MaxRank is the most factors that may be asked for.
const MaxRank = 1000

// LowRank is what a fit with low-rank covariances adds to its outcome.
type LowRank struct {
	Density *mixture.LowRank

	// The rest is what an online update goes on from.
	LowRankModel
	Counts []float64   // the weight of each component's rows, in the order of the density
	Sums   [][]float64 // their statistics, as docs/wide-data.md lays them out
}

// A LowRankModel says which mixture of factor analysers was fitted.
type LowRankModel struct {
	Shared  bool // all components have the same loadings
	Student bool // the components are Student-t
	Rank    int  // the number of factors, if it was given

	// Centre is where the statistics measure rows from, and the prior mean of the components.
	Centre []float64

	// Least bounds the noise. For maximum likelihood it is a floor. For variational Bayes it is the
	// variance of an error with which each column is taken to be recorded.
	Least []float64
}

// RankOption returns the option for the number of factors of low-rank covariances.
func RankOption(rank *int) option.Option {
	return option.Count(rank, "rank", MaxRank, "give low-rank covariances `Q` factors").Or("by evidence")
}

// Scores returns the summary's lines on the structure, which are none for a nil l.
func (l *LowRank) Scores() []Score {
	if l == nil {
		return nil
	}
	ranks := l.Density.Ranks()
	rank := Score{Name: "rank", Text: fmt.Sprint(slices.Min(ranks))}
	if slices.Max(ranks) > slices.Min(ranks) {
		rank.Text += fmt.Sprint(" to ", slices.Max(ranks))
	}
	switch {
	case len(ranks) == 1:
	case l.Shared:
		rank.Text += " (the components share their loadings)"
	default:
		rank.Text += " (each component has its own loadings)"
	}
	if !l.Student {
		return []Score{rank}
	}
	var dofs []float64
	_, components := l.Density.Parameters()
	for _, c := range components {
		dofs = append(dofs, c.Dof)
	}
	return []Score{rank, DofScore(dofs)}
}
