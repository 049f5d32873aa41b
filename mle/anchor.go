package mle

import (
	"context"
	"errors"
	"slices"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// anchored reports whether the components have identities, from labelled rows or fixed parameters.
func (s *Settings) anchored() bool { return s.Labels != nil || s.Fixed.any() }

// anchor confines the labelled rows, and starts each component at its fixed mean or at the
// mean of its labelled rows.
func (s *Settings) anchor(ctx context.Context, p *engine.Problem) (err error) {
	p.Anchors = make([][]float64, s.Components)
	if s.Labels != nil {
		if err := s.anchorAtLabels(ctx, p); err != nil {
			return err
		}
	}
	for k, mean := range s.Fixed.Means {
		p.Anchors[k] = mean
	}
	return nil
}

func (s *Settings) anchorAtLabels(ctx context.Context, p *engine.Problem) (err error) {
	if s.Start.Labels != nil {
		return errors.New("labelled rows cannot be combined with a start from labels")
	}
	// The unlabelled rows form one more group, which is then ignored.
	groups := slices.Clone(s.Labels)
	for row, label := range groups {
		if label < -1 || label >= s.Components {
			return rows.Errorf("%v has the label %d, but labels run from 0 to %d, with -1 for none", rows.Row(row), label, s.Components-1)
		}
		if label == -1 {
			groups[row] = s.Components
		}
	}
	grouped, err := p.Data.WithLabels(groups)
	if err != nil {
		return err
	}
	scorer := &pass.Scorer{Components: slices.Repeat([]pass.Component{p.Profile.Independent()}, s.Components+1)}
	summary, err := grouped.Summarize(ctx, scorer, pass.Request{Diagonal: true, Threads: s.Threads})
	if err != nil {
		return err
	}
	for k, m := range summary.Moments[:s.Components] {
		if m.Count > 0 {
			p.Anchors[k] = m.Mean
		}
	}
	p.Data, err = p.Data.WithLabels(s.Labels)
	return err
}
