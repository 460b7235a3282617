package data360

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// stepper makes steps of one node of a definition.
type stepper struct {
	*importer
	*entry
	// rows are those after the steps so far.
	rows  *draft.Rows
	steps []*tree.Value
	// adds are the fields that the steps set.
	adds []draft.Column
}

func (s *stepper) translate() {
	switch s.action {
	case "formula":
		s.formulas()
	case "schema":
		s.schema(s.p)
	case "typeCast":
		for _, field := range s.p.Get("fields").All() {
			name := s.Need(field, "name")
			s.convert(name, cmp.Or(field.Get("newProperties", "name").String(), name), field)
		}
	case "bucket":
		s.buckets()
	case "bucketV2":
		s.bucketsByTerms()
	case "split":
		s.split()
	case "formatDate":
		s.formatDate()
	case "extractGrains":
		s.grains()
	case "extractTable":
		s.extractTable()
	}
	s.schema(s.entry.node.Get("schema"))
}

// helper adds a formula node of the steps after some rows, if there are any steps.
func (s *stepper) helper(name string, in *draft.Rows) *draft.Rows {
	if len(s.steps) == 0 {
		return in
	}
	s.rows.Node = s.Add(&draft.Node{Name: s.Unique(name, " ")}, "formula", tree.Object().Set("steps", tree.List(s.steps...)), in).Node
	return s.rows
}

func (s *stepper) add(kind string, settings *tree.Value) {
	s.steps = append(s.steps, tree.Object().Set(kind, settings))
}

func (s *stepper) scope() *expr.Scope {
	scope := s.Scope(expr.Spark, s.rows)
	scope.Window = s.action == "computeRelative"
	return scope
}

// compute translates a formula of the vendor's, for a field of that name.
func (s *stepper) compute(name string, n *expr.Node, declared expr.Declared) expr.Value {
	v, err := s.scope().Translate(n, declared)
	if err != nil {
		s.block("the formula of %s (%v)", name, err)
		v.Type = declared.Type
	}
	return v
}

func (s *stepper) set(name string, v expr.Value) {
	s.add("set", tree.Object().Set(name, tree.Formula(v.String())))
	s.rows.Set(name, v.Type)
	s.adds = append(s.adds, draft.Column{Name: name, Type: v.Type})
}

// declaredType returns the type that a field's properties declare.
func (s *stepper) declaredType(properties *tree.Value) expr.Type {
	word := cmp.Or(properties.Get("type").String(), properties.Get("businessType").String())
	if word == "" {
		return expr.Type{}
	}
	t := expr.TypeNamed(s.Translate(types, "type", word))
	if t.Kind == expr.Number {
		t.Scale = max(min(properties.Get("scale").Int(expr.AnyScale), 18), expr.AnyScale)
	}
	return t
}

// byPattern returns a value that is read as a time by a pattern, if it is text and there is one.
func (s *stepper) byPattern(n *expr.Node, t expr.Type, pattern string) *expr.Node {
	if t.Kind.Family() != expr.Time || pattern == "" || expr.ReadAs(n, expr.Time) != nil {
		return n
	}
	quiet := s.scope()
	quiet.Note = nil
	if v, err := quiet.Translate(n, expr.Declared{}); err != nil || v.Type.Kind != expr.Text {
		return n
	}
	read := expr.Call("to_timestamp", n, expr.TextOf(pattern))
	read.Comments = n.Comments
	return read
}

func (s *stepper) formulas() {
	if kind := s.p.Get("expressionType").String(); draft.Choose(kind, "LEGACY") != "" {
		s.block("a formula in the %s language", kind)
	}
	fields := s.p.Get("fields").All()
	if len(fields) == 0 {
		s.Fail("it has no fields")
	}
	for _, field := range fields {
		name, pattern := s.Need(field, "name"), field.Get("format").String()
		declared := expr.Declared{Type: s.declaredType(field), Default: field.Get("defaultValue").String()}
		n, err := parse(s.Need(field, "formulaExpression"))
		if err != nil {
			s.block("the formula of %s (%v)", name, err)
			n = expr.Word("null")
		}
		n = s.byPattern(n, declared.Type, pattern)
		if fallback := expr.TextOf(declared.Default); declared.Default != "" && s.byPattern(fallback, declared.Type, pattern) != fallback {
			n, declared.Default = expr.Call("coalesce", n, s.byPattern(fallback, declared.Type, pattern)), ""
		}
		s.set(s.inPlace(name), s.compute(name, n, declared))
	}
}

