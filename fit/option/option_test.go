package option_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit/option"
)

type settings struct {
	On          bool
	Rank, Burn  int
	Size, Slack float64
	Family      string
	Words       []string
	Labels      []int
	Path        string
}

func (s *settings) options() []option.Option {
	return []option.Option{
		option.Switch(&s.On, "on", ""), option.Count(&s.Rank, "rank", 9, ""), option.CountOrZero(&s.Burn, "burn-in", 9, -1, ""),
		option.Positive(&s.Size, "size", ""), option.Amount(&s.Slack, "slack", -1, ""), option.Choice(&s.Family, "family", "", "gaussian", "t"),
		option.List(&s.Words, "words", ""), option.Opaque(&s.Labels, "labels"), option.Text(&s.Path, "path", "").NotSaved(),
	}
}

func TestRecordedSettingsComeBack(t *testing.T) {
	assert.Empty(t, option.Record(new(settings).options()))
	given := settings{On: true, Rank: 3, Burn: -1, Size: 1.0 / 3, Slack: -1, Family: "t", Words: []string{"a", "b"}, Labels: []int{1}, Path: "x"}
	values := option.Record(given.options())
	assert.Equal(t, option.Values{
		"on": "true", "rank": "3", "burn_in": "0", "size": "0.3333333333333333", "slack": "0", "family": "t", "words": "a,b", "labels": "true",
	}, values)

	var restored settings
	require.NoError(t, values.Restore(restored.options()))
	given.Labels, given.Path = nil, ""
	assert.Equal(t, given, restored)
	assert.ErrorContains(t, option.Values{"later": "1"}.Restore(restored.options()), `"later"`)
}

func TestValuesAreChecked(t *testing.T) {
	for want, s := range map[string]settings{
		"rank: 10 is past the limit of 9":             {Rank: 10},
		"rank is -2, but must be positive":            {Rank: -2},
		"size is -1, but must be positive":            {Size: -1},
		"slack is -2, but must be 0 or more":          {Slack: -2},
		"family is u, but must be one of gaussian, t": {Family: "u"},
	} {
		err := option.Check(s.options()...)
		assert.EqualError(t, err, want)
		assert.ErrorAs(t, err, new(*option.Error))
	}
}
