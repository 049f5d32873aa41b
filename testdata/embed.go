// Package testdata builds the public data sets of this folder into a program.
package testdata

import "embed"

// Files holds faithful.csv, iris.csv and wine.csv.
//
//go:embed *.csv
var Files embed.FS
