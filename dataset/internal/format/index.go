package format

import (
	"math"
	"regexp"
	"slices"
	"sync"
)

// leastCounted is how many rows it takes to believe that a column which counts them is an
// index, whatever its name.
const leastCounted = 20

var (
	// savedIndex matches the names that pandas and R give to row names which they read back
	// as a column.
	savedIndex = lazyRegexp(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1|row\.?names)$`)

	indexName = lazyRegexp(`(?i)^(#|(row[ _.]?)?(id|index|idx|no\.?|nr)|row|level_\d+)$`)

	// serialName matches names such as patient_id, PassengerId, Subject and "Sample no.".
	// Values alone cannot tell serial numbers from years, or from the ages in a life table.
	serialName = lazyRegexp(`[a-z](Id|ID)$|(?i:[ _.-]id$|^id[ _.-]|^(` +
		`case|customer|item|obs|observation|participant|patient|person|record|respondent|sample|serial|specimen|subject` +
		`)[ _.-]?(id|no\.?|nr\.?|num|number|#)?$)`)
)

// lazyRegexp compiles an expression when it is first used, and not when a program starts.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// markIndexes finds the columns that only identify the rows, by their names and by the values
// in the first rows. Values never rule out the last numeric column.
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
		if left == 1 {
			return
		}
		column, sorted := &columns[j], slices.Sorted(slices.Values(firstValues(j)))
		if !areDistinctWholeNumbers(sorted) {
			continue
		}
		// So close together, n measurements would have about n²/(2 × range) ties.
		const ties = 5
		n, span := float64(len(sorted)), sorted[len(sorted)-1]-sorted[0]
		column.Unique = n >= leastCounted && n*n > 2*ties*span

		rowNumbers := j == 0 && sorted[0] <= 1 && span == n-1 // in any order
		rowNames := j == numeric[0] && column.Name == "X"     // as R's read.csv calls them
		if indexName().MatchString(column.Name) || column.Unique && (rowNumbers || rowNames || serialName().MatchString(column.Name)) {
			column.Kind, left = Index, left-1
		}
	}
}

func areDistinctWholeNumbers(sorted []float64) bool {
	previous := -1.0
	for _, value := range sorted {
		if value <= previous || value != math.Trunc(value) {
			return false
		}
		previous = value
	}
	return len(sorted) > 0
}
