package compare

import (
	"cmp"
	"fmt"
)

// BootstrapSettings control [LikelihoodRatio], [Stability] and [Intervals]. Nil and the zero
// value both mean the defaults.
type BootstrapSettings struct {
	// Settings say which models are fitted, and how.
	Settings

	// Replicates is the number of resamples: 999 by default, but 100 for Stability.
	Replicates int

	// Level is the confidence of an interval, and one less the size of a test; 0.95 by default.
	Level float64

	// Subsample, for Stability alone, is the chance that each row is kept in a resample; 0.8
	// by default. At 1 the rows are drawn with replacement instead.
	Subsample float64
}

// withDefaults returns a checked copy of the fields that are not in Settings.
func (b *BootstrapSettings) withDefaults(replicates int) (BootstrapSettings, error) {
	r := *cmp.Or(b, &BootstrapSettings{})
	r.Replicates, r.Level, r.Subsample = cmp.Or(r.Replicates, replicates), cmp.Or(r.Level, 0.95), cmp.Or(r.Subsample, 0.8)
	switch {
	case r.Replicates < 2 || r.Replicates > MaxReplicates:
		return r, fmt.Errorf("%d replicates: there must be from 2 to %d", r.Replicates, MaxReplicates)
	case !(r.Level > 0 && r.Level < 1):
		return r, fmt.Errorf("the level is %g, but must be between 0 and 1", r.Level)
	case !(r.Subsample >= 0.01 && r.Subsample <= 1):
		return r, fmt.Errorf("the subsample is %g of the rows, but must be from 0.01 to 1", r.Subsample)
	}
	return r, nil
}
