package plan

import (
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var unpivotKind = kindOf[unpivot]("unpivot", "Turns fields into rows of a name and a value.", `
from: Customers
fields: [Name, Region]
name: Attribute
value: Text`)

type unpivot struct {
	oneInput
	Fields    catalog.Words `yaml:"fields" need:"true" pick:"field+as" help:"The fields to turn into rows; an alias is the name given. They must have a type in common."`
	Name      catalog.Word  `yaml:"name" need:"true" pick:"name" help:"The new field of names."`
	Value     catalog.Word  `yaml:"value" need:"true" pick:"name" help:"The new field of values."`
	KeepNulls bool          `yaml:"keep_nulls" help:"Whether a null value gives a row."`
}

func (s *unpivot) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = strings.Join(s.Fields.Texts(), ", ")
	turned := b.distinct(b.picked(in[0], "", s.Fields, ""), lineOf(s.Fields), "list it once")
	var t lake.Type
	var gone []string
	for _, c := range turned {
		if common, ok := formula.Common(t, c.Type); ok {
			t = common
		} else {
			b.fail(lineOf(s.Fields), "%s cannot share a field with those before it: %s", c.source, formula.Clash(t, c.Type))
		}
		gone = append(gone, c.source)
	}
	each := func(t lake.Type, item func(column) string) formula.Expr {
		return formula.Expr{SQL: "unnest([" + sqltext.Each(turned, ", ", item) + "])", Type: t}
	}
	columns := columnsOf(in[0].Fields.Without(gone...), "")
	columns = b.addNew(columns, s.Name, each(lake.Text.Type(), func(c column) string { return sqltext.String(c.Name) }), &Origin{Formula: "the name of each of " + b.node.Summary})
	columns = b.addNew(columns, s.Value, each(t, func(c column) string { return formula.Widen(formula.Expr{SQL: c.sql, Type: c.Type}, t).SQL }), in[0].gives("each of "+b.node.Summary, gone...))
	rows := in[0].project(columns)
	if rows.perRow = false; rows.Fields.Index(s.Name.Text) >= 0 {
		rows.Key = append(rows.Key, s.Name.Text)
	}
	if s.KeepNulls {
		return rows
	}
	return b.part("with nulls", rows).where(sqltext.Ident(s.Value.Text) + " IS NOT NULL")
}
