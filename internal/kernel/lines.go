package kernel

import "unsafe"

const (
	// Strip is the number of rows that most routines take at a step. The length of their
	// lines must be a positive multiple of it.
	Strip = 32

	// Vector is the like for the scatter routines and Transpose, and the number of values
	// in a cache line.
	Vector = 8
)

// WholeVectors rounds n up to a multiple of Vector.
func WholeVectors(n int) int { return (n + Vector - 1) / Vector * Vector }

// Lines are Count runs of Len values, which begin Stride apart in Data.
type Lines struct {
	Data               []float64
	Stride, Count, Len int
}

// Line returns line i.
func (l *Lines) Line(i int) []float64 { return l.Data[i*l.Stride:][:l.Len] }

// Slice returns the lines in [from, to).
func (l *Lines) Slice(from, to int) Lines {
	return Lines{Data: l.Data[from*l.Stride:], Stride: l.Stride, Count: to - from, Len: l.Len}
}

// fits reports whether there are lines, they lie within Data, and their length is a
// positive multiple of step.
func (l *Lines) fits(step int) bool {
	return l.Count > 0 && l.Len > 0 && l.Len%step == 0 && l.Stride >= l.Len &&
		(l.Count-1)*l.Stride+l.Len <= len(l.Data)
}

// Aligned returns n zeros that begin on a cache line. The routines take any memory, but
// are faster on this.
func Aligned(n int) []float64 {
	values := make([]float64, n+Vector-1)
	address := uintptr(unsafe.Pointer(&values[0]))
	skip := int(-address / 8 % Vector)
	return values[skip : skip+n : skip+n]
}

// Terms are the coefficients of several sums over the columns of a tile. Those of a sum are
// stored together: its offset and scale, then a centre and a factor for each column.
type Terms struct {
	Data   []float64
	Stride int
}

// TermsSize returns the number of values that a sum over d columns takes in Terms.
func TermsSize(d int) int { return 2 + 2*d }

// Put stores sum k, with each factor multiplied by gain. Nil factors are left unset.
func (t Terms) Put(k int, offset, scale float64, centers, factors []float64, gain float64) {
	record := t.Data[k*t.Stride:][:TermsSize(len(centers))]
	record[0], record[1] = offset, scale
	for j, c := range centers {
		record[2+2*j] = c
	}
	for j, f := range factors {
		record[3+2*j] = gain * f
	}
}

// From returns the sums from k on.
func (t Terms) From(k int) Terms { return Terms{Data: t.Data[k*t.Stride:], Stride: t.Stride} }

// InStrips rounds a number of rows up to a whole number of strips.
func InStrips(n int) int { return (n + Strip - 1) / Strip * Strip }
