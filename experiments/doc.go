// Package experiments runs data × methods × parameter grids × seeds × metrics, and writes a
// report that can be reproduced to the byte.
//
// A [Study] is a list of experiments, written in Go or read from TOML by [Load]. Its data,
// methods and metrics are built in, or are functions of your own. [Run] fits the cells in
// parallel and writes the results, their tables and figures, and conclusions computed from
// them. The built-in studies are in the package studies, and docs/experiments.md lists every
// parameter.
//
// A cell is one method on one draw of one data set. Its seed depends only on the experiment's
// Seed, the name of the data and the number of the replicate. So adding cells changes no other,
// all methods see the same rows, and comparisons between methods and along a grid are paired.
//
// A run reuses the cells that an earlier one left in the folder if their parameters, their
// rows, the kernel and the executable are all the same. A function of your own must therefore
// depend on nothing but its arguments and its code: put the value of a flag in [Params], where
// a change is seen, and not in a closure.
package experiments
