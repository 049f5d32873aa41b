package format

import (
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/gmm/gmm/internal/lists"
)

// leastCounted is how many rows it takes to believe that a column which counts them is an
// index, whatever its name.
const leastCounted = 20

// What is numbered in a table. The names of the first kind are also used alone for the number.
const (
	numberedAlone = `case|customer|item|obs|observation|participant|patient|person|record|respondent|sample|serial|specimen|subj|subject`
	numbered      = numberedAlone + `|account|animal|client|employee|hh|household|member|order|row|student|user|usubj`
)

var (
	// savedIndex matches the names that pandas and R give to row names which they read back
	// as a column.
	savedIndex = lazyRegexp(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1|row\.?names)$`)

	// identifierName matches names such as ID, patient_id, PassengerId and "Sample no.".
	// Values alone cannot tell serial numbers from years, or from the ages in a life table.
	identifierName = lazyRegexp(`[a-z](Id|ID)$|(?i:[ _.-]id$|^id[ _.-]|^(id|pid|uid|mrn|ssn|ident|identifier)$|` +
		`^(` + numbered + `)[ _.-]?(id|no\.?|nr\.?|num|number|#)$)`)

	dateName = lazyRegexp(`[a-z]Date$|(?i:(^|[ _.-])(date|datetime|timestamp|datum|fecha|dob)($|[ _.-]))`)

	// A column with one of these names may also be a measurement: "case" may be 0 or 1, and
	// "NO" and "index" any number.
	entityName = lazyRegexp(`(?i)^(` + numberedAlone + `)$`)
	indexName  = lazyRegexp(`(?i)^(#|(row[ _.]?)?(index|idx|no\.?|nr)|row|level_\d+)$`)
)

// lazyRegexp compiles an expression when it is first used, and not when a program starts.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// leastDate is below any date that is written as a number: a spreadsheet's serial days reach it in
// 1927, and 20240131 or Unix time lie far above. A smaller "date" is a year, or a day of the year.
const leastDate = 10_000

// isTelling reports whether a name may show that its column is no measurement.
func isTelling(name string) bool {
	return dateName().MatchString(name) || identifierName().MatchString(name) || entityName().MatchString(name) || indexName().MatchString(name)
}

// markIndexes finds the columns that only identify or date the rows, by their names and by the values
// in the first rows. Values never rule out the last numeric column: it is marked Spared.
func markIndexes(columns []Column, firstValues func(column int) []float64) {
	var numeric []int
	for j, column := range columns {
		if savedIndex().MatchString(column.Name) {
			columns[j].Kind = Index
		} else if column.Kind == Numeric {
			numeric = append(numeric, j)
		}
	}
	left := len(numeric)
	for _, j := range numeric {
		column, values := &columns[j], slices.DeleteFunc(firstValues(j), math.IsNaN)
		if len(values) > 0 && left > 1 && slices.Min(values) >= leastDate && dateName().MatchString(column.Name) {
			column.Kind, left = Date, left-1
			continue
		}
		if len(values) == 0 || slices.ContainsFunc(values, func(value float64) bool { return value != math.Trunc(value) }) {
			continue
		}
		distinct := lists.Distinct(values)
		least, most := distinct[0], distinct[len(distinct)-1]

		// So close together, n measurements would have about n²/(2 × range) ties.
		const ties = 5
		n := float64(len(values))
		unique := len(distinct) == len(values) && least >= 0 && n >= leastCounted && n*n > 2*ties*(most-least)

		rowNumbers := j == 0 && least <= 1 && most-least == n-1 // in any order
		rowNames := j == numeric[0] && column.Name == "X"       // as R's read.csv calls them
		identifies := unique && (rowNumbers || rowNames) || identifierName().MatchString(column.Name) ||
			entityName().MatchString(column.Name) && most > 1 ||
			indexName().MatchString(column.Name) && least >= 0 && (len(distinct) == len(values) || countsUp(values))
		if left == 1 {
			column.Spared = identifies
		} else if column.Unique = unique; identifies {
			column.Kind, left = Index, left-1
		}
	}
}

// countsUp reports whether values number rows, with repeats or new starts: nine steps in ten
// are 0 or 1, and there are as many of 1 as it takes to believe in an index.
func countsUp(values []float64) bool {
	var ones, others int
	for i := 1; i < len(values); i++ {
		if step := values[i] - values[i-1]; step == 1 {
			ones++
		} else if step != 0 {
			others++
		}
	}
	return ones >= leastCounted && 10*others <= ones+others
}

// date matches the beginning of a date, as spreadsheets and programs write it.
var date = lazyRegexp(`^(\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{2})`)

// countLevels returns how many levels the first labels of a text column have, or 0 if they are no
// categories. Names, remarks and identifiers have about a level for each row, while the levels of
// a category are few: here at most 2√n, and two rows each.
func countLevels(name string, labels []string) int {
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "" })
	n := len(labels)
	slices.Sort(labels)
	levels := slices.Compact(labels)
	k := len(levels)
	if k == 0 || 2*k > n || k*k > 4*n || date().MatchString(levels[k/2]) || identifierName().MatchString(name) {
		return 0
	}
	return k
}
