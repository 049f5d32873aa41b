// Package modelfile saves and loads the result of any estimator as JSON, and reads priors.
//
// A loaded model predicts bit for bit as the saved one did, and saving it again gives the
// same bytes. A file with only the keys covariance, weights, means and covariances is a model
// too, so parameters from another tool can be used. docs/model-file.md lists every key.
package modelfile
