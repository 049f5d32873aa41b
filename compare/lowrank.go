package compare

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

var errLowRank = errors.New("bootstrap tests and intervals are not supported for low-rank covariances")

// OfRank returns the name that a table gives to low-rank covariances with that many factors.
func OfRank(rank int) mixture.Structure {
	return mixture.Structure(fmt.Sprintf("%s-%d", mixture.LowRankStructure, rank))
}

// rankOf reports whether a structure is of low rank, and the rank if it names one.
func rankOf(structure mixture.Structure) (rank int, lowRank bool) {
	rest, lowRank := strings.CutPrefix(strings.ToLower(string(structure)), string(mixture.LowRankStructure))
	if !lowRank || rest == "" {
		return 0, lowRank
	}
	negated, err := strconv.Atoi(rest)
	return -negated, err == nil && negated < 0
}

func isLowRank(structure mixture.Structure) bool {
	_, lowRank := rankOf(structure)
	return lowRank
}

// hasLowRank reports whether the method, as it is set, can fit low-rank covariances.
func (s *Settings) hasLowRank() bool {
	wishart := s.Prior.Mean != nil || s.Prior.MeanPrecision != 0 || s.Prior.Dof != 0 || s.Prior.Scale != nil
	return (s.Method == method.MLE || s.bayesian()) && !s.Noise && !wishart && s.Has(fit.LearnedPrior|fit.Floor)
}

// sameStructure reports whether two names are of one model.
func sameStructure(a, b mixture.Structure) bool {
	if isLowRank(a) || isLowRank(b) {
		return strings.EqualFold(string(a), string(b))
	}
	return a.Code() == b.Code()
}
