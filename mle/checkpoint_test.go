package mle_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mle"
)

func ExampleFit_checkpoint() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Components: 3, Rows: 500}, 1)
	if err != nil {
		log.Fatal(err)
	}

	settings := &mle.Settings{Components: 3}
	settings.Checkpoint = filepath.Join(folder, "fit.checkpoint")
	settings.Hook = func(fit.Progress) error { return errors.New("out of time") }
	_, err = mle.Fit(context.Background(), data.X, nil, settings)
	fmt.Println(err)

	settings.Hook = nil // the same call goes on from where that one stopped
	result, err := mle.Fit(context.Background(), data.X, nil, settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status)
	// Output:
	// out of time
	// converged
}
