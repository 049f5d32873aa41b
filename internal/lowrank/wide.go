package lowrank

import (
	"cmp"
	"fmt"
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

// TooWideForFull reports whether the classifier and the sampler take no full covariances unasked.
// On a wide table their priors make up for few rows, but each of their steps costs d³.
func TooWideForFull(n, d int) bool {
	const slowColumns = 512
	return d > slowColumns && WidthOf(n, d) == Wide
}

const (
	// Below fewColumns a covariance is too small to gain much from a low rank.
	fewColumns = 24

	// Above manyColumns a full fit is too slow to try on the chance that it is better.
	manyColumns = 64

	// supportedCovariances is how many covariances must have a row for each of their
	// parameters, for a table of many columns to be narrow.
	supportedCovariances = 4
)

// WidthOf returns the width of a table of n rows and d columns.
func WidthOf(n, d int) Width {
	parameters := d * (d + 1) / 2
	switch {
	case d > manyColumns && n < supportedCovariances*parameters:
		return Wide
	case d >= fewColumns && n < parameters:
		return Doubtful
	}
	return Narrow
}

// Load checks the rows of x for a fit with the given structure, which may be empty. Where that is
// sure or likely to be of low rank, it makes no copy of them.
func Load(x mat.Matrix, weights []float64, structure mixture.Structure, rank int) (*pass.Data, error) {
	if dense, ok := x.(*mat.Dense); ok && dense != nil && (isAsked(structure, rank) || structure == "" && WidthOf(x.Dims()) == Wide) {
		return pass.View(x, weights)
	}
	return pass.Load(x, weights)
}

func isAsked(structure mixture.Structure, rank int) bool {
	return strings.EqualFold(string(structure), string(mixture.LowRankStructure)) || structure == "" && rank != 0
}

// Choose returns the width at which to treat the data. That is their own only if the settings
// leave the structure open. The bar, unless empty, names a setting that rules a low rank out.
func Choose(data *pass.Data, structure mixture.Structure, rank, components int, start fit.Start, bar string) (Width, error) {
	n, d := data.Dims()
	switch asked := isAsked(structure, rank); {
	case asked && bar != "":
		return Narrow, fmt.Errorf("low-rank covariances are not supported with %s", bar)
	case asked:
		return Wide, nil
	case rank != 0:
		return Narrow, fmt.Errorf("only low-rank covariances have a rank, but the structure is %v", structure)
	case structure == "" && bar != "" && start.Model == nil && n <= d && TooWideForFull(n, d):
		return Narrow, fmt.Errorf("%d rows are too few for full covariances in %d columns, and low-rank ones are not supported with %s; ask for diag", n, d, bar)
	case structure != "" || bar != "" || start.Model != nil && !start.Model.Structure().AxisAligned():
		return Narrow, checkMemory(data, structure, components)
	}
	return WidthOf(n, d), nil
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

// HeavyTailed reports whether the chosen rows differ much in their scale. In many columns that outweighs
// any difference of means, and Gaussian components would sort the rows by it.
func HeavyTailed(some *sample.Rows, chosen []int) bool {
	const ratio = 2.5 // of the ninth decile of the squared lengths to their median: about that of 5 degrees of freedom
	even := *some
	even.Weights = slices.Repeat([]float64{1}, some.Len())
	g := newGroup(&even, chosen)
	precisions, lengths, y, scaled := g.squares, make([]float64, len(chosen)), make([]float64, some.D), make([]float64, some.D)
	for j, squares := range precisions {
		precisions[j] = 1 / max(squares, 1e-300)
	}
	for a, i := range chosen {
		g.deviation(y, &even, i)
		clear(scaled)
		linalg.AddProducts(scaled, 1, y, precisions)
		lengths[a] = floats.Dot(scaled, y)
	}
	slices.Sort(lengths)
	return lengths[len(lengths)*9/10] > ratio*lengths[len(lengths)/2]
}

// Coordinates returns the chosen rows along the discriminants of a density's components, or nil if their
// means are all alike. A missing value is taken to be at the centre.
func Coordinates(density *mixture.LowRank, some *sample.Rows, chosen []int, threads int) mat.Matrix {
	pool := NewPool(density)
	axes := pool.InDataUnits(pool.Discriminants(lists.UpTo(density.Len())))
	if axes.Rows == 0 {
		return nil
	}
	x := linalg.Rect{Data: some.Filled(pool.Centre).X, Rows: some.Len(), Columns: some.D}
	z := linalg.RowProducts{X: x, Threads: threads}.Along(axes)
	return linalg.PickRows(mat.NewDense(z.Rows, z.Columns, z.Data), chosen)
}
