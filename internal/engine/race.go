package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// A race picks the best of several starts. Each is iterated until it can be ranked, and only the
// finalists are followed up.
type race struct {
	entrants, finalists int

	begin    func(s *stage, entrant int) (*run, error)
	follow   func(*run) error
	standing func(*run) float64 // by which runs are ranked
}

// winner holds the race. A run whose rule fails is out, and if all do the error is the first one's.
func (s *stage) winner(race race) (*run, error) {
	var leaders []*run
	var failure error
	// heat adds n runs to the leaders, and keeps the best. Those that have met count as one.
	heat := func(n, keep int, next func(s *stage, i int) (*run, error)) error {
		runs, failures := make([]*run, n), make([]error, n)
		err := s.each(n, func(s *stage, i int) error {
			if runs[i], failures[i] = next(s, i); isUpdateError(failures[i]) {
				runs[i] = nil
				return nil
			}
			return failures[i]
		})
		if err != nil {
			return err
		}
		failure = cmp.Or(failure, cmp.Or(failures...))
		leaders = race.bestDistinct(append(leaders, slices.DeleteFunc(runs, func(r *run) bool { return r == nil })...), keep)
		return nil
	}

	// Only the finalists so far are kept, so that memory does not grow with the entrants.
	for first := 0; first < race.entrants; first += startBatch {
		begin := func(s *stage, i int) (*run, error) { return race.begin(s, first+i) }
		if err := heat(min(startBatch, race.entrants-first), race.finalists, begin); err != nil {
			return nil, err
		}
	}
	finalists := leaders
	leaders = nil
	err := heat(len(finalists), 1, func(s *stage, i int) (*run, error) {
		finalists[i].stage = s
		return finalists[i], race.follow(finalists[i])
	})
	if err != nil || len(leaders) == 0 {
		return nil, cmp.Or(err, failure)
	}
	leaders[0].stage = s
	return leaders[0], nil
}

// bestDistinct returns the n runs of highest standing, counting those within a margin of the
// one before as the same. It discards the rest.
func (race race) bestDistinct(runs []*run, n int) (best []*run) {
	standings := make([]float64, len(runs))
	for i, r := range runs {
		standings[i] = race.standing(r)
	}
	before := math.Inf(1)
	for _, i := range lists.Descending(standings) {
		if len(best) < n && before-standings[i] >= runs[i].margin() {
			best = append(best, runs[i])
		} else {
			runs[i].discard()
		}
		before = standings[i]
	}
	return best
}
