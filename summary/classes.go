package summary

import (
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/modelfile"
)

// shownClasses is the most classes for which a square table is printed.
const shownClasses = 20

// Agreement compares the classes in a column, which are the confusion's first labels, with a
// model's clusters.
func Agreement(confusion *compare.Confusion, column string, classes []string, model *modelfile.Model) Summary {
	s := Summary{Header: []string{"class", "cluster", "rows", "ari", "nmi"}}
	ari, nmi := confusion.ARI(), confusion.NMI()
	present, clusters := confusion.Labels()
	for _, class := range present {
		for _, k := range clusters {
			if rows := confusion.At(class, k); rows > 0 {
				s.add(classes[class], k, rows, ari, nmi)
			}
		}
	}
	table := confusion.Text(func(class int) string { return shorten(classes[class]) }, func(k int) string { return shorten(model.ClusterName(k)) })
	s.printf("Agreement with %q: ARI %.4f, NMI %.4f\nRows of each class in each cluster:\n%s\n", column, ari, nmi, strings.TrimRight(table, "\n"))
	return s
}

// Classifier describes a trained classifier.
func Classifier(r *classify.Result) Summary {
	s := Summary{Header: []string{"class", "rows", "prior", "components"}}
	s.printf("Classifier for %d classes, from %s rows of %s\n", len(r.Counts), amount(floats.Sum(r.Counts)), english.Count(len(r.Used()), "column"))
	diagonal := "its diagonal"
	if r.Shrinkage.ByRange {
		diagonal = "the columns' ranges"
	}
	if r.Classes()[0].LowRank != nil {
		s.printf("The covariances are of low rank\n\n")
	} else {
		s.printf("Shared prior: worth %s of the pooled covariance, shrunk %g%% towards %s\n\n",
			english.Count(int(r.Shrinkage.Rows), "row"), 100*r.Shrinkage.Diagonal, diagonal)
	}
	cells := [][]string{s.Header}
	for k, class := range r.Classes() {
		s.add(class.Name, r.Counts[k], class.Prior, class.Model().Len())
		cells = append(cells, []string{shorten(class.Name), amount(r.Counts[k]), formatWeight(class.Prior), strconv.Itoa(class.Model().Len())})
	}
	s.Text += formatTable(cells)
	return s
}

// Validation gives a classifier's accuracy, and which classes were taken for which.
func Validation(v *classify.Validation) Summary {
	s := Summary{Header: []string{"class", "taken_for", "rows", "accuracy", "std_err", "brier"}}
	s.printf("Accuracy %.4f (standard error %.4f) in %d-fold cross-validation\nBrier score %.4f (lower is better)\n\n",
		v.Accuracy, v.StandardError, v.Folds, v.Brier)
	cells := [][]string{{"class", "rows", "correct"}}
	for k, name := range v.Classes {
		counts := v.Confusion.RawRowView(k)
		line := []string{shorten(name), amount(floats.Sum(counts)), formatWeight(counts[k] / floats.Sum(counts))}
		for other, count := range counts {
			if count > 0 {
				s.add(name, v.Classes[other], count, v.Accuracy, v.StandardError, v.Brier)
			}
			line = append(line, amount(count))
		}
		if len(v.Classes) <= shownClasses {
			cells[0] = append(cells[0], "as "+shorten(name))
		} else {
			line = line[:3]
		}
		cells = append(cells, line)
	}
	s.Text += formatTable(cells)
	return s
}
