package engine

// This file holds the numbers that steer a search. None of them changes what is being
// maximised, only how long the search goes on and which optimum it reaches.

// Margins: the least difference in merit that counts.
const (
	// exactMargin, in nats, is for a fixed number of components, where the maximum itself is
	// what is asked for. freeMargin is far below what any component costs, yet spares most of
	// the slow end of each climb.
	exactMargin = 0.01
	freeMargin  = 0.1

	// The margins per row. freeRowMargin stops growing at marginRows, so that a rare group in a
	// large table still clears it.
	rowMargin     = 1e-6
	freeRowMargin = 2e-4
	marginRows    = 10_000

	// Multiples of the margin.
	localMargins = 10 // a fit to a site's rows only ranks proposals, so it may be rougher
	clearMargins = 5  // a long shot or a fresh start must gain this, or the same optimum could pass
	sameMargins  = 20 // a pair that is dealt anew, and scores within this, has only been found again

	// coarseTolerance, in nats per row, is the gain of an iteration that ends a coarse fit. Past
	// coarseColumns it grows with the columns, as every gain does.
	coarseTolerance, coarseColumns = 1e-3, 8

	// With few components it first tries, for trialSteps, to leave only fewTolerance to gain.
	fewTolerance = 1e-5

	// finalSlowness is the least 1/(1 - rate) that an accelerated run assumes at its end. It can
	// get there before its slowest direction has shown itself, and pays little for the caution.
	// A tolerance that is looser than the default asks for none.
	finalSlowness = 1000
)

// Iterations.
const (
	settleSteps = 150 // at most, before a state is compared with another
	pruneSteps  = 3   // between rounds of moves, while those come easily
	sketchSteps = 2   // the same in a sketch
	trialSteps  = 40  // in which a move has to prove itself on all the rows
	deleteSteps = 3   // for a component's neighbours to take over its rows
	lloydSteps  = 25  // of k-means, when it only makes a start
	pieceSteps  = 4   // of k-means, for the pieces of a birth

	// Steps on a component's own rows, after a cut. At a fixed number of components a split has to
	// be weighed against a merge elsewhere, so its gain must be known better.
	localSteps      = 12
	exactLocalSteps = 20

	lloydGain = 1e-3 // the share of the sum of squares that a step of k-means must gain

	// A search ends after baseRounds + roundsPerComponent K rounds, which only a cycle of ties needs.
	baseRounds, roundsPerComponent = 50, 4
)

// Budgets, in multiplications per pass: so many of a thing are made as fit in, from least to most.
// About 1e7 take a millisecond.
var (
	exactStarts    = budget{1e8, 4, 16}
	exactFinalists = budget{2e7, 1, 3}
	freeStarts     = budget{1e7, 2, 3} // the moves mend a poor start, so few are needed
	frugalStarts   = budget{2e5, 1, 10}

	exactLongShots    = budget{5e7, 3, 12}
	freeLongShots     = budget{2e7, 0, 5}
	refiningLongShots = budget{1e7, 0, 4} // a smaller sample has had its share
)

// Past these costs of a pass, an overhaul is first tried on a few components, and where their
// number is free, pairs are not dealt anew: that is the dearest move, and it only refines shapes.
const cheapOverhaul, cheapRedeal = 1e8, 2e7

// Starts.
const (
	// spareComponents is how many a start has when their number is free: more than most tables
	// need, since merging is surer than splitting. Where that many factorisations would cost over
	// spareWork, there are fewer, but fewestSpare at least.
	spareComponents, fewestSpare, spareWork = 20, 6, 40_000_000

	rowsPerPiece  = 10  // the fewest for each component of a start or a birth
	seedingRows   = 150 // for each centre that is seeded
	startBatch    = 32  // starts held at once, so that memory does not grow with the restarts
	trimmedShare  = 20  // one row in so many is left out of a trimmed start
	medianRows    = 255 // enough to place the median that it is trimmed around
	rowsPerColumn = 4   // the fewest that a whitening, or a search for an axis, can rest on
	rowsPerGroup  = 4   // the fewest in each group of a tree, on average

	deviationsPerSpread = 3 // of a Gaussian

	// The most rows that hierarchical starts look at, since their cost is quadratic.
	wardRows         = 2000 // when asked for
	quickWardRows    = 500  // as one start among several
	gaussianTreeRows = 300

	gaussianTreeColumns = 20 // the most for ward.GaussianTree, whose merges cost d³

	// FirstNoise is the share of the rows that noise gets at a start that has none.
	FirstNoise = 0.05
)

