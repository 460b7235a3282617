package values

import (
	"math/bits"
	"regexp"
	"slices"
	"time"

	"tarn/lake"
)

// Rules are what is known about a file beyond its values.
type Rules struct {
	// Decimal is "point" or "comma", DateOrder is "dmy", "mdy", "ymd" or "serial", and either may be empty.
	Decimal, DateOrder string
	// Zone, if not nil, turns times without an offset into instants.
	Zone *time.Location
	// Separator is the one between the file's fields, if any.
	Separator string
}

// Column converts the values of one column.
type Column struct {
	Type lake.Type

	mark   int
	orders []order // those still possible
	rules  Rules
	inner  []*Column
}

// Decide returns a column for each profile. What one column shows of the file's
// decimal mark or date order settles another that could be read either way.
// Where nothing does, Convert refuses the first value that it matters for.
func Decide(profiles []*Profile, rules Rules) []*Column {
	d := decider{rules: rules}
	for _, p := range profiles {
		switch kinds := p.seen & anyKind; {
		case p.Want.Kind == lake.Text || (p.seen | p.readings[point].traits).has(codeLike|asLiteral):
		case kinds == numbers && p.seen&(notPoint|notComma) == notComma && p.readings[point].places > 0:
			d.evidence |= notComma
		case kinds == numbers && p.seen&(notPoint|notComma) == notPoint && p.readings[comma].places > 0:
			d.evidence |= notPoint
		case kinds == moments && p.seen&anyOrder != anyOrder && !p.seen.has(shortYear):
			d.evidence |= p.seen & anyOrder
		}
	}
	columns := make([]*Column, len(profiles))
	for i, p := range profiles {
		columns[i] = d.column(p, p.Want)
	}
	return columns
}

const anyKind = texts | booleans | numbers | moments | arrays | objects | nonFinite

type decider struct {
	rules    Rules
	evidence traits
}

func (d decider) column(p *Profile, want lake.Type) *Column {
	c := &Column{Type: want, rules: d.rules, mark: d.mark(p), orders: d.orders(p)}
	if want.Kind == lake.Null {
		c.Type = d.infer(p, c.mark)
	}
	switch c.Type.Kind {
	case lake.List:
		c.inner = []*Column{d.column(p.member(""), *c.Type.Elem)}
	case lake.Map:
		c.inner = []*Column{d.column(&Profile{}, *c.Type.Elem), d.column(&Profile{}, *c.Type.Key)}
	case lake.Struct:
		for _, f := range c.Type.Fields {
			c.inner = append(c.inner, d.column(p.member(f.Name), f.Type))
		}
	}
	return c
}

func (d decider) mark(p *Profile) int {
	const either = notPoint | notComma
	switch {
	case d.rules.Decimal == "comma":
		return comma
	case d.rules.Decimal == "point" || p.seen.has(notComma) || !p.seen.has(notPoint|pointOrGroups|commaOrGroups):
		return point
	case p.seen.has(notPoint) || d.evidence&either == notPoint:
		return comma
	case d.evidence&either == notComma:
		return point
	case d.evidence.has(either):
		return unsettled
	// Where the decimal mark is a comma, files are separated by semicolons instead.
	case d.rules.Separator == "," || d.rules.Separator != ";" && !p.seen.has(commaOrGroups):
		return point
	}
	return unsettled
}

func (d decider) orders(p *Profile) []order {
	possible := orders[:]
	narrow := func(excluded traits) {
		if left := slices.DeleteFunc(slices.Clone(possible), func(o order) bool { return excluded.has(o.excluded) }); len(left) > 0 {
			possible = left
		}
	}
	if i := slices.IndexFunc(possible, func(o order) bool { return o.name == d.rules.DateOrder }); i >= 0 {
		return possible[i : i+1]
	}
	narrow(p.seen)
	narrow(d.evidence)
	if p.seen.has(dotted) {
		narrow(notMDY) // nobody who puts the month first writes dots
	}
	return possible
}

var dateName = regexp.MustCompile(`(?i:(^|[ _])(date|datetime|timestamp)( of .*|_of_.*)?|_at)$|[a-z]Date$`)

func (d decider) infer(p *Profile, mark int) lake.Type {
	switch kinds := p.seen & anyKind; {
	case p.seen&(asLiteral|unquoted) == asLiteral:
	case kinds == moments && p.seen&anyOrder != anyOrder && (!p.seen.has(codeLike) || d.rules.DateOrder != ""):
		return d.inferMoment(p)
	case kinds == arrays && !p.seen.has(blanks):
		return lake.ListOf(d.column(p.member(""), lake.Type{}).Type)
	case kinds == objects && !p.seen.has(blanks) && len(p.members) > 0:
		t := lake.Type{Kind: lake.Struct, Fields: slices.Clone(p.members)}
		for i, inner := range p.inner {
			t.Fields[i].Type = d.column(inner, lake.Type{}).Type
		}
		return t
	case p.seen&(asString|unquoted) == asString:
	case kinds == numbers && !p.reading(mark).traits.has(notSerial|respelt) && dateName.MatchString(p.Name):
		if p.reading(mark).places > 0 {
			return lake.Datetime.Type()
		}
		return lake.Date.Type()
	case kinds == booleans:
		return lake.Boolean.Type()
	case kinds&^nonFinite == numbers:
		return d.inferNumber(p, mark)
	}
	return lake.Text.Type()
}

func (d decider) inferMoment(p *Profile) lake.Type {
	switch {
	case !p.seen.has(clock):
		return lake.Date.Type()
	case p.seen.has(zoned) || d.rules.Zone != nil:
		return lake.Instant.Type()
	}
	return lake.Datetime.Type()
}

func (d decider) inferNumber(p *Profile, mark int) lake.Type {
	const mostPlaces = 9 // more than any price or rate has
	r, unreadable := p.reading(mark), notPoint
	if mark == comma {
		unreadable = notComma
	}
	doubtful := r.traits.has(spaceGrouped) || r.traits.has(pointGrouped) && d.rules.Decimal == "" && (!d.evidence.has(notPoint) || r.whole > 9)
	switch places := max(r.places, 2); {
	case p.seen.has(unreadable) || r.traits.has(codeLike) || !r.traits.has(ordinary) || r.mixesCurrencies() || doubtful && r.places == 0:
	case (p.seen.has(nonFinite) || r.traits.has(shortened) || r.places > mostPlaces) && !r.traits.has(pastFloat):
		return lake.Float.Type()
	case p.seen.has(nonFinite):
	case r.places == 0 && r.traits < firstCurrency:
		if !r.traits.has(pastInteger) {
			return lake.Integer.Type()
		}
	case r.whole+places <= 16:
		return lake.DecimalOf(18, places)
	case r.whole+places <= lake.MaxPrecision:
		return lake.DecimalOf(lake.MaxPrecision, places)
	}
	return lake.Text.Type()
}

func (r reading) mixesCurrencies() bool { return bits.OnesCount64(uint64(r.traits/firstCurrency)) > 1 }
