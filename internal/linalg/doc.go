// Package linalg holds the dense algebra that runs once per component and iteration.
//
// A matrix is a []float64: d × d in row-major order, or just its d diagonal entries.
// The two forms are told apart by length. Working on slices keeps a 2 × 2 factorisation
// at tens of nanoseconds, and nothing here estimates a condition number, so the units of
// a column never matter.
package linalg
