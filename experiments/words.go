package experiments

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var paddedExponent = regexp.MustCompile(`e\+?(-?)0*([0-9])`)

// shortExponent turns 1e-06 into 1e-6.
func shortExponent(number string) string { return paddedExponent.ReplaceAllString(number, "e$1$2") }

// rounded returns three significant digits, or one decimal of a number in the hundreds or more,
// since log-likelihoods matter by their differences. A whole number has no decimals.
func rounded(x float64) string {
	var text string
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "none"
	case math.IsInf(x, 0):
		text = strings.NewReplacer("Inf", "∞", "+", "").Replace(fmt.Sprint(x))
	case size < 1e9 && x == math.Round(x):
		text = strconv.Itoa(int(x))
	case size < 1e9 && size >= 99.95:
		text = fmt.Sprintf("%.1f", x)
	default:
		text = shortExponent(fmt.Sprintf("%#.3g", x))
	}
	return strings.ReplaceAll(text, "-", "−")
}

// format returns a value of the metric as text.
func (m *Metric) format(x float64) string {
	switch {
	case m.Statistic == Share && !math.IsNaN(x):
		return percent(x)
	case m.perRow && math.Abs(x) >= 1 && math.Abs(x) < 1e4:
		return strings.ReplaceAll(fmt.Sprintf("%.3f", x), "-", "−")
	case m.Log && x >= 1e4 && !math.IsInf(x, 0): // only its order of magnitude matters
		return shortExponent(strconv.FormatFloat(x, 'e', 1, 64))
	}
	return rounded(x)
}

// percent never rounds to 0% or 100% what is not exactly that.
func percent(share float64) string {
	value := 100 * share
	if value > 0 && value < 100 {
		value = min(max(value, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", value)
}

// list joins items as a sentence does. One that holds a comma is quoted, to show where it ends.
func list(items []string) string {
	items = collect(items, func(item string) string {
		if strings.Contains(item, ", ") {
			return "“" + item + "”"
		}
		return item
	})
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + last(items)
}

// A tally gathers the names that the same thing is to be said of, in order of first mention.
type tally struct {
	claims []string
	names  map[string][]string
	unsaid int // how many methods have no claim
}

// tally begins one about the methods of the view.
func (l *layout) tally() tally { return tally{names: map[string][]string{}, unsaid: len(l.series)} }

func (t *tally) add(claim, name string) {
	t.unsaid--
	if t.names[claim] == nil {
		t.claims = append(t.claims, claim)
	}
	t.names[claim] = append(t.names[claim], name)
}

// mostClaims bounds the length of a sentence. The tables have the rest.
const mostClaims = 12

// mostNamed is the most names that the last claim spells out, when they are simply the rest.
const mostNamed = 5

// String returns "claim for A and B; other claim for C".
func (t *tally) String() string {
	parts := collect(t.claims[:min(len(t.claims), mostClaims)], func(claim string) string {
		names := t.names[claim]
		if t.unsaid == 0 && len(t.claims) == 1 && len(names) > 2 {
			return claim + " for every method"
		}
		if t.unsaid == 0 && claim == last(t.claims) && len(names) > mostNamed {
			return fmt.Sprintf("%s for the other %d", claim, len(names))
		}
		if more := len(names) - mostClaims; more > 0 {
			names = append(names[:mostClaims:mostClaims], fmt.Sprintf("%d more", more))
		}
		return claim + " for " + list(names)
	})
	if more := len(t.claims) - mostClaims; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}

// capitalised begins a sentence whose first word is not the user's.
func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func paragraphs(text string) (all []string) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r", ""), "\n\n") {
		if words := strings.Fields(paragraph); len(words) > 0 {
			all = append(all, strings.Join(words, " "))
		}
	}
	return all
}

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
