package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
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
		folded := fold(name)
		h.exact[name], h.loose[folded] = j, append(h.loose[folded], j)
	}
	return h
}

// wordBreaks are the ways in which programs join the words of a name: R reads "body mass" as "body.mass".
var wordBreaks = strings.NewReplacer("_", " ", ".", " ")

// fold returns a name without its letter case, and with one kind of break between words.
func fold(name string) string {
	return wordBreaks.Replace(cases.Fold().String(norm.NFC.String(strings.TrimSpace(name))))
}

// byName returns the column with a name, or else the only one that has it in another spelling.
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
	plan       format.Plan
	automatic  bool                  // the columns were chosen by what they hold
	uses       map[int]format.Option // the option that named a column
	keep       []int                 // the columns of Options.Keep
	categories map[int]bool          // those to read as levels, apart from a model's
	spell      format.Speller
	notes      []string
	later      []string // the names that later files give to planned columns, if this one has none
}

func selectColumns(schema format.Schema, o *Options) (*selection, error) {
	s := &selection{header: newHeader(schema), uses: map[int]format.Option{}, categories: map[int]bool{}, spell: o.Spell}
	s.plan = format.Plan{Names: s.names, KeepEmpty: o.EveryRow, Logs: o.Logs, Threads: o.Threads, Missing: format.NewMissing(o.Missing), Spell: o.Spell}
	s.plan.TakesCategories = len(o.Match) == 0 && (o.TextAsCategories || len(o.Categorical) > 0)
	var labelErr, weightErr, keepErr error
	s.plan.Label, labelErr = s.claim(format.OptionLabel, o.Label)
	s.plan.Weight, weightErr = s.claim(format.OptionWeights, o.Weights)
	s.keep, keepErr = s.findAll(format.OptionKeep, o.Keep)
	if err := cmp.Or(labelErr, weightErr, keepErr); err != nil {
		return nil, err
	}
	for _, name := range o.Ignore {
		if _, err := s.claim(format.OptionIgnore, name); err != nil {
			return nil, err
		}
	}
	if err := s.chooseValues(o); err != nil {
		return nil, err
	}
	switch d := len(s.plan.Columns); {
	case len(o.Match) > 0 && d != len(o.Match):
		return nil, s.spell.Errorf("%d columns are needed (%s), and the data has %d (%s); choose them with %s or %s",
			len(o.Match), list(o.Match), d, list(lists.Pick(s.names, s.plan.Columns)), format.OptionColumns, format.OptionIgnore)
	case d == 0:
		return nil, s.noNumbers()
	case d > rows.MaxColumns:
		return nil, s.spell.Errorf("%d columns are more than the limit of %d; choose some with %s", d, rows.MaxColumns, format.OptionColumns)
	}
	for _, j := range s.plan.Columns {
		s.plan.Tentative = append(s.plan.Tentative, s.automatic && s.Columns[j].Kind == format.Empty && !s.categories[j])
	}
	if !o.KeepOthers && len(s.renamed) > 0 {
		s.notes = append(s.notes, "some columns share a name; the later ones are called "+list(s.renamed))
	}
	s.planOthers(o)
	return s, s.markCategories(o)
}

func (s *selection) noNumbers() error {
	return s.spell.Errorf("no numeric columns are left among %s; if the file is misread, set %s, %s or %s",
		list(s.names), format.OptionSeparator, format.OptionDecimal, format.OptionSkip)
}

// findAll finds the columns that an option lists, each once.
func (s *selection) findAll(option format.Option, names []string) (columns []int, _ error) {
	found := map[int]bool{}
	for _, name := range names {
		j, err := s.find(name)
		if err != nil {
			return nil, s.spell.Errorf("%s: %v", option, err)
		} else if found[j] {
			return nil, s.namedTwice(j, option, option)
		}
		columns, found[j] = append(columns, j), true
	}
	return columns, nil
}

func (s *selection) namedTwice(j int, first, second format.Option) error {
	return s.spell.Errorf("column %s is named twice, by %s and by %s", format.Quote(s.names[j]), first, second)
}

// claim finds the column that an option names, and sees that it has no other use.
func (s *selection) claim(option format.Option, name string) (int, error) {
	if name == "" && option != format.OptionColumns {
		return format.None, nil
	}
	j, err := s.find(name)
	if err != nil {
		return 0, s.spell.Errorf("%s: %v", option, err)
	}
	if other, taken := s.uses[j]; taken && (other != option || option == format.OptionColumns) {
		return 0, s.namedTwice(j, other, option)
	}
	s.uses[j] = option
	return j, nil
}

