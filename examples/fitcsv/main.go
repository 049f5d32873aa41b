// Fitcsv finds the clusters of a table, and prints each row's.
//
//	go run ./examples/fitcsv testdata/faithful.csv
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset"
)

func main() {
	ctx := context.Background()
	table, err := dataset.ReadFiles(ctx, os.Args[1:], nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := auto.Fit(ctx, table.X, nil, nil) // no weights, default settings
	if err != nil {
		log.Fatal(err)
	}
	labels, err := result.Density().Predict(ctx, table.X)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Mixture.Len(), "clusters; the first rows are in", labels.Cluster[:5])
}
