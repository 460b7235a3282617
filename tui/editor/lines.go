package editor

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/lake"
)

// line is one line of a form.
type line struct {
	// id tells it from the others while lines come and go.
	id   string
	path edit.Path
	// label is in the first column. key, if any, comes before the value, and link between them.
	label, key, link, value string
	// placeholder stands in for no value.
	placeholder, help string
	// needed marks a setting that must be given and is not.
	needed bool
	// adds marks a line that is only there to add another.
	adds bool

	// The rest are nil where they do not apply.
	open, rename, remove, asFormula func()
	move                            func(by int)
}

func lineAt(path edit.Path, label, help string) line {
	return line{id: strings.Join(path, "\x00"), path: path, label: label, help: help}
}

func adder(path edit.Path, label, text, help string, open func()) line {
	l := lineAt(path.To("+"), label, help)
	l.path, l.placeholder, l.adds, l.open = path, "+ "+text, true, open
	return l
}

// groupLines returns the lines for each declared member of the group at a path.
func (f *form) groupLines(path edit.Path) (lines []line) {
	for _, s := range edit.SettingAt(path).Members {
		elsewhere := len(path) == 0 && s.Item != nil // the variables and the nodes have places of their own
		if !elsewhere && applies(s, f.document().At(path)) {
			lines = append(lines, f.settingLines(path.To(s.Name), edit.Title(s.Name))...)
		}
	}
	return lines
}

var onlyFor = regexp.MustCompile(`^For a (file|lookup), `)

// applies reports whether a setting is worth a line, given the rest of its group.
func applies(s catalog.Setting, group *edit.Value) bool {
	switch m := onlyFor.FindStringSubmatch(s.Help); {
	case group.Get(s.Name) != nil:
		return true
	case m != nil:
		return group.Get(m[1]) != nil || lake.HasName(group.Texts(), m[1])
	case s.Name == "file":
		return group.Get("object") == nil
	case s.Name == "object":
		return group.Get("file") == nil
	}
	return true
}

func (f *form) settingLines(path edit.Path, label string) []line {
	s, v := edit.SettingAt(path), f.document().At(path)
	l := lineAt(path, label, s.Help)
	if v != nil {
		l.remove = func() { f.apply(path, func(d *edit.Document) error { return d.Remove(path) }) }
	}
	var lines []line
	switch {
	case s.Pick == "condition":
		lines = f.conditionLines(l)
	case s.Shape == catalog.MapShape:
		lines = f.entryLines(l)
	case s.Shape == catalog.ListShape && s.Item.Shape == catalog.GroupShape:
		lines = f.itemLines(l)
	default:
		l.value, l.open = summary(v), f.opener(path, edit.Title(s.Name), s.Help)
		if l.placeholder = cmp.Or(defaultOf(s), "–"); strings.HasSuffix(s.Pick, "+as") && (v != nil || l.placeholder == "all") {
			l.rename = func() { f.askAlias(path) }
		}
		lines = []line{l}
	}
	lines[0].needed = s.Required && summary(v) == ""
	return lines
}

// opener returns what Enter does on the value at a path.
func (f *form) opener(path edit.Path, heading, help string) func() {
	switch s := edit.SettingAt(path); s.Shape {
	case catalog.GroupShape:
		return func() { f.openGroup(path, heading) }
	case catalog.ListShape:
		return func() { f.ed.askList(path, heading, help) }
	case catalog.FlagShape:
		return func() {
			usual := strings.Contains(s.Help, "default is true")
			f.apply(path, func(d *edit.Document) error {
				if v := d.At(path); v != nil && isTrue(v.Text) != usual {
					return d.Remove(path)
				}
				return d.Set(path, strconv.FormatBool(!usual))
			})
		}
	}
	return func() { f.ed.askValue(path, heading, help) }
}

func isTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(text))
}

// defaultOf returns what a setting's help says happens without it.
func defaultOf(s catalog.Setting) string {
	_, after, found := strings.Cut(s.Help, "The default is ")
	switch {
	case found:
		return strings.TrimSuffix(after, ".")
	case s.Shape == catalog.FlagShape:
		return "false"
	}
	return ""
}

