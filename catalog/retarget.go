package catalog

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// Retargeted returns the feed's text with its object, and the transforms that it runs, named anew.
func (f *Feed) Retargeted(object string, transform func(name string) string) ([]byte, error) {
	r := newRewriter(f.Source)
	r.set(child(r.root, "object"), object)
	if then := child(r.root, "then"); then.Kind == yaml.ScalarNode && then.Value != "" {
		r.set(then, transform(then.Value))
	} else {
		for _, name := range then.Content {
			r.set(name, transform(name.Value))
		}
	}
	return r.text()
}

// Retargeted returns the suite's text for a transform of another name, with each object's name and rows as table gives them.
func (s *Suite) Retargeted(transform string, table func(object, rows string) (string, string)) ([]byte, error) {
	r := newRewriter(s.Source)
	r.set(child(r.root, "transform"), transform)
	for _, c := range child(r.root, "cases").Content {
		for _, tables := range []*yaml.Node{child(c, "given"), child(c, "expect")} {
			for i := 0; tables.Kind == yaml.MappingNode && i < len(tables.Content); i += 2 {
				object, rows := table(tables.Content[i].Value, tables.Content[i+1].Value)
				r.set(tables.Content[i], object)
				r.set(tables.Content[i+1], rows)
			}
		}
	}
	return r.text()
}

// rewriter changes values in a sound definition. Its comments stay, and so does its layout if nothing changes.
type rewriter struct {
	source  []byte
	root    *yaml.Node
	changed bool
}

func newRewriter(source []byte) *rewriter {
	return &rewriter{source: source, root: newDecoder("", source).parse()}
}

// child returns the value of a key, or an empty node.
func child(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return &yaml.Node{}
}

func (r *rewriter) set(n *yaml.Node, text string) {
	if n.Value != text {
		n.SetString(text)
		r.changed = true
	}
}

func (r *rewriter) text() ([]byte, error) {
	if !r.changed {
		return r.source, nil
	}
	return Encode(r.root)
}

// Encode writes a tree as tarn's definitions are laid out.
func Encode(root *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}
