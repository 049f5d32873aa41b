package priors

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gmm/gmm/fit/option"
)

// WeightsOption returns the option that replaces a Dirichlet process with another prior. The
// default mean of the finite mixture is Miller and Harrison's.
func WeightsOption(field *Exchangeable) option.Option {
	parse := func(text string) (Exchangeable, error) {
		switch kind, parameter, _ := strings.Cut(text, ","); kind {
		case "dirichlet-process":
			if parameter == "" {
				return nil, nil
			}
		case "pitman-yor":
			if discount, err := option.ParseNumber(cmp.Or(parameter, "0.25")); err == nil && discount >= 0 && discount < 1 {
				return PitmanYor{Discount: discount}, nil
			}
		case "finite":
			if mean, err := option.ParseNumber(cmp.Or(parameter, "10")); err == nil && mean > 1 && mean <= MaxMeanComponents {
				return FiniteMixture{MeanComponents: mean}, nil
			}
		}
		return nil, option.Want(fmt.Sprintf("dirichlet-process, pitman-yor with a discount from 0 to below 1 (pitman-yor,0.25), "+
			"or finite with a mean number of components above 1 and up to %d (finite,10)", MaxMeanComponents))
	}
	format := func(prior Exchangeable) string {
		switch p := prior.(type) {
		case PitmanYor:
			return fmt.Sprint("pitman-yor,", p.Discount)
		case FiniteMixture:
			return fmt.Sprint("finite,", p.MeanComponents)
		}
		return "custom"
	}
	return option.New(field, "weight-prior", "the `prior` on the weights: dirichlet-process, pitman-yor[,DISCOUNT] or finite[,MEAN]", parse, format).Or("dirichlet-process")
}
