package compare

import (
	"fmt"
	"slices"
	"strings"
)

// A Criterion is a way to rank fitted models.
type Criterion string

// The criteria. AIC, BIC and ICL belong to the likelihood methods, and ELBO to the Bayesian ones.
const (
	AIC             Criterion = "aic"        // 2p - 2 log L
	BIC             Criterion = "bic"        // p log N - 2 log L
	ICL             Criterion = "icl"        // BIC - 2 Σₙ log maxₖ rₙₖ
	ELBO            Criterion = "elbo"       // the lower bound on the log evidence
	CrossValidation Criterion = "cv"         // the mean log density of held-out rows
	MeanSilhouette  Criterion = "silhouette" // of the rows' likeliest components
)

var criteria = []Criterion{AIC, BIC, ICL, ELBO, CrossValidation, MeanSilhouette}

// ParseCriterion returns the criterion with the given name, in any letter case.
func ParseCriterion(name string) (Criterion, error) {
	if c := Criterion(strings.ToLower(name)); slices.Contains(criteria, c) {
		return c, nil
	}
	return "", fmt.Errorf("unknown criterion %q: choose aic, bic, icl, elbo, cv or silhouette", name)
}

// HigherIsBetter reports which way the criterion ranks.
func (c Criterion) HigherIsBetter() bool { return c != AIC && c != BIC && c != ICL }

// Label returns the criterion's name as it is written in a sentence.
func (c Criterion) Label() string {
	switch c {
	case CrossValidation:
		return "cross-validated log density"
	case MeanSilhouette:
		return "silhouette"
	}
	return strings.ToUpper(string(c))
}

// loss returns the cell's value, with the sign that makes lower better.
func (c Criterion) loss(cell *Cell) float64 {
	if c.HigherIsBetter() {
		return -cell.Value(c)
	}
	return cell.Value(c)
}

// checkWeights refuses weights that are shares where a penalty takes them for counts. At
// N = 1, BIC would charge nothing for a parameter.
func (c Criterion) checkWeights(data rowSet) error {
	if total := data.weight(); (c == AIC || c == BIC || c == ICL) && total < 2 && data.allCopies() >= 2 {
		return fmt.Errorf("the weights sum to %.3g, and %s takes that for the number of rows; "+
			"if they are shares, rescale them to a mean of 1", total, c.Label())
	}
	return nil
}
