package auto

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/transform"
)

// Settings fix some of the choices. Nil and the zero value both leave all of them to the data.
type Settings struct {
	// MaxClusters is the most clusters that there may be, and Clusters their exact number.
	MaxClusters, Clusters int

	// These are as in vb.Settings, but that the data choose the Family.
	Covariance mixture.Structure
	Rank       int
	Family     fit.Family

	// Transform is nil or "auto" for the data to decide, or "none". Or else it lists COLUMN=KIND,
	// with a column's name or its number from 1, and a [transform.Kind] or "log-ratio". A KIND alone
	// is for all the numeric columns. Those that are not listed are left as they are.
	Transform []string

	// Columns are the names of the columns, if they have any.
	Columns []string

	// Levels is nil, or has for each column the names of its levels, with none for a numeric one.
	// A categorical value is the index of its level. That is how package dataset gives them.
	Levels [][]string

	// Categorical records which columns the user asked to have read as categories. They must have Levels.
	Categorical []string

	// Control steers the fits. It cannot be given a start, or be Without a feature: use package vb.
	fit.Control
}

const name = "auto"

// Method is the record of the automatic fit.
var Method = fit.Method{
	Name: name, Title: "Variational Bayes, chosen by evidence", Objective: "ELBO",
	Help:   "vb, with transforms and tails chosen by evidence, and components grouped into clusters",
	New:    func() fit.Estimator { return fit.Bind(&Settings{}, Fit, FitSource) },
	Update: fit.Updater((*Result).Update),
}

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	steering := slices.DeleteFunc(s.Control.Options(), func(o option.Option) bool {
		return o.Name == "without" || o.Name == "start" || o.Name == "start-labels"
	})
	return slices.Concat([]option.Option{
		fit.ComponentsOption(&s.MaxClusters),
		option.Count(&s.Clusters, "clusters", rows.MaxComponents, "group the components into exactly `N` clusters").Or("the data decide"),
		fit.OrLowRank(&s.Covariance, priors.CheckStructure),
		fit.RankOption(&s.Rank),
		s.Family.Option(),
		option.New(&s.Transform, "transform", "`how` columns are transformed: auto, none, or COLUMN=KIND with "+kindNames(),
			parseTransform, func(items []string) string { return strings.Join(items, ",") }).Listing().Or("auto"),
		option.ColumnNames(&s.Columns),
		option.List(&s.Categorical, "categorical", "fit these `columns` as categories"),
		option.Opaque(&s.Levels, "levels").NotSaved(),
	}, steering)
}

const (
	automatic = "auto"
	logRatio  = "log-ratio"
)

func kindNames() (names string) {
	for _, kind := range transform.Kinds() {
		names += string(kind) + ", "
	}
	return strings.TrimSuffix(names, ", ") + " or " + logRatio
}

// parseTransform checks all of a list that does not depend on the columns.
func parseTransform(text string) ([]string, error) {
	items := strings.Split(text, ",")
	for _, item := range items {
		column, kind := splitItem(item)
		_, err := transform.ParseKind(kind)
		switch {
		case column == "" && len(items) > 1:
			return nil, option.Want("one word, or a list of COLUMN=KIND")
		case err != nil && kind != logRatio && (kind != automatic || column != ""):
			return nil, option.Want("auto, or one of " + kindNames() + ", alone or as COLUMN=KIND")
		}
	}
	return items, nil
}

// isMap reports whether an item of the list asks for some transform.
func isMap(item string) bool {
	_, kind := splitItem(item)
	return kind != automatic && kind != string(transform.None)
}

// splitItem cuts at the last "=", since a column's name may have one too.
func splitItem(item string) (column, kind string) {
	at := strings.LastIndex(item, "=")
	return strings.TrimSpace(item[:max(at, 0)]), strings.ToLower(strings.TrimSpace(item[at+1:]))
}

// kinds returns the kind of transform that is asked for each of d columns, or nil if the data decide.
func (s *Settings) kinds(d int) ([]string, error) {
	if s.leavesTransforms() {
		return nil, nil
	}
	kinds := make([]string, d)
	for _, item := range s.Transform {
		column, kind := splitItem(item)
		if column == "" {
			for j := range kinds {
				if !s.categorical(j) {
					kinds[j] = kind
				}
			}
			continue
		}
		switch j := lists.FindName(s.Columns, column, d); {
		case j < 0:
			return nil, fmt.Errorf("a transform is asked for the column %q, which is not among those that are fitted", column)
		case s.categorical(j):
			return nil, rows.Errorf("%v is categorical, and cannot be transformed", rows.Column(j))
		case kinds[j] != "":
			return nil, rows.Errorf("%v is given two transforms", rows.Column(j))
		default:
			kinds[j] = kind
		}
	}
	return kinds, nil
}

// leavesTransforms reports whether the data are to decide them.
func (s *Settings) leavesTransforms() bool {
	return len(s.Transform) == 0 || slices.ContainsFunc(s.Transform, func(item string) bool {
		_, kind := splitItem(item)
		return kind == automatic
	})
}

func (s *Settings) categorical(column int) bool { return s.Levels != nil && len(s.Levels[column]) > 0 }

func (s *Settings) check(n, d int) error {
	switch {
	case s.Without != 0 || s.Start.Components != 0 || s.Start.Labels != nil || s.Start.Model != nil:
		return errors.New("the method auto takes no start, and cannot do without a feature; use the method vb")
	case s.Levels != nil && len(s.Levels) != d, s.Columns != nil && len(s.Columns) != d:
		return fmt.Errorf("the data have %d columns, but there are levels or names for another number", d)
	case s.MaxClusters > 0 && s.Clusters > s.MaxClusters:
		return fmt.Errorf("exactly %d clusters are asked for, but at most %d", s.Clusters, s.MaxClusters)
	case max(s.Clusters, s.MaxClusters) > n:
		return fmt.Errorf("%d clusters are more than the %d rows; ask for fewer", cmp.Or(s.Clusters, s.MaxClusters), n)
	}
	if s.Categorical != nil && s.Levels == nil {
		return errors.New("some columns are to be categorical, but none has levels; read them with dataset.Options.Categorical")
	}
	return option.Check(new(*s).Options()...)
}
