package plan

import (
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var updateKind = kindOf[update]("update", "Overwrites fields with those of a matching row of a second node. "+
	"The rows and fields stay the same, and so do their types.", `
from: Customers
with: Orders
keys: {Id: CustomerId}
fields: {LastSeen: Day}
order_by: [Day desc]`)

type update struct {
	oneInput
	With      catalog.Word              `yaml:"with" need:"true" pick:"node" help:"The node that has the new values."`
	Keys      catalog.Map[catalog.Word] `yaml:"keys" need:"true" keys:"field" pick:"right" help:"Fields, and those of the second node that they must equal."`
	Fields    catalog.Map[catalog.Word] `yaml:"fields" need:"true" keys:"field" pick:"right" help:"Fields to overwrite, and where their values come from."`
	OrderBy   catalog.Words             `yaml:"order_by" pick:"right order" help:"The order of several matches; the first is used. Without it, several are an error."`
	SkipNulls bool                      `yaml:"skip_nulls" help:"Whether a null leaves the old value, instead of clearing it."`
}

func (s *update) inputs() catalog.Words { return catalog.Words{s.From, s.With} }

func (s *update) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = strings.Join(s.Fields.Keys(), ", ")
	p := b.pair(in[0], in[1], s.Keys)
	p.viewUnmatched(b)
	matches, route := p.right, p.route(b, "update")
	if s.OrderBy != nil {
		b.node.Routing.Order = b.order(p.right, s.OrderBy)
		matches = p.firstMatches(b, b.node.Routing.Order)
		route.Firsts = matches
	} else if !p.single() {
		b.check(Void, "several rows of "+b.node.Inputs[1].Name+" match; say which to use with order_by", p.multiplied(b))
	}
	if len(p.rightKeys) == 0 {
		return p.left.project(columnsOf(p.left.Fields, ""))
	}

	// The right side is joined as one struct, so that its names cannot clash and a failed conversion can name the row.
	const match = lake.HiddenPrefix + "_match"
	joined := p.left.subset(fmt.Sprintf("SELECT %s, CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END AS %s FROM %s AS l LEFT JOIN %s AS r ON %s",
		sqltext.Columns("l", p.left.Fields.Names())+carriedByPair(p.left, matches),
		sqltext.Column("r", p.rightKeys[0]), sqltext.Columns("r", p.right.Fields.Names()), match, p.left.ref(), matches.ref(), p.on))
	joined.Inputs, joined.Steady, joined.marked = append(joined.Inputs, matches), false, p.left.marked || matches.marked
	columns := columnsOf(p.left.Fields, "")
	for _, entry := range s.Fields {
		target, hasTarget := b.field(p.left, entry.Key)
		from, hasFrom := b.field(p.right, entry.Value)
		if !hasTarget || !hasFrom {
			continue
		}
		if target.Type.Kind == lake.Null {
			target.Type = from.Type
		}
		value := formula.Expr{SQL: sqltext.Column(match, from.Name), Type: from.Type}
		present := match
		if s.SkipNulls {
			present = value.SQL
		}
		value = b.convert(p.left, entry.Key, value, target.Type, formula.Assign)
		value.SQL = fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s ELSE %s END", present, value.SQL, sqltext.Cast(sqltext.Ident(target.Name), target.Type))
		origin := Origin{Formula: from.Name + " of the match, or else as it was", From: append(p.right.refs(from.Name), p.left.refs(target.Name)...)}
		columns = setColumn(columns, computed(target.Name, value).from(&origin))
	}
	result := b.part("matched", joined).project(columns)
	result.perRow = false
	return result
}
