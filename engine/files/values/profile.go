package values

import (
	"strings"

	"tarn/lake"
)

// The decimal marks, as indexes.
const (
	point = iota
	comma
	unsettled
)

var marks = [...]byte{point: '.', comma: ','}

var formTraits = [Object + 1]traits{Bare: unquoted, String: asString, Literal: asLiteral, Number: unquoted, Boolean: unquoted}

// Profile sums up the values of a column. The order of the values does not matter.
type Profile struct {
	// Want is the type that the column must have, or the zero Type to infer one.
	Want lake.Type
	// Name is the column's name, which may say that its numbers are dates.
	Name string

	seen     traits
	readings [2]reading // by decimal mark

	depth   int
	members lake.Fields
	index   map[string]int
	inner   []*Profile
}

// reading sums up a column's numbers as one decimal mark reads them.
type reading struct {
	whole, places int
	traits        traits
}

func (r *reading) add(other reading) {
	r.whole, r.places, r.traits = max(r.whole, other.whole), max(r.places, other.places), r.traits|other.traits
}

func (p *Profile) reading(mark int) reading {
	if mark == comma {
		return p.readings[comma]
	}
	return p.readings[point]
}

// Empty reports whether every value so far was blank.
func (p *Profile) Empty() bool { return p.seen&^blanks == 0 }

// Settled reports whether the column is text whatever else it holds.
func (p *Profile) Settled() bool {
	return p.seen.has(texts) && p.Want.Kind == lake.Null || p.Want.Kind == lake.Text && !p.Empty()
}

// Clone returns a copy that shares nothing with p.
func (p *Profile) Clone() *Profile {
	clone := &Profile{Want: p.Want, Name: p.Name}
	clone.Merge(p)
	return clone
}

// Merge adds the values of another profile, as if they came after p's own.
func (p *Profile) Merge(other *Profile) {
	p.seen |= other.seen
	p.readings[point].add(other.readings[point])
	p.readings[comma].add(other.readings[comma])
	for i, member := range other.members {
		if inner := p.admit(member.Name); inner != nil {
			inner.Merge(other.inner[i])
		}
	}
}

// Observe adds a value.
func (p *Profile) Observe(v Value) {
	if v.Form == Null || p.Settled() {
		return
	}
	s := trim(v.Text)
	if s == "" {
		p.seen |= blanks
	}
	if len(s) != len(v.Text) {
		p.seen |= respelt
	}
	if s == "" {
		return
	}
	p.seen |= formTraits[v.Form]
	switch {
	case v.Form == Array:
		p.seen |= arrays
		p.observeNested(v)
	case v.Form == Object:
		p.seen |= objects
		p.observeNested(v)
	case s[0] > '9' && (strings.EqualFold(s, "true") || strings.EqualFold(s, "false")):
		p.seen |= booleans
	case p.seen.has(moments) && p.observeMoment(s): // what came before is the likeliest
	case p.observeNumber(s, v.Form) || p.observeMoment(s):
	case isNonFinite(s):
		p.seen |= nonFinite
	case v.Form <= Quoted && isNullWord(s):
		p.seen |= nullWords
	default:
		p.seen |= texts
	}
}

func isNullWord(s string) bool { return s == "NULL" || s == `\N` }

func (p *Profile) observeMoment(s string) bool {
	var m moment
	ok := m.parse(s)
	if ok {
		p.seen |= moments | m.traits
	}
	return ok
}

func (p *Profile) observeNumber(s string, form Form) bool {
	var n, other number
	asPoint := n.parse(s, '.')
	if asPoint {
		if form == Number {
			n.traits &^= codeLike
		}
		r := reading{len(n.whole), len(n.fraction), n.traits}
		p.seen |= numbers
		p.readings[point].add(r)
		if form == Number || n.fraction == "" && !n.traits.has(respelt|exponent) {
			p.readings[comma].add(r)
			return true
		}
		if p.seen.has(notComma) {
			return true
		}
	}
	if !other.parse(s, ',') {
		if asPoint {
			p.seen |= notComma
		}
		return asPoint
	}
	p.seen |= numbers
	p.readings[comma].add(reading{len(other.whole), len(other.fraction), other.traits})
	switch {
	case !asPoint:
		p.seen |= notPoint
	case len(n.fraction) > len(other.fraction):
		p.seen |= pointOrGroups
	case len(n.fraction) < len(other.fraction):
		p.seen |= commaOrGroups
	}
	return true
}
