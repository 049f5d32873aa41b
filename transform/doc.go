// Package transform holds monotone maps that make a column more nearly Gaussian.
//
// A [Map] acts on one column, and [LogRatios] on a set of shares. Each is a bijection of the
// whole space: beyond edges that lie outside the data, a map goes on as a straight line. So a
// density for y = f(x) gives one for x, p(f(x)) f′(x), whose mass is exactly 1, which is finite
// for a new value outside the usual domain, and which has a mean whenever y has one.
package transform
