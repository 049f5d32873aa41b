// Package grouping joins the components of a fitted mixture into clusters.
//
// A mixture needs several components for a cluster that is curved, flat or skewed, and
// often for one class of a real table. Group finds them in two steps.
//
//  1. Seams. Two neighbours are pieces of one shape if the rows run from one into the
//     other with no valley and no step. Gaussian clusters that merely overlap pass that
//     test too, so a shape stands only on evidence that its pieces are not such clusters.
//  2. Mingling. Two groups are one if their rows are each other's nearest neighbours
//     nearly as often as by chance, and far more often than their overlap explains.
//
// The result is a Tree, which can be cut at any number of clusters. It is made from the
// rows and their responsibilities alone, so it serves components of any family. It is
// deterministic, and does not depend on the units of the columns.
package grouping
