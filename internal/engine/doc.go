// Package engine is the loop that every estimator runs on.
//
// An estimator is a [Rule]: a function from the summary of a pass to the next model. The
// engine does the rest: starts and restarts, iterating and accelerating, stopping, moves
// that change the set of components, sampling large data, tracing and cancelling.
//
// Read it from the inside out: rule.go has the contract, run.go one sequence of iterations,
// search.go the moves between them, race.go the choice among starts, and solve.go a whole fit.
// sweep.go solves many at once, with the same parts.
// Every number that steers them is in tuning.go.
package engine
