// Package compare chooses between mixtures, says how sure that choice is, and measures how
// well two clusterings or two mixtures agree.
//
// [Select] fits every number of components under every covariance structure, and returns a
// [Table] that any [Criterion] can rank.
//
// [LikelihoodRatio] tests K components against K + 1 by the parametric bootstrap, [Stability]
// counts how often each K wins when the rows are resampled, and [Intervals] gives bootstrap
// intervals for the parameters.
//
// [ARI], [NMI], [Confusion] and [Silhouette] score labelings; [Match] and [KL] compare
// mixtures.
//
// Every result is the same to the bit at any number of threads.
package compare
