package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// DefaultNames returns x1, x2 and so on: the names of d columns that have none.
func DefaultNames(d int) []string {
	names := make([]string, d)
	for j := range names {
		names[j] = "x" + strconv.Itoa(j+1)
	}
	return names
}

// A header gives every column of a file a name of its own.
type header struct {
	format.Schema
	names   []string
	exact   map[string]int
	loose   map[string][]int
	renamed []string // second and later uses of a name
}

func newHeader(schema format.Schema) *header {
	h := &header{Schema: schema, names: DefaultNames(len(schema.Columns)), exact: map[string]int{}, loose: map[string][]int{}}
	for j, column := range slices.Backward(schema.Columns) {
		if column.Name != "" {
			h.exact[column.Name], h.names[j] = j, column.Name
		}
	}
	uses := map[string]int{}
	for j, base := range h.names {
		for owner, taken := h.exact[base]; taken && owner != j; owner, taken = h.exact[h.names[j]] {
			uses[base]++
			h.names[j] = base + "." + strconv.Itoa(uses[base])
		}
		name := h.names[j]
		if name != base && schema.Columns[j].Name != "" {
			h.renamed = append(h.renamed, name)
		}
		h.exact[name], h.loose[fold(name)] = j, append(h.loose[fold(name)], j)
	}
	return h
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(name))) }

// byName returns the column with a name, or else the only one that has it in another case.
func (h *header) byName(name string) (int, error) {
	if j, ok := h.exact[name]; ok {
		return j, nil
	}
	switch alike := h.loose[fold(name)]; len(alike) {
	case 0:
		return 0, fmt.Errorf("there is no column %s; the columns are %s", format.Quote(name), list(h.names))
	case 1:
		return alike[0], nil
	default:
		return 0, fmt.Errorf("%s could be any of the columns %s", format.Quote(name), list(lists.Pick(h.names, alike)))
	}
}

// find takes a name or, failing that, a number from 1.
func (h *header) find(name string) (int, error) {
	j, err := h.byName(name)
	if n, notNumber := strconv.Atoi(name); err != nil && notNumber == nil && n >= 1 && n <= len(h.names) {
		return n - 1, nil
	}
	return j, err
}

// A selection is the use to which the columns of the first file are put.
type selection struct {
	*header
	plan      format.Plan
	automatic bool           // the columns were chosen by what they hold
	uses      map[int]string // the flag that named a column
	notes     []string
	later     []string // the names that later files give to planned columns, if this one has none
}

func selectColumns(schema format.Schema, o *Options) (*selection, error) {
	s := &selection{header: newHeader(schema), uses: map[int]string{}}
	s.plan = format.Plan{Names: s.names, KeepEmpty: o.EveryRow, Logs: o.Logs, Threads: o.Threads}
	var labelErr, weightErr error
	s.plan.Label, labelErr = s.claim("--label", o.Label)
	s.plan.Weight, weightErr = s.claim("--weights", o.Weights)
	if err := errors.Join(labelErr, weightErr); err != nil {
		return nil, err
	}
	for _, name := range o.Ignore {
		if _, err := s.claim("--ignore", name); err != nil {
			return nil, err
		}
	}
	if err := s.chooseValues(o); err != nil {
		return nil, err
	}
	switch d := len(s.plan.Columns); {
	case len(o.Match) > 0 && d != len(o.Match):
		return nil, fmt.Errorf("%d columns are needed (%s), and the data has %d (%s); choose them with --columns or --ignore",
			len(o.Match), list(o.Match), d, list(lists.Pick(s.names, s.plan.Columns)))
	case d == 0:
		return nil, noNumbers(s.names)
	case d > rows.MaxColumns:
		return nil, fmt.Errorf("%d columns are more than the limit of %d; choose some with --columns", d, rows.MaxColumns)
	}
	for _, j := range s.plan.Columns {
		s.plan.Tentative = append(s.plan.Tentative, s.automatic && s.Columns[j].Kind == format.Empty)
	}
	if o.KeepOthers {
		s.keepOthers()
	} else if len(s.renamed) > 0 {
		s.notes = append(s.notes, "some columns share a name; the later ones are called "+list(s.renamed))
	}
	return s, nil
}

func noNumbers(names []string) error {
	return fmt.Errorf("no numeric columns are left among %s; if the file is misread, set --separator, --decimal or --skip", list(names))
}

