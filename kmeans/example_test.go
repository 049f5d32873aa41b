package kmeans_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/kmeans"
)

func ExampleFit() {
	x := mat.NewDense(5, 2, []float64{0, 0, 0, 3, 3, 0, 10, 10, 12, 10})
	result, err := kmeans.Fit(context.Background(), x, nil, &kmeans.Settings{Components: 2})
	if err != nil {
		log.Fatal(err)
	}
	_, centres, _ := result.Mixture.Parameters()
	fmt.Printf("centres %.0f, sizes %.0f, inertia %.0f\n", centres, result.Sizes, result.Inertia)
	// Output: centres [[1 1] [11 10]], sizes [3 2], inertia 14
}

func ExampleElbow() {
	x := mat.NewDense(6, 1, []float64{0, 2, 10, 12, 30, 32})
	inertias, err := kmeans.Elbow(context.Background(), x, nil, &kmeans.Settings{Components: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", inertias)
	// Output: [939 106 6 4]
}
