package classify_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/dataset"
)

func Example() {
	ctx := context.Background()
	iris, err := dataset.Read(ctx, "../testdata/iris.csv", &dataset.Options{Label: "species"})
	if err != nil {
		log.Fatal(err)
	}
	validation, err := classify.CrossValidate(ctx, iris.X, iris.Labels, nil, 10, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("over 95% right when held out:", validation.Accuracy > 0.95)

	classifier, err := classify.Fit(ctx, iris.X, iris.Labels, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	flower := mat.NewDense(1, 4, []float64{6.9, math.NaN(), 6.1, 2.3}) // one value is missing
	p, err := classifier.Predict(ctx, flower)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, with probability %.2f\n", classifier.Classes()[p.Class[0]].Name, p.Probabilities.At(0, p.Class[0]))
	// Output:
	// over 95% right when held out: true
	// virginica, with probability 1.00
}
