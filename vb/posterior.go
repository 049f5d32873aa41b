package vb

import (
	"errors"
	"slices"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Posterior is q(π) q(μ, Λ), the approximate posterior over the parameters (10.55).
// Components, Counts and Weights share one order, which for a Dirichlet process is that of
// the sticks. Components that hold no rows are still at the prior, and are left out.
type Posterior struct {
	Covariance mixture.Structure
	Prior      priors.NormalWishart   // of every component
	Components []priors.NormalWishart // with tied covariance they share one Precision
	Counts     []float64              // Nₖ, from which the prior on the weights gives Weights
	Weights    priors.WeightPosterior

	Dof        []float64              // each component's ν, if they are Student-t
	Categories *categorical.Posterior // q(θ), if there are categorical columns

	// Listing is the order in which the mixture lists the components: its component i is
	// Components[Listing[i]]. Nil keeps their order.
	Listing []int
}

// Mixture returns the point summary: the expected weights rescaled to sum to 1, the
// expected means, and the inverses of the expected precisions. It covers the numeric columns,
// and for Student-t components it has their scales.
func (q *Posterior) Mixture() (*mixture.Mixture, error) {
	weights, components, err := q.listed()
	if err != nil {
		return nil, err
	}
	return conjugate.PointSummary(q.Covariance, weights, components)
}

// Predictive returns the distribution of a new row (10.81): a mixture of Student's t, one
// of which stands for all the components that hold no rows.
func (q *Posterior) Predictive() (*mixture.Predictive, error) {
	weights, components, err := q.listed()
	if err != nil {
		return nil, err
	}
	if q.Weights.Unused > 0 {
		unused := q.Prior
		if q.tied() {
			unused.Precision = components[0].Precision
		}
		weights, components = append(weights, q.Weights.Unused), append(components, unused)
	}
	students := make([]mixture.Student, len(components))
	for k, c := range components {
		students[k] = c.Predictive()
	}
	if q.Dof != nil {
		dofs := append(lists.Pick(q.Dof, q.order()), pass.StartDof)
		for k := range students {
			students[k] = withTails(students[k], dofs[k])
		}
	}
	return mixture.NewPredictive(weights, students, len(q.Components))
}

// listed returns copies of the expected weights and of the components, in the listed order.
func (q *Posterior) listed() ([]float64, []priors.NormalWishart, error) {
	k := len(q.Components)
	if k == 0 || len(q.Weights.Mean) != k {
		return nil, nil, errors.New("the posterior needs one weight for each of its components, and at least one")
	}
	order := q.order()
	if !slices.Equal(slices.Sorted(slices.Values(order)), lists.UpTo(k)) {
		return nil, nil, errors.New("the posterior's listing must name each of its components once")
	}
	return lists.Pick(q.Weights.Mean, order), lists.Pick(q.Components, order), nil
}

func (q *Posterior) tied() bool { return q.Covariance.Code() == mixture.Tied.Code() }

// withTails widens the predictive of a Gaussian to that of a Student-t component. The exact one
// has no closed form. Both u and the uncertainty of Λ scale a row's precision by a Gamma variable
// of mean 1, whose variances 2/ν nearly add.
func withTails(gaussian mixture.Student, dof float64) mixture.Student {
	gaussian.Dof, gaussian.Independent = max(student.LeastDof, 1/(1/dof+1/gaussian.Dof)), false
	return gaussian
}
