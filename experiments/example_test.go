package experiments_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mle"
)

func ExampleRun() {
	dir, err := os.MkdirTemp("", "report")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	study := experiments.Study{Experiments: []experiments.Experiment{{
		Seeds:   1,
		Data:    []experiments.Data{{Params: experiments.Params{"generator": "faithful"}}},
		Methods: []experiments.Method{{Params: experiments.Params{"method": "mle"}, Grid: experiments.Grid{"k": {1, 2}}}},
		Metrics: experiments.Metrics("bic"),
	}}}
	results, err := experiments.Run(context.Background(), dir, nil, study)
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range results.Cells {
		fmt.Printf("K = %v: BIC %.1f\n", cell.MethodPoint["k"], cell.Values["bic"])
	}
	// Output:
	// K = 1: BIC 2607.6
	// K = 2: BIC 2322.2
}

// A generator, a method and a metric of your own stand beside the built-in ones.
func Example_yourOwn() {
	twoGroups := experiments.Data{
		Name: "two groups", Grid: experiments.Grid{"gap": {10.0, 20.0}},
		Generate: func(_ context.Context, params experiments.Params, seed uint64) (*experiments.Sample, error) {
			random := rand.New(rand.NewPCG(seed, 0))
			sample := &experiments.Sample{X: mat.NewDense(2000, 1, nil), Components: 2}
			for i := range 2000 {
				sample.Labels = append(sample.Labels, i%2)
				sample.X.Set(i, 0, float64(i%2)*params["gap"].(float64)+random.NormFloat64())
			}
			return sample, nil
		},
	}
	tied := experiments.Method{
		Name: "tied EM",
		Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
			return mle.Fit(ctx, task.X, task.Weights, &mle.Settings{Components: 2, Covariance: "tied", Control: task.Control})
		},
	}
	span := experiments.Metric{
		Name: "span", Label: "Distance between the means",
		Measure: func(_ context.Context, trial *experiments.Trial) (float64, error) {
			m := trial.Result.Common().Mixture
			a, b := m.ComponentMean(0)[0], m.ComponentMean(1)[0]
			return max(a, b) - min(a, b), nil
		},
	}

	dir, err := os.MkdirTemp("", "report")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	results, err := experiments.Run(context.Background(), dir, nil, experiments.Study{Experiments: []experiments.Experiment{{
		Seeds: 1, Data: []experiments.Data{twoGroups}, Methods: []experiments.Method{tied},
		Metrics: append(experiments.Metrics("ari"), span),
	}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range results.Cells {
		fmt.Printf("gap %v: ARI %.2f, span %.0f\n", cell.DataPoint["gap"], cell.Values["ari"], cell.Values["span"])
	}
	// Output:
	// gap 10: ARI 1.00, span 10
	// gap 20: ARI 1.00, span 20
}

func ExampleParse() {
	_, err := experiments.Parse([]byte(`
[[experiment]]
sedes = 20`))
	fmt.Println(err)
	// Output: line 3: unknown key "experiment.sedes": choose from name, title, about, seeds, seed, data, methods, metrics, baseline, views
}