// summary spells a value on one line.
func summary(v *edit.Value) string {
	var parts []string
	for _, item := range v.All() {
		if item.Key == "" {
			parts = append(parts, summary(item))
		} else {
			parts = append(parts, item.Key+": "+summary(item))
		}
	}
	return strings.ReplaceAll(strings.TrimSpace(v.String()), "\n", " ") + strings.Join(parts, ", ")
}

// entryLines returns a line for each entry of a mapping, and one that adds another.
func (f *form) entryLines(head line) (lines []line) {
	s := edit.SettingAt(head.path)
	for _, entry := range f.document().At(head.path).All() {
		path := head.path.To(entry.Key)
		l := lineAt(path, "", head.help)
		l.key, l.link, l.value = entry.Key, linkOf(s), summary(entry)
		l.open, l.rename = f.opener(path, entryHeading(s, entry.Key), head.help), func() { f.askKey(path) }
		lines = append(lines, f.movable(l))
	}
	add := adder(head.path, "", "add", head.help, func() { f.addEntry(head.path) })
	if lines == nil && defaultOf(s) != "" {
		add.placeholder += " (now " + defaultOf(s) + ")"
	} else if slices.Equal(head.path, edit.Variables) {
		add.placeholder += " a variable"
	}
	if lines = append(lines, add); s.Keys == "target" {
		lines = append(lines, adder(head.path.To("by name"), "", "add all that match by name", "Maps each incoming field to the object's field of the same name.", func() { f.mapByName(head.path) }))
	} else if s.Name == "values" && f.document().Kind(f.node) == "pivot" {
		lines = append(lines, adder(head.path.To("seen"), "", "add from the values seen", "Offers the values in the first rows. A run warns of any others.", func() { f.pickPivotValues(head.path) }))
	}
	lines[0].label = head.label
	return lines
}

func (f *form) movable(l line) line {
	path := l.path
	l.remove = func() { f.apply(path, func(d *edit.Document) error { return d.Remove(path) }) }
	l.move = func(by int) {
		f.apply(path, func(d *edit.Document) error { return d.Move(path, by) })
		if i, err := strconv.Atoi(path.Last()); err == nil && edit.SettingAt(path.Parent()).Shape == catalog.ListShape {
			f.goToPath(path.Parent().Item(max(0, min(i+by, len(f.document().At(path.Parent()).All())-1))))
		}
	}
	return l
}

func linkOf(s catalog.Setting) string {
	switch {
	case s.Keys == "target":
		return "←"
	case s.Keys == "field" && s.Pick != "right":
		return "→"
	case s.Item.Shape == catalog.GroupShape:
		return "·"
	}
	return "="
}

func entryHeading(s catalog.Setting, key string) string {
	if s.Item.Shape == catalog.GroupShape {
		return key
	}
	return key + " " + linkOf(s)
}

// itemLines returns the lines of a list of groups. If a group needs none of its
// members, as a step does, it is one of them, which is laid out in place.
func (f *form) itemLines(head line) (lines []line) {
	s := edit.SettingAt(head.path)
	items, noun := f.document().At(head.path).All(), strings.TrimSuffix(s.Name, "s")
	oneOf := !slices.ContainsFunc(s.Item.Members, func(m catalog.Setting) bool { return m.Required })
	for i, item := range items {
		path, number := head.path.Item(i), strconv.Itoa(i+1)
		whole := f.movable(lineAt(path, edit.Title(noun)+" "+number, head.help))
		if !oneOf || len(item.Items) == 0 {
			whole.value, whole.open = summary(item), f.opener(path, whole.label, "")
			lines = append(lines, whole)
			continue
		}
		for _, key := range item.Keys() {
			for _, l := range f.settingLines(path.To(key), number+" "+edit.Title(key)) {
				if l.move == nil || len(item.Get(key).Items) == 1 {
					l.move = whole.move
				}
				lines = append(lines, l)
			}
		}
	}
	next := head.path.Item(len(items))
	add := adder(head.path, edit.Title(noun)+" "+strconv.Itoa(len(items)+1), "add a "+noun, head.help, func() { f.addGroup(next, edit.Title(noun)) })
	if oneOf {
		add.open = func() { f.addOneOf(next, "Add a "+noun) }
	}
	return append(lines, add)
}
