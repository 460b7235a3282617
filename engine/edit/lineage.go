package edit

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// stage is one change of fields: a node, or one step of a formula node.
type stage struct {
	node     *plan.Node
	settings *Value
	// in holds the fields of each input, and out those of the result. They are nil where the check could not tell.
	in  []lake.Fields
	out lake.Fields
}

func resultFields(n *plan.Node) lake.Fields {
	if n.Result == nil {
		return nil
	}
	return n.Result.Fields
}

// stages returns the stages of a checked node, in order. There is at least one.
func (d *Document) stages(n *plan.Node) []stage {
	whole := stage{node: n, settings: settingsOf(d.At(NodePath(n.Name))), out: resultFields(n)}
	for _, input := range n.Inputs {
		whole.in = append(whole.in, resultFields(input))
	}
	steps := whole.settings.Get("steps").All()
	if len(steps) == 0 || len(whole.in) == 0 {
		return []stage{whole}
	}
	var stages []stage
	in, checked := whole.in[0], n.Steps
	for _, step := range steps {
		s := stage{node: n, settings: step, in: []lake.Fields{in}}
		if len(checked) > 0 && len(step.Items) > 0 {
			s.out, checked = checked[0].Result.Fields, checked[1:]
		}
		if stages = append(stages, s); s.out != nil {
			in = s.out
		}
	}
	return stages
}

func (s stage) input(i int) lake.Fields {
	if i < 0 || i >= len(s.in) {
		return nil
	}
	return s.in[i]
}

// sideOf returns which input a pick tag names a field of, or -1.
func sideOf(pick string) int {
	switch {
	case strings.HasPrefix(pick, "right"):
		return 1
	case strings.HasPrefix(pick, "field"), pick == "order":
		return 0
	}
	return -1
}

func takesAlias(s catalog.Setting) bool { return strings.HasSuffix(s.Pick, "+as") }
func isOrder(s catalog.Setting) bool    { return strings.HasSuffix(s.Pick, "order") }

// Mention is an item that names a field: Field, Field as Alias, or Field desc.
type Mention struct{ Field, Alias, Direction string }

// ReadMention reads an item of a setting that picks among some fields.
func ReadMention(s catalog.Setting, text string, fields lake.Fields) Mention {
	m := Mention{Field: text}
	switch {
	case fields.Index(text) >= 0:
	case takesAlias(s):
		m.Field, m.Alias = plan.SplitAlias(text)
	case isOrder(s):
		m.Field, m.Direction = plan.SplitDirection(text)
	}
	return m
}

func (m Mention) String() string {
	if m.Alias != "" && m.Alias != m.Field {
		return m.Field + " as " + m.Alias
	}
	return m.Field + m.Direction
}

func (s stage) mention(v *Value) Mention {
	fields := s.input(sideOf(v.Setting.Pick))
	if len(s.node.Reads) > 0 && s.node.Reads[0].Object != nil {
		fields = s.node.Reads[0].Object.Fields
	}
	return ReadMention(v.Setting, v.Text, fields)
}

// extends reports whether the stage keeps every field where it stands, and at most adds more.
func (s stage) extends() bool {
	in := s.input(0)
	groups := s.settings != nil && memberIndex(s.settings.Setting, "by") >= 0
	return !groups && len(in) > 0 && len(s.out) >= len(in) && slices.Equal(in.Names(), s.out[:len(in)].Names())
}

// christening returns a function that changes the name which the stage's own settings give to a field, or nil.
func (s stage) christening(name string) (rename func(to string)) {
	if s.node.Kind == "unpivot" && !lake.SameName(s.settings.Get("name").String(), name) && !lake.SameName(s.settings.Get("value").String(), name) {
		return nil // its aliases are values, not fields
	}
	if alias, ok := s.taken(0, name); s.node.Kind == "join" && ok && alias == "" {
		return nil // any right alias of that name is a key that merges with it
	}
	var byKey func(string)
	s.settings.walk(func(v *Value) {
		switch m := s.mention(v); {
		case rename != nil && v.Setting.Pick != "field+as":
		case v.form == scalar && v.Setting.Pick == "name" && lake.SameName(v.Text, name):
			rename = func(to string) { v.Text = to }
		case lake.SameName(m.Alias, name) && s.node.Kind != "unpivot":
			rename = func(to string) { v.Text = Mention{Field: m.Field, Alias: to}.String() }
		case v.Setting.Keys == "name" && v.Get(name) != nil && len(s.in) > 0 && s.node.Kind != "sql" && (byKey == nil || v.Key == "values"):
			byKey = func(to string) { s.renameEntry(v, name, to) }
		}
	})
	if rename != nil || s.extends() && s.input(0).Index(name) >= 0 {
		return rename
	}
	return byKey
}

// renameEntry renames a new field in a mapping, and in the formulas below it there that read it.
func (s stage) renameEntry(entries *Value, name, to string) {
	entry := entries.Get(name)
	entry.Key = to
	for _, later := range entries.Items[slices.Index(entries.Items, entry)+1:] {
		if later.Setting.Shape == catalog.FormulaShape && s.input(0).Index(name) < 0 {
			renames{fold(name): to}.inFormula(later, s.out)
		}
	}
}

// origin is the field of an input that a field of a stage's result is named after.
type origin struct {
	input         int
	prefix, field string
}

func (s stage) origin(name string) (origin, bool) {
	switch {
	case s.node.Kind == "sql" || len(s.in) == 0 || s.christening(name) != nil:
		return origin{}, false
	case s.node.Kind != "join":
		return origin{field: name}, s.in[0] == nil || s.in[0].Index(name) >= 0 || s.node.Kind == "append"
	}
	if alias, ok := s.taken(0, name); ok && alias == "" {
		return origin{field: name}, true
	}
	prefix := s.settings.Get("right_prefix").String()
	field, ok := strings.CutPrefix(name, prefix)
	return origin{1, prefix, field}, ok && s.input(1).Index(field) >= 0
}

var sideLists = [2]string{"left_fields", "right_fields"}

// taken reports whether a join takes a field of one side, and under which alias.
func (s stage) taken(side int, field string) (alias string, ok bool) {
	picks := s.settings.Get(sideLists[side]).All()
	if len(picks) == 0 {
		return "", s.input(side).Index(field) >= 0
	}
	for _, pick := range picks {
		if m := s.mention(pick); lake.SameName(m.Field, field) && (!ok || m.Alias == "") {
			alias, ok = m.Alias, true
		}
	}
	return alias, ok
}
