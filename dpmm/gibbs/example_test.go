package gibbs_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/dpmm/gibbs"
)

func ExampleFit() {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Components: 3, Rows: 300, Separation: 8}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := gibbs.Fit(context.Background(), data.X, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("clusters that most samples agree on:", result.Mixture.Len())
	fmt.Println("P(K = 2):", result.ClusterCounts[2])

	a, b := slices.Index(data.Labels, 0), slices.Index(data.Labels, 1)
	fmt.Printf("P(two rows from different clusters are together): %.1f\n", result.Together(a, b))
	// Output:
	// clusters that most samples agree on: 3
	// P(K = 2): 0
	// P(two rows from different clusters are together): 0.0
}
