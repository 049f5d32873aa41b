package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/gmm/gmm/dataset"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleRead() {
	table, err := dataset.Read(context.Background(), "../testdata/iris.csv", &dataset.Options{Label: "species"})
	check(err)
	fmt.Println(table.Columns)
	fmt.Println(table.X.RawRowView(0), table.Labels[0])
	// Output:
	// [sepal_length sepal_width petal_length petal_width]
	// [5.1 3.5 1.4 0.2] setosa
}

func ExampleReadFrom() {
	text := "town;height;weight\nUlm;1,82;NA\nGraz;1,67;61,5\n"
	table, err := dataset.ReadFrom(context.Background(), strings.NewReader(text), nil)
	check(err)
	fmt.Println(table.X.RawMatrix().Data)
	fmt.Println(strings.Join(table.Notes, "\n"))
	// Output:
	// [1.82 NaN 1.67 61.5]
	// left out the text column "town"
	// 1 missing value in column "weight"
}

// A Source can be given to the FitSource function of any estimator.
func ExampleOpen() {
	src, err := dataset.Open(context.Background(), []string{"../testdata/faithful.csv"}, nil)
	check(err)
	defer func() { check(src.Close()) }()
	n, d := src.Dims()
	last := make([]float64, d)
	check(src.ReadRows(last, n-1))
	fmt.Println(n, last)
	// Output: 272 [4.467 74]
}

func ExampleOpenReader() {
	reader, err := dataset.OpenReader(context.Background(), []string{"../testdata/faithful.csv"}, nil)
	check(err)
	defer func() { check(reader.Close()) }()
	for {
		batch, err := reader.Next(200)
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		fmt.Println(batch.X.Dims())
	}
	// Output:
	// 200 2
	// 72 2
}

func ExampleWriter() {
	w := dataset.NewWriter(os.Stdout)
	w.Header("name", "value")
	w.Text("=1+1")
	w.Float(0.1)
	w.EndRow()
	check(w.Flush())
	// Output:
	// name,value
	// '=1+1,0.1
}

func ExampleFitPCA() {
	table, err := dataset.Read(context.Background(), "../testdata/iris.csv", nil)
	check(err)
	scaler, err := dataset.FitScaler(table.X, nil)
	check(err)
	standardised, err := scaler.Apply(table.X)
	check(err)
	pca, err := dataset.FitPCA(standardised, nil, 2)
	check(err)
	scores, err := pca.Apply(standardised)
	check(err)
	fmt.Printf("explained %.2f, first row %.2f\n", pca.Explained, scores.RawRowView(0))
	// Output: explained [0.73 0.23], first row [-2.26 0.48]
}
