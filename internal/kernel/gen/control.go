package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func pointer(name string) reg.Register { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// inBytes turns a number of float64 values into their size.
func inBytes(r reg.Register) reg.Register {
	SHLQ(U8(3), r)
	return r
}

func clone(from Op) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}

func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

// broadcast returns a new vector filled with a parameter.
func (m *machine) broadcast(name string) vector {
	v := m.vector()
	VBROADCASTSD(address(Param(name)), v)
	return v
}

// A pitch addresses up to five lines that lie a fixed number of bytes apart.
type pitch struct{ one, three reg.Register }

func newPitch(bytes reg.Register) pitch {
	three := GP64()
	LEAQ(Mem{Base: bytes, Index: bytes, Scale: 2}, three)
	return pitch{bytes, three}
}

// line addresses the line i after base, for i up to 4.
func (p pitch) line(base reg.Register, i int) Mem {
	switch i {
	case 0:
		return Mem{Base: base}
	case 3:
		return Mem{Base: base, Index: p.three, Scale: 1}
	}
	return Mem{Base: base, Index: p.one, Scale: uint8(i)}
}

// skip moves base on by i lines.
func (p pitch) skip(base reg.Register, i int) {
	for ; i > 0; i -= 4 {
		LEAQ(p.line(base, min(i, 4)), base)
	}
}

func (m *machine) label(name string) string {
	m.labels++
	return fmt.Sprintf("%s%d", name, m.labels)
}

// repeat runs body, then takes step from count, for as long as that stays positive.
func (m *machine) repeat(name string, count Op, step int, body func()) {
	top := m.label(name)
	Label(top)
	body()
	SUBQ(U8(step), count)
	JG(LabelRef(top))
}

// while runs body, then takes step from count, for as long as count is at least step.
func (m *machine) while(name string, count Op, step int, body func()) {
	top, end := m.label(name), m.label("end")
	CMPQ(count, U8(step))
	JL(LabelRef(end))
	Label(top)
	body()
	SUBQ(U8(step), count)
	CMPQ(count, U8(step))
	JGE(LabelRef(top))
	Label(end)
}

// eachStrip runs body for each strip of the n rows, and moves the pointers on after it.
func (m *machine) eachStrip(n reg.Register, pointers []reg.Register, body func()) {
	m.repeat("strip", n, m.strip*m.lanes, func() {
		body()
		advance(m.bytes(m.strip), pointers...)
	})
}

// byWidth writes body for each width up to most, and runs the one for min(count, most).
func (m *machine) byWidth(count Op, most int, body func(width int)) {
	end := m.label("end")
	for width := most; width > 1; width-- {
		narrower := m.label("narrower")
		CMPQ(count, U8(width))
		JL(LabelRef(narrower))
		body(width)
		JMP(LabelRef(end))
		Label(narrower)
	}
	body(1)
	Label(end)
}

// ifZero runs one of two bodies.
func (m *machine) ifZero(value Op, then, otherwise func()) {
	other, end := m.label("nonzero"), m.label("end")
	CMPQ(value, U8(0))
	JNE(LabelRef(other))
	then()
	JMP(LabelRef(end))
	Label(other)
	otherwise()
	Label(end)
}
