package plan

import (
	"strings"

	"tarn/catalog"
	"tarn/engine/sqltext"
)

var deduplicateKind = kindOf[deduplicate]("deduplicate", "Keeps one row of each set that shares some fields. Nulls count as equal.", `
from: Orders
by: [CustomerId]
order_by: [Day desc]`)

type deduplicate struct {
	oneInput
	By      catalog.Words `yaml:"by" pick:"field" help:"The fields that make rows the same. The default is all."`
	OrderBy catalog.Words `yaml:"order_by" pick:"order" help:"The order of a set's rows. The first is kept."`
}

func (s *deduplicate) build(b *builder, in []*Relation) *Relation {
	b.node.Routing = Routing{By: b.fields(in[0], s.By), Order: b.order(in[0], s.OrderBy), Keeps: "1"}
	by, order := b.node.Routing.By, b.node.Routing.Order.SQL()
	result := in[0].subset(in[0].firstRows(sqltext.Columns("", by), order, "1"))
	if b.node.Summary = "by " + strings.Join(by, ", "); len(by) == 0 {
		by = in[0].Fields.Names()
		b.node.Summary, result.SQL = "whole rows", "SELECT "+sqltext.Columns("", by)+in[0].carriedByGroup()+" FROM "+in[0].ref()+" GROUP BY ALL"
		b.node.Routing = Routing{By: by}
	}
	dropped := in[0].subset("SELECT * FROM " + in[0].ref() + " QUALIFY row_number() OVER (" + partitionBy(sqltext.Columns("", by)) + "ORDER BY " + commas(order, in[0].ties()) + ") > 1")
	dropped.Steady = false
	b.view("dropped", "rows dropped", dropped)
	result.Key, result.Unique, result.Steady = by, true, false
	return result
}
