package plan

import (
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var topKind = kindOf[top]("top", "Keeps the first rows by an order, of all the rows or of each group.", `
from: Orders
rows: 3
order_by: [Amount desc]
by: [CustomerId]`)

type top struct {
	oneInput
	Rows    catalog.Formula `yaml:"rows" need:"true" help:"How many to keep: a number or a variable."`
	OrderBy catalog.Words   `yaml:"order_by" need:"true" pick:"order" help:"The order."`
	By      catalog.Words   `yaml:"by" pick:"field" help:"The fields to group by. The default is one group."`
}

func (s *top) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = s.Rows.Text + " by " + strings.Join(s.OrderBy.Texts(), ", ")
	rows := b.formula(s.Rows, b.scope(&Relation{}, ""))
	standIn := rows.Type.Kind == lake.Null && len(b.node.Problems)+len(rows.Variables) > 0
	if rows.Type.Kind != lake.Integer && !standIn || rows.Value != nil && strings.HasPrefix(rows.Value.Text, "-") {
		b.fail(s.Rows.Line, "rows is a whole number, 0 or more")
	}
	b.node.Routing = Routing{By: b.fields(in[0], s.By), Order: b.order(in[0], s.OrderBy), Keeps: rows.SQL}
	by, order := b.node.Routing.By, b.node.Routing.Order.SQL()
	// LIMIT would take null for every row, and refuse a count that works out below 0.
	result := in[0].subset(fmt.Sprintf("SELECT * FROM %s ORDER BY %s LIMIT greatest(%s, 0)", in[0].ref(), commas(order, in[0].ties()), rows.SQL))
	if result.Steady = len(by) == 0; len(by) > 0 {
		result.SQL = in[0].firstRows(sqltext.Columns("", by), order, rows.SQL)
	}
	return result
}
