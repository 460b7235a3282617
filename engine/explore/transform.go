package explore

import (
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/lake"
)

// Recipe is what exploring arrived at, to be kept as a transform.
type Recipe struct {
	Transform, Output string
	Query             Query
	// Keep are the fields to write.
	Keep lake.Fields
}

// SaveTransform writes a transform that gives the table's rows under a recipe.
// Sorts are left out, since an object has no order.
func (t *Table) SaveTransform(r Recipe) error {
	e := t.explorer.engine
	if err := e.Writable(); err != nil {
		return err
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return err
	}
	output, err := lake.ParseName(r.Output)
	if err != nil {
		return err
	}
	if o, err := snapshot.Find(output); o != nil || err != nil {
		return fmt.Errorf("there is already an object called %s, and a run would replace its rows; choose another", output)
	}
	return e.Workspace.CreateTransform(r.Transform, []byte(t.transformText(r, e.Workspace.Root)))
}

func (t *Table) transformText(r Recipe, root string) string {
	text, last := "nodes:\n", ""
	node := func(name, kind string, settings ...string) {
		if last != "" {
			settings = append([]string{"from: " + last}, settings...)
		}
		text, last = text+"  - name: "+name+"\n    "+kind+":\n      "+strings.Join(settings, "\n      ")+"\n", name
	}
	node("Source", "source", t.sourceSettings(root)...)
	if len(r.Query.Filters) > 0 {
		node("Filter", "filter", "where: "+catalog.Quote(r.Query.Condition()))
	}
	if dropped := t.fields.Without(r.Keep.Names()...); len(dropped) > 0 {
		node("Columns", "formula", "steps:", "  - drop: "+yamlList(dropped.Names()))
	}
	settings := []string{"object: " + yamlText(r.Output), "mode: overwrite"}
	if len(t.Key) > 0 && lake.HasNames(r.Keep.Names(), t.Key) {
		settings = []string{settings[0], "mode: upsert", "key: " + yamlList(t.Key), "missing: delete"}
	}
	node("Save", "output", settings...)
	return text
}

func (t *Table) sourceSettings(root string) []string {
	if t.Path == "" {
		return []string{"object: " + yamlText(t.Name)}
	}
	path := t.Path
	if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
		path = filepath.ToSlash(inside)
	}
	var read []string
	for _, setting := range files.Settings {
		if value := setting.Value(t.Options); value != "" {
			read = append(read, setting.Key()+": "+yamlText(value))
		}
	}
	settings := []string{"file: " + yamlText(path)}
	if read != nil {
		settings = append(settings, "read: {"+strings.Join(read, ", ")+"}")
	}
	return settings
}

// yamlText spells text on one line, so that it is safe inside brackets too.
func yamlText(text string) string { return strings.TrimSuffix(yamlList([]string{text})[1:], "]") }

func yamlList(items []string) string {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: item}
		if lake.Printable(item) != item {
			node.Style = yaml.DoubleQuotedStyle
		}
		list.Content = append(list.Content, node)
	}
	text, _ := yaml.Marshal(&list) // a list of strings always encodes
	return strings.TrimSpace(string(text))
}
