package compare_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func faithful() *mat.Dense {
	table, err := dataset.ReadFiles(context.Background(), []string{"../testdata/faithful.csv"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	return table.X
}

func ExampleSelect() {
	table, err := compare.Select(context.Background(), faithful(), nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d models; BIC picks %v at %.1f\n", len(table.Cells), table.Best, table.Best.BIC)
	fmt.Println("ICL picks", table.Choose(compare.ICL))
	// Output:
	// 126 models; BIC picks EEE, K = 3 at 2314.3
	// ICL picks VVE, K = 2
}

func ExampleLikelihoodRatio() {
	settings := &compare.BootstrapSettings{Replicates: 99}
	settings.Components, settings.Structures = compare.Range(1, 3), []mixture.Structure{mixture.Tied}
	test, err := compare.LikelihoodRatio(context.Background(), faithful(), nil, settings)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range test.Steps {
		fmt.Printf("%d against %d: statistic %.0f, p = %.2f\n", step.Components, step.Components+1, step.Statistic, step.P)
	}
	// Output:
	// 1 against 2: statistic 299, p = 0.01
	// 2 against 3: statistic 28, p = 0.01
}

func ExampleStability() {
	settings := &compare.BootstrapSettings{Replicates: 20}
	settings.Components, settings.Criterion = compare.Range(1, 3), compare.ICL
	wins, err := compare.Stability(context.Background(), faithful(), nil, settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("K = 2 wins in %.0f%% of the resamples\n", 100*wins.Share(2))
	// Output: K = 2 wins in 95% of the resamples
}

func ExampleIntervals() {
	ctx, x := context.Background(), faithful()
	result, err := mle.Fit(ctx, x, nil, &mle.Settings{Components: 2})
	if err != nil {
		log.Fatal(err)
	}
	intervals, err := compare.Intervals(ctx, x, nil, result.Mixture, nil)
	if err != nil {
		log.Fatal(err)
	}
	waiting := intervals.Means[0][1]
	fmt.Printf("mean wait: %.0f minutes, from %.0f to %.0f\n", waiting.Estimate, waiting.Low, waiting.High)
	// Output: mean wait: 80 minutes, from 79 to 81
}