// inPlace returns the field that a new one takes the place of, if the node's schema does no more than that, and otherwise the new one.
func (s *stepper) inPlace(name string) string {
	schema := s.entry.node.Get("schema")
	dropped, renamed := schema.Get("slice", "fields").Strings(), schema.Get("fields").All()
	if !isDrop(schema.Get("slice")) || len(dropped) != 1 || len(renamed) != 1 || renamed[0].Get("newProperties", "typeProperties").Len() > 0 ||
		renamed[0].Get("name").String() != name || renamed[0].Get("newProperties", "name").String() != dropped[0] {
		return name
	}
	s.entry.node.Take("schema")
	return dropped[0]
}

func isDrop(slice *tree.Value) bool { return draft.Choose(slice.Get("mode").String(), "DROP") != "" }

// schema slices the fields, and then converts and renames them.
func (s *stepper) schema(p *tree.Value) {
	slice := p.Get("slice")
	names, lenient := slice.Get("fields").Strings(), slice.Get("ignoreMissingFields").True()
	switch mode := slice.Get("mode").String(); {
	case len(names) == 0:
	case isDrop(slice) && lenient && slices.ContainsFunc(names, func(name string) bool { return !s.rows.Has(name) || s.rows.Open() }):
		s.add("discard", tree.Texts(names...))
		s.rows.Drop(names...)
	case isDrop(slice):
		s.add("drop", tree.Texts(s.rows.Use(names...)...))
		s.rows.Drop(names...)
	case draft.Choose(mode, "SELECT") != "":
		s.keep(draft.Picks(slices.DeleteFunc(names, func(name string) bool { return lenient && !s.rows.Open() && !s.rows.Has(name) })...))
	default:
		s.Fail("%v", lake.Unknown("mode of slice", mode, []string{"DROP", "SELECT"}))
	}
	var picks []draft.Pick
	for _, field := range p.Get("fields").All() {
		name := s.Need(field, "name")
		picks = append(picks, draft.Pick{Field: name, As: cmp.Or(field.Get("newProperties", "name").String(), name)})
		have, want := s.rows.Type(name), s.declaredType(field.Get("newProperties", "typeProperties"))
		switch {
		case have.Kind == expr.Unknown:
			have.Expect(want.Kind)
		case want.Kind == expr.Number && have.Kind.Family() == expr.Number:
			s.Assume("the precision and scale that a schema gives a number do not round it")
		case want.Kind != expr.Unknown && want.Kind != have.Kind:
			s.convert(name, name, field)
		}
	}
	s.rename(picks)
}

func (s *stepper) keep(picks []draft.Pick) {
	s.add("keep", tree.Texts(draft.Spell(picks)...))
	s.rows.Only(s.rows.Picked(picks))
}

func (s *stepper) rename(picks []draft.Pick) {
	renames := tree.Object()
	picks = slices.DeleteFunc(picks, func(p draft.Pick) bool { return p.As == p.Field })
	for _, p := range picks {
		renames.SetText(p.Field, p.As)
	}
	if len(picks) > 0 {
		s.add("rename", renames)
		s.rows.Rename(picks)
	}
}

