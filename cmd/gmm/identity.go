package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/modelfile"
)

// identityFlags number and name the clusters of a model.
type identityFlags struct {
	orderBy string
	names   []string
}

func (f *identityFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.orderBy, "order-by", "", "number the clusters by their means in this `column`, lowest first")
	flags.StringSliceVar(&f.names, "names", nil, "the clusters' `names`, in the order of their numbers")
}

// check refuses, before a fit, a column that the model will lack.
func (f *identityFlags) check(columns []string) error {
	if f.orderBy == "" {
		return nil
	}
	_, err := findColumns(columns, "--order-by", []string{f.orderBy})
	return err
}

// apply takes the numbers and names from an earlier model, unless that is nil, and then from the flags.
func (f *identityFlags) apply(c *console, model, earlier *modelfile.Model) error {
	if earlier != nil {
		if err := f.follow(c, model, earlier); err != nil {
			return err
		}
	}
	if f.orderBy != "" {
		column, err := findColumns(model.ColumnNames(), "--order-by", []string{f.orderBy})
		if err != nil {
			return err
		}
		if err := model.Renumber(compare.OrderBy(model.Common().Mixture, column[0])); err != nil {
			return err
		}
	}
	if f.names != nil {
		if err := model.CheckNames(f.names); err != nil {
			return fmt.Errorf("--names %w", err)
		}
		model.Names = f.names
	}
	return nil
}

// follow gives each cluster the number and the name of its partner in an earlier model. New
// clusters come last. Where one has gone, those after it move up.
func (f *identityFlags) follow(c *console, model, earlier *modelfile.Model) error {
	reference, err := alignColumns(earlier, model.ColumnNames(), model.Columns != nil)
	if err != nil {
		return err
	}
	changes, err := compare.Changes(reference, model.Common().Mixture)
	if err != nil {
		return err
	}
	var order []int
	var names, events []string
	for _, change := range changes {
		var name string
		k := len(order)
		switch {
		case change.After < 0:
			events = append(events, earlier.ClusterName(change.Before)+" has gone")
			continue
		case change.Before < 0:
			for name = strconv.Itoa(k); slices.Contains(names, name); {
				name += "'"
			}
			events = append(events, name+" is new")
		default:
			if name = earlier.ClusterName(change.Before); change.Before != k {
				events = append(events, fmt.Sprintf("%d is now %d", change.Before, k))
			}
		}
		order, names = append(order, change.After), append(names, name)
	}
	if err := model.Renumber(order); err != nil {
		return err
	}
	if earlier.Names != nil {
		model.Names = names
	}
	if events != nil && f.orderBy == "" {
		c.warn("the clusters are not those of the earlier model: " + strings.Join(events, ", "))
	}
	return nil
}
