package mixture

import (
	"fmt"
	"slices"
	"strings"
)

// A Structure constrains the covariances of a mixture. With Σₖ = λₖ Dₖ Aₖ Dₖᵀ, the three
// letters of its code say whether the volume λ, the shape A and the orientation D are
// Equal across components, Variable, or the Identity (Celeux and Govaert 1995).
//
// The zero Structure means Full.
type Structure string

// The four common structures, by their usual names.
const (
	Full      Structure = "full"      // VVV
	Tied      Structure = "tied"      // EEE
	Diagonal  Structure = "diag"      // VVI
	Spherical Structure = "spherical" // VII
)

// All fourteen structures, by their codes.
const (
	EII Structure = "EII" // λ I
	VII Structure = "VII" // λₖ I
	EEI Structure = "EEI" // λ A
	VEI Structure = "VEI" // λₖ A
	EVI Structure = "EVI" // λ Aₖ
	VVI Structure = "VVI" // λₖ Aₖ
	EEE Structure = "EEE" // λ D A Dᵀ
	VEE Structure = "VEE" // λₖ D A Dᵀ
	EVE Structure = "EVE" // λ D Aₖ Dᵀ
	VVE Structure = "VVE" // λₖ D Aₖ Dᵀ
	EEV Structure = "EEV" // λ Dₖ A Dₖᵀ
	VEV Structure = "VEV" // λₖ Dₖ A Dₖᵀ
	EVV Structure = "EVV" // λ Dₖ Aₖ Dₖᵀ
	VVV Structure = "VVV" // λₖ Dₖ Aₖ Dₖᵀ
)

var (
	names = []Structure{Full, Tied, Diagonal, Spherical}
	codes = []Structure{EII, VII, EEI, VEI, EVI, VVI, EEE, VEE, EVE, VVE, EEV, VEV, EVV, VVV}
)

// Structures returns the fourteen structures, from EII to VVV.
func Structures() []Structure { return slices.Clone(codes) }

// ParseStructure returns the structure with the given name or code, in any letter case.
// The empty string gives Full.
func ParseStructure(name string) (Structure, error) {
	if name == "" {
		return Full, nil
	}
	for _, s := range slices.Concat(names, codes) {
		if strings.EqualFold(name, string(s)) {
			return s, nil
		}
	}
	return "", unknownStructure(name)
}

func unknownStructure(name string) error {
	return fmt.Errorf("unknown covariance structure %q: choose from %v or %v", name, names, codes)
}

// Code returns the three letters of the structure, or "" if it is not a known one.
// Two structures are the same model when their codes are equal.
func (s Structure) Code() string { return string(codeOf[s]) }

var codeOf = func() map[Structure]Structure {
	all := map[Structure]Structure{"": VVV, Full: VVV, Tied: EEE, Diagonal: VVI, Spherical: VII}
	for _, code := range codes {
		all[code] = code
	}
	return all
}()

// String returns the name of the structure.
func (s Structure) String() string {
	if s == "" {
		return string(Full)
	}
	return string(s)
}

// AxisAligned reports whether every covariance is diagonal.
func (s Structure) AxisAligned() bool { return strings.HasSuffix(s.Code(), "I") }

// Parameters returns the number of free parameters in the covariances of k components in
// d dimensions. Weights and means are not counted.
func (s Structure) Parameters(k, d int) int {
	sizes := [3]int{1, d - 1, d * (d - 1) / 2} // of one volume, shape and orientation
	total := 0
	for i, letter := range s.Code() {
		switch letter {
		case 'E':
			total += sizes[i]
		case 'V':
			total += k * sizes[i]
		}
	}
	return total
}

// ofSubset returns the structure that is left when columns are dropped or conditioned on.
// Covariances that are equal, proportional, diagonal or spherical stay so. Equal
// determinants, eigenvalues and eigenvectors do not survive.
func (s Structure) ofSubset() Structure {
	switch s {
	case EVI:
		return VVI
	case EVE, VVE, EEV, VEV, EVV:
		return VVV
	}
	return s
}
