package kernel

// nativeSets tests for nothing, since every arm64 processor that Go runs on has NEON.
func nativeSets() []*Set {
	return []*Set{{
		name: "neon", lanes: 2,
		transpose: transposeNEON, extent: extentNEON, above: aboveNEON, subtract: subtractNEON, triangular: triangularNEON,
		sums:         [...]sumsFunc{squaresNEON, scaledSquaresNEON, productsNEON, linearNEON},
		exponentiate: exponentiateNEON, pickBest: pickBestNEON, scale: scaleNEON, log1p: log1pNEON, discount: discountGo,
		scatter: scatterNEON, scatterDiagonal: scatterDiagonalNEON, tally: tallyNEON,
		multiply: multiplyNEON, rotate: rotateNEON, addProducts: addProductsGo,
		prefetch: prefetchNEON, spin: spinNEON,
	}}
}
