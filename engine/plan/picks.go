package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func given(w catalog.Word) bool { return w.Line > 0 || w.Text != "" }

// field finds a field of a relation. A word that was left out finds nothing,
// quietly. For a misspelt name the field that was meant stands in, with no type.
func (b *builder) field(in *Relation, w catalog.Word) (lake.Field, bool) {
	f, err := in.Fields.Find(w.Text)
	if err == nil || !given(w) || b.doubted(w.Text, w.Line) {
		return f, err == nil
	}
	b.ok(w.Line, err)
	meant := lake.Nearest(w.Text, in.Fields.Names())
	return lake.Field{Name: meant}, meant != ""
}

// fields finds several fields, and returns their names, each once.
func (b *builder) fields(in *Relation, words catalog.Words) []string {
	var names []string
	for _, w := range words {
		if f, ok := b.field(in, w); ok && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

var aliasSuffix = regexp.MustCompile(`(?i)^(.+)\s+as\s+(.+)$`)

// SplitAlias reads "Field as Alias". The alias is empty if there is none.
func SplitAlias(text string) (name, alias string) {
	if m := aliasSuffix.FindStringSubmatch(text); m != nil {
		return unquote(m[1]), unquote(m[2])
	}
	return text, ""
}

// unquote removes the quotes that a formula would need round a name.
func unquote(name string) string {
	name = strings.TrimSpace(name)
	if tokens, err := formula.Tokens(name); err == nil && len(tokens) == 2 && tokens[0].Kind == formula.QuotedName {
		return tokens[0].Text
	}
	return name
}

// picked returns the columns that a list of "Field" and "Field as Alias" asks
// for, or all of them if there is no list. prefix goes before names with no alias.
func (b *builder) picked(in *Relation, table string, words catalog.Words, prefix string) []column {
	var columns []column
	if words == nil {
		for _, c := range columnsOf(in.Fields, table) {
			columns = append(columns, c.named(prefix+c.Name))
		}
	}
	for _, w := range words {
		alias := ""
		if in.Fields.Index(w.Text) < 0 {
			w.Text, alias = SplitAlias(w.Text)
		}
		if f, ok := b.field(in, w); ok {
			columns = append(columns, columnsOf(lake.Fields{f}, table)[0].named(cmp.Or(alias, prefix+f.Name)))
		}
		if in.Fields.Index(w.Text) < 0 {
			b.doubt(cmp.Or(alias, prefix+w.Text))
		}
	}
	return columns
}

// named returns the column under another name, without the label that went with the old one.
func (c column) named(name string) column {
	if name != c.Name {
		c.Name, c.Label = name, ""
	}
	return c
}

// add appends a new column, unless its name is taken or unfit; advice says how to part a clash.
func (b *builder) add(columns []column, c column, line int, advice string) []column {
	if fieldsOf(columns).Index(c.Name) >= 0 {
		if standIn := c.Type.Kind == lake.Null && len(b.node.doubts) > 0; !standIn {
			b.fail(line, "there would be two fields called %q; %s", c.Name, advice)
		}
		return columns
	}
	if !b.ok(line, lake.ValidFieldName(c.Name)) {
		return columns
	}
	return append(columns, c)
}

// addNew appends a column that a setting names, if the setting is given.
func (b *builder) addNew(columns []column, name catalog.Word, e formula.Expr, origin *Origin) []column {
	if !given(name) {
		return columns
	}
	return b.add(columns, computed(name.Text, e).from(origin), name.Line, "choose another name")
}

// distinct returns columns less any whose name is taken, which it reports.
func (b *builder) distinct(columns []column, line int, advice string) []column {
	kept := make([]column, 0, len(columns))
	seen := map[string]bool{}
	for _, c := range columns {
		if folded := strings.ToLower(c.Name); seen[folded] {
			b.add([]column{c}, c, line, advice)
		} else if seen[folded] = true; b.ok(line, lake.ValidFieldName(c.Name)) {
			kept = append(kept, c)
		}
	}
	return kept
}

func computed(name string, e formula.Expr) column {
	return column{Field: lake.Field{Name: name, Type: e.Type}, sql: e.SQL, source: e.Field, spells: e.Spells}
}

func lineOf(words catalog.Words) int {
	if len(words) == 0 {
		return 0
	}
	return words[0].Line
}

// Sort is one term of an order.
type Sort struct {
	Field string
	// Direction is SQL to follow the field. Without it nulls count as the smallest.
	Direction string
}

// Order is a way to sort rows.
type Order []Sort

// SQL returns the ORDER BY terms.
func (o Order) SQL() string {
	return sqltext.Each(o, ", ", func(s Sort) string { return sqltext.Ident(s.Field) + s.Direction })
}

var directionSuffix = regexp.MustCompile(`(?i)(\s+(asc|desc))?(\s+nulls\s+(first|last))?$`)

// SplitDirection reads "Field desc nulls first".
func SplitDirection(text string) (name, direction string) {
	direction = directionSuffix.FindString(text)
	return unquote(strings.TrimSuffix(text, direction)), direction
}

func (b *builder) order(in *Relation, words catalog.Words) Order {
	var order Order
	for _, w := range words {
		direction := ""
		if in.Fields.Index(w.Text) < 0 {
			w.Text, direction = SplitDirection(w.Text)
		}
		if f, ok := b.field(in, w); ok {
			order = append(order, Sort{Field: f.Name, Direction: strings.ToUpper(direction)})
		}
	}
	return order
}
