package main

// Here the destination comes first, as in Arm's manual: fsub(dst, a, b) is dst = a - b.
// Go's assembler lacks most floating-point vector instructions. Those are written as a WORD,
// with Arm's spelling in a comment.

// An operation combines two vectors.
type operation func(dst, a, b vector)

func encoded(mnemonic string, opcode int) operation {
	return func(dst, a, b vector) {
		emit("WORD $0x%08x // %s v%d.2d, v%d.2d, v%d.2d", opcode|int(b<<16|a<<5|dst), mnemonic, dst, a, b)
	}
}

// encodedByLane returns an operation that takes the first lane of b for both.
func encodedByLane(mnemonic string, opcode int) operation {
	return func(dst, a, b vector) {
		emit("WORD $0x%08x // %s v%d.2d, v%d.2d, v%d.d[0]", opcode|int(b<<16|a<<5|dst), mnemonic, dst, a, b)
	}
}

func native(mnemonic, arrangement string) operation {
	return func(dst, a, b vector) { emit("%s V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", mnemonic, b, arrangement, a, dst) }
}

var (
	fadd = encoded("fadd", 0x4e60d400)
	fsub = encoded("fsub", 0x4ee0d400)
	fmul = encoded("fmul", 0x6e60dc00)
	fdiv = encoded("fdiv", 0x6e60fc00)
	fmax = encoded("fmax", 0x4e60f400) // NaN if either is
	fmin = encoded("fmin", 0x4ee0f400)
	fmla = native("VFMLA", "D2") // dst += a b

	fmulByLane = encodedByLane("fmul", 0x4fc09000)
	fmlaByLane = encodedByLane("fmla", 0x4fc01000)

	// These combine the two lanes of a, and the two lanes of b.
	faddPairs = encoded("faddp", 0x6e60d400)
	fmaxPairs = encoded("fmaxp", 0x6e60f400)
	fminPairs = encoded("fminp", 0x6ee0f400)

	// Comparisons give a mask of all ones where they hold. With NaN they do not.
	isAbove   = encoded("fcmgt", 0x6ee0e400)
	isAtLeast = encoded("fcmge", 0x6e60e400)

	addBits      = native("VADD", "D2")
	subtractBits = native("VSUB", "D2")
	and          = native("VAND", "B16")
	copyWhere    = native("VBIT", "B16") // dst = a where the mask b is set
	copyUnless   = native("VBIF", "B16")
	firstLanes   = native("VZIP1", "D2")
	secondLanes  = native("VZIP2", "D2")
	lowHalves    = native("VUZP1", "S4") // the low 32 bits of the lanes of a and b
)

func toFloat(v vector) { emit("WORD $0x%08x // scvtf v%d.2d, v%[2]d.2d", 0x4e61d800|int(v<<5|v), v) }

func shiftLeft(dst, v vector, bits int)  { emit("VSHL $%d, V%d.D2, V%d.D2", bits, v, dst) }
func shiftRight(dst, v vector, bits int) { emit("VUSHR $%d, V%d.D2, V%d.D2", bits, v, dst) }
func move(dst, v vector)                 { emit("VMOV V%d.B16, V%d.B16", v, dst) }

func zero(vs ...vector) {
	for _, v := range vs {
		emit("VMOVI $0, V%d.B16", v)
	}
}

// load fills vs from consecutive memory, and store is its reverse.
func load(vs []vector, from register) {
	transfer("FLDPQ %d(%v), (F%d, F%d)", "FMOVQ %d(%v), F%d", vs, from)
}
func store(to register, vs []vector) {
	transfer("FSTPQ (F%[3]d, F%[4]d), %[1]d(%[2]v)", "FMOVQ F%[3]d, %[1]d(%[2]v)", vs, to)
}

func transfer(pair, single string, vs []vector, p register) {
	for i := 0; i < len(vs); i += 2 {
		if i+1 < len(vs) {
			emit(pair, 8*lanes*i, p, vs[i], vs[i+1])
		} else {
			emit(single, 8*lanes*i, p, vs[i])
		}
	}
}

// These move the pointer past what they read or write.

func next(dst vector, from register)          { emit("FMOVQ.P 16(%v), F%d", from, dst) }
func nextLane(dst vector, from register)      { emit("FMOVD.P 8(%v), F%d", from, dst) }
func nextBroadcast(dst vector, from register) { emit("VLD1R.P 8(%v), [V%d.D2]", from, dst) }
func putLane(to register, v vector)           { emit("FMOVD.P F%d, 8(%v)", v, to) }

// nextTwo broadcasts two values. The registers must be consecutive.
func nextTwo(dst []vector, from register) {
	emit("VLD2R.P 16(%v), [V%d.D2, V%d.D2]", from, dst[0], dst[1])
}

// fold combines all lanes of vs into the first vector, which it returns.
func fold(combine, combinePairs operation, vs []vector) vector {
	for _, other := range vs[1:] {
		combine(vs[0], vs[0], other)
	}
	combinePairs(vs[0], vs[0], vs[0])
	return vs[0]
}

// addTotals adds the sum of the lanes of vs[i] to dst[i]. It overwrites vs.
func addTotals(dst register, vs []vector) {
	scoped(func() {
		old := newVector()
		for i := 0; i < len(vs); i += 2 {
			mnemonic, last := "FMOVQ", i+1
			if last == len(vs) {
				mnemonic, last = "FMOVD", i
			}
			faddPairs(vs[i], vs[i], vs[last])
			emit("%s %d(%v), F%d", mnemonic, 8*i, dst, old)
			fadd(old, old, vs[i])
			emit("%s F%d, %d(%v)", mnemonic, old, 8*i, dst)
		}
	})
}
