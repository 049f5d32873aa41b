// Package dpmm fits a Dirichlet process mixture of Gaussians by the variational method of
// Blei and Jordan (2006). That is package vb with a stick-breaking prior on the weights.
//
// Only q(z) is truncated. Every stick, the last one too, is Beta(1 + Nₖ, α + the counts
// after k), so the bound is one on the infinite model and compares across truncations.
//
// Package dpmm/gibbs samples from the exact posterior of the same model.
package dpmm
