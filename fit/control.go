package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/mixture"
)

// Defaults for the zero fields of a Control.
const (
	DefaultMaxIterations = 3000
	DefaultTolerance     = 1e-8
)

// MaxRestarts is the most starts that one fit may be asked for.
const MaxRestarts = 100_000

// NoTolerance, as a Tolerance, runs exactly MaxIterations iterations.
const NoTolerance = -1

// Control steers a fit. Its zero value is the default.
type Control struct {
	// MaxIterations limits the iterations of a run. An iteration is an E-step and then an
	// M-step; an accepted move or extrapolation counts as one.
	MaxIterations int

	// Tolerance ends a run when the gain that is still to come is projected to be less than
	// this many nats per row.
	Tolerance float64

	// Restarts is the number of starts. Zero leaves it to the estimator.
	Restarts int

	// Seed decides every random choice.
	Seed uint64

	// Threads limits the cores in use; zero means all. It never changes a result.
	Threads int `json:"-"`

	// Start says where a run begins.
	Start Start

	// Without switches features off, for ablation studies.
	Without Feature

	// Coarse asks for a quick look, as when many models are screened. The search has one start,
	// makes only the cheap moves, and only splits that part two clusters. Without a Tolerance it
	// may end at any iteration that gains less than 1e-3 nats per row and eight columns.
	Coarse bool `json:",omitzero"`

	// Weighting says whether the rows' weights are counts or survey weights.
	Weighting Weighting `json:",omitzero"`

	// Hook, if not nil, is called after each iteration, never concurrently. An error from it
	// ends the fit and is returned.
	Hook func(Progress) error `json:"-"`

	// Checkpoint, if not empty, is a file that records the fit's passes over the whole data.
	// The same fit with the same file resumes, and ends with the same bits. A file that is of
	// other data or settings, or is no checkpoint, is an error and is left as it is. Fields
	// that are kept from JSON are those that may differ.
	Checkpoint string `json:"-"`

	// CheckpointStopped is told why, if the checkpoint stops recording, as on a full disk. The
	// fit goes on. Nil prints the reason with the package log.
	CheckpointStopped func(reason error) `json:"-"`
}

// MaxCheckpointBytes is the size at which a checkpoint stops growing. The fit goes on, and one
// that resumes makes the later passes again.
const MaxCheckpointBytes int64 = 4 << 30

// Has reports whether the feature is switched on.
func (c Control) Has(feature Feature) bool { return c.Without&feature == 0 }

// Start says where a run begins. At most one of Method, Labels and Model may be set.
type Start struct {
	// Method is how starts are made. By default several kinds take turns.
	Method StartMethod

	// Components is how many to begin with, for estimators that choose the number.
	Components int

	// Labels begins with an M-step from these clusters, one for each row, from 0.
	Labels []int

	// Model begins with an E-step under these parameters.
	Model *mixture.Mixture
}

// A StartMethod is a way to make a start from the data.
type StartMethod string

// The ways to start. All measure distance in units of each column's spread, unless the
// model itself depends on the columns' units.
const (
	KMeans     StartMethod = "kmeans" // k-means++ seeds, then Lloyd's algorithm
	RandomRows StartMethod = "random" // random rows as the centres
	Ward       StartMethod = "ward"   // Ward's hierarchical clustering
)

// A Feature is a set of the additions that this toolkit makes to the published algorithms.
type Feature uint

// The features.
const (
	Moves         Feature = 1 << iota // merge, delete, split and birth; split-and-merge at fixed K
	Reordering                        // components, and sticks, heaviest first
	Acceleration                      // safeguarded SQUAREM
	ProjectedStop                     // stop on the projected remaining gain, not on the last one
	Sampling                          // on large data, search on a sample first
	MultiStart                        // more than one start, unless Restarts asks for them
	Floor                             // maximum likelihood: a floor on the covariances
	Reseeding                         // maximum likelihood: restart a collapsed component
	Rounding                          // Bayesian: the rounding term for columns that come in steps
	LearnedPrior                      // Bayesian: empirical Bayes for what the user leaves open
	Diagnostics                       // warnings about the data and the components

	// Textbook is all of them. Without it, a fit is the published algorithm and nothing else.
	Textbook Feature = 1<<iota - 1
)

var featureNames = []string{
	"moves", "reordering", "acceleration", "projected-stop", "sampling", "multi-start",
	"floor", "reseeding", "rounding", "learned-prior", "diagnostics",
}

// String returns the names of the features in the set, with commas between them.
func (f Feature) String() string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// Progress describes a run after one of its iterations.
type Progress struct {
	Run       int       // which start, from 0
	Iteration int       // the length of the run's trace
	Rows      int       // how many rows the run is working on: all of them, or a sample
	Objective float64   // on those rows
	Counts    []float64 // the weight of the rows that each component holds; less in a search among copies

	// Mixture returns the current parameters.
	Mixture func() (*mixture.Mixture, error)
}

// ParseFeatures returns the set with the given names, as String writes them.
func ParseFeatures(names ...string) (Feature, error) {
	var set Feature
	for _, name := range names {
		i := slices.Index(featureNames, strings.ToLower(name))
		if i < 0 {
			return 0, fmt.Errorf("unknown feature %q: choose from %s", name, strings.Join(featureNames, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}
