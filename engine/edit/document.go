package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tarn/catalog"
	"tarn/lake"
)

// Document is a transform's YAML, open to change.
type Document struct {
	root *Value
	// before and after are the comments that open and close the file.
	before, after []string
	newline       string
}

// ErrUnreadable refuses to edit a file whose YAML is too broken to take apart.
var ErrUnreadable = errors.New("the file is not sound YAML, so it can only be mended as text")

// Parse reads a transform for editing. Its settings may be faulty, but it must be YAML.
func Parse(source []byte) (*Document, error) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), source) // bad bytes pass through, for YAML to refuse
	d := &Document{newline: "\n"}
	if strings.Contains(string(decoded), "\r\n") {
		d.newline = "\r\n"
	}
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	var file yaml.Node
	// YAML counts these rare characters as line ends, which would put every position out.
	if yaml.Unmarshal([]byte(text), &file) != nil || strings.ContainsAny(text, "\r\u0085\u2028\u2029") {
		return nil, ErrUnreadable
	}
	r := reader{}
	for line := range strings.Lines(text) {
		r.lines = append(r.lines, strings.TrimSuffix(line, "\n"))
	}
	if len(file.Content) == 0 {
		d.root, d.before = &Value{Setting: fileSetting(), form: mapping}, r.lines
		return d, nil
	}
	top := file.Content[0]
	if top.Kind != yaml.MappingNode {
		return nil, ErrUnreadable
	}
	d.root = readValue(top, fileSetting())
	from, to := top.Line-1, r.end(top, top.Line-1, len(r.lines))
	d.before, d.after = r.lines[:from], r.lines[to:]
	r.place(d.root.was, top, from, to)
	return d, nil
}

// Bytes returns the document's text, having made sure that it reads back as the document.
func (d *Document) Bytes() ([]byte, error) {
	lines := slices.Concat(d.before, d.root.rootLines(), d.after)
	text := []byte(strings.Join(append(lines, ""), d.newline))
	if back, err := Parse(text); err != nil || !back.root.equal(d.root) {
		return nil, errors.New("the file's layout leaves no safe way to write this change; make it as text")
	}
	return text, nil
}

// At returns the value at a path, or nil.
func (d *Document) At(path Path) *Value {
	v := d.root
	for _, key := range path {
		v = v.Get(key)
	}
	return v
}

func (d *Document) ensure(path Path) (*Value, error) {
	if name := path.Node(); name != "" {
		if _, err := d.node(name); err != nil {
			return nil, err
		}
	}
	v := d.root
	for _, key := range path {
		v = v.ensure(key)
	}
	return v, nil
}

// Add makes an empty group at a path, unless something is there.
func (d *Document) Add(path Path) error {
	_, err := d.ensure(path)
	return err
}

// Set puts a word or a formula at a path, making whatever leads to it.
func (d *Document) Set(path Path, text string) error {
	v, err := d.ensure(path)
	if err != nil {
		return err
	}
	if v.Setting.Shape == catalog.FormulaShape {
		text = strings.TrimSpace(text)
	}
	if v.Setting.Pick == "node" && slices.ContainsFunc(d.Downstream(path.Node()), same(text)) {
		return fmt.Errorf("%s cannot read %s: the nodes would form a cycle", path.Node(), text)
	}
	v.form, v.Text, v.Items = scalar, text, nil
	return nil
}

// SetList puts a list of words at a path. An empty list is left out.
func (d *Document) SetList(path Path, texts []string) error {
	if len(texts) == 0 {
		return d.Remove(path)
	}
	v, err := d.ensure(path)
	if err == nil {
		v.setTexts(texts)
	}
	return err
}

// SetKey changes the key of a mapping's entry.
func (d *Document) SetKey(path Path, key string) error {
	v, other := d.At(path), d.At(path.Parent().To(key))
	switch {
	case v == nil:
		return fmt.Errorf("%s is no longer there", path.Last())
	case other != nil && other != v:
		return fmt.Errorf("%s is already listed", key)
	}
	v.Key = key
	return nil
}

// Remove takes out the value at a path, and any list, mapping or step that this leaves empty.
func (d *Document) Remove(path Path) error {
	parent := d.At(path.Parent())
	if parent == nil {
		return nil
	}
	parent.remove(parent.Get(path.Last()))
	holds := parent.Setting.Item != nil && parent.Setting.Name != nodesKey
	if len(parent.Items) == 0 && (holds || len(path) > 3 && parent.Key == "") {
		return d.Remove(path.Parent())
	}
	return nil
}

// Move moves an item or an entry by some places among its neighbours, as far as there are any.
func (d *Document) Move(path Path, by int) error {
	parent := d.At(path.Parent())
	if v := parent.Get(path.Last()); v != nil {
		to := max(0, min(slices.Index(parent.Items, v)+by, len(parent.Items)-1))
		parent.remove(v)
		parent.Items = slices.Insert(parent.Items, to, v)
	}
	return nil
}

func same(name string) func(string) bool {
	return func(other string) bool { return lake.SameName(name, other) }
}
