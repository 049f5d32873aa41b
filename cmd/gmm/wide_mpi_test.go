//go:build mpi

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMPIRanksFitAWideTableAsOneProcessDoes(t *testing.T) {
	args := []string{wideFile(t, 300, 90), "--label", "class"}
	want, _ := fitted(t, args...)
	got, printed := fittedByRanks(t, 3, args...)
	assert.Regexp(t, `(?s)low-rank covariance.*ARI 1\.0000`, printed.stdout)
	assertSameParameters(t, want, got, 1e-8)
}
