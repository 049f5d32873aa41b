package modelfile

import (
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/transform"
)

// A storedColumn is mixture.Column as it is stored: on one line.
type storedColumn struct {
	Transform *storedMap `json:"transform,omitempty"`
	Piles     []float64  `json:"piles,omitempty"`
	Values    []float64  `json:"values,omitempty"`
	Levels    []string   `json:"levels,omitempty"`
}

// A storedMap is transform.Map as it is stored.
type storedMap struct {
	Kind  transform.Kind `json:"kind"`
	Shift float64        `json:"shift"`
	Scale float64        `json:"scale"`
	Power float64        `json:"power"`
	Low   float64        `json:"low"`
	High  float64        `json:"high"`
}

func encodeEncoding(e *mixture.Encoding) fields {
	if e.IsIdentity() {
		return nil
	}
	var columns lines
	for _, c := range e.Columns() {
		stored := storedColumn{Piles: c.Piles, Values: c.Values, Levels: validNames(c.Levels)}
		if !c.Transform.IsIdentity() {
			stored.Transform = (*storedMap)(&c.Transform)
		}
		columns = append(columns, stored)
	}
	encoded := fields{{"columns", columns}}
	if s := e.Shares(); s != nil {
		encoded = append(encoded, field{"shares", fields{{"columns", s.Columns}, {"total", s.Total}, {"transform", storedMap(s.Log)}}})
	}
	return encoded
}

func decodeEncoding(o object, d int) *mixture.Encoding {
	columns := make([]mixture.Column, d)
	if o.has("columns") {
		o.each("columns", d, func(j int, item object, key string) { columns[j] = decodeColumn(item.object(key)) })
	}
	var shares *transform.LogRatios
	if o.has("shares") {
		s := o.object("shares")
		shares = &transform.LogRatios{Columns: s.indices("columns", d), Total: s.positive("total"), Log: decodeMap(s)}
		o.check("shares", shares.Validate(d))
	}
	encoding, err := mixture.NewEncoding(columns, shares)
	o.check("columns", err)
	return encoding
}

func decodeColumn(o object) mixture.Column {
	c := mixture.Column{Piles: optional(o, "piles", o.list), Values: optional(o, "values", o.list), Levels: optional(o, "levels", o.names)}
	if o.has("transform") {
		c.Transform = decodeMap(o)
	}
	return c
}

func decodeMap(owner object) transform.Map {
	o := owner.object("transform")
	kind := transform.Kind(o.text("kind"))
	if kind != transform.Stretch {
		var err error
		kind, err = transform.ParseKind(string(kind))
		o.check("kind", err)
	}
	return transform.Map{Kind: kind, Shift: o.number("shift"), Scale: o.number("scale"), Power: o.number("power"), Low: o.number("low"), High: o.number("high")}
}
