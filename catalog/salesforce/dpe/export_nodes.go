package dpe

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// chain is the run of nodes that one of tarn's needs. The newest is held back, since the last takes the name.
type chain struct {
	*exporter
	node *draft.Node
	rows *draft.Rows

	list string
	held *tree.Value
}

// fields returns the rows so far.
func (c *chain) fields() *draft.Rows {
	if c.held != nil {
		c.rows, c.held = c.emit(c.list, c.Unique(c.names[c.node]+"_Step", "_"), c.held), nil
	}
	return c.rows
}

func (c *chain) add(list string, v *tree.Value) {
	v.SetText("sourceName", c.fields().Node.Name)
	c.list, c.held = list, v
}

func (c *chain) end() {
	if c.held == nil {
		c.add(transforms, tree.Object("transformationType", "Slice"))
	}
	c.last(c.node, c.list, c.held)
}

func (c *chain) drop(names ...string) {
	fields := tree.List()
	for _, name := range names {
		fields.Add(c.node.Kept.Get("droppedFields", name).Copy().SetText("sourceFieldName", name))
	}
	if len(names) > 0 {
		c.add(transforms, tree.Object("transformationType", "Slice").Set("droppedFields", fields))
	}
}

func (c *chain) formula(name string, n *expr.Node, window bool) *tree.Value {
	s, field := c.shadow.scope(c.rows), c.node.Kept.Get("expressionFields", name).Copy()
	s.Window = window
	text, declared := c.Declare(s, name, n, field, "dataType", "decimalPlaces")
	return field.SetText("alias", c.alias(name)).SetText("expression", text).SetText("dataType", dataType(declared.Type.Kind)).Fill(lengths[declared.Type.Kind])
}

// set adds fields, in as few nodes as it can: a formula there neither sees its siblings nor replaces a field.
func (c *chain) set(names []string, formulas []*expr.Node) {
	var fresh []string
	for i, name := range names {
		if fresh == nil || slices.ContainsFunc(append(formulas[i].Fields(), name), func(read string) bool { return lake.HasName(fresh, read) || read == name && c.rows.Has(name) }) {
			if fresh = nil; c.fields().Has(name) {
				spare := name + "_New"
				c.set([]string{spare}, formulas[i:i+1])
				c.move([]draft.Pick{{Field: spare, As: name}}, name)
				continue
			}
			c.add(transforms, tree.Object("transformationType", "Expression").Set("expressionFields", tree.List()))
		}
		c.held.Get("expressionFields").Add(c.formula(name, formulas[i], false))
		fresh = append(fresh, name)
	}
}

// move gives fields other names, by copying them, once some others have been dropped.
func (c *chain) move(picks []draft.Pick, dropped ...string) {
	c.drop(dropped...)
	var from, to []string
	var copies []*expr.Node
	for _, p := range picks {
		if p.As == p.Field {
			continue
		}
		if c.fields().Has(p.As) {
			c.Refuse("renaming " + p.Field + " to " + p.As + ", a name that is still in use")
		} else {
			to, copies = append(to, p.As), append(copies, expr.Field(p.Field))
		}
		if !slices.Contains(picks, draft.Pick{Field: p.Field, As: p.Field}) && !slices.Contains(from, p.Field) {
			from = append(from, p.Field)
		}
	}
	c.set(to, copies)
	c.drop(from...)
}

func (ex *exporter) steps(n *draft.Node, in *draft.Rows) {
	c := &chain{exporter: ex, node: n, rows: in}
	for _, step := range n.Settings.Take("steps").All() {
		c.set(ex.StepFormulas(step, c.fields()))
		c.drop(step.Take("drop").Strings()...)
		if step.Get("discard") != nil {
			c.drop(slices.DeleteFunc(step.Take("discard").Strings(), func(name string) bool { return !c.rows.Has(name) })...)
		}
		var renames []draft.Pick
		for _, p := range draft.Pairs(step.Take("rename")) {
			renames = append(renames, draft.Pick{Field: p.As, As: p.Field})
		}
		c.move(renames)
		if picks := c.rows.ReadPicks(step.Take("keep")); picks != nil {
			c.move(picks, slices.DeleteFunc(c.rows.Names(), func(name string) bool {
				return slices.ContainsFunc(picks, func(p draft.Pick) bool { return lake.SameName(p.Field, name) })
			})...)
		}
		for key := range step.Entries {
			ex.Refuse("a " + key + " step")
		}
	}
	c.end()
}

func (ex *exporter) filter(n *draft.Node, in *draft.Rows) {
	c := &chain{exporter: ex, node: n, rows: in}
	condition, s := ex.TakeFormula(n.Settings.Take("where"), in), ex.shadow.scope(in)
	if v := ex.shadow.variables[strings.ToLower(condition.Name)]; condition.Form == expr.VariableForm && v != nil && v.kind() == "condition" {
		c.add(filters, tree.Object("filterParameterName", v.name).SetTrue("isDynamicFilter", true))
	} else if body, err := criteriaFor(condition, s, n.Kept.Get("criteria")); err == nil {
		c.add(filters, body.Fill(flags("isDynamicFilter")))
	} else { // a criterion compares a field with a value, so any other test is a formula's flag
		flag := ex.names[n] + "_Keep"
		c.set([]string{flag}, []*expr.Node{expr.Fill("if(a, 1, 0)", condition)})
		criterion := tree.Object("sourceFieldName", flag, "operator", "Equals", "value", "1").Set("sequence", tree.Int(1))
		c.add(filters, tree.Object("filterCondition", "1").Set("criteria", tree.List(criterion)).Fill(flags("isDynamicFilter")))
		c.drop(flag)
	}
	c.end()
}

