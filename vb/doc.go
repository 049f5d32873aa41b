// Package vb fits a Gaussian mixture by variational Bayes, with a Dirichlet prior on the
// weights and a Normal-Wishart prior on each component. It follows section 10.2 of Bishop,
// Pattern Recognition and Machine Learning (2006), whose equation numbers the code cites.
//
// With nil settings the data decide the number of components: the prior's scale is learned,
// and components are merged, deleted, split and born for as long as the bound rises. Set
// Without to [fit.Textbook] for the published algorithm alone.
package vb
