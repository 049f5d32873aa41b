package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gmm/gmm/internal/kernel/gen/spec"
)

// Operands are in Go's order, the reverse of Intel's: VSUBPD(b, a, dst) is dst = a - b.

type vector = reg.VecPhysical

// A machine is an instruction set, with the state of the routine being written for it.
type machine struct {
	suffix    string
	lanes     int // values in a vector
	registers int
	strip     int // vectors of rows taken at a step
	band      int // rows of a triangular matrix taken at a step
	block     int // side of a block of the scatter matrix

	used   int // vector registers in use
	labels int
}

func (m *machine) wide() bool { return m.lanes == 8 }

// bytes returns the size of that many vectors.
func (m *machine) bytes(vectors int) int { return 8 * m.lanes * vectors }

// routine writes a function.
func (m *machine) routine(name string, body func()) {
	TEXT(name+m.suffix, NOSPLIT, spec.Signatures[name])
	Pragma("noescape")
	m.used, m.labels = 0, 0
	body()
	VZEROUPPER()
	RET()
}

// vector takes the next vector register. They are handed out here and not by avo, so that
// AVX2 code can never be given one of the upper sixteen.
func (m *machine) vector() vector {
	if m.used == m.registers {
		panic("out of vector registers for " + m.suffix)
	}
	m.used++
	size := reg.S256
	if m.wide() {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(m.used-1), size).(vector)
}

func (m *machine) vectors(n int) []vector {
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = m.vector()
	}
	return vs
}

func (m *machine) grid(rows, columns int) [][]vector {
	vs := make([][]vector, rows)
	for i := range vs {
		vs[i] = m.vectors(columns)
	}
	return vs
}

// scope returns a function that gives back the vector registers taken after this call.
func (m *machine) scope() func() {
	used := m.used
	return func() { m.used = used }
}

func zero(vs ...vector) {
	for _, v := range vs {
		VXORPD(v, v, v)
	}
}

// at addresses the vector that comes i vectors after pointer.
func (m *machine) at(pointer reg.Register, i int) Mem { return Mem{Base: pointer, Disp: m.bytes(i)} }

// pool holds the address of each constant, by its bits.
var pool = map[uint64]Mem{}

// constant fills dst with value, and returns it.
func constant(value float64, dst vector) vector {
	bits := math.Float64bits(value)
	if _, ok := pool[bits]; !ok {
		pool[bits] = ConstData(fmt.Sprintf("c%016x", bits), U64(bits))
	}
	VBROADCASTSD(pool[bits], dst)
	return dst
}

// notAtMost is the comparison that holds for what is above, or NaN.
const notAtMost = 0x16

// keepIfAbove sets dst = value where a is above b or NaN, and 0 elsewhere. It may overwrite a.
func (m *machine) keepIfAbove(a, b, value, dst vector) {
	if m.wide() {
		VCMPPD(U8(notAtMost), b, a, reg.K1)
		VMOVAPD_Z(value, reg.K1, dst)
		return
	}
	VCMPPD(U8(notAtMost), b, a, a)
	VANDPD(a, value, dst)
}

// upperHalf sets the 128 bits of dst to the second 128 bits of v.
func (m *machine) upperHalf(v, dst vector) {
	if m.wide() {
		VEXTRACTF64X2(U8(1), v.AsY(), dst.AsX())
	} else {
		VEXTRACTF128(U8(1), v.AsY(), dst.AsX())
	}
}

// narrow combines the halves of a 512-bit vector into its lower 256 bits.
func (m *machine) narrow(combine func(...Op), v, spare vector) {
	if m.wide() {
		VEXTRACTF64X4(U8(1), v, spare.AsY())
		combine(spare.AsY(), v.AsY(), v.AsY())
	}
}

// fold combines all lanes of vs into the first lane of the first, which it returns.
func (m *machine) fold(combine func(...Op), vs []vector) reg.Register {
	defer m.scope()()
	v, spare := vs[0], m.vector()
	for _, other := range vs[1:] {
		combine(other, v, v)
	}
	m.narrow(combine, v, spare)
	m.upperHalf(v, spare)
	combine(spare.AsX(), v.AsX(), v.AsX())
	VUNPCKHPD(v.AsX(), v.AsX(), spare.AsX())
	combine(spare.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// addTotals adds the sum of the lanes of vs[i] to dst[i], for one to four vectors, which it
// overwrites. Summing them together takes a third of the shuffles.
func (m *machine) addTotals(dst Mem, vs []vector) {
	defer m.scope()()
	spare := m.vector()
	for i := 0; i < len(vs); i += 2 {
		a, b := vs[i], vs[min(i+1, len(vs)-1)]
		VUNPCKHPD(b, a, spare)
		VUNPCKLPD(b, a, a)
		VADDPD(spare, a, a)
		m.narrow(VADDPD, a, spare)
	}
	if len(vs) < 4 {
		for i := 0; i < len(vs); i += 2 {
			m.upperHalf(vs[i], spare)
			v, at := vs[i].AsX(), dst.Offset(8*i)
			VADDPD(spare.AsX(), v, v)
			if i+1 < len(vs) {
				VADDPD(at, v, v)
				VMOVUPD(v, at)
			} else {
				VADDSD(at, v, v)
				VMOVSD(v, at)
			}
		}
		return
	}
	low, high := vs[0].AsY(), vs[2].AsY()
	if m.wide() {
		VSHUFF64X2(U8(3), high, low, spare.AsY())
		VSHUFF64X2(U8(0), high, low, low)
	} else {
		VPERM2F128(U8(0x31), high, low, spare.AsY())
		VPERM2F128(U8(0x20), high, low, low)
	}
	VADDPD(spare.AsY(), low, low)
	VADDPD(dst, low, low)
	VMOVUPD(low, dst)
}
