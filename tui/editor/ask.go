package editor

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/input"
)

const sourceKind, outputKind = "source", "output"

func (e *Editor) pick(heading string, options []dialog.Option, current string, then func(string) error, or *dialog.Other) {
	(&dialog.Picker{Heading: heading, Options: options, Chosen: []string{current}, Other: or, Pick: func(value string) { e.sh.Fail(then(value)) }}).Open(e.sh)
}

func (e *Editor) prompt(heading, current, help string, then func(string) error) {
	(&dialog.Prompt{Heading: heading, Value: current, Help: help, Submit: then}).Open(e.sh)
}

// promptName is prompt for a name, which cannot be empty and has no spaces round it.
func (e *Editor) promptName(heading, current, help string, then func(string) error) {
	e.prompt(heading, current, help, named(then))
}

func named(then func(string) error) func(string) error {
	return func(name string) error {
		if name = strings.TrimSpace(name); name == "" {
			return errors.New("type a name, or press Esc")
		}
		return then(name)
	}
}

// request is one word to ask for.
type request struct {
	path edit.Path
	// pick is the setting's pick or keys tag.
	pick                   string
	heading, help, current string
	// suggest is fields that a typed name may complete to.
	suggest lake.Fields
}

// askWord asks for a word in the way that suits what it names. The draft must be checked.
func (e *Editor) askWord(r request, then func(string) error) {
	typed := func(text string) { e.promptName(r.heading, cmp.Or(text, r.current), r.help, then) }
	writes := e.document().Kind(r.path.Node()) == outputKind
	switch options := e.options(r.path, r.pick); {
	case r.pick == "file":
		e.askFile(r.current, then)
	case r.pick == "type":
		e.pick(r.heading, dialog.Options(lake.TypeNames...), r.current, then, &dialog.Other{Label: "another type…", Run: typed})
	case r.pick == "object" && writes:
		e.pick(r.heading, options, r.current, then, &dialog.Other{Label: "a new object…", First: true, Run: func(name string) {
			e.promptName("Name of the new object", name, "The first run creates it. For another space, write space.Name.", then)
		}})
	case r.pick == "target" && writes:
		e.pick(r.heading, options, r.current, then, &dialog.Other{Label: "a new field…", Run: typed})
	case r.suggest != nil:
		(&dialog.Prompt{Heading: r.heading, Help: r.help, Submit: named(then), Complete: func(text string, _ int) (items []input.Suggestion) {
			for _, f := range r.suggest {
				if f.Name != text && strings.HasPrefix(strings.ToLower(f.Name), strings.ToLower(text)) {
					items = append(items, input.Suggestion{Text: f.Name, Note: f.Type.String()})
				}
			}
			return items
		}}).Open(e.sh)
	case len(options) > 0:
		e.pick(r.heading, options, r.current, then, nil)
	case r.pick == "":
		e.prompt(r.heading, r.current, r.help, then)
	default:
		typed("")
	}
}

// options returns what a tag offers to choose from, which is nothing if it asks for free text.
func (e *Editor) options(path edit.Path, pick string) []dialog.Option {
	switch pick {
	case "node":
		return e.inputOptions(path.Node())
	case "object":
		return e.objectOptions()
	}
	options := grid.FieldOptions(e.fields(path, pick))
	if !strings.HasSuffix(pick, "order") {
		return options
	}
	return dialog.Orders(options)
}

func (e *Editor) fields(path edit.Path, pick string) lake.Fields {
	if strings.HasPrefix(pick, "target") {
		return e.document().Targets(e.checked.plan, e.checked.snapshot, path.Node())
	}
	return e.document().Fields(e.checked.plan, path, pick)
}

func (e *Editor) nodeOptions(reader string) (options []dialog.Option) {
	d := e.document()
	for _, name := range d.Readable(reader) {
		options = append(options, dialog.Option{Value: name, Note: d.Kind(name) + "  " + d.At(edit.NodePath(name).To("label")).String()})
	}
	return options
}

func (e *Editor) objectOptions() (options []dialog.Option) {
	objects, _ := e.checked.snapshot.Objects() // those that can be read are offered
	widest := 0
	for _, o := range objects {
		widest = max(widest, len(lake.Counted(o.Files.Rows(), "row")))
	}
	for _, o := range objects {
		options = append(options, dialog.Option{Value: o.Name.String(), Note: draw.FitRight(lake.Counted(o.Files.Rows(), "row"), widest) + "  " + o.Label})
	}
	return options
}

const newSource = "+ "

// inputOptions offers the nodes that one could read, and then a new source for each object.
func (e *Editor) inputOptions(reader string) []dialog.Option {
	options := e.nodeOptions(reader)
	for _, o := range e.objectOptions() {
		options = append(options, dialog.Option{Value: newSource + o.Value, Note: "new source  " + o.Note})
	}
	return options
}

// inputNode returns the node that one of inputOptions stands for, adding it if it is a new source.
func inputNode(d *edit.Document, option string) (string, error) {
	object, isNew := strings.CutPrefix(option, newSource)
	if !isNew || slices.Contains(d.Nodes(), option) {
		return option, nil
	}
	name := d.SourceName(object)
	return name, d.AddSource(name, "object", object)
}