// claim finds the column that a flag names, and sees that it has no other use.
func (s *selection) claim(flag, name string) (int, error) {
	if name == "" && flag != "--columns" {
		return format.None, nil
	}
	j, err := s.find(name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	if other, taken := s.uses[j]; taken && (other != flag || flag == "--columns") {
		return 0, fmt.Errorf("column %s is named twice, by %s and by %s", format.Quote(s.names[j]), other, flag)
	}
	s.uses[j] = flag
	return j, nil
}

func (s *selection) chooseValues(o *Options) error {
	for _, name := range o.Columns {
		j, err := s.claim("--columns", name)
		if err != nil {
			return err
		}
		s.plan.Columns = append(s.plan.Columns, j)
	}
	if len(o.Columns) > 0 {
		return nil
	}
	if len(o.Match) == 0 {
		s.automatic = true
		if s.isFrequencyTable() {
			s.plan.Columns = []int{0}
			return nil
		}
		s.chooseKinds(format.Numeric, format.Empty)
		if i := slices.IndexFunc(s.plan.Columns, func(j int) bool { return s.Columns[j].Unique }); i >= 0 {
			s.notes = append(s.notes, fmt.Sprintf("column %s is used, though it holds whole numbers that never repeat; "+
				"if it is an identifier, leave it out with --ignore", format.Quote(s.names[s.plan.Columns[i]])))
		}
		return nil
	}
	if s.Named {
		if err := s.matchNames(o.Match); err == nil || !areDefaultNames(o.Match) {
			return err
		}
		s.notes = append(s.notes, "the model's columns have only default names, so the data's are taken in order")
	}
	// A few new rows may by chance look empty, or like an index, where the fitted ones did not.
	notes := s.notes
	for _, kinds := range [][]format.Kind{{}, {format.Empty}, {format.Index}, {}} {
		s.notes = notes
		if s.chooseKinds(append(kinds, format.Numeric)...); len(s.plan.Columns) == len(o.Match) {
			break
		}
	}
	if o.KeepOthers { // nothing is left out
		s.notes = notes
	}
	return nil
}

// isFrequencyTable reports whether the file holds only whole numbers and their weights. The
// numbers are then the data, even if they run from 0 or 1 as an index does.
func (s *selection) isFrequencyTable() bool {
	return len(s.Columns) == 2 && s.plan.Weight == 1 && len(s.uses) == 1 && s.Columns[0].Unique
}

func areDefaultNames(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		digits, ok := strings.CutPrefix(name, "x")
		_, err := strconv.Atoi(digits)
		return !ok || err != nil
	})
}

func (s *selection) matchNames(names []string) error {
	matched := map[int]bool{}
	for _, name := range names {
		j, err := s.byName(name)
		if err != nil {
			return fmt.Errorf("the data lacks a column of the model: %w; to use others, list them in the model's order with --columns", err)
		}
		if flag, taken := s.uses[j]; taken {
			return fmt.Errorf("%s names column %s, which the model needs", flag, format.Quote(name))
		} else if matched[j] {
			return fmt.Errorf("column %s matches two of the model's; list them in order with --columns", format.Quote(s.names[j]))
		}
		matched[j], s.plan.Columns = true, append(s.plan.Columns, j)
	}
	return nil
}

// chooseKinds takes the unclaimed columns of the given kinds, and notes what it leaves out.
func (s *selection) chooseKinds(kinds ...format.Kind) {
	s.plan.Columns = nil
	leftOut := map[format.Kind][]string{}
	for j, column := range s.Columns {
		if _, taken := s.uses[j]; taken {
			continue
		}
		if slices.Contains(kinds, column.Kind) {
			s.plan.Columns = append(s.plan.Columns, j)
		} else if column.Name == "" && s.Named {
			leftOut[column.Kind] = append(leftOut[column.Kind], fmt.Sprintf("column %d", j+1))
		} else {
			leftOut[column.Kind] = append(leftOut[column.Kind], s.names[j])
		}
	}
	s.notes = slices.Concat(s.notes, leftOutNote(format.Index, leftOut[format.Index]),
		leftOutNote(format.Text, leftOut[format.Text]), leftOutNote(format.Empty, leftOut[format.Empty]))
}

func leftOutNote(kind format.Kind, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	what := map[format.Kind]string{format.Text: "text", format.Index: "index", format.Empty: "empty"}[kind]
	note := fmt.Sprintf("left out the %s %s %s", what, english.Plural(len(names), "column"), list(names))
	if kind == format.Index {
		note += ", taken for row names or numbers; to use such a column, list it with the others in --columns"
	}
	return []string{note}
}

// list quotes names for a message, and counts those that would make it too long.
func list(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, format.Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
