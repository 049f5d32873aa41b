package grouping

// The rows to look at.
const (
	leastSample      = 5000 // rows that are never thinned
	rowsPerComponent = 400  // more would only make shallow dips significant
	faint            = 1e-3 // a responsibility that can be left out
	mostDonors       = 100  // tries to fill a gap, after which the component has next to no values there
)

// The moments of a component.
const (
	leastSpread = 1e-9 // as a share of a column's range: any less is rounding error
	mostFull    = 64   // columns past which a solve for each pair would cost more than the fit
	fewRows     = 10.0 // too few to show a shape
	priorRows   = 0.1  // of the mean covariance, so that a thin piece's volume is not left to chance
	shrinkage   = 0.25 // raises an axis's variances by columns / rows for two equal components
)

// Distances between components, in standard deviations along their axis.
const (
	concentric = 1.5   // closer Gaussians have no shoulder, let alone a valley
	shoulder   = 2.5   // closer ones have a valley only if they are alike, and then a shallow one
	abutting   = 3.0   // the usual distance of pieces that tile a flat shape
	clearGap   = 4.0   // about 2% of the rows lie past the boundary
	adjacent   = 7.0   // pieces of ten rows with a chance gap between them are no farther apart
	farthest   = 100.0 // stands for any greater distance

	fewRowsReach = 4.0 // the factor by which the spread of a few rows may overstate a distance
)

// Nearest neighbours, and mingling.
const (
	mostSearched         = 2000 // rows, whose search takes time in their square
	searchedColumns      = 16.0 // with more, fewer rows are searched, in the same time
	searchedPerComponent = 200  // enough to measure a contact of a few percent
	usualNeighbours      = 10
	leastNeighbours      = 3
	reach                = 3.0 // a row this many of its neighbour's radii away is an outlier, not a contact
	metricRidge          = 0.1 // keeps nearly collinear columns from magnifying their noise

	resolution        = 0.5  // the share of the contact by chance that makes one group
	contactPerOverlap = 3.0  // overlapping Gaussians in up to ten columns have less
	leastContact      = 0.03 // the share of neighbours that stray rows can give
	hostSize          = 4.0  // times their rows that a group must have for a few to be its outliers
	gaussianContact   = 0.25 // the share that Gaussians 5 deviations apart can reach in 20 columns
)

// The cost of a seam, in the units of valley, whose standard error is about 0.5. The weights are
// rounded from a logistic regression of seams against true boundaries, in generated and public shapes.
const (
	bandwidth    = 0.5 // in the narrower component's deviations: chance gaps are finer, valleys wider
	chanceValley = 1.0 // two standard errors
	stepCost     = 1.3
	contrastCost = 1.2
	largestStep  = 1.5  // in nats; a greater one says no more
	slopeShare   = 0.35 // what is left of the steps where there is no valley at all
	mixingCost   = 0.5
	usualMixing  = 0.08
	leastMixing  = 0.005 // about one contact
	sizeCost     = 0.35  // small pieces end at chance gaps more often than large ones
	usualSize    = 55.0
	crossCost    = 0.5
	usualOverlap = 0.01 // the least share of their rows that abutting pieces have in common
	leastOverlap = 0.3  // in rows
)

// Which seams are sewn.
const (
	plainSeam   = 1.5  // a cost that few boundaries are below
	seamLimit   = 1.85 // where a lone seam is as likely a boundary
	limitGrowth = 0.3  // for each e-fold of the plain seams
	limitError  = 0.7  // how much the best limit varies from table to table
	costPerFold = 3.0  // the cost that multiplies a separation by e

	costInLevel = 0.2 // of seams at about one level, the cheapest goes first
	prominence  = 0.9 // in nats: a peak 2.5 times as dense as a seam is a cluster of its own
	peakError   = 4.5 // over the root of the rows: three standard errors of a peak

	haloContrast  = 0.5 // in nats, between a core and its halo
	sharedRows    = 0.1 // an overlap that lines which merely cross do not reach
	spikeContrast = 3.0 // in nats, between copies of a row and the cluster around them
)

// The log odds that a shape is one cluster in pieces. The weights were fitted to the shapes
// found in generated and public tables, by whether joining them brought the classes nearer.
const (
	tilingOdds     = 1.65
	piecesGain     = 1.8  // for each e-fold of its pieces
	flatGain       = 0.25 // for each standard score of its flatness
	everywhereGain = 0.3  // and of the whole table's, up to clearlyFlat
	clearlyFlat    = 6.0
	plainGain      = 3.0 // if every component of the table has a plain seam
	shareLoss      = 4.0 // if it would hold all the rows, and so leave no clusters
	worstLoss      = 0.5 // for each unit of its worst seam's cost
	solidLoss      = 1.5 // off the plane, clusters overlap more often than they tile
	columnsLoss    = 1.6 // and more so for each e-fold of the columns
)

// Whether the components are Gaussian.
const (
	largestScore  = 3.0 // of one component's kurtosis, so that no outlier decides
	clearMisfit   = 3.5 // a standard score that Gaussians all but never reach
	rowsPerColumn = 8.0 // with fewer, any component looks Gaussian
)

// Components that tile flags.
const (
	dependenceErrors = 3.0 // standard errors, by which flags must go together within the components

	// Rows of flags tie, so their nearest neighbours say little, and a wider circle is asked. Pieces
	// share the rows that mingle, so only as much contact as overlap is put down to that.
	flagNeighbours, flagContactPerOverlap = 3, 1.0
)

// doubt is the factor by which a separation may miss 1 and leave its join in doubt.
const doubt = 1.3
