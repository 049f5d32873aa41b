package priors

import (
	"fmt"
	"strings"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/mixture"
)

// Options returns the options of an estimator that takes a prior.
func (s *Spec) Options() []option.Option {
	return []option.Option{
		option.Opaque(s, "prior"),
		option.Positive(&s.Concentration, "concentration", "the prior's concentration `A`: of each component, or alpha of a Dirichlet process"),
	}
}

// ConcentrationOption returns the option that has a Dirichlet process's α inferred.
func ConcentrationOption(field **Gamma) option.Option {
	return option.New(field, "concentration-prior", "infer alpha under a Gamma prior with this `SHAPE,RATE`",
		func(text string) (*Gamma, error) {
			first, second, _ := strings.Cut(text, ",")
			shape, errShape := option.ParsePositive(first)
			rate, errRate := option.ParsePositive(second)
			if errShape != nil || errRate != nil {
				return nil, option.Want("two positive numbers, a shape and a rate")
			}
			return &Gamma{Shape: shape, Rate: rate}, nil
		}, func(g *Gamma) string { return fmt.Sprint(g.Shape, ",", g.Rate) }).Listing()
}

// CheckStructure reports a covariance structure that has no conjugate prior.
func CheckStructure(structure mixture.Structure) error {
	_, _, err := FormOf(structure)
	return err
}
