package figure

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/internal/english"
)

// Sizes of type, in points.
const (
	titleSize = 11
	labelSize = 9.5
	tickSize  = 8.5
	noteSize  = 7.5
)

// A typesetter is a text.Handler that treats no character as markup, and spells out those
// that the output cannot show.
type typesetter struct {
	text.Plain
	ttf  []byte
	face *sfnt.Font

	// viewerHasFonts is set for SVG, whose viewer finds a font for any character.
	viewerHasFonts bool
}

var typeface = font.Font{Typeface: "figure", Variant: "Sans"}

func newTypesetter(ttf []byte, format Format) (*typesetter, error) {
	if ttf == nil {
		ttf = liberationsansregular.TTF
	}
	face, err := sfnt.Parse(ttf)
	if err == nil {
		_, err = face.Name(nil, sfnt.NameIDFamily)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the figure's font: %w", err)
	}
	fonts := font.NewCache(font.Collection{{Font: typeface, Face: face}})
	return &typesetter{Plain: text.Plain{Fonts: fonts}, ttf: ttf, face: face, viewerHasFonts: format == SVG}, nil
}

func (t *typesetter) style(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.From(typeface, size), Handler: t}
}

// Box returns the extent of one line.
func (t *typesetter) Box(line string, f font.Font) (width, height, depth vg.Length) {
	line = t.printable(line)
	for _, r := range line {
		if t.lacks(r) { // the viewer's glyph may be a full square
			line += " "
		}
	}
	return t.Plain.Box(line, f)
}

// Draw draws lines of text.
func (t *typesetter) Draw(c vg.Canvas, lines string, style text.Style, at vg.Point) {
	t.Plain.Draw(c, t.printable(lines), style, at)
}

func (t *typesetter) printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if r == '\n' || unicode.IsGraphic(r) && (t.viewerHasFonts || !t.lacks(r)) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}

// lacks reports whether the font has no glyph for r. The PDF library stops at 16 bits.
func (t *typesetter) lacks(r rune) bool {
	glyph, err := t.face.GlyphIndex(nil, r)
	return err != nil || glyph == 0 || r > 0xFFFF
}

// wrap breaks s between words into lines that fit the width, and shortens a word that cannot.
func wrap(style text.Style, s string, width vg.Length) string {
	var lines []string
	for word := range strings.FieldsSeq(s) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, squeeze(style, word, width))
		}
	}
	return strings.Join(lines, "\n")
}

// wrapAtMost is wrap, ending in an ellipsis if that takes more than limit lines.
func wrapAtMost(style text.Style, s string, width vg.Length, limit int) string {
	lines := strings.Split(wrap(style, shorten(s, 400), width), "\n")
	if len(lines) > limit {
		lines = append(lines[:limit-1], squeeze(style, strings.Join(lines[limit-1:], " "), width))
	}
	return strings.Join(lines, "\n")
}

// squeeze shortens s until it fits the width.
func squeeze(style text.Style, s string, width vg.Length) string {
	for n := min(len(s), 200); n > 1 && style.Width(s) > width; n-- {
		s = shorten(s, n)
	}
	return s
}

// shorten returns s on one line, in at most n characters.
func shorten(s string, n int) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > n {
		runes = append(runes[:n-1], '…')
	}
	return string(runes)
}

// count returns, for example, "1 row" or "12,000 rows".
func count(n int, noun string) string { return english.Thousands(n) + " " + english.Plural(n, noun) }

// percent writes a share to two digits, or more if it would otherwise seem to be everything.
func percent(share float64) string {
	digits := 2
	for digits < 8 && share < 1 && 1-share < 0.51*math.Pow10(-digits) {
		digits++
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*share, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64) + "%"
}
