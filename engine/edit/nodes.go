package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

const outputKind = "output"

func (d *Document) nodes() []*Value { return d.root.Get(nodesKey).All() }

func nameOf(node *Value) string { return node.Get("name").String() }

// Nodes returns the names of the nodes, in file order.
func (d *Document) Nodes() (names []string) {
	for _, node := range d.nodes() {
		names = append(names, nameOf(node))
	}
	return names
}

func (d *Document) node(name string) (*Value, error) {
	if node := d.At(NodePath(name)); node != nil {
		return node, nil
	}
	return nil, lake.Unknown("node", name, d.Nodes())
}

// settingsOf returns the entry of a node that gives its kind, or nil.
func settingsOf(node *Value) *Value {
	for _, entry := range node.All() {
		if entry.Setting.Shape == catalog.GroupShape {
			return entry
		}
	}
	return nil
}

// Kind returns a node's kind, or "" if it has no known one.
func (d *Document) Kind(name string) string {
	if settings := settingsOf(d.At(NodePath(name))); settings != nil {
		return settings.Key
	}
	return ""
}

// wires returns the values in which a node names its inputs, the main one first.
func wires(node *Value) (found []*Value) {
	settings := settingsOf(node)
	if settings == nil {
		return nil
	}
	for _, member := range settings.Setting.Members {
		settings.Get(member.Name).walk(func(v *Value) {
			if v.form == scalar && v.Setting.Pick == "node" && v.Text != "" {
				found = append(found, v)
			}
		})
	}
	return found
}

// Inputs returns the names of the nodes that a node reads, the main one first.
func (d *Document) Inputs(name string) []string {
	return (&Value{Items: wires(d.At(NodePath(name)))}).Texts()
}

// wiresFrom returns the values in which other nodes name a node.
func (d *Document) wiresFrom(name string) (found []*Value) {
	for _, node := range d.nodes() {
		found = append(found, slices.DeleteFunc(wires(node), func(w *Value) bool { return !lake.SameName(w.Text, name) })...)
	}
	return found
}

// Downstream returns a node and all that it feeds, directly or not.
func (d *Document) Downstream(name string) []string {
	readers := map[string][]string{}
	for _, node := range d.nodes() {
		for _, w := range wires(node) {
			readers[fold(w.Text)] = append(readers[fold(w.Text)], nameOf(node))
		}
	}
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, reader := range readers[fold(names[i])] {
			if !lake.HasName(names, reader) {
				names = append(names, reader)
			}
		}
	}
	return names
}

func fold(name string) string { return strings.ToLower(name) }

// Readable returns the nodes that a node could read without forming a cycle.
func (d *Document) Readable(name string) []string {
	below := d.Downstream(name)
	return slices.DeleteFunc(d.Nodes(), func(other string) bool { return lake.HasName(below, other) || d.Kind(other) == outputKind })
}

// NameFor returns the name that suits a label: PaidGifts for "Paid gifts". A variable can have it too.
func NameFor(label string) string {
	var name []rune
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(label, "'", ""), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) && r != '_'
	}) {
		letters := []rune(word)
		name = append(append(name, unicode.ToUpper(letters[0])), letters[1:]...)
	}
	if len(name) > 0 && !unicode.IsLetter(name[0]) && name[0] != '_' {
		return "_" + string(name)
	}
	return string(name)
}

// FreeName returns a name that is not taken: the one wanted, or that with a number after it.
func FreeName(wanted string, taken []string) string {
	name := wanted
	for n := 2; lake.HasName(taken, name); n++ {
		name = wanted + strconv.Itoa(n)
	}
	return name
}

func (d *Document) checkFree(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("a node needs a name")
	case lake.ValidFieldName(name) != nil:
		return fmt.Errorf("%q cannot be the name of a node", name)
	case lake.HasName(d.Nodes(), name):
		return fmt.Errorf("there is already a node called %s; choose another name", name)
	}
	return nil
}

// place puts a node in the file after another, or at the end.
func (d *Document) place(node *Value, after string) {
	nodes := d.root.ensure(nodesKey)
	nodes.form, nodes.Text = list, ""
	at := slices.Index(nodes.Items, nodes.Get(after)) + 1
	if at == 0 {
		at = len(nodes.Items)
	}
	nodes.Items = slices.Insert(nodes.Items, at, node)
}

// mainInput returns the setting in which a kind names its main input, if it has one.
func mainInput(kind plan.Kind) (catalog.Setting, bool) {
	settings := kind.Settings()
	if i := slices.IndexFunc(settings, func(s catalog.Setting) bool { return s.Pick == "node" }); i >= 0 {
		return settings[i], true
	}
	return catalog.Setting{}, false
}