func (e *Editor) askFile(current string, then func(string) error) {
	(&dialog.Prompt{
		Heading: "File", Value: current, Help: "A file, a folder or a pattern, from the workspace's folder.", Submit: then,
		Complete: func(text string, cursor int) (items []input.Suggestion) {
			folder, typed := filepath.Split(text[:cursor])
			entries, _ := os.ReadDir(e.engine.Workspace.Path(folder)) // a folder that cannot be listed offers nothing
			for _, entry := range entries {
				name := entry.Name()
				if entry.IsDir() {
					name += "/"
				}
				if name != typed && strings.HasPrefix(name, typed) && name[0] != '.' {
					items = append(items, input.Suggestion{Text: name, Start: len(folder)})
				}
			}
			return items
		},
	}).Open(e.sh)
}

// changeAt changes the setting at a path.
func (e *Editor) changeAt(path edit.Path, how func(*edit.Document) error) error {
	what := "change " + edit.SettingAt(path).Name
	if path.Node() != "" {
		what += " of " + path.Node()
	}
	return e.change(path.Node(), what, how)
}

// askValue asks for the word, number or formula at a path, and puts it there.
func (e *Editor) askValue(path edit.Path, heading, help string) {
	s, current := edit.SettingAt(path), e.document().At(path).String()
	r := request{path: path, pick: s.Pick, heading: heading, help: help, current: current}
	set := func(text string) error {
		return e.changeAt(path, func(d *edit.Document) error { return setOrRemove(d, path, text) })
	}
	switch {
	case s.Shape == catalog.FormulaShape || s.Pick == "sql":
		e.openFormula(path, heading, help)
	case len(s.Choices) > 0:
		options := dialog.Options(s.Choices...)
		for i, meaning := range s.Meanings[:min(len(s.Meanings), len(options))] {
			options[i].Note = meaning
		}
		e.pick(heading, options, strings.ToLower(current), set, nil)
	case s.Shape == catalog.NumberShape:
		e.prompt(heading, current, help, func(text string) error {
			if _, err := strconv.Atoi(text); err != nil && text != "" {
				return errors.New("type a whole number")
			}
			return set(text)
		})
	case s.Pick == "node":
		e.askWord(r, func(option string) error {
			return e.changeAt(path, func(d *edit.Document) error {
				node, err := inputNode(d, option)
				return errors.Join(err, d.Set(path, node))
			})
		})
	case s.Pick == "name" && current != "":
		p := e.checked.plan
		e.askWord(r, func(to string) error {
			return e.changeAt(path, func(d *edit.Document) error {
				_, err := d.RenameAt(p, path, current, to)
				return errors.Join(err, d.Set(path, to))
			})
		})
	default:
		if r.current == "" { // most often a key is paired with the field of its own name
			r.current = e.likelyPartner(path, s.Pick)
		}
		e.askWord(r, set)
	}
}

// likelyPartner returns the field to offer first for the entry at a path: one of the same name, or else the second input's key.
func (e *Editor) likelyPartner(path edit.Path, pick string) string {
	if f, err := e.fields(path, pick).Find(path.Last()); err == nil {
		return f.Name
	}
	if n, err := e.checked.plan.Node(path.Node()); err == nil && pick == "right" && len(n.Inputs) > 1 && n.Inputs[1].Result != nil {
		return strings.Join(n.Inputs[1].Result.Key, ", ")
	}
	return ""
}

// askList asks for the words of the list at a path: by ticking, if there is a choice, and otherwise between commas.
func (e *Editor) askList(path edit.Path, heading, help string) {
	s, current := edit.SettingAt(path), e.document().At(path).Texts()
	set := func(texts []string) error {
		return e.changeAt(path, func(d *edit.Document) (err error) {
			for i := 0; i < len(texts) && s.Pick == "node" && err == nil; i++ {
				texts[i], err = inputNode(d, texts[i])
			}
			return errors.Join(err, d.SetList(path, texts))
		})
	}
	options := e.options(path, s.Pick)
	if len(options) == 0 {
		e.prompt(heading, joinList(current), help+" Put commas between several.", func(text string) error {
			texts, err := lake.SplitList(text)
			if err != nil {
				return err
			}
			return set(texts)
		})
		return
	}
	// What is listed stays on offer as it is written, alias and all, even if it is no longer a field.
	fields := e.fields(path, s.Pick)
	for _, text := range current {
		m := edit.ReadMention(s, text, fields)
		at := slices.IndexFunc(options, func(o dialog.Option) bool { return o.Value == text })
		plain := slices.IndexFunc(options, func(o dialog.Option) bool { return lake.SameName(o.Value, m.Field) })
		if at < 0 && plain >= 0 && !slices.Contains(current, options[plain].Value) {
			options[plain].Value = text
		} else if at < 0 {
			options = append(options, dialog.Option{Value: text})
		}
	}
	(&dialog.Picker{Heading: heading + " · Tab ticks", Options: options, Chosen: current, PickMany: func(texts []string) { e.sh.Fail(set(texts)) }}).Open(e.sh)
}

// joinList spells a list as lake.SplitList reads it.
func joinList(texts []string) string {
	items := slices.Clone(texts)
	for i, text := range items {
		if strings.ContainsAny(text, `,"`) || text != strings.TrimSpace(text) || text == "" {
			items[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
	}
	return strings.Join(items, ", ")
}
