package pass

import (
	"sync"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A Summary is what an update needs to know about the rows.
type Summary struct {
	// Moments has an entry for each component, of the rows weighted by responsibility.
	// Where Count is 0, Mean is the component's and Scatter is zero.
	Moments []rows.Moments

	Noise         float64 // the weight taken by noise
	LogNormalizer float64 // Σ w log Σₖ exp(score)
	LogMax        float64 // Σ w log maxₖ r, on request
	Entropy       float64 // -Σ w r log r, on request

	values []float64 // the memory of Moments, if it is the summary's own
}

var summaries = sync.Pool{New: func() any { return new(Summary) }}

// NewSummary returns a summary of no rows, whose moments have the shape of like.
func NewSummary(components int, like rows.Moments) *Summary {
	d, size, further := len(like.Mean), len(like.Scatter), len(like.Sums)
	s := blankSummary(components, components*(d+size+further))
	for k := range s.Moments {
		own := s.values[k*(d+size+further):]
		s.Moments[k] = rows.Moments{Mean: own[:d:d], Scatter: own[d:][:size:size]}
		if further > 0 {
			s.Moments[k].Sums = own[d+size:][:further:further]
		}
	}
	return s
}

// blankSummary returns a summary with that many zero values, and moments that are yet to be set.
func blankSummary(components, values int) *Summary {
	s := summaries.Get().(*Summary)
	s.Moments, s.values = lists.Resize(s.Moments, components), lists.Resize(s.values, values)
	s.Noise, s.LogNormalizer, s.LogMax, s.Entropy = 0, 0, 0, 0
	clear(s.values)
	return s
}

// Release lets a later summary have the memory of s, of which no part may be used again. It
// is optional, and does nothing to a summary that this package did not make.
func (s *Summary) Release() {
	if s != nil && s.values != nil {
		summaries.Put(s)
	}
}
