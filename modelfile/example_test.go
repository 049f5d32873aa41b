package modelfile_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
)

func Example() {
	x := mat.NewDense(6, 1, []float64{1, 2, 3, 101, 102, 103})
	result, err := mle.Fit(context.Background(), x, nil, &mle.Settings{Components: 2})
	if err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer // Save and Load do the same with a path
	if err := (modelfile.Model{Result: result, Columns: []string{"height"}}).Write(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := modelfile.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	row := []float64{2.5}
	fmt.Println(loaded.Columns, loaded.Result.(*mle.Result).Parameters, loaded.Density().LogProb(row) == result.Mixture.LogProb(row))
	// Output: [height] 5 true
}

// Four keys make a model, so parameters can come from another tool.
func ExampleRead() {
	model, err := modelfile.Read(strings.NewReader(
		`{"covariance": "diag", "weights": [0.5, 0.5], "means": [[0], [10]], "covariances": [[1], [4]]}`))
	if err != nil {
		log.Fatal(err)
	}
	cluster, probability, _ := model.Density().Label([]float64{4})
	fmt.Printf("cluster %d with probability %.3f\n", cluster, probability)
	// Output: cluster 1 with probability 0.943
}

func ExampleReadPrior() {
	prior, err := modelfile.ReadPrior(strings.NewReader(`{"dof": 5, "scale": [0.1, 30]}`), 2)
	fmt.Println(prior.Dof, prior.Scale, err)

	_, err = modelfile.ReadPrior(strings.NewReader(`{"concentration": 0}`), 2)
	fmt.Println(err)
	// Output:
	// 5 [0.1 30] <nil>
	// "concentration" is 0, but must be positive
}
