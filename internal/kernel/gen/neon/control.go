package main

import "fmt"

// inBytes turns a number of float64 values into their size.
func inBytes(r register) register {
	emit("LSL $3, %v", r)
	return r
}

func clone(from register) register {
	r := newRegister()
	emit("MOVD %v, %v", from, r)
	return r
}

func advance(bytes int, pointers ...register) {
	for _, p := range pointers {
		emit("ADD $%d, %v", bytes, p)
	}
}

// skip moves a pointer on by that many strides.
func skip(p, stride register, strides int) {
	for shift := 0; strides>>shift > 0; shift++ {
		if strides>>shift&1 == 1 {
			emit("ADD %v<<%d, %v, %[3]v", stride, shift, p)
		}
	}
}

// linePointers returns new pointers to count lines, from first on.
func linePointers(first, stride register, count int) []register {
	lines := []register{clone(first)}
	for i := 1; i < count; i++ {
		lines = append(lines, newRegister())
		emit("ADD %v, %v, %v", stride, lines[i-1], lines[i])
	}
	return lines
}

func newLabel(name string) string {
	current.labels++
	return fmt.Sprintf("%s%d", name, current.labels)
}

func place(label string) { current.body += "\n" + label + ":\n" }

// repeat runs body, then takes step from count, for as long as that stays positive. As in the
// other loops, the registers that body takes are given back.
func repeat(name string, count register, step int, body func()) {
	top := newLabel(name)
	place(top)
	scoped(body)
	emit("SUBS $%d, %v", step, count)
	emit("BGT %s", top)
}

// while runs body, then takes step from count, for as long as count is at least step.
func while(name string, count register, step int, body func()) {
	top, end := newLabel(name), newLabel("end")
	emit("CMP $%d, %v", step, count)
	emit("BLT %s", end)
	place(top)
	scoped(body)
	emit("SUB $%d, %v", step, count)
	emit("CMP $%d, %v", step, count)
	emit("BGE %s", top)
	place(end)
}

// eachStrip runs body for each strip of the n rows, and moves the pointers on after it.
func eachStrip(n register, pointers []register, body func()) {
	repeat("strip", n, strip*lanes, func() {
		body()
		advance(8*strip*lanes, pointers...)
	})
}

// byWidth writes body for each width up to most, and runs the one for min(count, most).
func byWidth(count register, most int, body func(width int)) {
	end := newLabel("end")
	for width := most; width > 1; width-- {
		narrower := newLabel("narrower")
		emit("CMP $%d, %v", width, count)
		emit("BLT %s", narrower)
		scoped(func() { body(width) })
		emit("B %s", end)
		place(narrower)
	}
	scoped(func() { body(1) })
	place(end)
}
