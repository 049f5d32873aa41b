// Package mixture holds fitted mixtures and what can be asked of them.
//
// A [Mixture] is a weighted sum of Gaussians, with an optional uniform [Noise] component.
// A [Predictive] is the mixture of Student-t densities that a Bayesian fit predicts new
// rows with. Both are a [Density]: they score and label rows, and draw new ones.
//
// A [Composite] builds on either: it has transformed columns, piles, categories, and clusters
// of several components, and is a Density in the data's own units.
//
// A Mixture or a Composite also has marginals and conditionals, regresses some columns on the
// others, and fills in missing values.
//
// [Calibrate] turns any Density into an anomaly detector with a chosen false alarm rate.
//
// NaN in a row marks a missing value, which is integrated out. Models are immutable and
// safe for concurrent use.
package mixture
