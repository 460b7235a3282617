package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tarn/catalog"
	"tarn/engine/configcsv"
	"tarn/engine/files/values"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var rulesKind = kindOf[rules]("rules", "Tests every row against a list of rules, and gives a row for each rule that fires. "+
	"This is DataFlux's Multiple Expression node. A rule fires when its expression is true, not when it is null. "+
	"The rows come in input order, then rule order, from one pass. A rule with no symbols reads the incoming fields by name.", `
from: Orders
id_field: Rule
rules:
  - id: too-large
    expression: X > LIMIT
    symbols:
      X: {field: Amount, type: REAL}
      LIMIT: {constant: 1000, type: REAL}
  - id: no-customer
    expression: isnull(CustomerId)`)

type rules struct {
	oneInput
	IDField catalog.Word `yaml:"id_field" need:"true" pick:"name" help:"The new field for the id of the rule that fired."`
	Rules   []rule       `yaml:"rules" need:"true" help:"The rules."`
	Mapping catalog.Word `yaml:"mapping" pick:"file" help:"A CSV file of symbols, with the columns EXP_INSTANCE_IDX (a rule's place, from 0) or RULE (its id), SYMBOL, INCOMING, TYPE and IS_CONSTANT."`
}

type rule struct {
	ID         catalog.Word        `yaml:"id" need:"true" help:"What the rule is called in the output."`
	Expression catalog.Formula     `yaml:"expression" need:"true" help:"The condition under which it fires."`
	Symbols    catalog.Map[symbol] `yaml:"symbols" keys:"name" help:"What the names in the expression stand for. Each rule has its own."`
}

type symbol struct {
	Field    catalog.Word `yaml:"field" pick:"field" help:"An incoming field."`
	Constant catalog.Word `yaml:"constant" help:"A fixed value, instead."`
	Type     string       `yaml:"type" oneof:"string integer real date boolean" help:"The type that it is converted to first. A field keeps its own by default."`
}

var symbolKinds = map[string]lake.Kind{"string": lake.Text, "integer": lake.Integer, "real": lake.Float, "date": lake.Date, "boolean": lake.Boolean}

func (s *rules) build(b *builder, inputs []*Relation) *Relation {
	in := inputs[0]
	if b.node.Summary = fmt.Sprintf("%d rules", len(s.Rules)); len(s.Rules) == 1 {
		b.node.Summary = "1 rule"
	}
	mapped := !given(s.Mapping) || s.readMapping(b)
	var ids, fired, reads []string
	for _, r := range s.Rules {
		if given(r.ID) && slices.Contains(ids, r.ID.Text) {
			b.fail(r.ID.Line, "two rules have the id %q", r.ID.Text)
		}
		scope := b.scope(in, "")
		for _, entry := range r.Symbols {
			scope.Symbols = append(scope.Symbols, formula.Binding{Name: entry.Key.Text, Expr: entry.Value.bind(b, in, entry.Key)})
		}
		if ids = append(ids, r.ID.Text); mapped {
			c := Condition{Name: r.ID.Text, Text: r.Expression.Text, Formula: b.compileWith(formula.Condition, r.Expression, scope)}
			for _, entry := range r.Symbols {
				if f, err := in.Fields.Find(entry.Value.Field.Text); err == nil && !slices.Contains(c.Fields, f.Name) {
					c.Fields = append(c.Fields, f.Name)
				}
			}
			b.node.Routing.Conditions, reads = append(b.node.Routing.Conditions, c), append(reads, c.Fields...)
			fired = append(fired, "CASE WHEN "+c.SQL+" THEN "+sqltext.String(r.ID.Text)+" END")
		}
	}
	each := "unnest(list_filter([" + strings.Join(fired, ", ") + "], lambda __tarn_rule: __tarn_rule IS NOT NULL))"
	result := in.project(b.addNew(columnsOf(in.Fields, ""), s.IDField, formula.Expr{SQL: each, Type: lake.Text.Type()}, in.gives("each rule that fires", reads...)))
	if result.perRow, result.telling = false, nil; len(result.Fields) > len(in.Fields) && len(result.Key) > 0 {
		result.Key = append(result.Key, s.IDField.Text)
	} else {
		result.Unique = false
	}
	return result
}

