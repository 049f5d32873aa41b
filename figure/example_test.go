package figure_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var geyser = must(mixture.New(mixture.Full,
	[]float64{0.64, 0.36},
	[][]float64{{4.3, 80}, {2, 54.5}},
	[][]float64{{0.17, 0.94, 0.94, 36}, {0.07, 0.44, 0.44, 34}}))

func ExampleModel() {
	x, _ := geyser.Sample(300, rand.NewPCG(1, 1))
	x.Set(0, 1, math.NaN())

	f := must(figure.Model(context.Background(), geyser, figure.Data{X: x, Names: []string{"eruption (min)", "wait (min)"}}))
	f.Title = "Old Faithful"
	if err := f.Encode(io.Discard, figure.PDF); err != nil { // or f.Save("geyser.pdf")
		log.Fatal(err)
	}
	fmt.Println(f.Notes[0])
	// Output: Values are missing in 1 row. Where one is needed, a ring stands at its mean given the rest of the row.
}

func ExampleGrid() {
	density := must(figure.Contours(context.Background(), geyser, figure.Data{}, 0, 1))
	regions := must(figure.Boundaries(context.Background(), geyser, figure.Data{}, 0, 1))
	density.Title, regions.Title = "Density", "Decision regions"

	fmt.Println(must(figure.Grid(density, regions)).Encode(io.Discard, figure.SVG))
	// Output: <nil>
}

func ExampleLines() {
	f := must(figure.Lines(figure.Panel{
		X: figure.Axis{Label: "concentration", Log: true},
		Y: figure.Axis{Label: "components"},
		Series: []figure.Series{{
			Name: "vb", X: []float64{0, 0.1, 10}, Y: []float64{3, 3.2, 6},
			Low: []float64{3, 3, 5}, High: []float64{3, 3.5, 7},
		}},
		References: []figure.Reference{{Name: "true K", Y: 3}},
	}))
	fmt.Println(f.Notes[0])
	// Output: Not drawn: 1 point at or below zero on a logarithmic axis.
}

func ExampleTrace() {
	// A result has these as Trace and Moves.
	trace := []float64{-1310, -1290, -1288, -1241, -1240}
	moves := []fit.Move{{Iteration: 3, Kind: fit.Merge, Components: 2}}

	fmt.Println(must(figure.Trace("ELBO", trace, moves)).Encode(io.Discard, figure.SVG))
	// Output: <nil>
}

func ExampleCriteria() {
	k := []float64{1, 2, 3}
	f := must(figure.Criteria("BIC", figure.LowerIsBetter,
		figure.Series{Name: "EEE", X: k, Y: []float64{2608, 2325, 2314}},
		figure.Series{Name: "VVV", X: k, Y: []float64{2608, 2322, math.NaN()}}))
	fmt.Println(f.Notes[0])
	// Output: Not drawn: 1 point without a finite value.
}

func ExampleCoClustering() {
	together := mat.NewSymDense(3, []float64{1, 0.1, 0.9, 0.1, 1, 0.2, 0.9, 0.2, 1})
	fmt.Println(must(figure.CoClustering(together, []int{0, 1, 0})).Encode(io.Discard, figure.SVG))
	// Output: <nil>
}

func ExampleNewEllipses() {
	p := plot.New()
	p.Add(must(figure.NewEllipses(geyser, 0, 1)))
	fmt.Printf("y from %.1f to %.1f\n", p.Y.Min, p.Y.Max)
	// Output: y from 37.0 to 98.0
}
