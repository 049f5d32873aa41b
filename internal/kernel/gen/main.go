// Command gen writes the amd64 assembly of package kernel, for AVX-512 and AVX2 from the
// same description. Run it with go generate in that package. What each routine computes is
// given by its twin in twin.go.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	avx2 := &machine{suffix: "AVX2", lanes: 4, registers: 16, strip: 2, band: 5, block: 3}
	avx512 := &machine{suffix: "AVX512", lanes: 8, registers: 32, strip: 4, band: 4, block: 4}
	avx2.transpose()
	avx2.prefetch()
	for _, m := range []*machine{avx2, avx512} {
		m.extent()
		m.above()
		m.subtract()
		m.triangular()
		for _, f := range forms {
			m.sums(f)
		}
		m.exponentiate()
		m.pickBest()
		m.scale()
		m.log1p()
		m.discount()
		m.scatter()
		m.scatterDiagonal()
		m.tally()
		m.multiply()
		m.rotate()
		m.addProducts()
		m.spin()
	}
	Generate()
}