// FitsBetween reports whether a node of a kind can both read a node and feed one.
func FitsBetween(kind plan.Kind) bool {
	_, reads := mainInput(kind)
	return reads && kind.Name != outputKind
}

// AddNode adds a node that reads from, if its kind reads anything and from is
// not empty. Since an output feeds nothing, from an output means from its input.
func (d *Document) AddNode(kind plan.Kind, name, from string) error {
	if err := d.checkFree(name); err != nil {
		return err
	}
	if inputs := d.Inputs(from); d.Kind(from) == outputKind {
		from = strings.Join(inputs, "")
	}
	node := &Value{Setting: SettingAt(NodePath(name)), form: mapping}
	node.ensure("name").Text = name
	settings := node.ensure(kind.Name)
	input, reads := mainInput(kind)
	switch {
	case !reads || from == "":
		from = ""
	case input.Shape == catalog.ListShape:
		settings.ensure(input.Name).add(from)
	case input.Shape == catalog.MapShape:
		settings.ensure(input.Name).ensure(from).Text = from
	default:
		settings.ensure(input.Name).Text = from
	}
	if kind.Name == outputKind { // outputs write in file order, so a new one goes last
		from = ""
	}
	d.place(node, from)
	return nil
}

// SourceName returns a free name for a source that reads an object or a file.
func (d *Document) SourceName(read string) string {
	if strings.Contains(read, "/") || slices.Contains([]string{".csv", ".parquet", ".jsonl", ".json", ".xlsx"}, filepath.Ext(read)) {
		read = NameFor(strings.TrimSuffix(filepath.Base(read), filepath.Ext(read)))
	}
	return FreeName(cmp.Or(read, "Source"), d.Nodes())
}

// AddSource adds a source whose setting, object or file, says what it reads.
func (d *Document) AddSource(name, setting, read string) error {
	kind, _ := plan.KindNamed("source")
	if err := d.AddNode(kind, name, ""); err != nil {
		return err
	}
	return d.Set(NodePath(name).To(kind.Name, setting), read)
}

// InsertNode adds a node between one and all that read it; for an output, between it and its input.
func (d *Document) InsertNode(kind plan.Kind, name, at string) error {
	node, err := d.node(at)
	if err != nil {
		return err
	}
	if !FitsBetween(kind) {
		return fmt.Errorf("a node of the kind %s cannot go between two others", kind.Name)
	}
	moved := d.wiresFrom(at)
	if d.Kind(at) == outputKind {
		moved = wires(node)
	}
	if err := d.AddNode(kind, name, at); err != nil {
		return err
	}
	for _, w := range moved {
		w.Text = name
	}
	return nil
}

// CopyNode adds a copy of a node, which reads the same inputs and feeds nothing.
func (d *Document) CopyNode(name, copyName string) error {
	node, err := d.node(name)
	if err != nil {
		return err
	}
	if err := d.checkFree(copyName); err != nil {
		return err
	}
	node = node.clone()
	node.Get("name").Text = copyName
	node.remove(node.Get("label"))
	if node.was != nil { // the comments above the original are not the copy's
		was := *node.was
		node.was = &was
	}
	d.place(node, name)
	return nil
}

// DeleteNode removes a node. Those that read it read its main input instead,
// or, if it has none, go on naming it until they are rewired.
func (d *Document) DeleteNode(name string) error {
	node, err := d.node(name)
	if err != nil {
		return err
	}
	if inputs := wires(node); len(inputs) > 0 {
		for _, w := range d.wiresFrom(name) {
			w.Text = inputs[0].Text
		}
	}
	d.root.Get(nodesKey).remove(node)
	return nil
}

// Rewire makes a node read another in place of one of its Inputs.
func (d *Document) Rewire(name string, input int, to string) error {
	node, err := d.node(name)
	if err != nil {
		return err
	}
	if !lake.HasName(d.Readable(name), to) || input >= len(wires(node)) {
		return fmt.Errorf("%s cannot read %s", name, to)
	}
	wires(node)[input].Text = to
	return nil
}

// RenameNode renames a node, in those that read it too.
func (d *Document) RenameNode(name, to string) error {
	node, err := d.node(name)
	if err != nil {
		return err
	}
	if err := d.checkFree(to); err != nil && !lake.SameName(name, to) {
		return err
	}
	for _, w := range append(d.wiresFrom(name), node.Get("name")) {
		w.Text = to
	}
	return nil
}
