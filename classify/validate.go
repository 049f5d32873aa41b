package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// DefaultFolds is the number of folds that zero stands for, unless there are fewer rows.
const DefaultFolds = 10

// A Validation says how well rows were classified when they were held out.
type Validation struct {
	Classes []string
	Folds   int

	// Predicted has each row's class, as an index into Classes. It is -1 for a row of weight zero.
	Predicted []int

	// Confusion counts the rows, by weight: a row for each true class, and a column for each
	// predicted one.
	Confusion *mat.Dense

	Accuracy      float64
	StandardError float64 // of Accuracy, as a binomial share

	// Brier is the mean of Σ (probability - truth)² over the classes. Lower is better.
	Brier float64
}

// CrossValidate deals the rows of each class at random into folds, and classifies each fold
// by a classifier that is trained, from the start, on the others. A weighted row is held out whole.
func CrossValidate(ctx context.Context, x mat.Matrix, labels []string, weights []float64, folds int, settings *Settings) (*Validation, error) {
	s := *cmp.Or(settings, &Settings{})
	set, err := s.check(x, labels, weights)
	if err != nil {
		return nil, err
	}
	n := len(set.class)
	if folds = cmp.Or(folds, min(DefaultFolds, n)); folds < 2 || folds > n {
		return nil, fmt.Errorf("%d folds: there must be from 2 to %d, the number of rows", folds, n)
	}
	fold, names := set.deal(folds, s.Seed), lists.Pick(set.names, set.class)
	probabilities := mat.NewDense(n, len(set.names), nil)
	threads := s.Threads
	s.Threads = 1
	err = parallel.For(ctx, threads, folds, func(_, f int) error {
		held, training := lists.Partition(n, func(i int) bool { return fold[i] == f })
		trained, err := s.fit(ctx, newLabelled(set.x, names, set.weights, training))
		if err != nil {
			return fmt.Errorf("fold %d: %w", f+1, err)
		}
		p, err := trained.Predict(ctx, linalg.PickRows(set.x, held))
		if err != nil {
			return fmt.Errorf("fold %d: %w", f+1, err)
		}
		for k, class := range trained.classes { // a class may be wholly held out
			column, _ := slices.BinarySearch(set.names, class.Name)
			for r, i := range held {
				probabilities.Set(i, column, p.Probabilities.At(r, k))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	v := set.score(probabilities, len(labels))
	v.Folds = folds
	return v, nil
}

// deal returns each row's fold. The folds get equal shares of each class, to within a row.
func (set *labelled) deal(folds int, seed uint64) []int {
	fold, random, dealt := make([]int, len(set.class)), rand.New(rand.NewPCG(seed, 1)), 0
	for _, members := range set.members() {
		for _, m := range random.Perm(len(members)) {
			fold[members[m]] = dealt % folds
			dealt++
		}
	}
	return fold
}

// score compares the probabilities, which it overwrites, with the true classes.
func (set *labelled) score(probabilities *mat.Dense, callerRows int) *Validation {
	k, total := len(set.names), floats.Sum(set.weights)
	v := &Validation{Classes: set.names, Predicted: slices.Repeat([]int{-1}, callerRows), Confusion: mat.NewDense(k, k, nil)}
	for i, class := range set.class {
		row := probabilities.RawRowView(i)
		predicted := floats.MaxIdx(row)
		v.Predicted[set.rows[i]] = predicted
		v.Confusion.RawRowView(class)[predicted] += set.weights[i]
		row[class]--
		v.Brier += set.weights[i] * floats.Dot(row, row) / total
	}
	v.Accuracy = min(1, v.Confusion.Trace()/total)
	v.StandardError = math.Sqrt(v.Accuracy*(1-v.Accuracy)) * floats.Norm(set.weights, 2) / total
	return v
}
