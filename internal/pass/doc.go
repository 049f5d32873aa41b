// Package pass makes the one pass over the data that every estimator needs. It scores each
// row against a set of components, normalises the scores into responsibilities, and either
// sums them into a Summary or hands them out a Tile at a time.
//
// A pass gives the same bits at any thread count, and for rows in memory or in a source.
// Rows and columns in its errors count from 1. docs/engine.md explains the design.
package pass
