package plan

import (
	"reflect"
	"slices"

	"tarn/catalog"
)

// settings is the struct that a node's YAML is decoded into.
type settings interface {
	// inputs names the nodes that it reads, the main one first.
	inputs() catalog.Words
	// build checks the settings against the inputs' fields, reporting faults to
	// b, and returns as much of the result as can be known.
	build(b *builder, in []*Relation) *Relation
}

// oneInput is embedded by the kinds that read one node.
type oneInput struct {
	From catalog.Word `yaml:"from" need:"true" pick:"node" help:"The node to read."`
}

func (s oneInput) inputs() catalog.Words { return catalog.Words{s.From} }

// Kind is one kind of node.
type Kind struct {
	Name string
	// Help says what it does; its first sentence stands alone.
	Help string
	// Example is its settings as YAML. A test checks it against the nodes Orders and Customers.
	Example string

	settings reflect.Type
}

func kindOf[T any, P interface {
	*T
	settings
}](name, help, example string) Kind {
	return Kind{Name: name, Help: help, Example: example[1:], settings: reflect.TypeFor[T]()}
}

// Settings describes the keys that the kind takes.
func (k Kind) Settings() []catalog.Setting { return catalog.Settings(k.settings) }

// Kinds lists every kind of node, in the order of the reference.
var Kinds = []Kind{
	sourceKind, filterKind, formulaKind, joinKind, aggregateKind, appendKind, windowKind, deduplicateKind, topKind,
	pivotKind, unpivotKind, hierarchyKind, updateKind, assertKind, rulesKind, sqlKind, vendorKind, outputKind,
}

// KindNamed returns the kind of that name.
func KindNamed(name string) (Kind, bool) {
	i := slices.IndexFunc(Kinds, func(k Kind) bool { return k.Name == name })
	if i < 0 {
		return Kind{}, false
	}
	return Kinds[i], true
}

func kindNames() []string {
	names := make([]string, len(Kinds))
	for i, k := range Kinds {
		names[i] = k.Name
	}
	return names
}
