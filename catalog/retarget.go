package catalog

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// WithObjects returns the transform's text with the objects of its sources and
// outputs named anew. Nothing else in the text moves.
func (t *Transform) WithObjects(rename func(object string) string) []byte {
	d := *t.decoder
	d.lines = slices.Clone(d.lines)
	// Going backwards keeps the columns of earlier names on a line true.
	for _, node := range slices.Backward(t.Nodes) {
		for _, kind := range node.Kinds {
			d.renameObject(kind.settings, rename)
		}
	}
	return []byte(strings.Join(d.lines, "\n"))
}

// WithObject returns the feed's text with its object named anew.
func (f *Feed) WithObject(name string) []byte {
	d := newDecoder(f.File, f.Source)
	if root := d.parse(); root != nil {
		d.renameObject(root, func(string) string { return name })
	}
	return []byte(strings.Join(d.lines, "\n"))
}

func (d *decoder) renameObject(settings *yaml.Node, rename func(object string) string) {
	for i := 0; settings.Kind == yaml.MappingNode && i < len(settings.Content); i += 2 {
		key, value := settings.Content[i], settings.Content[i+1]
		if key.Value != "object" || rename(value.Value) == value.Value {
			continue
		}
		line, rest := d.lines[value.Line-1], d.sourceFrom(value)
		length := len(value.Value)
		if value.Style != 0 {
			length = strings.Index(rest[1:], rest[:1]) + 2
		}
		d.lines[value.Line-1] = line[:len(line)-len(rest)] + strconv.Quote(rename(value.Value)) + rest[min(length, len(rest)):]
	}
}