// convert sets a field to another, converted as an entry of a schema or a typeCast says.
func (s *stepper) convert(from, to string, field *tree.Value) {
	properties := field.Get("newProperties", "typeProperties")
	t, pattern, n := s.declaredType(properties), properties.Get("format").String(), expr.Field(from)
	have := s.rows.Type(from)
	if have.Kind == expr.Unknown && t.Kind != expr.Text { // or it would need no cast
		have.Expect(expr.Text)
	}
	for _, g := range have.From {
		g.Declared = g.Declared || g.Kind == expr.Text
	}
	switch {
	case t.Kind == expr.Number && have.Kind == expr.Text:
		for _, symbol := range [][2]string{{"currencySymbol", ""}, {"groupingSymbol", ""}, {"decimalSymbol", "."}} {
			if text := properties.Get("symbols", symbol[0]).String(); text != "" && text != symbol[1] {
				n = expr.Call("replace", n, expr.TextOf(text), expr.TextOf(symbol[1]))
			}
		}
	case t.Kind == expr.Text && have.Kind.Family() == expr.Time && pattern != "":
		n = expr.Call("date_format", n, expr.TextOf(pattern))
	}
	v := s.compute(to, s.byPattern(n, t, pattern), expr.Declared{Type: t})
	if fallback := field.Get("errorValue").String(); fallback != "" {
		s.Assume("an errorValue stands for a value that does not convert, and not for a null")
		instead := s.compute(to, s.byPattern(expr.TextOf(fallback), t, pattern), expr.Declared{Type: t})
		v.Node = expr.Fill("case when a is not null then coalesce(b, c) end", expr.Field(from), v.Node, instead.Node)
	}
	s.set(to, v)
}

func (s *stepper) split() {
	field, into := s.Need(s.p, "sourceField"), tree.List()
	s.rows.Type(field).Expect(expr.Text)
	for _, target := range s.p.Get("targetFields").All() {
		name := s.Need(target, "name")
		into.Add(tree.Text(name))
		s.rows.Set(name, expr.Text.Type())
	}
	on := s.p.Get("delimiter").String()
	if on == "" || into.Len() == 0 {
		s.Fail("it needs a delimiter and targetFields")
	}
	s.add("split", tree.Object("field", field, "on", on).Set("into", into).SetTrue("drop_rest", true))
}

func (s *stepper) formatDate() {
	pattern := func(format *tree.Value) *expr.Node {
		text := cmp.Or(strings.Join(format.Get("construction").Strings(), ""), format.String())
		if !strings.Contains(text, "yy") || strings.ContainsAny(text, `$\{`) {
			s.block("a date format that is no Java pattern")
		}
		return expr.TextOf(text)
	}
	s.Assume("the construction of a date format spells a Java pattern; the first source format that fits is used, and the result is text")
	field, read := expr.Field(s.Need(s.p, "sourceField")), expr.Call("coalesce")
	s.rows.Type(field.Name).Expect(expr.Text)
	for _, format := range s.p.Get("sourceFormats").All() {
		read.Args = append(read.Args, expr.Call("to_timestamp", field, pattern(format)))
	}
	if len(read.Args) < 2 {
		read = append(read.Args, field)[0]
	}
	name := s.Need(s.p.Get("targetField").Copy(), "name")
	s.set(name, s.compute(name, expr.Call("date_format", read, pattern(s.p.Get("targetFormat"))), expr.Declared{}))
}

var grains = draft.Words{
	{"YEAR", "year(a)"}, {"QUARTER", "quarter(a)"}, {"MONTH", "month(a)"}, {"WEEK", "weekofyear(a)"}, {"DAY", "day(a)"},
	{"HOUR", "hour(a)"}, {"MINUTE", "minute(a)"}, {"SECOND", "second(a)"}, {"DAY_EPOCH", "datediff(a, '1970-01-01')"}, {"SEC_EPOCH", "unix_timestamp(a)"},
	{"FISCAL_YEAR", "year(a)"}, {"FISCAL_QUARTER", "quarter(a)"}, {"FISCAL_MONTH", "month(a)"}, {"FISCAL_WEEK", "weekofyear(a)"},
}

func (s *stepper) grains() {
	for _, extraction := range s.p.Get("grainExtractions").All() {
		field := expr.Field(s.Need(extraction, "source"))
		for _, target := range extraction.Get("targets").All() {
			s.Assume("the parts of a date are numbers, in UTC, and weeks are ISO's")
			name, word := s.Need(target, "name"), s.Need(target, "grainType")
			if strings.HasPrefix(strings.ToUpper(word), "FISCAL") {
				s.Assume(fiscal)
			}
			if template := s.Translate(grains, "grain", word); template != "" {
				s.set(name, s.compute(name, expr.Fill(template, field), expr.Declared{}))
			}
		}
	}
}
