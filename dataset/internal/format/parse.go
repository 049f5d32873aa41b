package format

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The use of a field is its place in a row of values, or one of these.
const (
	useNone = -1 - iota
	useWeight
	useLabel
	useLevel // less its place in a row of values
)

// A parser turns chunks of whole rows into a block. Lines and rows in its errors count from
// the start of the chunk.
type parser struct {
	dialect
	columns []Column
	plan    *Plan
	uses    []int
	labels  labelSet
	levels  levelSets

	chunk []byte
	block Block
	lines int // in the chunk
	err   *Error

	// The row being read.
	start  int
	values []float64
	weight float64
	label  string
	fields []field // as many as Plan.Others needs
}

func newParser(l *layout, plan *Plan, uses []int) *parser {
	p := &parser{dialect: l.dialect, columns: l.schema.Columns, plan: plan, uses: uses, levels: newLevelSets(plan)}
	p.labels = newLabelSet(&p.dialect)
	if len(plan.Others) > 0 {
		p.fields = make([]field, slices.Max(plan.Others)+1)
	}
	return p
}

// fieldUses returns the use of each field of a row.
func fieldUses(plan *Plan, width int) []int {
	uses := slices.Repeat([]int{useNone}, width)
	if plan.Weight != None {
		uses[plan.Weight] = useWeight
	}
	if plan.Label != None {
		uses[plan.Label] = useLabel
	}
	for j, column := range plan.Columns {
		if uses[column] = j; plan.isCategorical(j) {
			uses[column] = useLevel - j
		}
	}
	return uses
}

func (p *parser) parse() {
	b := &p.block
	*b = Block{Values: b.Values[:0], Weights: b.Weights[:0], Labels: b.Labels[:0], Others: b.Others[:0]}
	p.lines, p.err = countLines(p.chunk), nil
	d := len(p.plan.Columns)
	b.Values = slices.Grow(b.Values, min(p.lines*d, len(p.chunk)))
	for i := 0; i < len(p.chunk) && p.err == nil; {
		if p.chunk[i] == '#' && p.isComment(p.chunk, i) {
			i = pastLineEnd(p.chunk, lineEnd(p.chunk, i))
			b.Comments++
			continue
		}
		filled := len(b.Values)
		b.Values = slices.Grow(b.Values, d)[:filled+d]
		p.start, p.values = i, b.Values[filled:]
		var keep bool
		if i, keep = p.row(i); !keep {
			b.Values = b.Values[:filled]
			continue
		}
		if p.plan.Weight != None {
			if problem := valueProblem(p.missing.clear(p.weight), true); problem != "" {
				p.err = p.at(p.plan.Weight, &Error{Problem: problem})
			}
			b.Weights = append(b.Weights, p.weight)
		}
		if p.plan.Label != None {
			b.Labels = append(b.Labels, p.label)
		}
		if len(p.plan.Others) > 0 {
			p.addOthers()
		}
		b.Rows++
	}
	b.Levels = p.levels.take()
	p.plan.clearCodes(b.Values)
}

// row reads the row at i, and reports whether it is one to keep.
func (p *parser) row(i int) (next int, keep bool) {
	data, count, filled, point := p.chunk, 0, false, p.point
	if point == p.separator {
		point = '0' // matches no mark: outside quotes, a comma then ends the number
	}
	for last := false; !last; count++ {
		use := useNone
		if count < len(p.uses) {
			use = p.uses[count]
		}
		if use >= 0 { // nearly always a plain number, read in the same step that finds its end
			if value, end, ok := scanNumber(data, p.skipPadding(data, i), point); ok && p.endsField(data[end]) {
				p.values[use], filled = value, true
				if i = end + 1; data[end] != p.separator || p.separator == ' ' {
					i, last = p.advance(data, end)
				}
				continue
			}
		}
		f, end, err := p.field(data, i)
		switch {
		case err != nil:
			p.err = p.at(None, &Error{Problem: err.Error()})
		case count >= p.width && len(f.text) > 0:
			p.err = p.wrongWidth()
		case use == useLabel || use <= useLevel:
			p.err = p.storeLabel(f, count, use)
		case use != useNone:
			p.err = p.store(f, count, use)
		}
		if p.err != nil {
			return i, false
		}
		filled = filled || len(f.text) > 0 || f.quoted && p.width == 1
		i, last = p.advance(data, end)
	}
	if filled && count < p.width {
		p.err = p.wrongWidth()
		return i, false
	}
	switch {
	case filled || count < p.width:
		return i, filled
	case p.plan.KeepEmpty:
		p.weight = 0
	default:
		p.block.Empty++
	}
	return i, p.plan.KeepEmpty
}

