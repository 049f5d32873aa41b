// Package synthetic generates data whose true clusters are known: random mixtures of a
// chosen difficulty and shape, and ordinary data sets on which mixture fitters tend to fail.
//
// The same seed always gives the same data.
package synthetic
