package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Divergence is a Monte Carlo estimate. Near zero, chance can make it negative.
type Divergence struct {
	Nats          float64
	StandardError float64
}

// KLSettings control KL. The zero value is valid.
type KLSettings struct {
	Samples int // rows to draw; 0 means 100,000
	Seed    uint64
}

// KL estimates the Kullback-Leibler divergence of q from p, which has no closed form for
// mixtures, as the mean of log p(x) - log q(x) over rows drawn from p.
func KL(ctx context.Context, p, q mixture.Density, settings *KLSettings) (Divergence, error) {
	settings = cmp.Or(settings, &KLSettings{})
	samples := settings.Samples
	switch {
	case p == nil || q == nil:
		return Divergence{}, errors.New("two densities are needed")
	case p.Dim() != q.Dim():
		return Divergence{}, fmt.Errorf("the densities have %d and %d columns", p.Dim(), q.Dim())
	case samples == 0:
		samples = 100_000
	case samples < 2:
		return Divergence{}, fmt.Errorf("KLSettings.Samples is %d: a standard error needs at least 2", samples)
	}

	const valuesAtOnce = 1 << 18
	batch := max(256, valuesAtOnce/p.Dim())
	source := rand.NewPCG(settings.Seed, 0)
	ratios, ratio := rows.MomentsOf([]float64{0}, 0, true), rows.MomentsOf([]float64{0}, 1, true)
	for left := samples; left > 0; left -= batch {
		x, _ := p.Sample(min(left, batch), source)
		underP, err := p.Predict(ctx, x)
		if err != nil {
			return Divergence{}, err
		}
		underQ, err := q.Predict(ctx, x)
		if err != nil {
			return Divergence{}, err
		}
		for i, logP := range underP.LogDensity {
			if ratio.Mean[0] = logP - underQ.LogDensity[i]; math.IsInf(ratio.Mean[0], 1) {
				return Divergence{Nats: math.Inf(1)}, nil
			}
			ratios.Add(ratio, 1)
		}
	}
	n := float64(samples)
	return Divergence{Nats: ratios.Mean[0], StandardError: math.Sqrt(ratios.Scatter[0] / (n * (n - 1)))}, nil
}
