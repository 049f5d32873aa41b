package format

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// scanNumber reads the decimal number that begins at data[i], and returns where it ends.
// The value is correctly rounded. It declines the rare number that it cannot round with 64
// bits, and anything unusual; parseNumber takes those.
func scanNumber(data []byte, i int, point byte) (value float64, end int, ok bool) {
	if i >= len(data) {
		return 0, i, false
	}
	var sign uint64
	if data[i] == '-' {
		sign = 1
	}
	i += int(sign)

	start := i
	mantissa, i := scanDigits(data, i, 0)
	digits, exponent := i-start, 0
	if i < len(data) && data[i] == point {
		i++
		fraction := i
		mantissa, i = scanDigits(data, i, mantissa)
		exponent = fraction - i
		digits -= exponent
	}
	if digits == 0 || digits > 19 && significantDigits(data[start:i], point) > 19 {
		return 0, i, false
	}
	if i < len(data) && data[i]|0x20 == 'e' {
		var power int
		if power, i, ok = scanExponent(data, i+1); !ok {
			return 0, i, false
		}
		exponent += power
	}
	if mantissa < 1<<53 && uint(-exponent) < uint(len(smallPowersOfTen)) { // both exact, so rounded once
		value, ok = float64(int64(mantissa))/smallPowersOfTen[-exponent], true
	} else {
		value, ok = nearestFloat(mantissa, exponent)
	}
	return math.Float64frombits(math.Float64bits(value) | sign<<63), i, ok
}

var smallPowersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// scanDigits appends a run of digits to mantissa, and returns where it ends.
func scanDigits(data []byte, i int, mantissa uint64) (uint64, int) {
	for ; i < len(data) && data[i]-'0' <= 9; i++ {
		mantissa = 10*mantissa + uint64(data[i]-'0')
	}
	return mantissa, i
}

// significantDigits is at least the number of digits after the leading zeros.
func significantDigits(number []byte, point byte) int {
	for len(number) > 0 && (number[0] == '0' || number[0] == point) {
		number = number[1:]
	}
	return len(number)
}

func scanExponent(data []byte, i int) (power, end int, ok bool) {
	sign := 1
	if i < len(data) && (data[i] == '-' || data[i] == '+') {
		sign = ',' - int(data[i]) // the comma lies between plus and minus
		i++
	}
	digits, end := scanDigits(data, i, 0)
	return sign * int(digits), end, end > i && end <= i+4
}

// maxPower bounds the table of powers; strconv reads numbers beyond it.
const maxPower = 64

// powersOfTen[q+maxPower] is 10^q as top × 2^exponent, with top cut to its leading 64 bits.
var powersOfTen = func() (table [2*maxPower + 1]struct {
	top      uint64
	exponent int
}) {
	one, ten, power := big.NewFloat(1), big.NewFloat(10), big.NewFloat(1).SetPrec(4*maxPower)
	for q := range maxPower + 1 {
		for i, ratio := range map[int][2]*big.Float{maxPower + q: {power, one}, maxPower - q: {one, power}} {
			cut := new(big.Float).SetPrec(64).SetMode(big.ToZero).Quo(ratio[0], ratio[1])
			table[i].exponent = cut.MantExp(cut) - 64
			table[i].top, _ = cut.SetMantExp(cut, 64).Uint64()
		}
		power.Mul(power, ten)
	}
	return table
}()

// nearestFloat rounds mantissa × 10^exponent, by the first step of the method of Eisel and
// Lemire. The high word of the product with a cut power of ten is the true one or one less,
// so it decides the rounding unless it lies that close to halfway.
func nearestFloat(mantissa uint64, exponent int) (float64, bool) {
	if mantissa == 0 || exponent < -maxPower || exponent > maxPower {
		return 0, mantissa == 0
	}
	power, zeros := powersOfTen[exponent+maxPower], bits.LeadingZeros64(mantissa)
	high, _ := bits.Mul64(mantissa<<(zeros&63), power.top)
	spare := 10 + high>>63 // the bits below the 53 that are kept
	half := uint64(1) << (spare - 1)
	rest := high & (2*half - 1)
	if rest == half || rest == half-1 {
		return 0, false
	}
	rounded := high>>spare + rest>>(spare-1) // a carry goes on into the exponent
	biased := power.exponent - zeros + 64 + int(spare) + 52 + 1022
	return math.Float64frombits(uint64(biased)<<52 + rounded), true
}

// typography rewrites a decimal comma, a true minus sign, and no-break spaces between thousands.
var typography = strings.NewReplacer(",", ".", "\u2212", "-", "\u00a0", "", "\u202f", "")

// parseNumber reads a whole field. Infinities and numbers that overflow are read as Inf.
func parseNumber(field []byte, point byte) (float64, bool) {
	if value, end, ok := scanNumber(field, 0, point); ok && end == len(field) {
		return value, true
	}
	if len(field) == 0 || !strings.Contains("0123456789+-.,iI\xe2", string(field[:1])) ||
		bytes.ContainsAny(field, "_xX") || bytes.IndexByte(field, otherMark(point)) >= 0 {
		return 0, false
	}
	text := typography.Replace(string(field))
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

func otherMark(point byte) byte { return '.' + ',' - point }

// grouped matches, for each decimal mark, a number whose thousands are set off by the other.
var grouped = map[byte]func() *regexp.Regexp{
	'.': lazyRegexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
	',': lazyRegexp(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
}

// parseGrouped reads a number such as 1,234.5.
func parseGrouped(field []byte, point byte) (float64, bool) {
	if bytes.IndexByte(field, otherMark(point)) < 0 || !grouped[point]().Match(field) {
		return 0, false
	}
	return parseNumber(bytes.ReplaceAll(field, []byte{otherMark(point)}, nil), point)
}

// readsWith reports whether a field is a number under the given decimal mark.
func readsWith(field []byte, point byte) bool {
	if _, ok := parseNumber(field, point); ok {
		return true
	}
	_, ok := parseGrouped(field, point)
	return ok
}

// AppendFloat appends the shortest text that reads back as the same value. Only very small
// and very large values get an exponent.
func AppendFloat(dst []byte, value float64) []byte {
	if size := math.Abs(value); size != 0 && (size < 1e-5 || size >= 1e16) {
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, 64)
}
