package plan

import (
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var windowKind = kindOf[window]("window", "Adds fields that look at a row's neighbours: places, ranks, earlier and later values, running totals. "+
	"With an order, an aggregate runs from the partition's first row to this one; without one it takes the whole partition.", `
from: Orders
partition_by: [CustomerId]
order_by: [Day]
fields:
  Visit: row_number()
  Gap: datediff(Day, lag(Day))
  SpentSoFar: sum(Amount)`)

type window struct {
	oneInput
	PartitionBy catalog.Words                `yaml:"partition_by" pick:"field" help:"The fields that part the rows. The default is one partition."`
	OrderBy     catalog.Words                `yaml:"order_by" pick:"order" help:"The order within a partition."`
	Fields      catalog.Map[catalog.Formula] `yaml:"fields" need:"true" keys:"name" help:"Fields and their formulas, each over the input's fields."`
	Frame       string                       `yaml:"frame" oneof:"running partition" help:"The rows that aggregates take, if not the default."`
	Preceding   *int                         `yaml:"preceding" help:"For a moving aggregate, how many rows before this one it takes."`
}

func (s *window) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = strings.Join(s.Fields.Keys(), ", ")
	w := &formula.Window{Partition: sqltext.Columns("", b.fields(in[0], s.PartitionBy)), Order: b.order(in[0], s.OrderBy).SQL(), Ties: in[0].ties()}
	switch {
	case s.OrderBy == nil && (s.Frame == "running" || s.Preceding != nil):
		b.fail(0, "a running or moving aggregate needs order_by")
	case s.Preceding != nil && (*s.Preceding < 0 || s.Frame == "partition"):
		b.fail(0, "preceding is 0 or more rows, and does not go with frame: partition")
	case s.Preceding != nil:
		w.Frame = fmt.Sprintf("ROWS %d PRECEDING", *s.Preceding)
	case s.OrderBy == nil || s.Frame == "partition":
		w.Frame = formula.WholePartition
	default:
		w.Frame = "ROWS UNBOUNDED PRECEDING"
	}
	if w.Order == "" && s.OrderBy != nil { // already reported
		w.Order = w.Ties
	}
	columns := columnsOf(in[0].Fields, "")
	for _, entry := range s.Fields {
		scope := b.scope(in[0], entry.Key.Text)
		scope.Window = w
		if f := b.formula(entry.Value, scope); b.ok(entry.Key.Line, lake.ValidFieldName(entry.Key.Text)) {
			columns = setColumn(columns, computed(entry.Key.Text, f.Expr).from(in[0].gives(entry.Value.Text, f.Fields...)))
		}
	}
	result := in[0].project(columns)
	result.Steady, result.perRow = false, false
	return result
}
