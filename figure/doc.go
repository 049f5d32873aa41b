// Package figure draws mixtures, fits and experiments, as SVG, PNG or PDF.
//
// [Model] picks a view of a mixture and its data by the number of columns: [Histogram],
// [Clusters], [Pairs] or [PrincipalComponents]. [Contours] and [Boundaries] show the density
// and the decision regions. [Trace], [Weights], [Criteria] and [Elbow] follow a fit or a
// sweep. [Lines] and [HeatMap] draw any numbers, and [Grid] sets figures side by side.
//
// Each returns a [Figure], which gives the same bytes on every run. Whatever a figure
// cannot show as it is, such as missing values or a million rows, is said in a note under it.
//
// [Points], [Ellipses], [Isolines] and [Regions] are gonum/plot plotters, for use in plots
// of your own.
package figure
