// Package ward clusters rows by agglomeration, to start mixtures from. One tree gives a
// partition for every number of components.
//
// Rows come as a row-major table with d columns. A missing value (NaN) stands at its
// column's mean, and nil weights mean ones. Time is quadratic in the rows, so pass a sample.
package ward
