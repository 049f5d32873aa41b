package format

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func checkNumber(t *testing.T, text string) {
	want, _ := strconv.ParseFloat(text, 64)
	got, ok := parseNumber([]byte(text), '.')
	if !ok || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%s: got %v (%v), want %v", text, got, ok, want)
	}
	// With room after it, the digits are read a word at a time.
	if got, end, ok := scanNumber([]byte(text+",12345678"), 0, '.'); ok && (end != len(text) || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("%s in a row: got %v, want %v", text, got, want)
	}
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	for _, text := range []string{
		"0", "-0", "-0.0e5", "1", "0.1", "9007199254740993", "9007199254740992.5", "18446744073709551616", "9999999999999999999",
		"0.99999999999999999", "1.9999999999999999", "4.9e-324", "1.7976931348623157e308", "1e23", "1e-64", "1e64", "1e65", "1e-400",
		"0.000000000000000000000000012345678901234567", "1e18446744073709551617",
	} {
		checkNumber(t, text)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		value := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(120)-60))
		checkNumber(t, strconv.FormatFloat(value, 'e', rng.IntN(22)-1, 64))
		checkNumber(t, strconv.FormatFloat(rng.NormFloat64()*100, 'f', rng.IntN(20), 64))
		checkNumber(t, fmt.Sprintf("%de%d", rng.Uint64()>>rng.IntN(64), rng.IntN(140)-70))

		// As near to halfway between two neighbours as 19 digits come.
		sum := new(big.Float).SetPrec(64).Add(big.NewFloat(value), big.NewFloat(math.Nextafter(value, 0)))
		checkNumber(t, sum.Text('e', 18))
	}
}

func TestWordsAreNotNumbers(t *testing.T) {
	for _, text := range []string{"", "-", ".", "e5", "1e", "1e+", "1.2.3", "1,5", "0x1p2", "1_000", "1 2", "--1", "2020-01-01", "1d3"} {
		_, ok := parseNumber([]byte(text), '.')
		assert.False(t, ok, text)
	}
}
