package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// outputs is how many sums share each load of the tile.
const outputs = 4

// A form adds the difference y of one column to a sum. It may overwrite y and spare.
type form struct {
	name      string
	hasFactor bool
	add       func(sum, y, factor, spare vector)
}

var forms = []form{
	{"squares", false, func(sum, y, _, _ vector) { VFMADD231PD(y, y, sum) }},
	{"scaledSquares", true, func(sum, y, factor, _ vector) {
		VMULPD(factor, y, y)
		VFMADD231PD(y, y, sum)
	}},
	{"products", true, func(sum, y, factor, spare vector) {
		VMULPD(factor, y, y)
		VMULPD(y, y, y)
		VADDPD(y, sum, spare)
		VFMADD213PD(spare, y, sum)
	}},
	{"linear", true, func(sum, y, factor, _ vector) { VFMADD231PD(factor, y, sum) }},
}

// sums works out all sums for one strip of a panel while that is in the first cache, four at
// a time. Between panels the unfinished sums wait in dst.
func (m *machine) sums(f form) {
	m.routine(f.name, func() {
		pace := m.prefetchPace()
		stride, records := inBytes(integer("stride")), newPitch(inBytes(integer("termStride")))
		m.eachPanel(func(p panel) {
			dst, strip := pointer("dst"), clone(p.before)
			IMULQ(stride, strip)
			ADDQ(pointer("x"), strip)
			g := sumGroup{machine: m, form: f, panel: p, stride: stride, records: records, prefetch: m.prefetcher(strip, stride, p.width, pace)}
			m.eachStrip(integer("n"), []reg.Register{dst, strip}, func() {
				record, out, left := pointer("terms"), clone(dst), integer("count")
				for _, size := range []int{outputs, 2, 1} {
					m.while("group", left, size, func() {
						defer m.scope()()
						g.sums = m.grid(size, m.strip)
						m.ifZero(p.before, g.clear, func() { g.transfer(clone(out), func(v vector, at Mem) { VMOVUPD(at, v) }) })
						g.addColumns(clone(strip), record)
						m.ifZero(p.after, func() { g.finish(record) }, func() {})
						g.transfer(out, func(v vector, at Mem) { VMOVUPD(v, at) })
						records.skip(record, size)
					})
				}
			})
		})
	})
}

// A sumGroup is a few sums over a strip of a panel.
type sumGroup struct {
	*machine
	form     form
	panel    panel
	sums     [][]vector
	stride   reg.Register
	records  pitch
	prefetch func()
}

func (g sumGroup) clear() {
	for _, sum := range g.sums {
		zero(sum...)
	}
}

// transfer pairs each sum with a strip of a line, and moves line past them all.
func (g sumGroup) transfer(line reg.Register, move func(vector, Mem)) {
	for _, sum := range g.sums {
		for v := range sum {
			move(sum[v], g.at(line, v))
		}
		ADDQ(g.stride, line)
	}
}

// addColumns adds the columns of the panel, from x on.
func (g sumGroup) addColumns(x, record reg.Register) {
	defer g.scope()()
	values, center, factor, y, spare := g.vectors(g.strip), g.vector(), g.vector(), g.vector(), g.vector()
	pair := clone(g.panel.before)
	SHLQ(U8(4), pair)
	ADDQ(record, pair)
	g.repeat("column", clone(g.panel.width), 1, func() {
		advance(16, pair)
		g.prefetch()
		for v := range values {
			VMOVUPD(g.at(x, v), values[v])
		}
		for k, sum := range g.sums {
			VBROADCASTSD(g.records.line(pair, k), center)
			if g.form.hasFactor {
				VBROADCASTSD(g.records.line(pair, k).Offset(8), factor)
			}
			for v := range values {
				VSUBPD(center, values[v], y)
				g.form.add(sum[v], y, factor, spare)
			}
		}
		ADDQ(g.stride, x)
	})
}

// finish applies each sum's scale and offset.
func (g sumGroup) finish(record reg.Register) {
	defer g.scope()()
	offset, scale := g.vector(), g.vector()
	for k, sum := range g.sums {
		VBROADCASTSD(g.records.line(record, k), offset)
		VBROADCASTSD(g.records.line(record, k).Offset(8), scale)
		for v := range sum {
			VFMADD213PD(offset, scale, sum[v])
		}
	}
}

// A panel is a run of columns. Its width, and the columns before and after it, are kept on
// the stack.
type panel struct{ before, width, after Mem }

// eachPanel runs body for each panel of the d columns, so that a wide tile is read from memory
// nearly in order and not across all its lines. The last panel may be twice as wide as the
// others, and a narrow tile is one panel.
func (m *machine) eachPanel(body func(panel)) {
	const usual, widestWhole = 16, 64
	p := panel{AllocLocal(8), AllocLocal(8), AllocLocal(8)}
	MOVQ(U32(0), p.before)
	MOVQ(integer("d"), p.after)
	top := m.label("panel")
	Label(top)
	width := clone(U32(usual))
	CMPQ(p.after, U8(2*usual))
	CMOVQLE(p.after, width)
	CMPQ(integer("d"), U8(widestWhole))
	CMOVQLE(p.after, width)
	MOVQ(width, p.width)
	SUBQ(width, p.after)
	body(p)
	ADDQ(U8(usual), p.before)
	CMPQ(p.after, U8(0))
	JG(LabelRef(top))
}

// prefetchPace returns the bytes to prefetch each time that a group takes a column. Over a
// panel they add up to about its size. Asking for much at once is slower.
func (m *machine) prefetchPace() Mem {
	groups, pace := integer("count"), AllocLocal(8)
	ADDQ(U8(outputs-1), groups)
	SHRQ(U8(2), groups)
	MOVL(U32(m.bytes(m.strip)*9/8), reg.EAX)
	XORL(reg.EDX, reg.EDX)
	DIVQ(groups)
	most := clone(U32(64 * m.prefetches()))
	CMPQ(reg.RAX, most)
	CMOVQLT(reg.RAX, most)
	MOVQ(most, pace)
	return pace
}

// prefetches is the most cache lines to ask for at once.
func (m *machine) prefetches() int { return m.strip / 2 }

// prefetcher returns a function that asks for a little more of what follows the count lines
// at x: the next panel or tile. With few operations for each value, a pass would else wait
// for it.
func (m *machine) prefetcher(x, stride reg.Register, count, pace Op) func() {
	next := clone(count)
	IMULQ(stride, next)
	ADDQ(x, next)
	return func() {
		for i := range m.prefetches() {
			PREFETCHT1(Mem{Base: next, Disp: 64 * i})
		}
		ADDQ(pace, next)
	}
}
