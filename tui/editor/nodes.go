package editor

import (
	"errors"
	"slices"
	"strings"

	"tarn/engine/edit"
	"tarn/engine/plan"
	"tarn/tui/dialog"
	"tarn/tui/grid"
	"tarn/tui/ui"
)

func onNode(e *Editor) bool  { return e.selected() != "" }
func onGraph(e *Editor) bool { return onNode(e) && !e.InRows() }

// unreadable says why the draft can only be edited as text, or "".
func (e *Editor) unreadable() string {
	if _, err := e.draft.Document(); err != nil {
		return err.Error() + "; press E"
	}
	return ""
}

var nodeKeys = ui.NewTable("Editing", []ui.Row[*Editor]{
	{Keys: "a", Label: "add", Help: "Add a node that reads the selected one, or a source", Place: ui.Footer, Writes: true, Unavailable: (*Editor).unreadable, Run: func(e *Editor) { e.addAfter(e.selected()) }},
	{Keys: "e", Label: "edit", Help: "Open the node's form", Place: ui.Footer, Writes: true, When: onNode, Unavailable: (*Editor).unreadable, Run: (*Editor).editSelected},
	{Keys: "i", Label: "insert", Help: "Put a node between the selected one and all that read it; at an output, just before it", Place: ui.Footer, Writes: true, When: onNode, Run: (*Editor).insert},
	{Keys: "d delete", Label: "delete", Help: "Delete the node; those that read it read its input instead", Place: ui.Footer, Writes: true, When: onGraph, Run: (*Editor).deleteSelected},
	{Keys: "w", Label: "rewire", Help: "Have the node read another", Place: ui.Footer, Writes: true, When: onNode, Run: (*Editor).rewire,
		Unavailable: func(e *Editor) string { return unless(len(e.document().Inputs(e.selected())) > 0, "it reads no node") }},
	{Keys: "c", Label: "copy", Help: "Copy the node, with the same inputs", Writes: true, When: onGraph, Run: (*Editor).copySelected},
	{Keys: "n f2", Label: "rename node", Help: "Rename the node, in those that read it too", Writes: true, When: onGraph, Run: func(e *Editor) { e.renameNode(e.selected(), func(string) {}) }},
	{Keys: "N", Label: "rename field", Help: "Rename a field of the node, from where it gets its name down to the outputs, which write what they did", Writes: true, When: onNode, Run: (*Editor).renameField},
	{Keys: "T", Label: "variables", Help: "Edit the transform's variables, and its label and schedule", Place: ui.Footer, Writes: true, Unavailable: (*Editor).unreadable, Run: func(e *Editor) {
		e.openForm(e.selected()).turnTo(variablesTab)
	}},
})

func (e *Editor) selected() string {
	if n, _ := e.Selection(); n != nil {
		return n.Name
	}
	return ""
}

func (e *Editor) editSelected() {
	_, step := e.Selection()
	e.openForm(e.selected()).goToStep(step)
}

func (e *Editor) pickKind(heading string, kinds []plan.Kind, then func(plan.Kind)) {
	var options []dialog.Option
	for _, kind := range kinds {
		about, _, _ := strings.Cut(kind.Help, ". ")
		options = append(options, dialog.Option{Value: kind.Name, Note: strings.TrimSuffix(about, ".")})
	}
	(&dialog.Picker{Heading: heading, Options: options, Chosen: []string{"filter"}, Pick: func(name string) {
		kind, _ := plan.KindNamed(name)
		then(kind)
	}}).Open(e.sh)
}

func (e *Editor) addAfter(from string) {
	if len(e.document().Nodes()) == 0 {
		e.addSource()
		return
	}
	e.pickKind("Add after "+from, plan.Kinds, func(kind plan.Kind) {
		if kind.Name == sourceKind {
			e.addSource()
			return
		}
		e.nameNode(kind, func(d *edit.Document, name string) error { return d.AddNode(kind, name, from) })
	})
}

func (e *Editor) insert() {
	at, heading := e.selected(), "Insert after "
	if e.document().Kind(at) == outputKind {
		heading = "Insert before "
	}
	kinds := slices.DeleteFunc(slices.Clone(plan.Kinds), func(kind plan.Kind) bool { return !edit.FitsBetween(kind) })
	e.pickKind(heading+at, kinds, func(kind plan.Kind) {
		e.nameNode(kind, func(d *edit.Document, name string) error { return d.InsertNode(kind, name, at) })
	})
}

