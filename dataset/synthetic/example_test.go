package synthetic_test

import (
	"fmt"
	"log"

	"github.com/gmm/gmm/dataset/synthetic"
)

func ExampleGaussians() {
	sample, err := synthetic.Gaussians(synthetic.Design{Columns: 4, Components: 3, Rows: 600, Separation: 4}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sample.X.Dims())
	// Output: 600 4
}

func ExampleHardCases() {
	for _, c := range synthetic.HardCases(1)[:2] {
		fmt.Printf("%s (K = %d): %s\n", c.Name, c.K, c.About)
	}
	// Output:
	// control (K = 3): three distinct clusters in four columns
	// scale_tiny (K = 3): every value multiplied by 1e-6
}
