package data360

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

func (ex *exporter) filter(n *draft.Node) {
	in := ex.rowsOf(n)
	condition, list := ex.TakeFormula(n.Settings.Take("where"), in), tree.List()
	logic, err := draft.Split(condition, "not", func(test *expr.Node) string {
		x := ex.expression(test, in)
		if x == nil {
			return ""
		}
		return strconv.Itoa(list.Add(x).Len())
	})
	id, p := ex.was(n, "filter")
	sqlID, sql := ex.was(n, "sqlFilter")
	switch {
	case err == nil && sqlID == "":
		if p.Take("filterBooleanLogic"); strings.ContainsAny(logic, "OT") { // no logic means AND
			p.SetText("filterBooleanLogic", logic)
		}
		ex.write(n, id, "filter", p.Set("filterExpressions", list), nil)
	case !ex.recipe || sqlID != "":
		back, err := ex.shadow.Scope(expr.Spark, in).Back(condition)
		if err != nil {
			ex.Refuse("the condition: " + err.Error())
		}
		ex.write(n, sqlID, "sqlFilter", sql.SetText("sqlFilterExpression", back.In(expr.Spark)), nil)
	default: // a recipe's filter compares a field with values, so any other test is a formula's flag
		flag := draft.APIName(n.Name) + "_Keep"
		ex.set(n, flag, expr.Fill("if(a, 'true', 'false')", condition))
		x := tree.Object("type", "TEXT", "field", flag, "operator", "EQUAL").Set("operands", tree.Texts("true"))
		p.Take("filterBooleanLogic")
		ex.write(n, id, "filter", p.Set("filterExpressions", tree.List(x)), slice("DROP", true, flag))
	}
}

// expression returns the filter expression that translates to a test, or nil if there is none.
func (ex *exporter) expression(test *expr.Node, in *draft.Rows) *tree.Value {
	s := ex.shadow.Scope(expr.Spark, in)
	want, err := s.Restate(test)
	if err != nil || len(test.Fields()) != 1 || len(test.Args) == 0 {
		return nil
	}
	field, values, unit := test.Fields()[0], test.Args[1:], ""
	if test.Is("in_period") && len(values) == 3 {
		values, unit = values[1:], periods.Theirs(values[0].Name)
	}
	operands, kind := tree.List(), in.Type(field).Kind
	for _, value := range values {
		text, ok := value.Constant()
		if !ok {
			return nil
		} else if operands.Add(tree.Text(text)); unit != "" {
			operands.Items[operands.Len()-1] = tree.Object("type", unit).Set("argument", tree.Int(tree.Text(text).Int(0)))
		}
		if kind == expr.Unknown && value.Form == expr.NumberForm && unit == "" {
			kind = expr.Number
		}
	}
	for _, operator := range operators {
		x := tree.Object("type", cmp.Or(typeWord(kind), "TEXT"), "field", field, "operator", operator[0]).Set("operands", operands)
		trial := newImporter(draft.New(), nil)
		if got, err := s.Condition(trial.test(&entry{}, field, x, in)); err == nil && trial.Err() == nil && got.String() == want {
			return x
		}
	}
	return nil
}

// setKeys takes the keys of a join or an update.
func setKeys(settings, p *tree.Value) []draft.Pick {
	pairs, left, right := draft.Pairs(settings.Take("keys")), tree.List(), tree.List()
	for _, pair := range pairs {
		left.Add(tree.Text(pair.As))
		right.Add(tree.Text(pair.Field))
	}
	p.Set("leftKeys", left).Set("rightKeys", right)
	return pairs
}

func (ex *exporter) join(n *draft.Node) {
	s, left, right := n.Settings, ex.rowsOf(n.Inputs[0]), ex.rowsOf(n.Inputs[1])
	id, p := ex.was(n, "join")
	kind := strings.ToLower(cmp.Or(s.TakeText("type"), "inner"))
	word := joinTypes.Theirs(kind)
	if word == "" {
		ex.Refuse("a " + kind + " join")
	} else if s.Get("gather").True() && s.Take("sum_numbers").True() {
		word = multiLookup
		s.Take("gather")
	}
	pairs := setKeys(s, p.SetText("joinType", cmp.Or(word, "INNER")))
	p.Take("leftQualifier")
	qualifier, dotted := strings.CutSuffix(s.Get("right_prefix").String(), ".")
	if dotted && s.Get("left_fields") == nil && s.Get("right_fields") == nil {
		s.Take("right_prefix")
		ex.write(n, id, "join", p.SetText("rightQualifier", qualifier), slice("DROP", true, s.Take("discard").Strings()...))
		return
	}
	if left.Open() && s.Get("left_fields") == nil || right.Open() && s.Get("right_fields") == nil {
		ex.Refuse("a join of fields that are not listed, unless its right_prefix ends in a dot")
	}
	if !dotted {
		qualifier = draft.APIName(n.Inputs[1].Name)
	}
	picks := draft.JoinPicks(s, left, right)
	for _, pick := range ex.MergeKeys(kind, pairs, picks) {
		picks[0] = append(picks[0], draft.Pick{Field: qualifier + "." + pick.Field, As: pick.As})
	}
	ex.write(n, id, "join", p.SetText("rightQualifier", qualifier), ex.selection(picks[0]))
}

