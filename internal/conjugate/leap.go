package conjugate

import (
	"slices"

	"github.com/gmm/gmm/internal/squarem"
	"github.com/gmm/gmm/priors"
)

// A course is how the prior has lately been learned. It is carried from one iteration to the
// next, since with few rows to a column the prior creeps long after the assignments are settled.
type course struct {
	path  []priors.NormalWishart // the latest priors, each one round from the one before
	reach squarem.Reach
}

// follow notes the prior after a round, and after every third tries a leap.
func (c *course) follow(h priors.Hyperprior, prior priors.NormalWishart, try func(priors.NormalWishart) (gain float64)) {
	if c.path = append(slices.Clip(c.path), prior); len(c.path) < 3 {
		return
	}
	if ahead, length := h.LeapLength([3]priors.NormalWishart(c.path), c.reach.Limit()); length > 0 {
		c.reach.Judge(length, try(ahead) > 0)
	}
	c.path = nil
}
