package mixture

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
)

// Parts are what a [Composite] is made of.
type Parts struct {
	// Encoding takes a row to the numeric values and the codes. Nil leaves it as it is.
	Encoding *Encoding

	// Numeric is the density of the numeric values, and has the weights. If there are no numeric
	// columns it is nil, and Weights has them.
	Numeric Numeric
	Weights []float64

	// Tables[k][t][code] is the probability of a code of coded column t under component k.
	// Unlisted components have tables too, and after them the noise.
	Tables [][][]float64

	// Clusters holds the cluster of each listed component. Nil gives each its own. Without a
	// numeric part, any components past its end are unlisted.
	Clusters []int
}

// A Composite is a mixture for a table as it comes: with skewed columns, piles and categories,
// and with clusters of several components. If a row x is encoded as numbers y and codes c,
//
//	p(x) = |dy/dx| Σₖ πₖ pₖ(y) Πₜ Tables[k][t][cₜ]
//
// That is a density in the data's own units for a number, and a probability for a level or a
// pile. The probability of a cluster is the sum over its components.
type Composite struct {
	encoding *Encoding
	numeric  Numeric  // or nil
	terms    *density // the weights, noise, threads and source: those of numeric, if there is one
	identity bool     // of the encoding

	tables     [][][]float64 // as in Parts
	cumulative [][][]float64 // their running sums
	logTables  [][][]float64 // by coded column, code and term

	clusters []int   // of each listed component
	members  [][]int // the terms of each cluster, and then that of the noise
	count    int     // of clusters
}

// NewComposite returns the density with the given parts, which it copies. Each table sums to 1,
// and the clusters are numbered from 0 with none left out.
func NewComposite(p Parts) (*Composite, error) {
	c := &Composite{encoding: p.Encoding, numeric: p.Numeric}
	if err := c.setTerms(p); err != nil {
		return nil, err
	}
	if c.terms.dim != c.encoding.Numeric() {
		return nil, fmt.Errorf("the numeric part has %d columns, want %d", c.terms.dim, c.encoding.Numeric())
	}
	c.identity = c.encoding.IsIdentity()
	if err := c.setTables(p.Tables); err != nil {
		return nil, err
	}
	return c.Grouped(p.Clusters)
}

// Compose returns any density of this package as a Composite, which has the most methods.
func Compose(d Density) (*Composite, error) {
	switch d := d.(type) {
	case *Composite:
		return d, nil
	case Numeric:
		return NewComposite(Parts{Numeric: d})
	}
	return nil, fmt.Errorf("a %T is not one of the densities that can be conditioned", d)
}

// composite is Compose, which cannot fail for a valid mixture.
func (m *Mixture) composite() *Composite {
	c, _ := Compose(m)
	return c
}

func (c *Composite) setTerms(p Parts) (err error) {
	switch {
	case p.Numeric != nil && p.Weights != nil:
		return errors.New("the numeric part has the weights, so no others may be given")
	case p.Numeric != nil:
		if c.terms = p.Numeric.base(); p.Encoding == nil {
			c.encoding, err = NewEncoding(make([]Column, p.Numeric.Dim()), nil)
		}
		return err
	case p.Encoding == nil:
		return errors.New("a density needs a numeric part or an encoding")
	}
	c.terms = new(density)
	if err := c.terms.setTerms(p.Weights, make([][]float64, len(p.Weights)), nil); err != nil {
		return err
	}
	if p.Clusters == nil {
		return nil
	}
	return c.terms.list(min(len(p.Clusters), len(p.Weights)))
}

// leastProbability stands for zero, so that a row that every component rules out is still
// labelled and ranked by its other columns.
const leastProbability = 1e-300

func (c *Composite) setTables(tables [][][]float64) error {
	terms, codes := c.terms.terms(), c.encoding.Codes()
	if tables == nil && len(codes) == 0 {
		tables = make([][][]float64, terms)
	}
	if len(tables) != terms {
		return fmt.Errorf("there are tables for %d components, want %d", len(tables), terms)
	}
	for k, own := range tables {
		if err := checkTables(own, codes); err != nil {
			return fmt.Errorf("component %d %w", k, err)
		}
		c.tables, c.cumulative = append(c.tables, cloneRows(own)), append(c.cumulative, cloneRows(own))
		for _, table := range c.cumulative[k] {
			floats.CumSum(table, table)
		}
	}
	for t, count := range codes {
		logs := slices.Collect(slices.Chunk(make([]float64, count*terms), terms))
		for code := range logs {
			for k := range terms {
				logs[code][k] = math.Log(max(tables[k][t][code]/c.cumulative[k][t][count-1], leastProbability))
			}
		}
		c.logTables = append(c.logTables, logs)
	}
	return nil
}

