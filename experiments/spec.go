package experiments

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
)

// Limits, past which a run is refused before any work.
const (
	MaxCells     = 1_000_000 // in one run
	MaxSpecBytes = 1 << 20   // in a TOML file
)

// DefaultSeeds is the number of replicates of an experiment that does not give one.
const DefaultSeeds = 10

// A Study is a chapter of a report.
type Study struct {
	// Name is used in file names. It has letters, digits, - and _, and defaults to "study".
	Name string `json:"name"`

	// Title and About are plain text. A blank line in About begins a paragraph.
	Title string `json:"title,omitempty"`
	About string `json:"about,omitempty"`

	// Question and Answer open the report. In the answer, {EXPERIMENT.METRIC: METHOD; KEY = VALUE}
	// stands for an estimate, over all the settings that have those names and points of a grid.
	// They default to the title and the headlines of the views.
	Question string `json:"question,omitempty"`
	Answer   string `json:"answer,omitempty"`

	Experiments []Experiment `json:"experiments"`

	// Dir is the folder that relative paths of data files begin at.
	Dir string `json:"-"`
}

// An Experiment fits every method to every data set, once for each seed.
type Experiment struct {
	// Name, Title and About are as for a Study. Name defaults to the position, from 1.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	About string `json:"about,omitempty"`

	Seeds int    `json:"seeds"` // the number of replicates
	Seed  uint64 `json:"seed"`  // another value gives other replicates

	Data    []Data   `json:"data"`
	Methods []Method `json:"methods"`
	Metrics []Metric `json:"metrics"`

	// Baseline names the method, without a grid, that some metrics compare the others with.
	Baseline string `json:"baseline,omitempty"`

	// Views are what the report shows. The default is a Summary of all the metrics.
	Views []View `json:"views"`
}

// Params are the named parameters of a data set or a method. They must be such as
// encoding/json can write, since that is how they are recorded and compared.
type Params map[string]any

// A Grid lists values for some parameters. Every combination of them is run.
type Grid map[string][]any

// Data is a file or a generator.
type Data struct {
	// Name defaults to that of the file or of the built-in generator.
	Name string `json:"name"`

	// Params hold "file" or "generator", and its options, unless Generate is set. A file that is
	// a folder or a pattern gives a data set for each of its files.
	Params Params `json:"params,omitempty"`
	Grid   Grid   `json:"grid,omitempty"`

	// Generate is a generator of your own. It gets Params with one point of the Grid added,
	// must draw its random numbers from the seed, and may be called concurrently.
	Generate func(ctx context.Context, params Params, seed uint64) (*Sample, error) `json:"-"`
}

// A Sample is one draw of a data set. All but X is optional.
type Sample struct {
	X       *mat.Dense
	Weights []float64
	Columns []string
	Levels  [][]string // by column, the names of its codes 0, 1, 2...; nil for a numeric one

	Labels     []int // the true cluster of each row; negative for an outlier or if unknown
	Components int   // the true number of clusters

	// Test holds rows that are not fitted, and TestLogDensity their true log densities.
	Test           *mat.Dense
	TestWeights    []float64
	TestLogDensity []float64
}

// A Method is an estimator with its settings.
type Method struct {
	// Name defaults to that of the built-in method.
	Name string `json:"name"`

	// Params hold "method" or "command", and its options, unless Fit is set.
	Params Params `json:"params,omitempty"`
	Grid   Grid   `json:"grid,omitempty"`

	// Focus marks a method as on trial: the report says wherever one that is not does better.
	Focus bool `json:"focus,omitempty"`

	// Best names a metric. The report then shows the method, on each data set, only at the point of
	// its Grid that is best by it. That favours the method, since the same seeds choose and score.
	Best string `json:"best,omitempty"`

	// Fit is a method of your own, and may be called concurrently. It returns any result whose
	// Density labels and scores rows, or a Partition. Metrics that need Gaussians are NaN unless
	// its Outcome has a Mixture. An error or a panic fails the cell.
	Fit func(ctx context.Context, task *Task) (fit.Result, error) `json:"-"`
}

// A Task is what a method is given. The Sample is its own copy.
type Task struct {
	*Sample
	Params Params // with one point of the Grid added

	// Control has the cell's seed, its share of the cores, and the hook that records traces.
	Control fit.Control
}

