// Package auto finds the clusters of a table as it comes: skewed, heavy-tailed, clipped, heaped,
// wide or partly categorical. It is variational Bayes with three choices made for you.
//
//  1. Values that are not points, such as piles at a limit and answers heaped on round numbers,
//     are found by tests, so that none makes a cluster of its own.
//  2. Transforms of the columns, and then Student-t components, are taken where they clearly raise
//     the bound on the evidence.
//  3. The components are grouped into clusters, by package grouping.
//
// On Gaussian clusters it takes none of these, and the result is that of package vb.
package auto