// storeLabel puts a field to its use as a label or a level.
func (p *parser) storeLabel(f field, column, use int) *Error {
	label, ok := p.labels.field(f)
	switch {
	case !ok:
		return p.at(column, p.garbled(p.plan.Spell, f.text))
	case use == useLabel:
		p.label = label
	default:
		if p.point == ',' && p.columns[column].Kind != Text { // a level is the same under either mark
			label = strings.Replace(label, ",", ".", 1)
		}
		p.values[useLevel-use] = p.levels.code(useLevel-use, label)
	}
	return nil
}

// store puts a field that is not a plain number to its use.
func (p *parser) store(f field, column, use int) *Error {
	value, ok := math.NaN(), true
	if !p.missing.spells(f.text) {
		if value, ok = parseNumber(f.text, p.point); !ok && p.thousands {
			value, ok = parseGrouped(f.text, p.point)
		}
		value = p.missing.clear(value)
	}
	switch {
	case p.plan.isOutOfRange(value): // scanNumber declines such exponents
		return p.at(column, &Error{Problem: valueProblem(value, false)})
	case !ok && (use == useWeight || !p.plan.Tentative[use]):
		return p.notNumber(f, column)
	case !ok:
		if p.block.Words == nil {
			p.block.Words = map[int]*Error{}
		}
		if p.block.Words[use] == nil {
			p.block.Words[use] = p.notNumber(f, column)
		}
		p.values[use] = math.NaN()
	case use == useWeight:
		p.weight = value
	default:
		p.values[use] = value
	}
	return nil
}

// addOthers goes through the row again, for the fields that are handed on as text.
func (p *parser) addOthers() {
	for j, i := 0, p.start; j < len(p.fields); j++ {
		p.fields[j], i, _ = p.field(p.chunk, i) // the row has been read without an error
		i, _ = p.advance(p.chunk, i)
	}
	for _, column := range p.plan.Others {
		text := ""
		if column != None {
			if text = p.otherText(p.fields[column], column); p.isGarbled(p.fields[column].text) {
				p.err = p.at(column, p.garbled(p.plan.Spell, p.fields[column].text))
			}
		}
		p.block.Others = append(p.block.Others, text)
	}
}

// otherText returns a field as it is written, but for the commas in a column of numbers.
func (p *parser) otherText(f field, column int) string {
	if !p.plan.Verbatim && p.columns[column].Kind != Text && (p.point == ',' || p.thousands) && readsWith(f.text, p.point) {
		return strings.ReplaceAll(strings.ReplaceAll(f.String(), string(otherMark(p.point)), ""), ",", ".")
	}
	return unprotect(f.String())
}

func (p *parser) notNumber(f field, column int) *Error {
	spell, text := p.plan.Spell, Quote(f.String())
	if p.isGarbled(f.text) {
		return p.at(column, p.garbled(spell, f.text))
	} else if p.classify(f.text) == number {
		return p.at(column, spell.Errorf("%s is not a number: the decimal mark is taken to be %q; set it with %s, "+
			"which also lets the other mark group thousands", text, string(p.point), OptionDecimal))
	}
	err := spell.Errorf("%s is not a number: correct it, name it with %s if it marks a missing value, or leave the column out with %s",
		text, OptionMissing, OptionIgnore)
	if fields, _, _ := p.split(p.chunk, p.start); p.width > 1 && p.newRow(fields).count(number) == 0 {
		err.Problem += fmt.Sprintf("; the line has no numbers at all: if it is the header, pass over the lines above it with %s, "+
			"and below the table, use %s", spell.Name(OptionSkip), spell.Name(OptionFooter))
		return p.at(column, err)
	}
	if p.plan.TakesCategories {
		err.Problem += "; if the column holds categories, name it with " + spell.Name(OptionCategorical)
	}
	if column == 0 {
		err.Problem += "; if the line holds totals below the table, pass over it with " + spell.Name(OptionFooter)
	}
	return p.at(column, err)
}

func (p *parser) wrongWidth() *Error {
	fields, _, err := p.split(p.chunk, p.start)
	if err != nil {
		return p.at(None, &Error{Problem: err.Error()})
	}
	return p.at(None, p.plan.Spell.Errorf("expected %d fields separated by %s, found %d in %s; correct the line, or set the layout with %s, %s, %s or %s",
		p.width, separatorName(p.separator), len(fields), Quote(string(p.chunk[p.start:lineEnd(p.chunk, p.start)])),
		OptionSeparator, OptionDecimal, OptionSkip, OptionFooter))
}

// at places an error in a column of the row being read.
func (p *parser) at(column int, err *Error) *Error {
	err.Line = countLines(p.chunk[:p.start]) + 1
	return p.plan.at(p.block.Rows, column, err)
}

func separatorName(separator byte) string {
	switch separator {
	case ' ':
		return "spaces"
	case '\t':
		return "tabs"
	}
	return Quote(string(separator))
}
