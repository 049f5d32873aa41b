// Package mle fits a Gaussian mixture by expectation-maximisation, with any of the 14
// covariance structures. Equation numbers refer to section 9.2 of Bishop, Pattern
// Recognition and Machine Learning (2006).
//
// By default it tries several starts, improves the best by split-and-merge moves, and keeps
// covariances above a floor without letting a fit win by sitting on it. Set Without to
// [fit.Textbook] for the published algorithm alone.
//
// [Settings] also offers MAP estimation, hard EM, a noise component, fixed parameters and
// partly labelled rows. [Proportions] fits the weights of any known components.
package mle
