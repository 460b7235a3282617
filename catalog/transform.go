package catalog

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/lake"
)

// Transform is a transform's file, read as far as it goes. The engine gives
// meaning to each node's settings.
type Transform struct {
	Name string
	// File is the path to show in messages.
	File   string
	Source []byte
	Header
	Nodes []Node
	// Problems are the faults found in reading, other than in nodes' settings.
	Problems Problems

	decoder *decoder
}

// Header is the part of a transform that is not its nodes.
type Header struct {
	Label       string        `yaml:"label" help:"The name to show."`
	Description string        `yaml:"description" help:"What the transform is for."`
	ProcessType string        `yaml:"process_type" help:"The group that it is listed under."`
	Active      *bool         `yaml:"active" help:"Whether run --all and watch take it. The default is true."`
	Schedule    Word          `yaml:"schedule" help:"When watch runs it, as a cron expression. The default is whenever an object that it reads changes."`
	Variables   Map[Variable] `yaml:"variables" keys:"name" help:"Values that formulas read as $Name."`
}

// IsActive reports whether the transform runs when not asked for by name.
func (h Header) IsActive() bool { return h.Active == nil || *h.Active }

// VariableNames returns the names of the variables, in order.
func (h Header) VariableNames() []string { return h.Variables.Keys() }

// Variable is a typed value that a run can set.
type Variable struct {
	Type           Word    `yaml:"type" need:"true" pick:"type" help:"Its type; list<text> and the like for several values. The value of a condition or a formula is itself a formula, over the fields where it is used."`
	Default        Words   `yaml:"default" help:"Its value when none is set, as written."`
	DefaultFormula Formula `yaml:"default_formula" help:"A formula for that value, which may use the clock and earlier variables."`
	Label          string  `yaml:"label" help:"The name to show."`
	Description    string  `yaml:"description" help:"What it is for."`
}

// The types of a variable whose value is a formula.
const (
	ConditionType = "condition"
	FormulaType   = "formula"
)

// HoldsFormula reports whether the variable's value is a formula, to be read wherever it is used.
func (v Variable) HoldsFormula() bool {
	return lake.HasName([]string{ConditionType, FormulaType}, v.Type.Text)
}

// Node is one entry under nodes.
type Node struct {
	Name               Word
	Label, Description string
	// Kinds are the entry's other keys. A sound node has one: its kind.
	Kinds []NodeKind
}

// NodeKind is the key that gives a node's kind, and the settings under it.
type NodeKind struct {
	Word
	settings *yaml.Node
}

// NodeKeys are the keys that every node may have beside its kind.
var NodeKeys = []string{"name", "label", "description"}

// KeptKey holds the definition that a transform was imported from. Only an export reads it.
const KeptKey = "kept"

// ParseTransform reads a transform. It always returns one; faults are in its Problems.
func ParseTransform(name string, source []byte) *Transform {
	t := &Transform{Name: name, File: transformFile(name), Source: source}
	t.decoder = newDecoder(t.File, source)
	d := t.decoder
	if root := d.parse(); root != nil {
		var file struct {
			Header
			Nodes *yaml.Node `yaml:"nodes"`
			Kept  *yaml.Node `yaml:"kept"`
		}
		v := reflect.ValueOf(&file).Elem()
		d.decode(root, v, Setting{Name: "a transform"}.shaped(v.Type()))
		t.Header = file.Header
		if _, err := t.Cron(); err != nil {
			d.fail(t.Schedule.Line, "%v", err)
		}
		t.readNodes(file.Nodes)
	}
	t.Problems = d.problems
	return t
}

func (t *Transform) readNodes(list *yaml.Node) {
	d := t.decoder
	if list == nil || blank(list, Setting{}) {
		return
	}
	if list.Kind != yaml.SequenceNode {
		d.fail(list.Line, `nodes is a list: start each node with "- name:"`)
		return
	}
	for _, item := range list.Content {
		pairs, ok := d.pairs(item, Setting{Name: "a node"})
		if !ok {
			continue
		}
		node := Node{Name: Word{Line: item.Line}}
		for _, p := range pairs {
			switch p.key.Value {
			case "name":
				node.Name.Text = p.value.Value
			case "label":
				node.Label = p.value.Value
			case "description":
				node.Description = p.value.Value
			default:
				node.Kinds = append(node.Kinds, NodeKind{Word: word(p.key), settings: p.value})
			}
		}
		if err := lake.ValidFieldName(node.Name.Text); err != nil {
			d.nameless(&node, pairs)
		}
		if node.Name.Text != "" {
			t.Nodes = append(t.Nodes, node)
		}
	}
}

// nameless reports a node without a usable name, and recovers a name whose key is misspelt.
func (d *decoder) nameless(node *Node, pairs []pair) {
	i := slices.IndexFunc(pairs, func(p pair) bool { return p.key.Value != "name" && lake.Nearest(p.key.Value, NodeKeys) == "name" })
	switch {
	case strings.TrimSpace(node.Name.Text) != "":
		d.fail(node.Name.Line, "%q cannot be the name of a node", node.Name.Text)
		node.Name.Text = ""
	case i < 0:
		d.fail(node.Name.Line, `this node needs a "name"`)
		node.Name.Text = ""
	default:
		node.Name.Text = pairs[i].value.Value // the engine reports the key
	}
}

// DecodeSettings reads the settings of a node into the struct that into points to.
func (t *Transform) DecodeSettings(node Node, kind NodeKind, into reflect.Value) Problems {
	d := *t.decoder
	d.node, d.problems = node.Name.Text, nil
	d.decode(kind.settings, into.Elem(), Setting{Name: kind.Text}.shaped(into.Type()))
	return d.problems
}
