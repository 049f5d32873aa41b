package priors_test

import (
	"fmt"
	"log"

	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

func ExampleDirichlet() {
	posterior := priors.Dirichlet{1, 1, 1}.Update([]float64{5, 2, 0})
	fmt.Printf("%.1f\n", posterior.Mean())
	// Output: [0.6 0.3 0.1]
}

func ExampleSticks() {
	weights, remainder := priors.NewSticks(2, 1).Update([]float64{5, 3}).Mean()
	fmt.Printf("%.2f, and %.2f for clusters not yet seen\n", weights, remainder)
	// Output: [0.60 0.32], and 0.08 for clusters not yet seen
}

func ExampleNormalWishart() {
	prior, err := priors.NewNormalWishart(priors.Full, []float64{0}, 1, 2, []float64{1})
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := prior.Update(rows.Moments{Count: 3, Mean: []float64{4}, Scatter: []float64{7}})
	if err != nil {
		log.Fatal(err)
	}
	next := posterior.Predictive()
	fmt.Printf("Student's t at %g, with scale %g and %g degrees of freedom\n", next.Mean, next.Scale, next.Dof)
	// Output: Student's t at [3], with scale [5] and 5 degrees of freedom
}
