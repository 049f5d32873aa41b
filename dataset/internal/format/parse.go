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
	useOther // less the place in Plan.Others
)

// A parser turns chunks of whole rows into a block. Lines and rows in its errors count from
// the start of the chunk.
type parser struct {
	dialect
	columns []Column
	plan    *Plan
	uses    []int
	labels  labelSet

	chunk []byte
	block Block
	lines int // in the chunk
	err   *Error

	// The row being read.
	start  int
	values []float64
	weight float64
	label  string
	others []string
}

func newParser(l *layout, plan *Plan, uses []int) *parser {
	return &parser{dialect: l.dialect, columns: l.schema.Columns, plan: plan, uses: uses, labels: labelSet{}, others: make([]string, len(plan.Others))}
}

// fieldUses returns the use of each field of a row.
func fieldUses(plan *Plan, width int) []int {
	uses := make([]int, width)
	for column := range uses {
		switch column {
		case plan.Weight:
			uses[column] = useWeight
		case plan.Label:
			uses[column] = useLabel
		default:
			uses[column] = useNone
		}
	}
	for j, column := range plan.Columns {
		uses[column] = j
	}
	for j, column := range plan.Others {
		if column != None {
			uses[column] = useOther - j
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
			if problem := valueProblem(p.weight, true); problem != "" {
				p.err = p.errorAt(p.plan.Weight, problem)
			}
			b.Weights = append(b.Weights, p.weight)
		}
		if p.plan.Label != None {
			b.Labels = append(b.Labels, p.label)
		}
		if len(p.others) > 0 {
			b.Others = append(b.Others, p.others...)
		}
		b.Rows++
	}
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
			p.err = p.errorAt(None, err.Error())
		case count >= p.width && len(f.text) > 0:
			p.err = p.wrongWidth()
		case use <= useOther:
			p.others[useOther-use] = p.otherText(f, count)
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

// store puts a field that is not a plain number to its use.
func (p *parser) store(f field, column, use int) *Error {
	if use == useLabel {
		p.label = p.labels.field(f, p.point)
		return nil
	}
	value, ok := math.NaN(), true
	if !isMissing(f.text) {
		if value, ok = parseNumber(f.text, p.point); !ok && p.thousands {
			value, ok = parseGrouped(f.text, p.point)
		}
	}
	switch {
	case p.plan.isOutOfRange(value): // scanNumber declines such exponents
		return p.errorAt(column, valueProblem(value, false))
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

// otherText returns a field as it is written, but for the commas in a column of numbers.
func (p *parser) otherText(f field, column int) string {
	if p.columns[column].Kind != Text && (p.point == ',' || p.thousands) && readsWith(f.text, p.point) {
		return strings.ReplaceAll(strings.ReplaceAll(f.String(), string(otherMark(p.point)), ""), ",", ".")
	}
	return unprotect(f.String())
}

func (p *parser) notNumber(f field, column int) *Error {
	advice := "correct it, write NA if it is missing, or leave the column out with --ignore"
	if classify(f.text) == number {
		advice = fmt.Sprintf("the decimal mark is taken to be %q; set it with --decimal, "+
			"which also lets the other mark group thousands", string(p.point))
	} else if fields, _, _ := p.split(p.chunk, p.start); p.width > 1 && newRow(fields).count(number) == 0 {
		advice = "the line has no numbers at all; remove it or, if it is the header, pass over the lines above it with --skip; " +
			"below the table, use --footer"
	} else if column == 0 {
		advice += "; if the line holds totals below the table, pass over it with --footer"
	}
	return p.errorAt(column, Quote(f.String())+" is not a number: "+advice)
}

func (p *parser) wrongWidth() *Error {
	fields, _, err := p.split(p.chunk, p.start)
	if err != nil {
		return p.errorAt(None, err.Error())
	}
	return p.errorAt(None, fmt.Sprintf("expected %d fields separated by %s, found %d in %s; "+
		"correct the line, or set the layout with --separator, --decimal, --skip or --footer",
		p.width, separatorName(p.separator), len(fields), Quote(string(p.chunk[p.start:lineEnd(p.chunk, p.start)]))))
}

func (p *parser) errorAt(column int, problem string) *Error {
	err := &Error{Row: p.block.Rows + 1, Problem: problem}
	if column != None {
		err = p.plan.errorAt(p.block.Rows, column, problem)
	}
	err.Line = countLines(p.chunk[:p.start]) + 1
	return err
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