func (ex *exporter) window(n *draft.Node, in *draft.Rows) {
	c := &chain{exporter: ex, node: n, rows: in}
	order, fields := tree.List(), tree.List()
	for _, term := range ex.ReadOrder(n.Settings.Take("order_by")) {
		direction := map[bool]string{true: "Descending", false: "Ascending"}[term.Descending]
		order.Add(n.Kept.Get("orderBy", term.Field).Copy().SetText("name", term.Field).SetText("orderType", direction))
	}
	for name, formula := range n.Settings.Take("fields").Entries {
		if in.Has(name) {
			ex.Refuse("a window that replaces the field " + name)
		}
		fields.Add(c.formula(name, ex.TakeFormula(formula, in), true))
	}
	v := tree.Object("transformationType", "ComputeRelative").Set("expressionFields", fields).SetFilled("orderBy", order)
	c.add(transforms, v.SetFilled("partitionBy", tree.Texts(n.Settings.Take("partition_by").Strings()...)))
	c.end()
}

func (ex *exporter) join(n *draft.Node, left, right *draft.Rows) {
	s, keys, fields := n.Settings, tree.List(), tree.List()
	kind := strings.ToLower(cmp.Or(s.TakeText("type"), "inner"))
	if joinTypes.Theirs(kind) == "" {
		ex.Refuse("a " + kind + " join")
	}
	pairs := draft.Pairs(s.Take("keys"))
	for _, p := range pairs {
		keys.Add(n.Kept.Get("joinKeys", p.As).Copy().SetText("primarySourceFieldName", p.As).SetText("secondarySourceFieldName", p.Field))
	}
	picks := draft.JoinPicks(s, left, right)
	picks[1] = ex.MergeKeys(kind, pairs, picks)
	for side, in := range []*draft.Rows{left, right} {
		for _, p := range picks[side] {
			if p.As != p.Field {
				ex.alias(p.As)
			}
			fields.Add(n.Kept.Get("fields", p.As).Copy().SetText("sourceName", in.Node.Name).SetText("sourceFieldName", p.Field).SetText("alias", p.As))
		}
	}
	v := tree.Object("type", cmp.Or(joinTypes.Theirs(kind), "Inner"), "primarySourceName", left.Node.Name, "secondarySourceName", right.Node.Name)
	ex.last(n, joins, v.Set("joinKeys", keys).Set("fields", fields).SetTrue("hasLookUpMultipleValues", s.Take("gather").True()))
}

func (ex *exporter) aggregate(n *draft.Node, in *draft.Rows) {
	c := &chain{exporter: ex, node: n, rows: in}
	by, fields := tree.List(), tree.List()
	for _, p := range in.ReadPicks(n.Settings.Take("by")) {
		if by.Add(tree.Text(p.As)); p.As != p.Field {
			c.set([]string{p.As}, []*expr.Node{expr.Field(p.Field)})
		}
	}
	if by.Len() == 0 {
		ex.Refuse("an aggregate of all the rows; group by a constant field")
	}
	for name, formula := range n.Settings.Take("fields").Entries {
		function, field := ex.ReadAggregate(formula, functions)
		if field == "" { // it counts values, never rows
			if field = ex.names[n] + "_Row"; !c.fields().Has(field) {
				c.set([]string{field}, []*expr.Node{expr.NumberOf("1")})
			}
		}
		fields.Add(n.Kept.Get("fields", name).Copy().SetText("aggregateFunction", function).SetText("sourceFieldName", field).SetText("alias", ex.alias(name)))
	}
	c.add(aggregates, tree.Object().Set("groupBy", by).SetFilled("fields", fields))
	c.end()
}

func (ex *exporter) hierarchy(n *draft.Node, in *draft.Rows) {
	s, fields := n.Settings, tree.List()
	share := s.TakeText("share")
	v := tree.Object("sourceName", in.Node.Name, "selfFieldName", s.TakeText("id"), "parentFieldName", s.TakeText("parent"), "hierarchyFieldName", s.TakeText("ancestors"), "rollupPercentageFieldName", share)
	for name, formula := range s.Take("rollup").Entries {
		function, field := ex.ReadRollup(formula, functions, share)
		fields.Add(n.Kept.Get("aggregateFields", name).Copy().SetText("aggregateFunction", function).SetText("aggregationFieldName", cmp.Or(field, "*")).SetText("aggregateFieldAliasName", ex.alias(name)))
	}
	s.Take("lenient")
	v.Set("isSelfFieldValueIncluded", tree.Flag(s.Take("include_self").True())).SetTrue("isAggregationRequired", fields.Len() > 0)
	ex.last(n, hierarchies, v.SetFilled("aggregateFields", fields))
}
