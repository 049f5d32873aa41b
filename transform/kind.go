package transform

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Kind is the shape g of a map. The zero Kind means None.
type Kind string

// The kinds, as functions of u, with λ for the power.
const (
	None       Kind = "none"        // u
	Log        Kind = "log"         // log u
	BoxCox     Kind = "box-cox"     // (u^λ - 1)/λ
	YeoJohnson Kind = "yeo-johnson" // Box-Cox of 1+u; for u < 0, minus that of 1-u with power 2-λ
	Asinh      Kind = "asinh"       // log(u + √(1+u²))
	Logit      Kind = "logit"       // log(u/(1-u))
)

// Stretch is x + (λ - 1)(c - Shift), where c is the nearest point to x from Low to High. It widens
// the cell of a value that many rows share. It is no curve that could be fitted, so Kinds leaves it out.
const Stretch Kind = "stretch"

// Kinds returns every kind that can be asked for.
func Kinds() []Kind { return []Kind{None, Log, BoxCox, YeoJohnson, Asinh, Logit} }

// ParseKind returns the kind with the given name, in any letter case and with or without its hyphen.
func ParseKind(name string) (Kind, error) {
	bare := strings.NewReplacer("-", "", "_", "").Replace
	kinds := Kinds()
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return strings.EqualFold(bare(name), bare(string(k))) }); i >= 0 {
		return kinds[i], nil
	}
	return "", fmt.Errorf("unknown transform %.60q: choose from %v", name, kinds)
}

// curve returns g(u) and log g′(u). They are not finite outside the domain of g.
func (k Kind) curve(u, power float64) (y, logSlope float64) {
	switch k {
	case Log:
		return boxCox(math.Log(u), 0)
	case BoxCox:
		return boxCox(math.Log(u), power)
	case YeoJohnson:
		if u >= 0 {
			return boxCox(math.Log1p(u), power)
		}
		y, logSlope = boxCox(math.Log1p(-u), 2-power)
		return -y, logSlope
	case Asinh:
		return math.Asinh(u), -math.Log(math.Hypot(1, u))
	case Logit:
		below, above := math.Log(u), math.Log1p(-u)
		return below - above, -below - above
	}
	return u, 0
}

// inverse returns the u with g(u) = y. It is not finite outside the range of g.
func (k Kind) inverse(y, power float64) float64 {
	switch k {
	case Log:
		return math.Exp(y)
	case BoxCox:
		return math.Exp(unBoxCox(y, power))
	case YeoJohnson:
		if y >= 0 {
			return math.Expm1(unBoxCox(y, power))
		}
		return -math.Expm1(unBoxCox(-y, 2-power))
	case Asinh:
		return math.Sinh(y)
	case Logit:
		return 1 / (1 + math.Exp(-y))
	}
	return y
}

// boxCox takes log u, which keeps it exact as the power nears 0.
func boxCox(logU, power float64) (y, logSlope float64) {
	if power == 0 {
		return logU, -logU
	}
	return math.Expm1(power*logU) / power, (power - 1) * logU
}

// unBoxCox returns log u.
func unBoxCox(y, power float64) float64 {
	if power == 0 {
		return y
	}
	return math.Log1p(power*y) / power
}
