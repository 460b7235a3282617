package expr

import (
	"errors"
	"slices"
	"strconv"
)

// exportedScale is declared for a number whose formula does not fix its places.
const exportedScale = 8

// Export returns a formula of tarn's in the scope's dialect, and what to declare
// of its field. was is the type that it was declared with, if that is known;
// untyped is true if it was declared with none.
func (s *Scope) Export(n *Node, was Type, untyped bool) (text string, d Declared, err error) {
	whole, err := s.Back(n)
	if err != nil {
		return "", d, err
	}
	v, err := s.Translate(whole, Declared{})
	if n.To != "" && v.Type.Kind == Null {
		v = s.cast(v, TypeNamed(n.To).Kind)
	}
	switch d.Type = (Type{Kind: v.Type.Kind, Scale: v.Type.Scale}); {
	case err != nil || untyped:
		return whole.In(s.Dialect), Declared{}, err
	case d.Type.Kind <= Null:
		return "", d, errors.New("it needs the type of the result, which is not known; convert it with cast(), or give its source's types")
	case d.Type.Kind == Time:
		d.Type.Kind = Instant
	case d.Type.Kind.Family() != Number:
	case was.Kind == Number && (was.Scale == AnyScale || d.Type.Scale != AnyScale && was.Scale > d.Type.Scale):
		d.Type = was
	case d.Type.Scale == AnyScale:
		d.Type.Scale, d.Rounded = exportedScale, true
	default:
		d.Type.Kind = Number
	}
	text, d = s.barest(n, v.String(), whole.In(s.Dialect), d)
	return text, d, nil
}

// barest leaves to a declaration as much of a formula's outside as gives the same formula again.
func (s *Scope) barest(n *Node, want, text string, d Declared) (string, Declared) {
	for inner, try := n, d; ; {
		args := inner.Args
		switch {
		case inner == n && s.Dialect == Spark && n.Is("coalesce") && len(args) == 2 && constant(args[1]) != "":
			inner, try.Default = args[0], constant(args[1])
		case inner.Is("round") && len(args) == 2 && args[1].Name == strconv.Itoa(d.Type.Scale):
			inner = args[0]
		case inner.Unconverted() != inner:
			inner = inner.Unconverted()
		default:
			return text, d
		}
		back, err := s.Back(inner)
		if back.Comments = n.Comments; err == nil {
			if again, err := s.Translate(back, try); err == nil && again.String() == want {
				text, d = back.In(s.Dialect), try
			}
		}
	}
}

// Constant returns the text of a value that is written out, and whether it is one.
func (n *Node) Constant() (string, bool) {
	if n.To != "" && n.Form == CallForm && n.Args[0].Form == TextForm && TypeNamed(n.To).Kind.Family() == Time {
		n = n.Args[0]
	}
	return n.Name, n.Literal()
}

func constant(n *Node) string {
	if text, ok := n.Constant(); ok {
		return text
	}
	return ""
}

// Restate returns one of tarn's tests as a translation would spell it, so that the two can be compared.
func (s *Scope) Restate(n *Node) (string, error) {
	var back func(n *Node) (*Node, error)
	back = func(n *Node) (_ *Node, err error) {
		if n.Form != OperatorForm && !n.Is("in_period", "period_offset") { // a filter has operators that a formula lacks
			return s.Back(n)
		}
		n = n.with(slices.Clone(n.Args)...)
		for i := 0; i < len(n.Args) && err == nil; i++ {
			n.Args[i], err = back(n.Args[i])
		}
		return n, err
	}
	n, err := back(n)
	if err != nil {
		return "", err
	}
	v, err := s.Condition(n)
	return v.String(), err
}
