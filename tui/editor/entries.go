package editor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

// keyRequest returns the question for a key of the mapping at a path.
func (f *form) keyRequest(path edit.Path, current string) request {
	s := edit.SettingAt(path)
	r := request{path: path, pick: s.Keys, heading: edit.Title(s.Name) + ": which field", help: s.Help, current: current}
	switch {
	case s.Keys == "name" && current == "" && s.Name == "set":
		r.heading, r.help = "Name of the field", "A new name adds a field, and one of these changes it. Its formula comes next."
		r.suggest = f.ed.fields(path, "field")
	case s.Keys == "target":
		r.heading = "Which field of the object"
	case s.Keys == "name" && s.Item.Shape == catalog.FormulaShape:
		r.heading, r.help = "Name of the field", "Its formula comes next."
	case s.Keys == "name":
		r.heading = edit.Title(s.Name) + ": name"
	case s.Pick == "right":
		r.heading += " of " + strings.Join(f.document().Inputs(path.Node())[:min(1, len(f.document().Inputs(path.Node())))], "")
	}
	return r
}

// addEntry asks for a key, and then for its value.
func (f *form) addEntry(path edit.Path) {
	if slices.Equal(path, edit.Variables) {
		f.addVariable()
		return
	}
	s := edit.SettingAt(path)
	f.ed.askWord(f.keyRequest(path, ""), func(key string) error {
		if f.document().At(path.To(key)) != nil {
			return fmt.Errorf("%s is already listed", key)
		}
		if s.Item.Shape == catalog.GroupShape {
			f.addGroup(path.To(key), key)
		} else {
			f.ed.askValue(path.To(key), entryHeading(s, key), s.Help)
		}
		return nil
	})
}

func (f *form) addGroup(path edit.Path, title string) {
	if !f.ed.sh.Fail(f.ed.changeAt(path, func(d *edit.Document) error { return d.Add(path) })) {
		f.openGroup(path, title)
	}
}

// addOneOf adds a group that has just one of its members, and asks for that.
func (f *form) addOneOf(path edit.Path, heading string) {
	var options []dialog.Option
	for _, m := range edit.SettingAt(path).Members {
		options = append(options, dialog.Option{Value: m.Name, Note: m.Help})
	}
	f.ed.pick(heading, options, "", func(name string) error {
		switch s := edit.SettingAt(path.To(name)); s.Shape {
		case catalog.MapShape:
			f.addEntry(path.To(name))
		case catalog.GroupShape:
			f.addGroup(path.To(name), edit.Title(name))
		default:
			f.opener(path.To(name), edit.Title(name), s.Help)()
		}
		return nil
	}, nil)
}

// askKey changes an entry's key. If that names a new field or a variable, all that use it follow.
func (f *form) askKey(path edit.Path) {
	old, p := path.Last(), f.ed.checked.plan
	r := f.keyRequest(path.Parent(), old)
	if r.pick == "name" {
		r.heading, r.help = "Rename "+old+" to", "Whatever uses it follows."
	}
	f.ed.askWord(r, func(to string) error {
		err := f.ed.change(path.Node(), "rename "+old, func(d *edit.Document) error {
			if slices.Equal(path.Parent(), edit.Variables) {
				return d.RenameVariable(old, to)
			}
			return d.RenameEntry(p, path, to)
		})
		if err == nil {
			f.goToPath(path.Parent().To(to))
		}
		return err
	})
}

// askAlias renames one of the fields that the list at a path takes.
func (f *form) askAlias(path edit.Path) {
	s, texts, p := edit.SettingAt(path), f.document().At(path).Texts(), f.ed.checked.plan
	fields := f.ed.fields(path, s.Pick)
	if n, err := p.Node(path.Node()); texts == nil && err == nil && n.Kind == sourceKind && n.Result != nil {
		texts = n.Result.Fields.Names() // without those of related objects
	} else if texts == nil {
		texts = fields.Names()
	}
	rename := func(text string) error {
		m := edit.ReadMention(s, text, fields)
		f.ed.promptName("Take "+m.Field+" as", m.Alias, "Whatever uses it follows.", func(to string) error {
			return f.ed.changeAt(path, func(d *edit.Document) error {
				if err := d.SetList(path, texts); err != nil {
					return err
				}
				return d.SetAlias(p, path.Item(slices.Index(texts, text)), fields, to)
			})
		})
		return nil
	}
	if len(texts) == 1 {
		f.ed.sh.Fail(rename(texts[0]))
	} else {
		f.ed.pick("Rename which field", dialog.Options(texts...), "", rename, nil)
	}
}

// mapByName maps the incoming fields that the object has, or all of them if it is new.
func (f *form) mapByName(path edit.Path) {
	incoming, targets := f.ed.fields(path, "field"), f.ed.fields(path, "target")
	_, missing := f.ed.checked.snapshot.Object(f.document().At(path.Parent().To("object")).String())
	f.apply(path, func(d *edit.Document) (err error) {
		for _, field := range incoming {
			used := lake.HasName(d.At(path).Texts(), field.Name) || d.At(path.To(field.Name)) != nil
			if !used && (missing != nil || targets.Index(field.Name) >= 0) {
				err = errors.Join(err, d.Set(path.To(field.Name), field.Name))
			}
		}
		return err
	})
}

// pickPivotValues offers the values of the field that a pivot turns on, each to become a field of its own name.
func (f *form) pickPivotValues(path edit.Path) {
	e, on := f.ed, f.document().At(path.Parent().To("on")).String()
	n, err := e.checked.plan.Node(path.Node())
	if err != nil || len(n.Inputs) == 0 || on == "" {
		e.sh.Warn("Choose the field to pivot on first")
		return
	}
	picker := &dialog.Picker{Heading: "Values of " + on + " · Tab ticks", PickMany: func(values []string) {
		f.apply(path, func(d *edit.Document) (err error) {
			for _, value := range values {
				err = errors.Join(err, d.Set(path.To(edit.FreeName(strings.TrimSpace(value), d.At(path).Keys())), value))
			}
			return err
		})
	}}
	spot := e.spot(e.checked.plan, n.Inputs[0].Name, 0)
	ui.Start(e.sh, &f.sampling, "Reading values", func(ctx context.Context, _ *ui.Progress) ([]string, error) {
		return explore.CommonTexts(ctx, e.engine, spot, on)
	}, func(seen []string, err error) {
		listed := f.document().At(path).Texts()
		seen = slices.DeleteFunc(seen, func(value string) bool { return slices.Contains(listed, value) || strings.TrimSpace(value) == "" })
		if !e.sh.Fail(err) && e.sh.Top() == ui.Screen(f) && e.sh.Dialog() == nil {
			picker.Options = dialog.Options(seen...)
			picker.Open(e.sh)
		}
	})
}

func (f *form) addVariable() {
	n := newNaming("", "", f.document().At(edit.Variables).Keys())
	n.name.Help = "A formula reads it as $Name."
	kind := dialog.Choice("Type", dialog.Options(lake.TypeNames...), lake.TypeNames[0]).WithHelp("The arrows or Space change it.")
	value := dialog.Text("Default", "").WithHelp("Its value unless a run sets another. Without one, each run asks.")
	n.more = []*dialog.Field{kind, value}
	n.open(f.ed.sh, "New variable", "add", func(label, name string) error {
		return f.ed.change("", "add $"+name, func(d *edit.Document) error { return d.AddVariable(name, label, kind.Value(), value.Value()) })
	})
}