// nameNode asks what a new node is called, has add make it, and opens its form.
func (e *Editor) nameNode(kind plan.Kind, add func(d *edit.Document, name string) error) {
	taken := e.document().Nodes()
	newNaming("", edit.FreeName(edit.Title(kind.Name), taken), taken).open(e.sh, "New "+kind.Name, "add", func(label, name string) error {
		return e.addNode(name, func(d *edit.Document) error {
			return errors.Join(add(d, name), setOrRemove(d, edit.NodePath(name).To("label"), label))
		})
	})
}

func (e *Editor) addNode(name string, add func(*edit.Document) error) error {
	err := e.change(name, "add "+name, add)
	if err == nil {
		e.Select(name, 0)
		e.openForm(name)
	}
	return err
}

func setOrRemove(d *edit.Document, path edit.Path, text string) error {
	if text == "" {
		return d.Remove(path)
	}
	return d.Set(path, text)
}

// addSource names a source after what it reads, since that is what anyone would call it.
func (e *Editor) addSource() {
	add := func(setting string) func(string) error {
		return func(read string) error {
			name := e.document().SourceName(read)
			return e.addNode(name, func(d *edit.Document) error { return d.AddSource(name, setting, read) })
		}
	}
	e.whenChecked(func() {
		e.pick("Add a source that reads", e.objectOptions(), "", add("object"), &dialog.Other{Label: "a file…", Run: func(path string) { e.askFile(path, add("file")) }})
	})
}

func (e *Editor) deleteSelected() {
	name := e.selected()
	inputs := e.document().Inputs(name)
	if !e.sh.Fail(e.change(name, "delete "+name, func(d *edit.Document) error { return d.DeleteNode(name) })) {
		if e.sh.Done("Deleted " + name + "; u undoes it"); len(inputs) > 0 {
			e.Select(inputs[0], 0)
		}
	}
}

func (e *Editor) copySelected() {
	name := e.selected()
	copyName := edit.FreeName(name, e.document().Nodes())
	if !e.sh.Fail(e.change(copyName, "copy "+name, func(d *edit.Document) error { return d.CopyNode(name, copyName) })) {
		e.sh.Done("Copied as " + copyName + "; e edits it, and n renames it")
		e.Select(copyName, 0)
	}
}

func (e *Editor) rewire() {
	name := e.selected()
	inputs := e.document().Inputs(name)
	replace := func(input string) error {
		e.pick(name+" reads, instead of "+input, e.nodeOptions(name), input, func(to string) error {
			return e.change("", "rewire "+name, func(d *edit.Document) error { return d.Rewire(name, slices.Index(inputs, input), to) })
		}, nil)
		return nil
	}
	if len(inputs) == 1 {
		e.sh.Fail(replace(inputs[0]))
	} else {
		e.pick("Which input of "+name, dialog.Options(inputs...), "", replace, nil)
	}
}

// renameNode asks for a node's label, name and description, and tells renamed the name.
func (e *Editor) renameNode(old string, renamed func(name string)) {
	at := e.document().At(edit.NodePath(old))
	n := newNaming(at.Get("label").String(), old, slices.DeleteFunc(e.document().Nodes(), func(name string) bool { return name == old }))
	description := dialog.Text("Description", at.Get("description").String()).WithHelp("Why the node is there.")
	n.more = []*dialog.Field{description}
	n.open(e.sh, "Rename "+old, "rename", func(label, name string) error {
		path := edit.NodePath(name)
		err := e.change(name, "rename "+old, func(d *edit.Document) error {
			if err := d.RenameNode(old, name); err != nil {
				return err
			}
			return errors.Join(setOrRemove(d, path.To("label"), label), setOrRemove(d, path.To("description"), description.Value()))
		})
		if err == nil {
			e.Select(name, 0)
			renamed(name)
		}
		return err
	})
}

func (e *Editor) renameField() {
	name := e.selected()
	e.whenChecked(func() {
		p := e.checked.plan
		n, err := p.Node(name)
		if err != nil || n.Result == nil || n.Kind == outputKind {
			e.sh.Warn("Cannot rename a field here: choose a node that has rows and is not an output")
			return
		}
		e.pick("Rename which field of "+name, grid.FieldOptions(n.Result.Fields), "", func(field string) error {
			e.prompt("Rename "+field+" to", field, "Every node that uses it follows. Outputs write what they did.", func(to string) error {
				return e.change("", "rename "+field, func(d *edit.Document) error { return d.RenameField(p, name, field, strings.TrimSpace(to)) })
			})
			return nil
		}, nil)
	})
}
