package plan

import (
	"cmp"

	"tarn/catalog"
)

var assertKind = kindOf[assert]("assert", "Fails the run, or warns, if a condition is not true of every row. "+
	"A null breaks it. The rows pass through unchanged, and the node is checked even if it feeds nothing.", `
from: Orders
that: Amount is null or Amount >= 0
message: an order cannot be negative`)

type assert struct {
	oneInput
	That      catalog.Formula `yaml:"that" need:"true" pick:"condition" help:"The condition."`
	Otherwise string          `yaml:"otherwise" oneof:"fail warn" help:"What a row that breaks it does to the run. The default is fail."`
	Message   string          `yaml:"message" help:"What to say instead of the condition."`
}

func (s *assert) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = cmp.Or(s.Message, s.That.Text)
	condition := b.condition(s.That, b.scope(in[0], ""))
	b.routeConditions(in[0], s.That.Text, condition)
	broken := b.view("broken", "rows that break it", in[0].where(condition+" IS NOT TRUE"))
	broken.Warn = true
	severity := Fail
	if s.Otherwise == "warn" {
		severity = Warn
	}
	b.check(severity, `the assertion "`+b.node.Summary+`" is broken`, broken.Rows)
	return in[0].project(columnsOf(in[0].Fields, ""))
}
