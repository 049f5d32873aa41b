package grouping

// The rows to look at.
const (
	leastSample      = 5000 // rows that are never thinned
	rowsPerComponent = 400  // more would only make shallow dips significant
	faint            = 1e-3 // a responsibility that can be left out
	leastSpread      = 1e-9 // as a share of a column's range: any less is rounding error
	mostFull         = 64   // columns for which a covariance is a full matrix
	fewRows          = 10.0 // too few to show a shape
	priorRows        = 0.1
	shrink           = 0.25
)

// Distances between components, in standard deviations along their axis.
const (
	concentric   = 1.5
	abutting     = 3.0
	adjacent     = 7.0
	touching     = 7.0
	fewRowsReach = 4.0
	farthest     = 100.0
)

// Nearest neighbours.
const (
	neighbourSample   = 2000
	neighbours        = 10
	reach             = 3.0
	metricRidge       = 0.1
	resolution        = 0.4
	leastContact      = 0.03
	contactPerOverlap = 3.0
)

// Seams.
const (
	bandwidth    = 0.5
	stepCost     = 1.3
	contrastCost = 1.2
	largestStep  = 1.5
	slopeShare   = 0.35
	mixingCost   = 0.5
	leastMixing  = 0.005
	usualMixing  = 0.08
	crossCost    = 0.5
	usualOverlap = 0.01
	sizeCost     = 0.35
	plainSeam    = 1.5
	seamLimit    = 1.85
	limitGrowth  = 0.3
	costInLevel  = 0.2
	haloContrast = 0.5
	prominence   = 0.9
	peakError    = 4.5
)

// The log odds that a shape is one cluster in pieces.
const (
	tilingOdds     = 1.65
	piecesGain     = 1.8
	columnsLoss    = 1.6
	flatGain       = 0.25
	everywhereGain = 0.3
)

// doubt is the factor by which a separation may miss 1, and still leave the join in doubt.
const doubt = 1.3

const (
	limitError = 0.7
)

const (
	costPerFold = 3.0
)

const (
	searchedPerComponent = 200
)

const ()

const (
	sharedRows = 0.1
)

const (
	spikeContrast = 3.0
)

const ()

const ()

const (
	mostDonors = 100
)

const (
	shareLoss = 4.0
)

const (
	worstLoss = 0.5
)

const (
	solidLoss = 1.5
)

const (
	plainGain = 3.0
)

const ()

const ()

const ()

const (
	clearlyFlat = 6.0
)

const (
	clearMisfit = 3.5
)

const (
	largestScore = 3.0
)

const (
	gaussianContact = 0.25
)

const (
	rowsPerColumn = 8.0
)

const ()

const ()

const ()

const (
	ownShare = 1.0
)

const (
	leastNeighbours = 3
)

const (
	clearGap = 4.5
)

const (
	gapPower = 2.0
)

const (
	gapCap = 1.0
)

const ()
