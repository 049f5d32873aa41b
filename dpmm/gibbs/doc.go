// Package gibbs samples from the exact posterior of the Dirichlet process mixture that
// package dpmm approximates.
//
// The weights, means and precisions are integrated out, so the state is a partition of the
// rows. A sweep reassigns each row in turn (algorithm 3 of Neal 2000), proposes splits and
// merges by sequential allocation (Dahl 2003) and, under a Gamma prior, redraws the
// concentration (Escobar and West 1995).
//
// A dpmm fit comes first. It supplies the start, whatever part of the prior is left open,
// and the variance R of each column's rounding error. As in dpmm, a row then has the
// likelihood N(x | μ, Λ⁻¹) exp(-tr(ΛR)/2), so that a cluster of n rows gains the scatter nR.
// That keeps clusters from closing in on one level of a discrete column, and keeps constant
// and collinear columns from favouring any partition without bound.
package gibbs