// Samples.
const (
	// A first sample has firstSampleRows, or more if each component needs its sampledRows, and
	// rowsPerColumn for each column of a full covariance.
	firstSampleRows, sampledRows = 4096, 40

	sampleGrowth  = 8 // from one sample to the next
	worthSampling = 3 // times a sample's rows that a table must have, for the extra stage to pay

	// These bound any sample after the first, and so the memory in use.
	poolValues, mostPoolRows = 1 << 20, 1 << 17

	// A fit is surprised by a larger sample on which it loses this share of its objective.
	surprise = 0.02

	// If a refit under uneven weights takes lostShare of the rows from their clusters, the largest
	// trimmedWeights of the weights are cut down, as is usual in surveys.
	lostShare, trimmedWeights = 0.03, 0.05
)

// Moves.
const (
	leastResponsibility = 1e-3 // for which a row counts as a member of a component
	emptyRows           = 0.05 // a component with fewer is dropped at once

	mergePartners = 3 // of each component
	swapPartners  = 4 // additions that are paired with each removal
	triedAlone    = 3 // of the best proposals, if they fail together

	// A component is deleted among its heirs: at most mostHeirs, each with heirShare of the
	// overlap so far. It must overlap them by deleteOverlap of its rows, or have fewer than
	// fewRows + fewRowsPerColumn d. Otherwise it stands apart, and is left to the merges.
	mostHeirs, heirShare, deleteOverlap = 4, 0.02, 0.1
	fewRows, fewRowsPerColumn           = 10, 3

	// With more than fewSketched components a sketch makes no deletes. They are dear, and a grouping
	// joins what they would remove.
	fewSketched = 9

	birthPieces = 8 // enough to show a row or a ring of clusters

	// A component is placed well by placingRows + placingRowsPerColumn d rows.
	placingRows, placingRowsPerColumn = 150, 10

	// A fit that uses this share of a start's components may have needed more. Its fresh start
	// has overhaulGrowth times as many.
	outgrownShare, overhaulGrowth = 0.7, 3

	probedComponents = 4 // in the trial of an overhaul: enough for stripes to lie side by side

	// A ledger forgets a component that has drifted by this share of its count or of its
	// deviations. It forgets all when their number has changed by staleShare, since a learned
	// prior has then changed what each is worth.
	drift, staleShare = 0.15, 0.3

	// clusterGap is the distance in deviations between the halves of a cut that finds a cluster.
	// Those of a uniform block are √12 apart, and those of a bent or skewed one up to about 4.5.
	// Halves drawn at random are d (1/a + 1/b) apart in the square, and chosenHalves times that if chosen.
	clusterGap, chosenHalves = 5, 2

	// The stretch between two halves is all but empty if one of its bins has this share of the usual rows.
	valleyBins, valleyDepth = 8, 0.1

	upsetGain   = 0.1  // in nats a row: outliers whose peeling gains less had not bent the other components
	clusterGain = 0.69 // in nats a row: as much again as the log 2 that it takes to name a row's half
)

// Sweeps over many models.
const (
	contention    = 5 // in nats: how far behind the winner an entry may be and still contend
	fewComponents = 5 // make an entry cheap enough to follow up several starts even if it is far behind
	raceMargins   = 3 // a race only picks a start, so it may stop this much sooner
	carriedShare  = 3 // a run that comes from a smaller sample needs one in so many of its steps

	// Every entry has a round of splits and one of merges. Later rounds seldom gain hopefulLag nats,
	// so they are for the entries that are no farther than that from contending.
	commonRounds, hopefulLag = 2, 15

	// A squared distance has the mean d. No Gaussian tail reaches 4d + 50.
	farPerColumn, farOutside = 4, 50

	sameSizes = 0.04 // two runs whose counts differ by less than this share have met
)

// Cuts.
const (
	cutRows, cutRowsPerColumn = 600, 30 // enough to compare directions, and to whiten them
	cutBins                   = 64      // of the histogram that places a threshold

	leastSideUnit = 1e-6 // keeps a constant code from a division by zero

	axisSteps  = 10   // of power iteration, and the most starts of a search for the flattest axis
	axisChange = 1e-3 // at which either stops: an axis only has to start a split
)

// Leaps.
const (
	leapShrink = 10   // the most by which a leap may divide a count or a variance
	dyingShare = 1e-3 // of the first component's count; one with less need not hold the others back

	// A trial is given up when even these multiples of its last gain and of its projected gain,
	// or while its gains still grow hopeGrowth times the last for each step, would not be enough.
	hopeGains, hopeProjections, hopeGrowth = 10, 3, 4
)

// A budget buys from least to most of something.
type budget struct {
	multiplications float64
	least, most     int
}
