package gibbs

import (
	"cmp"
	"context"

	"github.com/gmm/gmm/internal/parallel"
)

// The length of a run that is left to the sampler.
const (
	firstSweeps = 250    // before the first look, and fewer past 10,000 rows
	mostSweeps  = 50_000 // which keeps the record small

	// mostWork is the limit on a chain's sweeps times the cost of one.
	mostWork = 8e9
)

// run makes the sweeps, in rounds that each add half again, and records them in r.
func (s *Settings) run(ctx context.Context, walks []*walk, p plan, r *Result) error {
	for sweeps := s.Sweeps; ; {
		r.BurnIn = max(0, cmp.Or(s.BurnIn, sweeps/5))
		if err := s.round(ctx, walks, p, r.BurnIn, sweeps); err != nil {
			return err
		}
		var cost float64
		r.Chains = r.Chains[:0]
		for _, w := range walks {
			r.Chains, cost = append(r.Chains, w.Chain), cost+w.sweepCost()/float64(len(walks))
		}
		r.Diagnostics = diagnose(r.Chains, r.BurnIn)
		limit := cmp.Or(s.SweepLimit, int(min(mostSweeps, mostWork/cost)))
		if r.Diagnostics.shortfall() == "" || sweeps >= limit {
			return nil
		}
		sweeps = min(limit, sweeps+(sweeps+1)/2)
	}
}

// round brings the chains to that many sweeps after the burn-in.
func (s *Settings) round(ctx context.Context, walks []*walk, p plan, burnIn, sweeps int) error {
	schedules := make([]schedule, len(walks))
	for number, w := range walks {
		schedules[number] = schedule{burnIn, sweeps, (s.Samples + len(walks) - 1 - number) / len(walks)}
		w.reschedule(schedules[number])
	}
	for done := len(walks[0].Clusters); done < burnIn+sweeps; done = len(walks[0].Clusters) {
		if p.moves && (done == 0 || done == legEnd(done-1)) {
			exchange(walks)
		}
		err := parallel.For(ctx, s.Threads, len(walks), func(_, number int) error {
			p := p
			p.after = func(w *walk) (err error) {
				if p.moves {
					err = w.note()
				}
				if err == nil && number == 0 && s.Hook != nil {
					err = s.Hook(w.progress(s.Covariance))
				}
				return err
			}
			return walks[number].advance(ctx, p, schedules[number], min(legEnd(done), burnIn+sweeps))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sweepCost returns roughly the arithmetic of a sweep.
func (c *chain) sweepCost() float64 {
	return float64(c.n) * float64(len(c.clusters)+20) * float64(len(c.scale)+40) / 8
}
