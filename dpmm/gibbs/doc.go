// Package gibbs samples from the exact posterior of the Dirichlet process mixture that
// package dpmm approximates, or of a Pitman-Yor or finite mixture.
//
// The weights, means and precisions are integrated out, so the state is a partition of the
// rows, with the hyperparameters. A sweep proposes splits and merges (Dahl 2003; Jain and Neal
// 2004) and jumps between groups of clusters that the chains have seen, reassigns each row in turn
// (algorithm 3 of Neal 2000), and draws the prior's parameters under a [priors.Hierarchy]. Several
// chains begin far apart, and run until they agree.
//
// A dpmm fit comes first. It supplies a start, and the variance R of each column's rounding
// error. As in dpmm, a row then has the likelihood N(x | μ, Λ⁻¹) exp(-tr(ΛR)/2), so that a cluster
// of n rows gains the scatter nR. That keeps clusters from closing in on one level of a discrete
// column, and keeps constant and collinear columns from favouring any partition without bound.
//
// [Evidence] uses the same steps to estimate the log evidence that a variational fit bounds.
package gibbs
