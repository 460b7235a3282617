package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

// looseTypes name a family of types, and give the one for a field that is of none of them.
var looseTypes = map[string]lake.Type{"number": lake.DecimalOf(28, 10), "time": lake.Instant.Type()}

// asDeclared returns a source's column, which is stored under a name, as its types and empty_as_null ask.
func (s *source) asDeclared(b *builder, stored *Relation, name string, c column) column {
	value := formula.Expr{SQL: c.sql, Type: c.Type}
	if s.EmptyAsNull && c.Type.Kind == lake.Text && !lake.HasName(stored.Key, name) {
		value.SQL = "nullif(" + c.sql + ", '')"
	}
	for _, entry := range s.Types {
		if !lake.SameName(entry.Key.Text, name) {
			continue
		}
		t, loose := looseTypes[strings.ToLower(entry.Value.Text)]
		if !loose {
			t = b.parseType(entry.Value)
		}
		if t.Kind == lake.List && c.Type.Kind == lake.Text { // as Salesforce exports a multi-select picklist
			value = formula.Expr{SQL: "string_split(" + value.SQL + ", ';')", Type: lake.ListOf(c.Type)}
		}
		if stays := t.Numeric() && c.Type.Numeric() || t.Temporal() && c.Type.Kind == lake.Date; !loose || !stays {
			site := stored
			if c.source == "" || slices.ContainsFunc(s.Fields, func(w catalog.Word) bool { return strings.Contains(w.Text, ".") }) {
				site = &Relation{} // the key's bare name could be that of a related object's too
			}
			value = b.convert(site, entry.Key, value, t, formula.Cast)
		}
	}
	if value.SQL != c.sql {
		if c.source != "" {
			c.origin = stored.gives("read as "+value.Type.String(), c.source)
		}
		c.sql, c.Type, c.source = value.SQL, value.Type, ""
	}
	return c
}

// checkDeclared reports a type that is given to no field.
func (s *source) checkDeclared(b *builder, stored *Relation) {
	for _, entry := range s.Types {
		listed := slices.ContainsFunc(s.Fields, func(w catalog.Word) bool {
			name, _ := SplitAlias(w.Text)
			return lake.SameName(name, entry.Key.Text)
		})
		if !listed {
			b.field(stored, entry.Key)
		}
	}
}

// variableNamed returns the variable that a word such as $File names, or nil.
func (b *builder) variableNamed(w catalog.Word) *Variable {
	i := slices.IndexFunc(b.plan.Variables, func(v *Variable) bool { return lake.SameName("$"+v.Name, w.Text) })
	if i < 0 {
		return nil
	}
	b.node.Variables = append(b.node.Variables, b.plan.Variables[i].Name)
	return b.plan.Variables[i]
}

// path returns the file that a source names, which is not known if a variable without a value names it.
func (b *builder) path(w catalog.Word) (path string, known bool) {
	v := b.variableNamed(w)
	switch {
	case v == nil:
		return w.Text, true
	case v.Missing:
		return "", false
	case v.Type.Kind != lake.Text || v.Value.Value == nil || v.Value.Value.Null:
		b.fail(w.Line, "%s names a file, so it must be text that is written out", w.Text)
		return "", false
	case !v.set && !filepath.IsLocal(v.Value.Value.Text): // or a kit could hide where it reads
		b.fail(w.Line, "the default of %s must be a file inside the workspace; give any other with --set", w.Text)
	}
	return v.Value.Value.Text, true
}

// fieldOrVariable finds what an output maps: a field of its input, or else a $variable.
func (b *builder) fieldOrVariable(in *Relation, w catalog.Word) (lake.Field, formula.Expr, bool) {
	if in.Fields.Index(w.Text) < 0 {
		if v := b.variableNamed(w); v != nil {
			return lake.Field{Name: w.Text, Type: v.Type}, v.Value, true
		}
	}
	f, ok := b.field(in, w)
	return f, formula.Column(f), ok
}

// fitted returns a value as Salesforce would store it in a field of type t.
func fitted(value formula.Expr, t lake.Type, scope formula.Scope) formula.Expr {
	var text string
	switch from := value.Type; {
	case from.Equal(t):
	case from.Kind == lake.List && t.Kind == lake.Text:
		text = "nullif(array_join(value, ';'), '')"
	case from.Numeric() && t.Numeric() && t.Kind != lake.Float:
		text = fmt.Sprintf("round(value, %d)", t.Scale)
	case from.Kind == lake.Text && t.Numeric() && t.Kind != lake.Float:
		text = fmt.Sprintf("round(cast(nullif(value, '') as decimal(38,18)), %d)", t.Scale)
	case from.Kind == lake.Decimal && t.Kind == lake.Text:
		text = "format_number(value, '0." + strings.Repeat("#", 15) + "')"
	case !from.Nested() && !t.Nested():
		text = "cast(value as " + t.String() + ")"
	}
	scope.Symbols = []formula.Binding{{Name: "value", Expr: value}}
	if f, err := formula.Compile(cmp.Or(text, "value"), scope); err == nil { // or the output reports that it cannot convert
		return f.Expr
	}
	return value
}
