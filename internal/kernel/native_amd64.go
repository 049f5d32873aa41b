package kernel

import "golang.org/x/sys/cpu"

func nativeSets() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := &Set{
		name: "avx2", lanes: 4,
		transpose: transposeAVX2, extent: extentAVX2, above: aboveAVX2, subtract: subtractAVX2, triangular: triangularAVX2,
		sums:         [...]sumsFunc{squaresAVX2, scaledSquaresAVX2, productsAVX2, linearAVX2},
		exponentiate: exponentiateAVX2, pickBest: pickBestAVX2, scale: scaleAVX2, log1p: log1pAVX2, discount: discountAVX2,
		scatter: scatterAVX2, scatterDiagonal: scatterDiagonalAVX2, tally: tallyAVX2,
		multiply: multiplyAVX2, rotate: rotateAVX2, addProducts: addProductsAVX2,
		prefetch: prefetchAVX2, spin: spinAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return []*Set{avx2}
	}
	avx512 := &Set{
		name: "avx512", lanes: 8,
		transpose: transposeAVX2, // bound by loads, so wider vectors gain nothing
		extent:    extentAVX512, above: aboveAVX512, subtract: subtractAVX512, triangular: triangularAVX512,
		sums:         [...]sumsFunc{squaresAVX512, scaledSquaresAVX512, productsAVX512, linearAVX512},
		exponentiate: exponentiateAVX512, pickBest: pickBestAVX512, scale: scaleAVX512, log1p: log1pAVX512, discount: discountAVX512,
		scatter: scatterAVX512, scatterDiagonal: scatterDiagonalAVX512, tally: tallyEither,
		multiply: multiplyAVX512, rotate: rotateAVX512, addProducts: addProductsAVX512,
		prefetch: prefetchAVX2, spin: spinAVX512,
	}
	return []*Set{avx512, avx2}
}

// tallyEither is bound by stores, which take longer for wide vectors.
func tallyEither(records, x []float64, stride, d int, owners []int32, weights []float64, counted int) {
	if d <= 4 {
		tallyAVX2(records, x, stride, d, owners, weights, counted)
	} else {
		tallyAVX512(records, x, stride, d, owners, weights, counted)
	}
}
