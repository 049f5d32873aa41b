package summary

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMeansShowTheDigitsThatMatter(t *testing.T) {
	assert.Equal(t, []string{"1000000000.12 ±  1.50", "-3.00 ± 20.00"}, formatMeans([]float64{1e9 + 0.123, -3}, []float64{1.5, 20}, []float64{1.5, 20}))
	assert.Equal(t, []string{"1.2346e-07 ± 2.5e-09"}, formatMeans([]float64{1.23456e-7}, []float64{2.5e-9}, []float64{2.5e-9}))
	assert.Equal(t, "a\ufffd[2Jb", shorten("a\x1b[2Jb"))
}
