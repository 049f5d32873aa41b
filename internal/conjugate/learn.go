package conjugate

import (
	"sync"

	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Learning the prior alternates with the conjugate update, at no cost in passes over the
// data, until a round gains less than learningGain nats. The next iteration goes on from there.
const (
	learningRounds = 3
	learningGain   = 0.1

	dearColumns = 32 // with more, a round costs about as much as a pass, so a coarse fit makes one
)

// rivals are posteriors for trying a prior on.
var rivals = sync.Pool{New: func() any { return new(Posterior) }}

// learn raises the evidence of the statistics, times the hyperprior, over q's prior.
func (p *Prior) learn(q *Posterior, statistics []rows.Moments) {
	objective := func(q *Posterior) float64 {
		sum := p.Hyperprior.LogProb(q.Prior)
		for _, factor := range q.Factors {
			sum += factor.LogEvidence(q.Prior)
		}
		return sum
	}
	rival, reached := rivals.Get().(*Posterior), objective(q)
	defer rivals.Put(rival)
	p.reset(rival, statistics)
	try := func(prior priors.NormalWishart) (gain float64) {
		if rival.Prior = prior; p.conjugate(rival, statistics) != nil {
			return 0 // too near singular to compute with, so the prior stays as it is
		}
		next := objective(rival)
		if gain = next - reached; gain > 0 {
			q.Prior, reached = prior, next
			q.Components, rival.Components = rival.Components, q.Components
			q.Factors, rival.Factors = rival.Factors, q.Factors
		}
		return gain
	}
	for range p.rounds {
		gain := try(p.Hyperprior.Improve(q.Prior, q.Factors))
		if p.accelerated {
			q.course.follow(p.Hyperprior, q.Prior, try)
		}
		if !(gain > learningGain) {
			break
		}
	}
}
