package fit

import (
	"strconv"

	"github.com/gmm/gmm/internal/english"
)

// A Warning is something about the data or the fit that its user should know.
type Warning struct {
	Kind       WarningKind
	Columns    []int  // the columns that it is about, if any
	Components []int  // the components that it is about, if any
	Text       string // in plain words, to follow the list of those
}

// A WarningKind names a kind of warning.
type WarningKind string

// The kinds of warning.
const (
	MissingValues    WarningKind = "missing-values"
	ConstantColumn   WarningKind = "constant-column"
	CollinearColumn  WarningKind = "collinear-column"
	PointMass        WarningKind = "point-mass"
	RepeatedRows     WarningKind = "repeated-rows"
	SmallWeights     WarningKind = "small-weights"
	OutlierComponent WarningKind = "outlier-component"
	Collapsed        WarningKind = "collapsed"
	NoSoundMaximum   WarningKind = "no-sound-maximum"
	ComponentLimit   WarningKind = "component-limit"
	NotConverged     WarningKind = "not-converged"
)

// String returns the warning with its columns given by number, from 1.
func (w Warning) String() string { return w.Describe(nil) }

// Describe returns the warning with its columns given by name.
func (w Warning) Describe(columnNames []string) string {
	return listOf("column", w.Columns, columnNames, 1) + listOf("component", w.Components, nil, 0) + w.Text
}

// listOf names the indices, or numbers them from first.
func listOf(noun string, indices []int, names []string, first int) string {
	if len(indices) == 0 {
		return ""
	}
	return english.Plural(len(indices), noun) + " " + english.Few(len(indices), func(place int) string {
		if i := indices[place]; i >= 0 && i < len(names) {
			return strconv.Quote(names[i])
		}
		return strconv.Itoa(first + indices[place])
	}) + ": "
}
