package plan

import (
	"tarn/catalog"
	"tarn/engine/formula"
)

var vendorKind = kindOf[vendor]("vendor", "Stands for a step of an imported definition that only its vendor can run. "+
	"The nodes after it are checked against the fields that it declares, but a preview or a run that needs its rows is refused.", `
from: [Orders]
what: a sentiment model
adds: {Mood: text}`)

type vendor struct {
	From   catalog.Words             `yaml:"from" pick:"node" help:"The nodes that it reads."`
	What   string                    `yaml:"what" need:"true" help:"What it is, for messages."`
	Adds   catalog.Map[catalog.Word] `yaml:"adds" keys:"name" pick:"type" help:"The fields that it adds to those of the first node, and their types."`
	Writes bool                      `yaml:"writes" help:"Whether it writes somewhere, so that every run needs it."`
}

func (s *vendor) inputs() catalog.Words { return s.From }

func (s *vendor) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = s.What
	b.warn(0, "%s", s.refusal())
	result := &Relation{}
	var columns []column
	from := ""
	if len(in) > 0 {
		columns, from, result.Inputs = columnsOf(in[0].Fields, ""), " FROM "+in[0].ref(), in[:1]
	}
	for _, entry := range s.Adds {
		columns = setColumn(columns, computed(entry.Key.Text, formula.Null(b.parseType(entry.Value))))
	}
	result.Fields, result.SQL = fieldsOf(columns), "SELECT "+selectList(columns)+from+" WHERE false"
	return result
}

func (s *vendor) refusal() string { return "this is " + s.What + ", which only its vendor can run" }

// vendorOnly returns a fault for each vendor node among or above the given ones.
func (p *Plan) vendorOnly(nodes []*Node) (problems catalog.Problems) {
	for _, n := range Upstream(nodes...) {
		if s, ok := n.settings.(*vendor); ok {
			problems = append(problems, catalog.Problem{
				File: p.Transform.File, Line: n.Line, Node: n.Name,
				Message: s.refusal() + "; put nodes of your own in its place, or preview those that do not need it",
			})
		}
	}
	return problems
}
