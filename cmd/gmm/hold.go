package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// everyComponent is the component of a hold that names none.
const everyComponent = -1

// A hold is one item of --fix: PARAMETER[:COMPONENT][=VALUES].
type hold struct {
	parameter string // weight, mean or covariance
	component int
	values    []float64 // nil for those of the start
}

func parseHolds(flags []string, started bool) (holds []hold, _ error) {
	for _, flag := range flags {
		items := []string{flag}
		if !strings.Contains(flag, "=") {
			items = strings.Split(flag, ",")
		}
		for _, item := range items {
			h, err := parseHold(item)
			if err != nil {
				return nil, fmt.Errorf("--fix %s: %w", item, err)
			}
			if h.values == nil && !started {
				return nil, fmt.Errorf("--fix %s needs --start, or values after =", item)
			}
			holds = append(holds, h)
		}
	}
	return holds, nil
}

func parseHold(item string) (h hold, err error) {
	target, values, valued := strings.Cut(item, "=")
	parameter, component, single := strings.Cut(target, ":")
	h = hold{parameter: strings.TrimSuffix(parameter, "s"), component: everyComponent}
	if !slices.Contains([]string{"weight", "mean", "covariance"}, h.parameter) {
		return h, fmt.Errorf("%q is not weight, mean or covariance", parameter)
	}
	if single {
		if h.component, err = strconv.Atoi(component); err != nil || h.component < 0 {
			return h, fmt.Errorf("%q is not a component, which count from 0", component)
		}
	}
	if !valued {
		return h, nil
	}
	for text := range strings.SplitSeq(values, ",") {
		x, err := parseFinite(text)
		if err != nil {
			return h, err
		}
		h.values = append(h.values, x)
	}
	if h.parameter == "weight" && len(h.values) != 1 {
		return h, fmt.Errorf("a weight is one number, not %d", len(h.values))
	}
	return h, nil
}

// fixedBy returns the parameters that the holds fix, for data in d columns.
func fixedBy(holds []hold, spec method.Spec, d int) (mle.Fixed, error) {
	if holds == nil {
		return mle.Fixed{}, nil
	}
	structure, err := mixture.ParseStructure(string(spec.Covariance))
	if err != nil {
		return mle.Fixed{}, err
	}
	k := spec.Components
	if spec.Start.Model != nil {
		k = spec.Start.Model.Len()
	}
	fixed := mle.Fixed{Weights: map[int]float64{}, Means: map[int][]float64{}, Covariances: map[int][]float64{}}
	for _, h := range holds {
		if h.component >= k {
			return fixed, usagef("--fix %s:%d: the components run from 0 to %d", h.parameter, h.component, k-1)
		}
		for c := range k {
			if h.component != c && h.component != everyComponent {
				continue
			}
			switch values := h.valuesFor(c, spec.Start.Model); h.parameter {
			case "weight":
				fixed.Weights[c] = values[0]
			case "mean":
				fixed.Means[c] = values
			default:
				if fixed.Covariances[c], err = covarianceFor(structure, values, d); err != nil {
					return fixed, fmt.Errorf("--fix: the covariance of component %d %w", c, err)
				}
			}
		}
	}
	return fixed, nil
}

func (h hold) valuesFor(c int, start *mixture.Mixture) []float64 {
	switch {
	case h.values != nil:
		return h.values
	case h.parameter == "weight":
		return start.Weights()[c:]
	case h.parameter == "mean":
		return start.ComponentMean(c)
	}
	return linalg.Flatten(start.ComponentCovariance(c), start.Structure().AxisAligned())
}

// covarianceFor turns a matrix, its diagonal or one variance into the form that the
// structure takes.
func covarianceFor(structure mixture.Structure, values []float64, d int) ([]float64, error) {
	if len(values) == 1 {
		values = slices.Repeat(values, d)
	}
	switch {
	case len(values) != d && len(values) != d*d:
		return nil, fmt.Errorf("has %d values, but needs 1, %d or %d × %d", len(values), d, d, d)
	case len(values) == d && !structure.AxisAligned():
		return linalg.Dense(values, d), nil
	case len(values) == d || !structure.AxisAligned():
		return values, nil
	}
	for i, value := range values {
		if i%(d+1) != 0 && value != 0 {
			return nil, fmt.Errorf("is not diagonal, as --covariance %v needs", structure)
		}
	}
	return linalg.Diagonal(values, d), nil
}
