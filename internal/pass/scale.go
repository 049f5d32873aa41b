package pass

// Scale returns the factor by which the weights have been multiplied.
func (t *Data) Scale() float64 { return t.scale }
