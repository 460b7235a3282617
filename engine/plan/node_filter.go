package plan

import "tarn/catalog"

var filterKind = kindOf[filter]("filter", "Keeps the rows where a condition is true. A row where it is null is dropped too.", `
from: Orders
where: Status in ('paid', 'shipped') and in_period(Day, 'month', -3, 0)`)

type filter struct {
	oneInput
	Where catalog.Formula `yaml:"where" need:"true" pick:"condition" help:"The condition."`
}

func (s *filter) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = s.Where.Text
	condition := b.condition(s.Where, b.scope(in[0], ""))
	b.routeConditions(in[0], s.Where.Text, condition)
	b.view("dropped", "rows dropped", in[0].where(condition+" IS NOT TRUE"))
	return in[0].where(condition)
}