func (s symbol) bind(b *builder, in *Relation, name catalog.Word) formula.Expr {
	t := symbolKinds[s.Type].Type()
	switch {
	case given(s.Field) == given(s.Constant):
		b.fail(name.Line, `the symbol %s needs either "field" or "constant"`, name.Text)
		return formula.Null(t)
	case given(s.Constant) && s.Type == "":
		b.fail(name.Line, "the constant %s needs a type", name.Text)
		return formula.Null(t)
	case given(s.Constant):
		return b.constant(t, s.Constant)
	}
	f, ok := b.field(in, s.Field)
	if !ok {
		return formula.Null(t)
	}
	if s.Type == "" || t.Kind == lake.Date && f.Type.Temporal() { // DataFlux's dates have a time of day
		return formula.Column(f)
	}
	return b.convert(in, s.Field, formula.Column(f), t, formula.Cast)
}

// mappingRow is a row of DataFlux's FIELD_MAPPING table.
type mappingRow struct {
	Index    string `csv:"EXP_INSTANCE_IDX"`
	Rule     string `csv:"RULE"`
	Symbol   string `csv:"SYMBOL"`
	Incoming string `csv:"INCOMING"`
	Type     string `csv:"TYPE"`
	Constant string `csv:"IS_CONSTANT"`
}

// readMapping adds the symbols of the CSV table to the rules, and reports whether it could be read.
func (s *rules) readMapping(b *builder) bool {
	rows, err := configcsv.Read[mappingRow](b.ctx, b.env.DB, b.env.Workspace.Path(s.Mapping.Text), "SYMBOL", "INCOMING")
	if !b.ok(s.Mapping.Line, err) {
		return false
	}
	sound := true
	for i, row := range rows {
		if err := s.mapSymbol(row); err != nil {
			b.fail(s.Mapping.Line, "%s, row %d: %v", s.Mapping.Text, i+1, err)
			sound = false
		}
	}
	return sound
}

func (s *rules) mapSymbol(row mappingRow) error {
	place, err := strconv.ParseFloat(row.Index, 64) // a spreadsheet may save 2 as 2.0
	index := int(place)
	if float64(index) != place {
		index = -1
	}
	if row.Rule != "" {
		index, err = slices.IndexFunc(s.Rules, func(r rule) bool { return r.ID.Text == row.Rule }), nil
	}
	if err != nil || index < 0 || index >= len(s.Rules) {
		return fmt.Errorf("there is no rule %q; give EXP_INSTANCE_IDX from 0 to %d, or a rule's id in RULE", cmp.Or(row.Rule, row.Index), len(s.Rules)-1)
	}
	r := &s.Rules[index]
	if lake.HasName(r.Symbols.Keys(), row.Symbol) {
		return fmt.Errorf("the symbol %s of rule %s is mapped twice", row.Symbol, r.ID.Text)
	}
	mapped, incoming := symbol{Type: strings.ToLower(row.Type)}, catalog.Word{Text: row.Incoming, Line: s.Mapping.Line}
	if _, ok := symbolKinds[mapped.Type]; !ok && row.Type != "" {
		return lake.Unknown("type", row.Type, []string{"STRING", "INTEGER", "REAL", "DATE", "BOOLEAN"})
	}
	constant, err := lake.ParseFlag(row.Constant)
	if err != nil {
		return fmt.Errorf("IS_CONSTANT: %w", err)
	}
	if mapped.Field = (catalog.Word{Text: norm.NFC.String(incoming.Text), Line: incoming.Line}); constant {
		mapped.Field, mapped.Constant = catalog.Word{}, incoming
	}
	if kind := symbolKinds[mapped.Type]; constant && kind == lake.Date { // a spreadsheet respells a date when it saves the table
		if mapped.Constant.Text, err = values.Date(incoming.Text); err != nil {
			return err
		}
	}
	r.Symbols = append(r.Symbols, catalog.Entry[symbol]{Key: catalog.Word{Text: row.Symbol, Line: s.Mapping.Line}, Value: mapped})
	return nil
}
