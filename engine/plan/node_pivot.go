package plan

import (
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
)

var pivotKind = kindOf[pivot]("pivot", "Aggregates into one field for each value of a field. "+
	"The values are listed, so that the fields are known before any row is read; a run warns of rows with other values unless other takes them.", `
from: Orders
by: [CustomerId]
on: Status
values: {Paid: paid, Refunded: refunded}
other: Other
fields:
  Total: sum(Amount)`)

type pivot struct {
	oneInput
	By      catalog.Words                `yaml:"by" pick:"field+as" help:"The fields to group by."`
	On      catalog.Word                 `yaml:"on" need:"true" pick:"field" help:"The field whose values become fields."`
	Values  catalog.Map[catalog.Word]    `yaml:"values" need:"true" keys:"name" help:"Names of new fields and their values, or a list of values that are their own names."`
	Other   catalog.Word                 `yaml:"other" pick:"name" help:"A name for all the other values."`
	Fields  catalog.Map[catalog.Formula] `yaml:"fields" need:"true" keys:"name" help:"Aggregates. If there are several, each name follows the value's after a space."`
	OrderBy catalog.Words                `yaml:"order_by" pick:"order" help:"The order of a group's rows, for first, last and gathering."`
}

func (s *pivot) build(b *builder, in []*Relation) *Relation {
	g := b.grouping(in[0], s.By, s.OrderBy)
	b.node.Summary = "on " + s.On.Text
	on, _ := b.field(in[0], s.On)
	add := func(name catalog.Word, only, value string) {
		for _, entry := range s.Fields {
			full := name
			if len(s.Fields) > 1 {
				full.Text += " " + entry.Key.Text
			}
			before := len(g.columns)
			if g.add(full, entry.Value, only); len(g.columns) > before && g.columns[before].origin != nil {
				origin := g.columns[before].origin
				origin.Formula, origin.From = origin.Formula+" where "+on.Name+" is "+value, append(origin.From, in[0].refs(on.Name)...)
			}
		}
	}
	var tests []string
	for _, entry := range s.Values {
		tests = append(tests, "("+formula.Column(on).SQL+" IS NOT DISTINCT FROM "+b.constant(on.Type, entry.Value).SQL+")")
		add(entry.Key, tests[len(tests)-1], entry.Value.Text)
	}
	if others := "NOT (" + strings.Join(tests, " OR ") + ")"; given(s.Other) {
		add(s.Other, others, "any other value")
	} else {
		left := in[0].where(others)
		left.Key, left.Unique = []string{on.Name}, false
		b.check(Warn, "a value of "+on.Name+" is not listed, so it is left out", b.view("unlisted", "rows whose value is not listed", left).Rows)
	}
	return g.result()
}