func (s *selection) chooseValues(o *Options) error {
	unasked := o.TextAsCategories && len(o.Categorical)+len(o.Match) == 0
	for _, name := range o.Columns {
		j, err := s.claim(format.OptionColumns, name)
		if err != nil {
			return err
		}
		if s.plan.Columns = append(s.plan.Columns, j); unasked && s.Columns[j].Levels > 0 {
			s.categories[j] = true
		}
	}
	categories, err := s.askedCategories(o)
	if unasked && len(o.Columns) == 0 {
		categories = s.unaskedCategories()
	}
	for _, j := range categories {
		if _, listed := s.uses[j]; !listed {
			s.plan.Columns = append(s.plan.Columns, j)
		}
		s.categories[j] = true
	}
	switch {
	case err != nil || len(o.Columns) > 0:
		return err
	case len(o.Match) > 0:
		return s.chooseForModel(o)
	}
	s.chooseByContent()
	return nil
}

func (s *selection) chooseByContent() {
	if s.automatic = true; s.isFrequencyTable() {
		s.plan.Columns = []int{0}
		return
	}
	s.chooseKinds(s.keep, len(s.categories) > 0, format.Numeric, format.Empty)
	if i := slices.IndexFunc(s.plan.Columns, func(j int) bool { return s.Columns[j].Unique && !s.categories[j] }); i >= 0 {
		s.notes = append(s.notes, fmt.Sprintf("column %s is used, though it holds whole numbers that never repeat; "+
			"if it is an identifier, leave it out with %s", format.Quote(s.names[s.plan.Columns[i]]), s.spell.Name(format.OptionIgnore)))
	}
}

func (s *selection) chooseForModel(o *Options) error {
	if s.Named {
		if err := s.matchNames(o.Match); err == nil || !areDefaultNames(o.Match) {
			return err
		}
		s.notes = append(s.notes, "the model's columns have only default names, so the data's are taken in order")
	}
	// A few new rows may by chance look empty, or like an index, where the fitted ones did not.
	attempts := [][]format.Kind{{}, {format.Empty}, {format.Index}, {format.Date}, {}}
	hasLevels := slices.ContainsFunc(o.Levels, func(levels []string) bool { return len(levels) > 0 })
	if hasLevels {
		attempts = append([][]format.Kind{{format.Text}, {format.Text, format.Empty}, {format.Text, format.Index}}, attempts...)
	}
	notes := s.notes
search:
	for _, apart := range [][]int{s.keep, nil} {
		for _, kinds := range attempts {
			s.notes = notes
			if s.chooseKinds(apart, hasLevels, append(kinds, format.Numeric)...); len(s.plan.Columns) == len(o.Match) {
				break search
			}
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
			return s.spell.Errorf("the data lacks a column of the model: %v; to use others, list them in the model's order with %s", err, format.OptionColumns)
		}
		if option, taken := s.uses[j]; taken {
			return s.spell.Errorf("%s names column %s, which the model needs", option, format.Quote(name))
		} else if matched[j] {
			return s.spell.Errorf("column %s matches two of the model's; list them in order with %s", format.Quote(s.names[j]), format.OptionColumns)
		}
		matched[j], s.plan.Columns = true, append(s.plan.Columns, j)
	}
	return nil
}

// chooseKinds takes the categories, and the unclaimed columns of the given kinds that are not set
// apart. It notes what it leaves out. Beside categories, no identifier need be spared.
func (s *selection) chooseKinds(apart []int, hasCategories bool, kinds ...format.Kind) {
	s.plan.Columns = nil
	leftOut := map[format.Kind][]string{}
	for j, column := range s.Columns {
		if _, taken := s.uses[j]; taken || slices.Contains(apart, j) && !s.categories[j] {
			continue
		}
		if column.Spared && hasCategories {
			column.Kind = format.Index
		}
		if slices.Contains(kinds, column.Kind) || s.categories[j] {
			s.plan.Columns = append(s.plan.Columns, j)
		} else if column.Name == "" && s.Named {
			leftOut[column.Kind] = append(leftOut[column.Kind], fmt.Sprintf("column %d", j+1))
		} else {
			leftOut[column.Kind] = append(leftOut[column.Kind], s.names[j])
		}
	}
	s.notes = slices.Concat(s.notes, s.leftOutNote(format.Index, leftOut[format.Index]),
		s.leftOutNote(format.Date, leftOut[format.Date]), s.leftOutNote(format.Text, leftOut[format.Text]), s.leftOutNote(format.Empty, leftOut[format.Empty]))
}

func (s *selection) leftOutNote(kind format.Kind, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	what := map[format.Kind]string{format.Text: "text", format.Index: "index", format.Empty: "empty", format.Date: "date"}[kind]
	note := fmt.Sprintf("left out the %s %s %s", what, english.Plural(len(names), "column"), list(names))
	if kind == format.Index {
		note += ", taken for row names or numbers"
	}
	if kind == format.Index || kind == format.Date {
		note += "; to use such a column, list it with the others in " + s.spell.Name(format.OptionColumns)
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
