package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// peerComponents is how many scikit-learn is given to prune.
const peerComponents = 20

var classColumn = regexp.MustCompile(`^class(_\d+)?$`)

func (b *bench) realTables() {
	b.say("Every CSV file in the folder `real`. `auto.Fit` with no settings stands beside `BayesianGaussianMixture` of %d components, "+
		"which gets gaps filled with the median, text as 0 and 1, and diagonal covariances from 200 columns. `gmm fit` with no flags stands "+
		"beside that and `pandas.read_csv`; its time includes starting the process. The ARI is against the column `class`.", peerComponents)
	t := newTable("Table", "Rows × columns", "scikit-learn", "Library", "Command", "Its ARI", "Our ARI")
	var library, command, theirARI, ourARI []float64
	for table := range b.labelledTables("real") {
		name, classes := table.name, table.classes
		rival := b.race(python, "table "+name, "table_fit", textFile, peerComponents)
		ours, clusters := b.automaticFit(table.X, table.Levels)
		whole, withReading := b.command("fit", textFile), rival
		withReading.seconds += rival.value(0)
		library, command = append(library, rival.seconds/ours.seconds), append(command, withReading.seconds/whole.seconds)
		theirARI, ourARI = append(theirARI, agreement(classes, rival.labels())), append(ourARI, agreement(classes, clusters))
		n, d := table.X.Dims()
		t.add(name, fmt.Sprintf("%s × %s", english.Thousands(n), english.Thousands(d)), rival.String(), ours.beside(rival), whole.beside(withReading),
			number("%.2f", theirARI[len(theirARI)-1]), number("%.2f", ourARI[len(ourARI)-1]))
	}
	t.add("**Mean**, geometric for ratios", "", "", times(stat.GeometricMean(library, nil)), times(stat.GeometricMean(command, nil)),
		number("%.3f", stat.Mean(theirARI, nil)), number("%.3f", stat.Mean(ourARI, nil)))
	b.print(t)
}

type labelledTable struct {
	*dataset.Table
	name    string
	classes []string
}

// labelledTables yields the wanted tables in a folder of the data, each while it is saved for the
// children. A folder with no CSV file is a failure.
func (b *bench) labelledTables(folder string) iter.Seq[labelledTable] {
	paths, _ := filepath.Glob(filepath.Join(b.data, folder, "*.csv")) // a bad pattern finds none
	if len(paths) == 0 {
		b.ok(errors.New("the folder `" + folder + "` is missing: give the one that holds it with -data"))
	}
	return func(yield func(labelledTable) bool) {
		for _, path := range paths[:b.size(len(paths), min(1, len(paths)))] {
			name := strings.TrimSuffix(filepath.Base(path), ".csv")
			if !b.wants(name) {
				continue
			}
			classes, err := b.saveUnlabelled(path)
			if !b.ok(err) {
				continue
			}
			table, err := dataset.Read(b.ctx, b.path(textFile), &dataset.Options{TextAsCategories: true})
			if b.ok(err) && !yield(labelledTable{table, name, classes}) {
				return
			}
		}
	}
}

// automaticFit times the default fit of a table, and returns the cluster of each row.
func (b *bench) automaticFit(x *mat.Dense, levels [][]string) (reading, []int) {
	r, result := timed(b, func() (*auto.Result, error) { return auto.Fit(b.ctx, x, nil, &auto.Settings{Levels: levels}) })
	if !r.taken() {
		return r, nil
	}
	return r, b.predicted(result, x).Cluster
}

// predicted labels and scores rows under a fit. A failure gives an empty prediction.
func (b *bench) predicted(result fit.Result, x *mat.Dense) *mixture.Prediction {
	if prediction, err := result.Density().Predict(b.ctx, x); b.ok(err) {
		return prediction
	}
	return new(mixture.Prediction)
}

// saveUnlabelled saves a table for the children without its columns of classes, and returns the first of those.
func (b *bench) saveUnlabelled(path string) (classes []string, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(records) == 0 || !slices.Contains(records[0], "class") {
		return nil, errors.Join(fmt.Errorf("%s is not a table with a column `class`", filepath.Base(path)), err)
	}
	header := records[0]
	kept := slices.DeleteFunc(lists.UpTo(len(header)), func(j int) bool { return classColumn.MatchString(header[j]) })
	for i, record := range records {
		classes, records[i] = append(classes, record[slices.Index(header, "class")]), lists.Pick(record, kept)
	}
	return classes[1:], b.create(textFile, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}

// agreement returns the ARI on the rows that have a class, or NaN if there are no clusters.
func agreement(classes []string, clusters []int) float64 {
	labelled := lists.Where(len(classes), func(i int) bool { return classes[i] != "" })
	ari, err := compare.ARI(lists.Compact(lists.Pick(classes, labelled)), lists.Pick(clusters, labelled))
	if err != nil {
		return math.NaN()
	}
	return ari
}
