package plan

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

var appendKind = kindOf[appended]("append", "Stacks the rows of several nodes, matching fields by name. Repeated rows stay.", `
from: [Orders, Customers]
allow_mismatch: true
source_field: Origin`)

type appended struct {
	From          catalog.Words `yaml:"from" need:"true" pick:"node" help:"The nodes to stack."`
	AllowMismatch bool          `yaml:"allow_mismatch" help:"Whether a node may lack a field that another has. It is null for that node's rows."`
	SourceField   catalog.Word  `yaml:"source_field" pick:"name" help:"A new field for the name of the node that each row came from."`
}

func (s *appended) inputs() catalog.Words { return s.From }

func (s *appended) build(b *builder, in []*Relation) *Relation {
	b.node.Summary = strings.Join(s.From.Texts(), " + ")
	var fields lake.Fields
	for n, r := range in {
		for _, f := range r.Fields {
			if i := fields.Index(f.Name); i < 0 {
				fields = append(fields, f)
			} else if common, ok := formula.Common(fields[i].Type, f.Type); ok {
				fields[i].Type = common
			} else {
				b.fail(s.From[n].Line, "%s of %s differs from that of the nodes before it: %s", f.Name, s.From[n].Text, formula.Clash(fields[i].Type, f.Type))
			}
		}
	}
	result := &Relation{Inputs: in, Steady: true, Key: in[0].Key}
	var selects []string
	result.marked = slices.ContainsFunc(in, (*Relation).Marked)
	for n, r := range in {
		var columns []column
		var lacks []string
		for _, f := range fields {
			value := formula.Null(f.Type)
			if own, err := r.Fields.Find(f.Name); err == nil {
				value = formula.Widen(formula.Column(own), f.Type)
			} else {
				lacks = append(lacks, f.Name)
			}
			columns = append(columns, column{Field: f, sql: value.SQL})
		}
		if len(lacks) > 0 && !s.AllowMismatch && len(b.node.doubts) == 0 {
			b.fail(s.From[n].Line, "%s lacks %s; rename or add the field, or set allow_mismatch: true", s.From[n].Text, strings.Join(lacks, ", "))
		}
		if n == 0 || b.node.Problems.Err() == nil {
			origin, _ := formula.Constant(lake.Text.Type(), b.node.Inputs[n].Name) // any text is text
			columns = b.addNew(columns, s.SourceField, origin, &Origin{Formula: "the name of the row's node"})
			result.Fields, result.made = fieldsOf(columns), columns
		}
		mark := r.carried()
		if result.marked && !r.marked {
			mark = ", false AS " + MarkColumn
		}
		selects, result.Steady = append(selects, "SELECT "+selectList(columns)+mark+" FROM "+r.ref()), result.Steady && r.Steady
	}
	for i, f := range fields[:min(len(fields), len(result.made))] {
		result.made[i].origin = &Origin{}
		for _, r := range in {
			result.made[i].origin.From = append(result.made[i].origin.From, r.refs(f.Name)...)
		}
	}
	result.SQL = strings.Join(selects, "\n  UNION ALL ")
	return result
}
