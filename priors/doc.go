// Package priors holds the conjugate priors of a Gaussian mixture. Each is usable by
// itself: it can be updated with data, and gives expectations, Kullback-Leibler
// divergences, the evidence, the predictive distribution and samples.
//
// [Dirichlet] and [StickBreaking] are priors on the weights; both implement [Weights].
// [NormalWishart] is the prior on a component's mean and precision, in a full, diagonal or
// spherical [Form], and [Tied] is its posterior when all components share one precision.
// [Hyperprior] learns a NormalWishart from the data.
//
// Matrices are slices: d × d in row-major order, or the d entries of a diagonal.
// Equation numbers refer to Bishop, Pattern Recognition and Machine Learning (2006).
package priors
