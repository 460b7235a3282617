package plan

import (
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// fieldOfKind finds a field that a step needs to be of one kind. Failing that, a null stands in.
func (b *builder) fieldOfKind(in *Relation, w catalog.Word, standIn lake.Type) formula.Expr {
	f, ok := b.field(in, w)
	if ok && f.Type.Kind == standIn.Kind {
		return formula.Column(f)
	}
	if ok && f.Type.Kind != lake.Null {
		b.fail(w.Line, "%s is %s, but this step needs a field of %s", f.Name, f.Type.WithArticle(), standIn.Kind)
	}
	return formula.Null(standIn)
}

type splitStep struct {
	Field    catalog.Word  `yaml:"field" need:"true" pick:"field" help:"The text to cut. It stays."`
	On       catalog.Word  `yaml:"on" need:"true" help:"The separator, taken literally."`
	Into     catalog.Words `yaml:"into" need:"true" pick:"name" help:"New fields for the parts. Missing parts are null; the last field takes all the rest."`
	DropRest bool          `yaml:"drop_rest" help:"Whether the last field takes only its own part."`
}

func (s *splitStep) apply(b *builder, in *Relation) (*Relation, []string) {
	text := b.fieldOfKind(in, s.Field, lake.Text.Type())
	if given(s.On) && s.On.Text == "" {
		b.fail(s.On.Line, "the separator cannot be empty")
	}
	on := sqltext.String(s.On.Text)
	parts := "string_split(" + text.SQL + ", " + on + ")"
	columns := columnsOf(in.Fields, "")
	for i, name := range s.Into {
		sql := fmt.Sprintf("%s[%d]", parts, i+1)
		if i == len(s.Into)-1 && !s.DropRest {
			sql = fmt.Sprintf("list_aggregate(%s[%d:], 'string_agg', %s)", parts, i+1, on)
		}
		columns = b.addNew(columns, name, formula.Expr{SQL: sql, Type: text.Type}, in.gives(fmt.Sprintf("part %d, split on %s", i+1, formula.QuoteText(s.On.Text)), text.Field))
	}
	return in.project(columns), []string{s.Field.Text}
}

type bucketStep struct {
	Field     catalog.Word        `yaml:"field" need:"true" pick:"field" help:"The values to label."`
	Into      catalog.Word        `yaml:"into" need:"true" pick:"name" help:"The new field of labels."`
	Buckets   catalog.Map[bucket] `yaml:"buckets" need:"true" keys:"name" help:"Labels and what they hold."`
	Otherwise catalog.Word        `yaml:"otherwise" help:"The label of values that no bucket holds. The default is null."`
	Missing   catalog.Word        `yaml:"missing" help:"The label of nulls. The default is null."`
}

type bucket struct {
	From   catalog.Word  `yaml:"from" help:"The least value of a range."`
	Below  catalog.Word  `yaml:"below" help:"The first value past the range."`
	Values catalog.Words `yaml:"values" help:"Exact values, instead of a range."`
}

func (s *bucketStep) apply(b *builder, in *Relation) (*Relation, []string) {
	f, _ := b.field(in, s.Field)
	value, text := formula.Column(f).SQL, lake.Text.Type()
	if f.Type.Kind == lake.Integer || f.Type.Kind == lake.Decimal { // a bound may have more places than the values
		f.Type = lake.DecimalOf(lake.MaxPrecision, max(f.Type.Scale, 10))
	}
	bound := func(w catalog.Word) string { return b.constant(f.Type, w).SQL }
	label := func(w catalog.Word) string {
		return sqltext.Literal(text, lake.Cell{Text: w.Text, Null: w.Null || !given(w)})
	}
	sql := "CASE WHEN " + value + " IS NULL THEN " + label(s.Missing)
	for _, entry := range s.Buckets {
		var tests []string
		if given(entry.Value.From) {
			tests = append(tests, value+" >= "+bound(entry.Value.From))
		}
		if given(entry.Value.Below) {
			tests = append(tests, value+" < "+bound(entry.Value.Below))
		}
		if values := entry.Value.Values; (len(values) == 0) == (len(tests) == 0) {
			b.fail(entry.Key.Line, "the bucket %s needs either a range (from, below) or values", entry.Key.Text)
		} else if len(values) > 0 {
			tests = append(tests, value+" IN ("+sqltext.Each(values, ", ", bound)+")")
		}
		sql += " WHEN " + strings.Join(tests, " AND ") + " THEN " + sqltext.String(entry.Key.Text)
	}
	labels := formula.Expr{SQL: sql + " ELSE " + label(s.Otherwise) + " END", Type: text}
	return in.project(b.addNew(columnsOf(in.Fields, ""), s.Into, labels, in.gives("the bucket of "+f.Name, f.Name))), []string{s.Field.Text}
}

type jsonStep struct {
	Field  catalog.Word           `yaml:"field" need:"true" pick:"field" help:"The JSON text. It stays. Text that is not JSON gives nulls."`
	Fields catalog.Map[jsonField] `yaml:"fields" need:"true" keys:"name" help:"New fields and where to find them."`
}

type jsonField struct {
	Path catalog.Word `yaml:"path" need:"true" help:"A path such as $.items[0].name."`
	Type catalog.Word `yaml:"type" pick:"type" help:"Its type; a list type reads an array. The default is text."`
}

func (s *jsonStep) apply(b *builder, in *Relation) (*Relation, []string) {
	scope := formula.Scope{Symbols: []formula.Binding{{Name: "json", Expr: b.fieldOfKind(in, s.Field, lake.Text.Type())}}}
	columns := columnsOf(in.Fields, "")
	for _, entry := range s.Fields {
		t, text := lake.Text.Type(), "get_json_object(json, "+formula.QuoteText(entry.Value.Path.Text)+")"
		if given(entry.Value.Type) {
			t = b.parseType(entry.Value.Type)
		}
		if t.Kind == lake.List {
			text = "json_items(" + text + ")"
		}
		found, err := formula.Compile(text, scope)
		if given(entry.Value.Path) {
			b.ok(entry.Value.Path.Line, err)
		}
		columns = b.addNew(columns, entry.Key, b.convert(in, entry.Key, found.Expr, t, formula.Cast), in.gives("JSON at "+entry.Value.Path.Text, s.Field.Text))
	}
	return in.project(columns), s.Fields.Keys()
}

type explodeStep struct {
	Field     catalog.Word `yaml:"field" need:"true" pick:"field" help:"The list."`
	Into      catalog.Word `yaml:"into" pick:"name" help:"A new field for the item. Without it the item replaces the list."`
	Position  catalog.Word `yaml:"position" pick:"name" help:"A new field for the item's place, from 1."`
	KeepEmpty bool         `yaml:"keep_empty" help:"Whether an empty or null list gives one row, with a null item, instead of none."`
}

func (s *explodeStep) apply(b *builder, in *Relation) (*Relation, []string) {
	list := b.fieldOfKind(in, s.Field, lake.ListOf(lake.Null.Type()))
	each := func(items string, t lake.Type) formula.Expr {
		if s.KeepEmpty {
			items = "CASE WHEN len(" + list.SQL + ") > 0 THEN " + items + " ELSE [NULL] END"
		}
		return formula.Expr{SQL: "unnest(" + items + ")", Type: t}
	}
	columns := columnsOf(in.Fields, "")
	origin := in.gives("each item of "+list.Field, list.Field)
	if item := each(list.SQL, *list.Type.Elem); given(s.Into) {
		columns = b.addNew(columns, s.Into, item, origin)
	} else if list.Field != "" {
		columns = setColumn(columns, computed(list.Field, item).from(origin))
	}
	columns = b.addNew(columns, s.Position, each("generate_series(1, len("+list.SQL+"))", lake.Integer.Type()), in.gives("the place of each item of "+list.Field, list.Field))
	return in.project(columns).multiplied(), []string{s.Field.Text}
}
