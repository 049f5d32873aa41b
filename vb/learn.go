package vb

import (
	"slices"
	"sync"

	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Learning the prior alternates with the conjugate update, at no cost in passes over the
// data, until a round gains less than learningGain nats. The next iteration goes on from there.
const (
	learningRounds = 3
	learningGain   = 0.1
)

// A course is how the prior has lately been learned. It is carried from one iteration to the
// next, since with few rows to a column the prior creeps long after the assignments are settled.
type course struct {
	path    []priors.NormalWishart // the latest priors, each one round from the one before
	longest float64                // the limit on a leap's length; it grows while leaps succeed
}

// rivals are drafts for trying a prior on.
var rivals = sync.Pool{New: func() any { return new(draft) }}

// learn raises the evidence of the statistics, times the hyperprior, over q's prior.
func (r *rule) learn(q *draft, statistics []rows.Moments) {
	objective := func(q *draft) float64 {
		sum := r.hyperprior.LogProb(q.Prior)
		for _, factor := range q.factors {
			sum += factor.LogEvidence(q.Prior)
		}
		return sum
	}
	rival, reached := rivals.Get().(*draft), objective(q)
	defer rivals.Put(rival)
	rival.reset(r, statistics)
	try := func(prior priors.NormalWishart) (gain float64) {
		if rival.Prior = prior; r.conjugate(rival, statistics) != nil {
			return 0 // too near singular to compute with, so the prior stays as it is
		}
		next := objective(rival)
		if gain = next - reached; gain > 0 {
			q.Prior, reached = prior, next
			q.Components, rival.Components = rival.Components, q.Components
			q.factors, rival.factors = rival.factors, q.factors
		}
		return gain
	}
	for range learningRounds {
		gain := try(r.hyperprior.Improve(q.Prior, q.factors))
		if r.accelerated {
			q.course.follow(r.hyperprior, q.Prior, try)
		}
		if !(gain > learningGain) {
			break
		}
	}
}

// follow notes the prior after a round, and after every third tries a leap.
func (c *course) follow(h priors.Hyperprior, prior priors.NormalWishart, try func(priors.NormalWishart) (gain float64)) {
	if c.path = append(slices.Clip(c.path), prior); len(c.path) < 3 {
		return
	}
	c.longest = max(c.longest, 4)
	if ahead, ok := h.Leap([3]priors.NormalWishart(c.path), c.longest); ok && try(ahead) > 0 {
		c.longest = min(4*c.longest, 4096)
	} else if ok {
		c.longest /= 4
	}
	c.path = nil
}
