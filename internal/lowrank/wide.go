package lowrank

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/memory"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
)

// A Width says whether the rows of a table can support full covariances.
type Width int

// The widths.
const (
	Narrow   Width = iota // they can
	Doubtful              // both fits are cheap, so evidence can decide
	Wide                  // they cannot
)

// SlowColumns is the most columns for which the classifier and the sampler take full covariances
// unasked on a wide table. Their priors make up for few rows, but each of their steps costs d³.
const SlowColumns = 512

const (
	// Below fewColumns a covariance is too small to gain much from a low rank.
	fewColumns = 24

	// Above manyColumns a full fit is too slow to try on the chance that it is better.
	manyColumns = 64

	// supportedCovariances is how many covariances must have a row for each of their
	// parameters, for a table of many columns to be narrow.
	supportedCovariances = 4

	// ampleRows for each column leave no doubt between those limits.
	ampleRows = 20
)

// WidthOf returns the width of a table of n rows and d columns.
func WidthOf(n, d int) Width {
	parameters := d * (d + 1) / 2
	switch {
	case d > manyColumns && n < supportedCovariances*parameters:
		return Wide
	case d >= fewColumns && n < min(parameters, ampleRows*d):
		return Doubtful
	}
	return Narrow
}

// Choose returns the width at which to treat the data. That is their own only if the settings
// leave the structure open. The bar, unless empty, names a setting that rules a low rank out.
func Choose(data *pass.Data, structure mixture.Structure, rank, components int, start fit.Start, bar string) (Width, error) {
	asked := strings.EqualFold(string(structure), string(mixture.LowRankStructure)) || structure == "" && rank != 0
	switch {
	case asked && bar != "":
		return Narrow, fmt.Errorf("low-rank covariances are not supported with %s", bar)
	case asked:
		return Wide, nil
	case rank != 0:
		return Narrow, fmt.Errorf("only low-rank covariances have a rank, but the structure is %v", structure)
	case structure != "" || bar != "" || start.Model != nil && !start.Model.Structure().AxisAligned():
		return Narrow, checkMemory(data, structure, components)
	}
	return WidthOf(data.Dims()), nil
}

// checkMemory refuses covariances of d × d that a fit could not hold.
func checkMemory(data *pass.Data, structure mixture.Structure, components int) error {
	const copies, fewestStarted = 40, 6 // of each covariance; the components that a free search begins with
	_, d := data.Dims()
	needed := 8 * copies * float64(cmp.Or(components, fewestStarted)) * float64(d) * float64(d)
	if d <= manyColumns || structure.AxisAligned() || structure.Code() == "" {
		return nil
	}
	if available := memory.Available(); needed > available {
		return fmt.Errorf("%v covariances in %d columns need about %.3g GB of memory, and there are %.3g; use low-rank or diag covariances, or fewer columns",
			structure, d, needed/1e9, available/1e9)
	}
	return nil
}

// HeavyTailed reports whether whole rows differ much in their scale. In many columns that outweighs
// any difference of means, and Gaussian components would sort the rows by it.
func HeavyTailed(some *sample.Rows) bool {
	const ratio = 2.5 // of the ninth decile of the squared lengths to their median: about that of 5 degrees of freedom
	c := newCloud(some)
	precisions, lengths := columnSquares(c.y), make([]float64, some.Len())
	for j, squares := range precisions {
		precisions[j] = 1 / max(squares, 1e-300)
	}
	for i, say := range c.says {
		for j, value := range c.y.Row(i) {
			lengths[i] += value * value * precisions[j]
		}
		lengths[i] /= say * say
	}
	slices.Sort(lengths)
	return lengths[len(lengths)*9/10] > ratio*lengths[len(lengths)/2]
}

// Coordinates returns the rows of x along the principal axes in which a fit found the
// clusters that label them.
// The weights, which may be nil, must be positive. It holds a copy of x, so give it a sample.
func Coordinates(ctx context.Context, x mat.Matrix, weights []float64, labels []int) (*mat.Dense, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	n, _ := data.Dims()
	some, err := sample.Draw(ctx, data, n, 0)
	if err != nil {
		return nil, err
	}
	var best linalg.Rect
	most := -1.0
	for z := range subspaces(some) {
		if shown := explained(z, labels); shown > most {
			best, most = z, shown
		}
		if most > 0.5 { // the clusters make up half an axis
			break
		}
	}
	return mat.NewDense(best.Rows, best.Columns, best.Data), nil
}

// explained returns the share of an axis's squares that lies between the clusters, summed over the axes.
func explained(z linalg.Rect, labels []int) (sum float64) {
	byAxis, groups := z.T(), members(labels)
	for l := range byAxis.Rows {
		axis := byAxis.Row(l)
		squares := max(floats.Dot(axis, axis), math.SmallestNonzeroFloat64)
		for _, group := range groups {
			total := floats.Sum(lists.Pick(axis, group))
			sum += total * total / float64(max(len(group), 1)) / squares
		}
	}
	return sum
}