// A Metric is a number measured on each cell. One with only a Name is the built-in metric of
// that name.
type Metric struct {
	Name  string `json:"name"`
	Label string `json:"label"`           // for axes and captions; the default is Name
	About string `json:"about,omitempty"` // its definition, to follow "<Label>: "

	Better    Direction `json:"better,omitempty"`
	Statistic Statistic `json:"statistic"`
	Log       bool      `json:"log,omitempty"` // it is drawn on a logarithmic axis

	// Measure returns NaN where the metric does not apply. An error or a panic fails the cell.
	// It may be called concurrently.
	Measure func(ctx context.Context, trial *Trial) (float64, error) `json:"-"`

	builtIn   bool
	onFailure *float64    // the value of a failed cell; nil means NaN
	within    *[2]float64 // the values that it can take, at which its intervals end
	total     bool        // it is in nats, summed over the rows
	perRow    bool        // it is in nats per row, whose differences matter however large it is
	countsK   bool        // figures mark the true number of clusters

	perObjective map[string]float64 // by method, how much it moves for each nat of the objective
}

// Metrics returns the built-in metrics with these names.
func Metrics(names ...string) []Metric {
	return collect(names, func(name string) Metric { return Metric{Name: name} })
}

// A Direction says which end of a metric is better. The zero value means neither.
type Direction string

// The directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// A Statistic summarises a metric over seeds.
type Statistic string

// The statistics, with their 95% intervals.
const (
	Mean   Statistic = "mean"   // Student's t; the default
	Share  Statistic = "share"  // of a metric that is 0 or 1; Wilson's score interval
	Median Statistic = "median" // for heavy tails; order statistics, from 6 seeds
)

// A View is a figure of an experiment, with its tables and conclusions.
type View struct {
	Kind    Kind   `json:"kind" toml:"kind"`
	Caption string `json:"caption,omitempty" toml:"caption"` // goes before the computed one

	// Metrics, Data and Methods choose among the experiment's, by name. Nil means all.
	Metrics []string `json:"metrics,omitempty" toml:"metrics"`
	Data    []string `json:"data,omitempty" toml:"data"`
	Methods []string `json:"methods,omitempty" toml:"methods"`

	// X is the parameter of a grid on the horizontal axis of a Summary, Trend or Optimum. It
	// defaults to the one with the most values, and XLabel to its name.
	X      string `json:"x,omitempty" toml:"x"`
	XLabel string `json:"x_label,omitempty" toml:"x_label"`

	// Headline names a metric of a view over all seeds, whose finding is to open the report.
	// A study without any gives the first finding of each experiment. The first also gives the figure.
	Headline string `json:"headline,omitempty" toml:"headline"`

	// Seeds is how many replicates a Trace draws. Other views of single fits draw the first.
	Seeds int `json:"seeds,omitempty" toml:"seeds"`

	Published Published `json:"published,omitzero" toml:"published"`
}

// Published are someone else's results, which a view shows beside its own.
type Published struct {
	Source string `json:"source" toml:"source"`

	// Values are by place on the axis: a value of the view's X.
	Values map[string]float64 `json:"values" toml:"values"`
}

// A Kind is a kind of View.
type Kind string

// The views of metrics over all seeds.
const (
	Summary Kind = "summary" // estimates with intervals, and how the methods compare; the default
	Trend   Kind = "trend"   // the same figure, and how each curve moves
	Optimum Kind = "optimum" // the same figure, and where each curve is best
	Spread  Kind = "spread"  // every seed's shortfall from the best value found
	Ranks   Kind = "ranks"   // mean ranks over the data sets, in a critical-difference diagram
	Cost    Kind = "cost"    // estimates against time; the experiment's cells then run one at a time
)

// The views of single fits.
const (
	Trace        Kind = "trace"        // metrics after each iteration
	Weights      Kind = "weights"      // each component's share of the rows after each iteration
	Clusters     Kind = "clusters"     // the rows and the ellipses
	Boundaries   Kind = "boundaries"   // the decision regions
	Posterior    Kind = "posterior"    // the distribution of the number of occupied clusters
	CoClustering Kind = "coclustering" // the probability that two rows share a cluster
)
