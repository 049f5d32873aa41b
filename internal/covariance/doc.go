// Package covariance is the M-step for the covariances of a Gaussian mixture. From each
// component's count Nₖ and scatter Sₖ it minimises the cost
//
//	Σₖ Nₖ log|Σₖ| + tr(Σₖ⁻¹ Sₖ)
//
// over Σₖ = λₖ Dₖ Aₖ Dₖᵀ, where the volume λ, shape A and orientation D are each equal
// across components, variable, or the identity (Celeux and Govaert 1995).
//
// The orientation supplies axes, and the scatter along them (orientation.go, common.go).
// Volume and shape turn those spectra into variances (variances.go, volume.go). The four
// structures that any linear map preserves need no axes until they meet the floor, and
// get by with Cholesky factors (affine.go, floor.go).
package covariance
