// Package fit holds what all the estimators share: the [Control] that steers a fit, which
// every Settings embeds, and the [Outcome] that every Result embeds.
//
// Indices in the API count from 0. Messages count rows and columns from 1, and components from 0.
package fit
