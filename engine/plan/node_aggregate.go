package plan

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
)

var aggregateKind = kindOf[aggregate]("aggregate", "Makes one row for each group of rows. "+
	"Nulls form a group, and are skipped by aggregates. Without by there is exactly one row, even for no input.", `
from: Orders
by: [CustomerId]
fields:
  Orders: count(*)
  Paid: sum(Amount) filter (where Status = 'paid')
  FirstAmount: first(Amount order by Day)
  Statuses: string_agg(distinct Status, ', ')`)

type aggregate struct {
	oneInput
	By      catalog.Words                `yaml:"by" pick:"field+as" help:"The fields to group by."`
	Fields  catalog.Map[catalog.Formula] `yaml:"fields" keys:"name" help:"New fields and their formulas, of aggregates and the by fields."`
	OrderBy catalog.Words                `yaml:"order_by" pick:"order" help:"The order of a group's rows, for first, last and gathering."`
}

func (s *aggregate) build(b *builder, in []*Relation) *Relation {
	g := b.grouping(in[0], s.By, s.OrderBy)
	for _, entry := range s.Fields {
		g.add(entry.Key, entry.Value, "")
	}
	if len(s.By)+len(s.Fields) == 0 && len(b.node.Problems) == 0 {
		b.fail(0, `an aggregate needs "by", "fields" or both`)
	}
	return g.result()
}

// grouping is a GROUP BY being built.
type grouping struct {
	*builder
	in      *Relation
	group   formula.Group
	by      []column
	columns []column
}

func (b *builder) grouping(in *Relation, by, orderBy catalog.Words) *grouping {
	g := &grouping{builder: b, in: in, group: formula.Group{Order: b.order(in, orderBy).SQL(), Ties: in.ties()}}
	if b.node.Summary = "all rows"; len(by) > 0 {
		g.by = b.distinct(b.picked(in, "", by, ""), lineOf(by), "list it once")
		b.node.Summary = "by " + strings.Join(fieldsOf(g.by).Names(), ", ")
	}
	for _, c := range g.by {
		f, _ := in.Fields.Find(c.source)
		b.node.Routing.By = append(b.node.Routing.By, f.Name)
		g.group.By = append(g.group.By, formula.Binding{Name: f.Name, Expr: formula.Column(f)})
	}
	g.columns = slices.Clone(g.by)
	return g
}

// add adds an aggregated field; only, if not empty, is a condition on the rows that it takes.
func (g *grouping) add(name catalog.Word, f catalog.Formula, only string) {
	group, scope := g.group, g.scope(g.in, name.Text)
	group.Only, scope.Group = only, &group
	compiled := g.formula(f, scope)
	g.columns = g.addNew(g.columns, name, compiled.Expr, g.in.gives(f.Text, compiled.Fields...))
}

func (g *grouping) result() *Relation {
	sql := "SELECT " + selectList(g.columns) + g.in.carriedByGroup() + " FROM " + g.in.ref() + " GROUP BY (" + sqltext.Each(g.by, ", ", func(c column) string { return c.sql }) + ")"
	return &Relation{Fields: fieldsOf(g.columns), SQL: sql, Inputs: []*Relation{g.in}, Key: fieldsOf(g.by).Names(), Unique: true, made: g.columns, marked: g.in.marked}
}
