package engine

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
)

func TestARaceFollowsUpTheBestDistinctRunsThatDoNotFail(t *testing.T) {
	p := &Problem{Data: pass.FromRows([]float64{0}, 1, nil, nil), Profile: &profile.Profile{RowWeight: 1}, Exact: true}
	s, standings := p.wholeStage(t.Context()), make([]float64, startBatch+3)
	standings[1], standings[2], standings[3], standings[4], standings[startBatch+1] = 9, 5, 5-exactMargin/2, 3, 7
	var followed []int
	r := race{
		entrants: len(standings), finalists: 3, standing: func(r *run) float64 { return standings[r.id] },
		begin: func(s *stage, id int) (*run, error) {
			if id == 1 {
				return nil, updateError{errors.New("at the start")}
			}
			return &run{stage: s, id: id}, nil
		},
		follow: func(r *run) error {
			if followed = append(followed, r.id); r.id > startBatch {
				return updateError{errors.New("in the final")}
			}
			return nil
		},
	}
	best, err := s.winner(r)
	require.NoError(t, err)
	assert.Equal(t, []int{startBatch + 1, 2, 4}, followed)
	assert.Equal(t, 2, best.id)

	r.follow = func(*run) error { return errors.New("not the rule's") }
	_, err = s.winner(r)
	require.EqualError(t, err, "not the rule's")

	r.begin = func(_ *stage, id int) (*run, error) { return nil, updateError{fmt.Errorf("start %d", id)} }
	_, err = s.winner(r)
	require.EqualError(t, err, "start 0")
}
