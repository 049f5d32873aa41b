// Package kmeans clusters rows by Lloyd's algorithm from k-means++ seeds. It is the limit of
// EM with the covariance εI as ε falls to zero, and runs on the same engine. Distance is
// Euclidean in the data's own units, so standardise columns whose units differ.
//
// By default the start is improved by those split-and-merge moves that plainly gain, and large
// data are searched on a sample first. Set Without to
// [fit.Textbook] for the published algorithm alone.
package kmeans