func (ex *exporter) stack(n *draft.Node) {
	id, p := ex.was(n, "appendV2")
	n.Settings.Take("allow_mismatch")
	if len(n.Inputs) == 1 {
		ex.write(n, "", "schema", tree.Object(), nil)
	}
	top := n.Inputs[0]
	for _, bottom := range n.Inputs[1:] {
		above, below, mappings := ex.rowsOf(top), ex.rowsOf(bottom), tree.List()
		for _, name := range below.Names() {
			if mappings.Add(tree.Object("bottom", name)); above.Has(name) {
				mappings.Items[mappings.Len()-1].SetText("top", name)
			}
		}
		united := above.Copy().Below(below)
		ex.write(n, id, "appendV2", p.Copy().Set("fieldMappings", mappings).Set("allowImplicitDisjointSchema", tree.Flag(united)), nil, ex.ids[top], ex.ids[bottom])
		top = n
	}
}

func (ex *exporter) aggregations(formulas, was *tree.Value, share string) *tree.Value {
	list := tree.List()
	for name, formula := range formulas.Entries {
		function, field := ex.ReadRollup(formula, functions, share)
		a := item(was, "name", name)
		a.Take("source")
		list.Add(a.SetText("action", function).SetText("name", name).Fill(tree.Object("label", name)).SetText("source", field))
	}
	return list
}

// lead writes the empty node that the builder expects before an aggregate.
func (ex *exporter) lead(n *draft.Node) {
	if n.Was != nil && len(n.Was.Unit.Parts) > 0 {
		id := n.Was.Unit.Parts[0].ID
		ex.emit(n, id, ex.original.Get("nodes", id).Clone(), ex.sources(n))
		return
	}
	ex.write(n, "", "extractGrains", tree.Object().Set("grainExtractions", tree.List()), nil)
}

func (ex *exporter) aggregate(n *draft.Node) {
	id, p := ex.was(n, "aggregate")
	picks, by := ex.rowsOf(n).ReadPicks(n.Settings.Take("by")), tree.List()
	for _, pick := range picks {
		by.Add(tree.Text(pick.Field))
	}
	p.Take("pivot_v2", "selfField", "parentField", "percentageField")
	p.Set("groupings", by).Set("aggregations", ex.aggregations(n.Settings.Take("fields"), p.Get("aggregations"), "")).SetText("nodeType", "STANDARD").Set("pivots", tree.List())
	ex.lead(n)
	ex.write(n, id, "aggregate", p, ex.renames(nil, picks))
}

func (ex *exporter) hierarchy(n *draft.Node) {
	s := n.Settings
	link := func(p *tree.Value) *tree.Value {
		return p.SetText("selfField", s.Get("id").String()).SetText("parentField", s.Get("parent").String())
	}
	if rollup := s.Take("rollup"); rollup.Len() > 0 {
		id, p := ex.was(n, "aggregate")
		share := s.TakeText("share")
		p.Take("percentageField")
		link(p).SetText("nodeType", "HIERARCHICAL").SetText("percentageField", share).Set("aggregations", ex.aggregations(rollup, p.Get("aggregations"), share))
		ex.lead(n)
		ex.write(n, id, "aggregate", p.Fill(tree.Object().Set("groupings", tree.List())), nil)
	}
	if s.Get("ancestors") != nil || s.Get("trail") != nil {
		id, p := ex.was(n, "flatten")
		if separator := s.TakeText("separator"); s.Get("trail") != nil && separator != pathSeparator {
			ex.Refuse(`a trail whose separator is not \`)
		}
		var spare []string // the node always gives both
		for _, keys := range [][2]string{{"ancestors", "multiField"}, {"trail", "pathField"}} {
			name := s.TakeText(keys[0])
			if name == "" {
				name = draft.APIName(n.Name) + "_" + keys[1]
				spare = append(spare, name)
			}
			p.Child(keys[1]).SetText("name", name).Fill(tree.Object("label", name))
		}
		var schema *tree.Value
		if spare != nil {
			schema = slice("DROP", true, spare...)
		}
		ex.write(n, id, "flatten", link(p).Set("includeSelfId", tree.Flag(s.Take("include_self").True())), schema)
	}
	if s.Take("id", "parent", "lenient"); ex.ids[n] == "" {
		ex.write(n, "", "schema", tree.Object(), nil)
	}
}

func (ex *exporter) update(n *draft.Node) {
	id, p := ex.was(n, "update")
	pairs, columns := setKeys(n.Settings, p), tree.Object()
	for _, pair := range draft.Pairs(n.Settings.Take("fields")) {
		columns.SetText(pair.As, pair.Field)
	}
	for _, term := range n.Settings.Take("order_by").Strings() { // an order by the keys chooses nothing
		if !slices.ContainsFunc(pairs, func(pair draft.Pick) bool { return lake.SameName(pair.Field, term) }) {
			ex.Refuse("an order_by of an update's matches")
		}
	}
	ex.write(n, id, "update", p.Set("updateColumns", columns), nil)
}

func (ex *exporter) window(n *draft.Node) {
	id, was := ex.was(n, "computeRelative")
	was.Set("partitionBy", tree.Texts(n.Settings.Take("partition_by").Strings()...)).Set("orderBy", ex.order(n.Settings.Take("order_by")))
	in := ex.rowsOf(n)
	var replaced []string
	for name, formula := range n.Settings.Take("fields").Entries {
		value := ex.TakeFormula(formula, in)
		if slices.ContainsFunc(value.Fields(), func(read string) bool { return lake.HasName(replaced, read) }) {
			ex.Refuse("a window that reads a field which it also replaces")
		}
		ex.formula(n, id, "computeRelative", was.Copy(), name, value)
		replaced = append(replaced, name)
	}
}
