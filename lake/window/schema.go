package window

import (
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"tarn/lake"
)

// level counts the optional or repeated ancestors (definition) and the repeated ones (repetition).
type level struct{ definition, repetition int }

// node is a column, or a part of a nested one.
type node struct {
	name string
	typ  lake.Type
	// present is the least definition level at which the value is not null.
	present int
	// items is the level of the items of a list or a map.
	items    level
	children []*node
	leaves   []*leaf
	cell     func(parquet.Value) lake.Cell // of a node without children
}

// leaf is a column as Parquet stores it.
type leaf struct {
	index   int
	column  *parquet.Column
	typ     lake.Type
	element *format.SchemaElement
	cell    func(parquet.Value) lake.Cell
}

func fieldsOf(nodes []*node) lake.Fields {
	fields := make(lake.Fields, len(nodes))
	for i, n := range nodes {
		fields[i] = lake.Field{Name: n.name, Type: n.typ}
	}
	return fields
}

// as returns the column read as an object declares it. Only a timestamp can
// differ: INT96 does not say whether it is an instant.
func (n *node) as(declared lake.Type) *node {
	if n.typ.Kind != lake.Datetime || declared.Kind != lake.Instant {
		return n
	}
	instant := *n
	instant.typ, instant.cell = timestamps(n.leaves[0].element, lake.Instant)
	return &instant
}

// schemaReader walks parquet-go's columns in step with the footer's flat list
// of elements, which still has the annotations of older writers.
type schemaReader struct {
	elements []format.SchemaElement
	leaves   []*leaf
	err      error
}

func (s *schemaReader) take() *format.SchemaElement {
	e := &s.elements[0]
	s.elements = s.elements[1:]
	return e
}

func (s *schemaReader) field(c *parquet.Column, at level) *node {
	e := s.take()
	switch e.RepetitionType.V {
	case format.Repeated: // with no annotation, a list that is never null
		items := at.repeated()
		return listOf(e.Name, at, items, s.value(c, e, items))
	case format.Optional:
		at.definition++
	}
	return s.value(c, e, at)
}

func (l level) repeated() level { return level{l.definition + 1, l.repetition + 1} }

func (s *schemaReader) value(c *parquet.Column, e *format.SchemaElement, at level) *node {
	switch e.LogicalType.Value.(type) {
	case *format.VariantType, *format.GeometryType, *format.GeographyType:
		s.err = fmt.Errorf("the column %q is of type %s", e.Name, &e.LogicalType)
	}
	n := &node{name: e.Name, present: at.definition}
	if c.Leaf() {
		n.typ, n.cell = scalar(e)
		n.leaves = []*leaf{{index: len(s.leaves), column: c, typ: n.typ, element: e, cell: n.cell}}
		s.leaves = append(s.leaves, n.leaves[0])
		return n
	}
	wraps := len(c.Columns()) == 1 && s.elements[0].RepetitionType.V == format.Repeated
	if wraps && (is[*format.ListType](e) || is[*format.MapType](e) || converted(e, deprecated.List, deprecated.Map, deprecated.MapKeyValue)) {
		return s.collection(c.Columns()[0], e, at)
	}
	for _, child := range c.Columns() {
		n.children = append(n.children, s.field(child, at))
		n.leaves = append(n.leaves, n.children[len(n.children)-1].leaves...)
	}
	if len(n.leaves) == 0 {
		s.err = fmt.Errorf("the group %q has no columns", e.Name)
	}
	n.typ = lake.Type{Kind: lake.Struct, Fields: fieldsOf(n.children)}
	return n
}

// collection reads a list or a map from its repeated child, by the format's
// rules for the layouts of older writers.
func (s *schemaReader) collection(repeated *parquet.Column, outer *format.SchemaElement, at level) *node {
	e, items := s.take(), at.repeated()
	isList := is[*format.ListType](outer) || converted(outer, deprecated.List)
	switch parts := repeated.Columns(); {
	case !isList && len(parts) == 2:
		key, value := s.field(parts[0], items), s.field(parts[1], items)
		return &node{
			name: outer.Name, typ: lake.MapOf(key.typ, value.typ), present: at.definition, items: items,
			children: []*node{key, value}, leaves: slices.Concat(key.leaves, value.leaves),
		}
	case len(parts) == 1 && e.Name != "array" && e.Name != outer.Name+"_tuple" && s.elements[0].RepetitionType.V != format.Repeated:
		return listOf(outer.Name, at, items, s.field(parts[0], items))
	default:
		return listOf(outer.Name, at, items, s.value(repeated, e, items))
	}
}

func listOf(name string, at, items level, item *node) *node {
	return &node{name: name, typ: lake.ListOf(item.typ), present: at.definition, items: items, children: []*node{item}, leaves: item.leaves}
}

func is[T format.LogicalTypeValue](e *format.SchemaElement) bool {
	_, ok := e.LogicalType.Value.(T)
	return ok
}

func converted(e *format.SchemaElement, types ...deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && slices.Contains(types, e.ConvertedType.V)
}
