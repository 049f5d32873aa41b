// Package rows defines how the estimators see data: as a Source that hands out blocks of
// rows, and as the Moments that summarise any set of them.
//
// Implement Source to fit data that is not in memory. Package dataset does so for files.
package rows
