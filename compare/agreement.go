package compare

import "math"

// ARI returns the adjusted Rand index of two labelings of the same rows (Hubert and Arabie
// 1985): 1 if they are the same partition, and about 0 if they are independent. Any integer
// is a label, the -1 of noise too.
func ARI(a, b []int) (float64, error) {
	table, err := NewConfusion(a, b, nil)
	if err != nil {
		return 0, err
	}
	return table.ARI(), nil
}

// NMI returns the mutual information of two labelings of the same rows, divided by the mean
// of their entropies: 1 if they are the same partition, and 0 if they are independent.
func NMI(a, b []int) (float64, error) {
	table, err := NewConfusion(a, b, nil)
	if err != nil {
		return 0, err
	}
	return table.NMI(), nil
}

// isOneToOne reports whether the two labelings are the same partition.
func (c *Confusion) isOneToOne(rows, columns tally[int]) bool {
	return len(rows.keys) == len(c.cells.keys) && len(columns.keys) == len(c.cells.keys)
}

// ARI returns the adjusted Rand index of the table. That of an empty table is 1.
func (c *Confusion) ARI() float64 {
	rows, columns := c.margins()
	if c.isOneToOne(rows, columns) {
		return 1
	}
	// The shares of all pairs of rows that are together in both labelings, and in each.
	total := c.Total()
	self := c.selfPairs / total / total
	square := func(weight float64) float64 { return (weight / total) * (weight / total) }
	together := func(squares float64) float64 { return (squares - self) / (1 - self) }
	both, a, b := together(c.cells.sum(square)), together(rows.sum(square)), together(columns.sum(square))
	scale := (a+b)/2 - a*b
	if !(scale > 0) { // they differ only on rows whose weight is lost in rounding
		return 1
	}
	return (both - a*b) / scale
}

// NMI returns the normalised mutual information of the table. That of an empty table is 1.
func (c *Confusion) NMI() float64 {
	rows, columns := c.margins()
	if c.isOneToOne(rows, columns) {
		return 1
	}
	total := c.Total()
	entropy := func(weight float64) float64 { return weight / total * (math.Log(total) - math.Log(weight)) }
	separate := rows.sum(entropy) + columns.sum(entropy)
	return min(1, max(0, 2*(separate-c.cells.sum(entropy))/separate))
}
