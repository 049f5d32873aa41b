// Package fit holds what all the estimators share: the [Control] that steers a fit, which
// every Settings embeds, and the [Outcome] that every Result embeds.
package fit
