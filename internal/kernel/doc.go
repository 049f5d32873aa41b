// Package kernel does arithmetic on tiles of rows. It knows no statistics.
//
// A tile is stored as Lines, one for each column, so that a vector lane is a row. A Set
// holds the routines for one instruction set. Each routine has a plain Go twin in twin.go,
// which is its specification; the assembly is written by the programs in gen.
//
// The fastest Set that the processor supports is used, unless the environment variable
// GMM_KERNEL names another: avx512, avx2, neon or go. Sets agree to rounding error, and each
// gives the same bits on every run.
package kernel

//go:generate go run -C gen . -out ../routines_amd64.s -stubs ../routines_amd64.go -pkg kernel
//go:generate go run -C gen ./neon -out ../routines_arm64.s -stubs ../routines_arm64.go