func checkTables(tables [][]float64, codes []int) error {
	if len(tables) != len(codes) {
		return fmt.Errorf("has %d tables, want %d: one for each column with levels, values or piles", len(tables), len(codes))
	}
	for t, table := range tables {
		if len(table) != codes[t] || floats.Min(table) < 0 || !(math.Abs(floats.Sum(table)-1) <= tolerance) {
			return fmt.Errorf("has a bad table of index %d: want %d probabilities that sum to 1", t, codes[t])
		}
	}
	return nil
}

// Grouped returns the same density with other clusters, given as in Parts.
func (c *Composite) Grouped(clusters []int) (*Composite, error) {
	listed := c.terms.listed
	if clusters == nil {
		clusters = lists.UpTo(listed)
	}
	if len(clusters) != listed || slices.Min(clusters) < 0 || slices.Max(clusters) >= listed {
		return nil, fmt.Errorf("the clusters must be %d numbers from 0 to %d: one for each component", listed, listed-1)
	}
	grouped := *c
	grouped.clusters, grouped.count = slices.Clone(clusters), slices.Max(clusters)+1
	grouped.members = lists.Members(clusters, grouped.count)
	if empty := slices.IndexFunc(grouped.members, func(m []int) bool { return m == nil }); empty >= 0 {
		return nil, fmt.Errorf("cluster %d has no component", empty)
	}
	if c.terms.noise != nil {
		grouped.members = append(grouped.members, []int{listed})
	}
	return &grouped, nil
}

// IsGrouped reports whether some cluster has several components.
func (c *Composite) IsGrouped() bool { return c.count < c.terms.listed }

// Parts returns what the density is made of. Encoding and Clusters are never nil.
func (c *Composite) Parts() Parts {
	p := Parts{Encoding: c.encoding, Numeric: c.numeric, Clusters: slices.Clone(c.clusters)}
	if c.numeric == nil {
		p.Weights = c.terms.Weights()
	}
	for k := 0; len(c.logTables) > 0 && k < len(c.tables); k++ {
		p.Tables = append(p.Tables, cloneRows(c.tables[k]))
	}
	return p
}

// Dim returns the number of columns of the data.
func (c *Composite) Dim() int { return c.encoding.Dim() }

// Len returns the number of clusters, not counting noise.
func (c *Composite) Len() int { return c.count }

// WithThreads returns a *Composite that is c, working on at most n threads. Zero, the
// default, means all cores. The number of threads never changes a result.
func (c *Composite) WithThreads(n int) Density {
	limited, terms := *c, *c.terms
	terms.threads, limited.terms = n, &terms
	if c.numeric != nil {
		limited.numeric = c.numeric.WithThreads(n).(Numeric)
	}
	return &limited
}

// Sample draws n rows, and returns them with the cluster that each came from. That is
// NoiseCluster for noise, and Len or more for an unlisted component. A nil src means the source
// of the numeric part, or else one that is seeded from the weights. Successive calls with one
// source give the rows that a single call would.
func (c *Composite) Sample(n int, src rand.Source) (*mat.Dense, []int) {
	if n <= 0 {
		return &mat.Dense{}, nil
	}
	x, labels, y := mat.NewDense(n, c.Dim(), nil), make([]int, n), make([]float64, c.terms.dim)
	cumulative, all := c.terms.shares(), lists.UpTo(c.Dim())
	floats.CumSum(cumulative, cumulative)
	c.terms.using(src, func(rng *rand.Rand) {
		for i := range labels {
			var k int
			if c.numeric != nil {
				k = c.terms.draw(y, rng)
			} else {
				k = choose(cumulative, rng)
			}
			c.finishDraw(x.RawRowView(i), all, k, y, rng)
			switch labels[i] = c.terms.cluster(k); {
			case k < c.terms.listed:
				labels[i] = c.clusters[k]
			case labels[i] != NoiseCluster:
				labels[i] += c.count - c.terms.listed
			}
		}
	})
	return x, labels
}

// finishDraw sets some columns of the row x, given the numeric values y that term k drew for them.
// The columns hold all of the shares, or none.
func (c *Composite) finishDraw(x []float64, columns []int, k int, y []float64, rng *rand.Rand) {
	e := c.encoding
	for _, j := range columns {
		value, code := 0.0, 0
		if e.slot[j] >= 0 {
			value, y = y[0], y[1:]
		}
		if t := e.table[j]; t >= 0 {
			code = choose(c.cumulative[k][t], rng)
		}
		x[j] = e.decode(j, value, code)
	}
	if e.shares != nil && slices.Contains(columns, e.shares.Reference()) {
		e.shares.Invert(x)
	}
}
