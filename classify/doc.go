// Package classify assigns rows to classes by Bayes' rule, with one Bayesian Gaussian
// mixture for each class.
//
// Package vb finds each class's components. All components of all classes then share one
// Wishart prior, centred on their pooled covariance, and score new rows by their Student-t
// predictives. So a small class borrows its shape from the others, and a column that happens
// to be constant within a class still has a sensible variance there.
//
// How strong that prior is, and how far its scale is shrunk towards a diagonal, is chosen by
// leave-one-out prediction of the training rows, which has a closed form. The choices run
// from quadratic to linear discriminant analysis and on to naive Bayes, much as in Friedman's
// regularised discriminant analysis (1989), and none depends on the columns' units.
package classify
