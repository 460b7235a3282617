package tree

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"tarn/catalog"
)

// ParseYAML reads a transform's file. A value keeps its source text, as it does for the engine.
func ParseYAML(data []byte) (*Value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil || len(document.Content) == 0 {
		return nil, errors.Join(errors.New("the transform cannot be read"), err)
	}
	return fromYAML(document.Content[0]), nil
}

func fromYAML(n *yaml.Node) *Value {
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.SequenceNode:
		v := List()
		for _, item := range n.Content {
			v.Add(fromYAML(item))
		}
		return v
	case n.Kind == yaml.MappingNode:
		v := Object()
		for pair := range slices.Chunk(n.Content, 2) {
			v.Set(pair[0].Value, fromYAML(pair[1]))
		}
		return v
	case tag == "!!null":
		return Null()
	case tag != "!!str" && jsontext.Value(n.Value).IsValid():
		return &Value{Kind: LiteralKind, Text: n.Value}
	}
	return Text(n.Value)
}

// lineWidth is the most that a list or mapping takes up on one line.
const lineWidth = 100

// YAML returns a transform as a file that reads well: short lists and mappings on one line.
func (v *Value) YAML() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	root := v.toYAML(0)
	restore := hideAstral(root, v.JSON())
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return []byte(restore.Replace(out.String())), err
}

// hideAstral puts private characters that the text lacks in the place of such as emoji, for which the encoder would escape a whole formula.
func hideAstral(root *yaml.Node, text string) (restore *strings.Replacer) {
	const first, last = '\uE000', '\uF8FF'
	standIns, next := map[rune]rune{}, first
	var pairs []string
	if strings.ContainsFunc(text, func(r rune) bool { return r >= first && r <= last }) {
		return strings.NewReplacer()
	}
	var hide func(n *yaml.Node)
	hide = func(n *yaml.Node) {
		n.Value = strings.Map(func(r rune) rune {
			if r > 0xFFFF && standIns[r] == 0 && next <= last {
				standIns[r], pairs, next = next, append(pairs, string(next), string(r)), next+1
			}
			return cmp.Or(standIns[r], r)
		}, n.Value)
		for _, child := range n.Content {
			hide(child)
		}
	}
	hide(root)
	return strings.NewReplacer(pairs...)
}

func (v *Value) toYAML(depth int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text}
	switch v.Kind {
	case NullKind:
		n.Value = "null"
	case TextKind:
		if n.Tag = "!!str"; strings.ContainsAny(v.Text, "\n\r") {
			n.Style = yaml.DoubleQuotedStyle
		}
	case FormulaKind:
		if strings.Contains(v.Text, "\n") {
			n.Style = yaml.LiteralStyle
		} else if strings.HasPrefix(v.Text, "'") && catalog.Quote(v.Text)[0] == '"' {
			n.Style = yaml.DoubleQuotedStyle
		}
	case ListKind, ObjectKind:
		n.Kind = map[Kind]yaml.Kind{ListKind: yaml.SequenceNode, ObjectKind: yaml.MappingNode}[v.Kind]
		for i, item := range v.Items {
			child := item.toYAML(depth + 1)
			if v.Kind == ObjectKind {
				n.Content = append(n.Content, Text(v.Keys[i]).toYAML(0))
			}
			n.Content = append(n.Content, child)
		}
		plain := !slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Kind >= FormulaKind })
		if plain && depth > 0 && len(v.JSON())-2*len(n.Content) <= lineWidth {
			n.Style = yaml.FlowStyle
		}
	}
	return n
}
