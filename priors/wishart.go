package priors

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// Wishart is a distribution over precision matrices Λ, with density proportional to
// |Λ|^(ν/2) exp(-tr(ΨΛ)/2) over the invariant measure of its form. The scale Ψ is the
// inverse of Bishop's W. The slices that its methods return must not be modified.
type Wishart struct {
	form  Form
	d     int
	dof   float64
	scale []float64

	logDetScale    float64
	root, mean     []float64 // rootᵀ root = mean = E[Λ]
	logNormalizer  float64
	expectedLogDet float64

	values []float64 // the memory of scale, root and mean
}

// NewWishart returns the Wishart in d dimensions with the given degrees of freedom and
// scale. The scale is a d × d matrix, its d diagonal entries, or one number for them all.
func NewWishart(form Form, d int, dof float64, scale []float64) (*Wishart, error) {
	switch {
	case d < 1 || form < Full || form > Spherical:
		return nil, fmt.Errorf("prior: no Wishart of form %d in %d dimensions", form, d)
	case !(dof > form.MinDof(d)) || math.IsInf(dof, 0):
		return nil, fmt.Errorf("improper prior: dof is %g, but must be finite and above %g", dof, form.MinDof(d))
	case len(scale) == 1:
		scale = slices.Repeat(scale, d)
	case len(scale) != d && len(scale) != d*d:
		return nil, fmt.Errorf("prior: scale has %d entries, but %d columns need %d × %d, %d or 1", len(scale), d, d, d, d)
	}
	if err := form.check(scale, d); err != nil {
		return nil, err
	}
	if form == Full {
		scale = linalg.Dense(scale, d)
	} else {
		scale = linalg.Diagonal(scale, d) // not Project, whose mean would round equal entries
	}
	w := new(Wishart)
	w.reshape(form, d)
	if copy(w.scale, scale); !w.derive(dof) {
		return nil, errors.New("improper prior: scale is not positive definite")
	}
	return w, nil
}

// reshape gives w room for its matrices, in its own memory if that is enough.
func (w *Wishart) reshape(form Form, d int) {
	size := form.size(d)
	w.form, w.d, w.values = form, d, lists.Resize(w.values, 3*size)
	w.scale, w.root, w.mean = w.values[:size:size], w.values[size:2*size:2*size], w.values[2*size:3*size:3*size]
}

// derive sets the degrees of freedom, and all that follows from them and the scale. It reports
// whether the scale is positive definite.
func (w *Wishart) derive(dof float64) (ok bool) {
	if w.logDetScale, ok = linalg.WhitenTo(w.root, w.scale, w.d); ok {
		w.complete(dof)
	}
	return ok
}

// complete is the rest of derive, once root whitens the scale.
func (w *Wishart) complete(dof float64) {
	floats.Scale(math.Sqrt(dof), w.root)
	linalg.GramTo(w.mean, w.root, w.d)
	g, twiceSlope := w.form.logPartition(dof, w.d)
	w.dof, w.logNormalizer, w.expectedLogDet = dof, g-dof/2*w.logDetScale, twiceSlope-w.logDetScale
}

// Form returns the family of matrices that w ranges over.
func (w *Wishart) Form() Form { return w.form }

// Dof returns the degrees of freedom ν.
func (w *Wishart) Dof() float64 { return w.dof }

// Scale returns Ψ.
func (w *Wishart) Scale() []float64 { return w.scale }

// Mean returns E[Λ] = νΨ⁻¹.
func (w *Wishart) Mean() []float64 { return w.mean }

// MeanRoot returns the lower triangular R with RᵀR = E[Λ].
func (w *Wishart) MeanRoot() []float64 { return w.root }

// Covariance returns E[Λ]⁻¹ = Ψ/ν.
func (w *Wishart) Covariance() []float64 {
	return floats.ScaleTo(make([]float64, len(w.scale)), 1/w.dof, w.scale)
}

// ExpectedLogDet returns E[log |Λ|] (10.65).
func (w *Wishart) ExpectedLogDet() float64 { return w.expectedLogDet }

// LogNormalizer returns the log of the integral that normalises the density, -log B(W, ν)
// in Bishop's notation (B.79).
func (w *Wishart) LogNormalizer() float64 { return w.logNormalizer }

// Update returns the posterior after count rows with the given scatter about a known mean.
func (w *Wishart) Update(count float64, scatter []float64) (*Wishart, error) {
	posterior := new(Wishart)
	posterior.reshape(w.form, w.d)
	w.form.projectTo(posterior.scale, scatter, w.d)
	if err := posterior.addPrior(w, count); err != nil {
		return nil, err
	}
	return posterior, nil
}

// addPrior makes w, whose scale is the scatter of count rows, their posterior.
func (w *Wishart) addPrior(prior *Wishart, count float64) error {
	floats.Add(w.scale, prior.scale)
	var ok bool
	if w.logDetScale, ok = linalg.WhitenMended(w.root, w.scale, w.d); !ok {
		return errors.New("the posterior's scale is not positive definite to working precision; give a larger prior scale")
	}
	w.complete(prior.dof + count)
	return nil
}

// KL returns KL(w ‖ p) for p of the same form and dimension.
func (w *Wishart) KL(p *Wishart) float64 {
	trace := w.dof*float64(w.d) - floats.Dot(p.scale, w.mean) // tr((Ψw - Ψp) E[Λ])
	return (w.dof-p.dof)/2*w.expectedLogDet - trace/2 - w.logNormalizer + p.logNormalizer
}

// Rand returns a random precision matrix.
func (w *Wishart) Rand(src rand.Source) *mat.SymDense {
	var precision mat.SymDense
	precision.SymOuterK(1, w.randRoot(src).T())
	return &precision
}

// randRoot returns a lower triangular T for which TᵀT is a random precision.
func (w *Wishart) randRoot(src rand.Source) *mat.TriDense {
	root := make([]float64, len(w.root))
	w.randRootTo(root, rand.New(src))
	return mat.NewTriDense(w.d, mat.Lower, linalg.Dense(root, w.d))
}

// randRootTo stores such a T in the layout of the scale, and returns log |TᵀT|. It is Bartlett's
// decomposition with the rows in reverse, so that T stays triangular.
func (w *Wishart) randRootTo(root []float64, random *rand.Rand) (logDet float64) {
	d, unit := w.d, 1/math.Sqrt(w.dof)
	chi := func(dof float64) float64 { return math.Sqrt(Gamma{Shape: dof / 2, Rate: 0.5}.Rand(random)) }
	clear(root)
	var diagonal float64
	for i := range d {
		switch {
		case w.form == Full:
			diagonal = chi(w.dof - float64(d-1-i))
		case w.form == Diagonal:
			diagonal = chi(w.dof)
		case i == 0:
			diagonal = chi(w.dof*float64(d)) / math.Sqrt(float64(d))
		}
		logDet += 2 * math.Log(diagonal)
		if w.form != Full {
			root[i] = unit * diagonal * w.root[i]
			continue
		}
		linalg.AddScaled(root[i*d:], unit*diagonal, w.root[i*d:i*d+i+1])
		for j := range i {
			linalg.AddScaled(root[i*d:], unit*random.NormFloat64(), w.root[j*d:j*d+j+1])
		}
	}
	return logDet - w.logDetScale
}
