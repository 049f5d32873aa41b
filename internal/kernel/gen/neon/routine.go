package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"

	"github.com/gmm/gmm/internal/kernel/gen/spec"
)

const (
	lanes = 2 // values in a vector
	strip = 4 // vectors of rows taken at a step
)

type (
	vector   int // V0 to V31
	register int // a general register
)

func (r register) String() string { return fmt.Sprintf("R%d", int(r)) }

// general lists the registers that a routine may take. The linker owns R16 and R17, macOS
// and Windows own R18, and Go owns R26 and up.
var general = []register{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24}

// table points to the constants, in the routines that use any.
const table register = 25

// file is what has been written so far.
var file struct {
	assembly, stubs string
	constants       []float64
}

// current is the routine being written.
var current routineState

type routineState struct {
	signature          *gotypes.Signature
	body               string
	vectors, registers int // in use
	labels             int
	usesTable          bool
}

// routine writes a function.
func routine(name string, body func()) {
	signature, err := gotypes.ParseSignature(spec.Signatures[name])
	if err != nil {
		panic(err)
	}
	current = routineState{signature: signature}
	body()
	emit("RET")

	declaration := "func " + name + "NEON" + strings.TrimPrefix(spec.Signatures[name], "func")
	file.stubs += "\n//go:noescape\n" + declaration + "\n"
	file.assembly += fmt.Sprintf("\n// %s\nTEXT ·%sNEON(SB), NOSPLIT, $0-%d\n", declaration, name, signature.Bytes())
	if current.usesTable {
		file.assembly += fmt.Sprintf("\tMOVD $constants<>(SB), %v\n", table)
	}
	file.assembly += current.body
}

func emit(format string, args ...any) { current.body += "\t" + fmt.Sprintf(format, args...) + "\n" }

func newVector() vector {
	if current.vectors == 32 {
		panic("out of vector registers")
	}
	current.vectors++
	return vector(current.vectors - 1)
}

func newVectors(n int) []vector {
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = newVector()
	}
	return vs
}

func newGrid(rows, columns int) [][]vector {
	vs := make([][]vector, rows)
	for i := range vs {
		vs[i] = newVectors(columns)
	}
	return vs
}

func newRegister() register {
	current.registers++
	return general[current.registers-1]
}

// scoped runs body, and gives back the registers that it took.
func scoped(body func()) {
	vectors, registers := current.vectors, current.registers
	body()
	current.vectors, current.registers = vectors, registers
}

func address(c gotypes.Component) string {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr.Asm()
}

func param(name string) gotypes.Component { return current.signature.Params().Lookup(name) }

func argument(c gotypes.Component) register {
	r := newRegister()
	emit("MOVD %s, %v", address(c), r)
	return r
}

func pointer(name string) register { return argument(param(name).Base()) }
func length(name string) register  { return argument(param(name).Len()) }
func integer(name string) register { return argument(param(name)) }

// number returns a new vector filled with a parameter.
func number(name string) vector {
	v := newVector()
	emit("FMOVD %s, F%d", address(param(name)), v)
	emit("VDUP V%d.D[0], V%[1]d.D2", v)
	return v
}

// result makes the first lane of v the routine's result i.
func result(i int, v vector) { emit("FMOVD F%d, %s", v, address(current.signature.Results().At(i))) }

// constant fills dst with value, and returns it.
func constant(dst vector, value float64) vector {
	if !slices.Contains(file.constants, value) {
		file.constants = append(file.constants, value)
	}
	current.usesTable = true
	emit("FMOVQ %d(%v), F%d // %v", 8*lanes*slices.Index(file.constants, value), table, dst, value)
	return dst
}

// constantTable holds a whole vector for each constant, so that a plain load fills a register.
func constantTable() (text string) {
	for i := range lanes * len(file.constants) {
		text += fmt.Sprintf("DATA constants<>+%d(SB)/8, $0x%016x\n", 8*i, math.Float64bits(file.constants[i/lanes]))
	}
	return text + fmt.Sprintf("GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 8*lanes*len(file.constants))
}
