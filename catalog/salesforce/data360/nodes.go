package data360

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// isSystem reports whether Data 360 gives every object the field, so that an export may lack it.
func isSystem(field string) bool {
	return lake.HasName([]string{"DataSource__c", "DataSourceObject__c", "InternalOrganization__c"}, field) || strings.HasPrefix(strings.ToUpper(field), "KQ_")
}

func (im *importer) load(e *entry, n *draft.Node) *draft.Rows {
	from, fields := e.p.Child("dataset"), e.p.Get("fields").Strings()
	kind, space := draft.Choose(from.Get("type").String(), dataset, connected), ""
	if kind == dataset {
		space = draft.Datasets
	}
	origin := im.Named(space, cmp.Or(from.TakeText("sourceObjectName"), from.Get("name").String()))
	if origin.Name == space {
		im.Fail("its dataset has no name")
	}
	if kind == connected && slices.Contains(fields, "Id") {
		origin.Definition.Key = []string{"Id"}
	}
	if fields == nil {
		im.Assume("a load that lists no fields takes them all")
	}
	rows := im.Source(n, origin, tree.Object("object", origin.Name), draft.Picks(fields...), func(string) expr.Kind { return expr.Unknown })
	if optional := slices.DeleteFunc(fields, func(name string) bool { return !isSystem(name) }); len(optional) > 0 {
		im.Assume("system fields such as DataSource__c are null if the object lacks them")
		origin.Optional = optional
		n.Settings.Set("optional", tree.Texts(optional...))
	}
	if filter := cmp.Or(from.Get("filter"), e.p.Get("filter")); filter.Get("filterExpressions").Len() > 0 {
		only := &draft.Node{Name: im.Unique(n.Name+" filter", " ")}
		filtered := im.filter(e, only, filter, rows)
		if e.obstacle == "" {
			return filtered
		}
		im.Fail("tarn cannot read %s", e.obstacle)
		e.obstacle = ""
	}
	return rows
}

// keys returns the keys of a join or an update.
func (im *importer) keys(e *entry, left, right *draft.Rows) *tree.Value {
	keys, lefts, rights := tree.Object(), e.p.Get("leftKeys").Strings(), e.p.Get("rightKeys").Strings()
	if len(lefts) != len(rights) || len(lefts) == 0 {
		im.Fail("it needs leftKeys and as many rightKeys")
		return keys
	}
	im.Assume("a null key matches nothing")
	for i, name := range lefts {
		if keys.Get(name) != nil {
			e.block("a join on %s twice", name)
		}
		expr.Merge(left.Type(name), right.Type(rights[i]))
		keys.SetText(name, rights[i])
	}
	return keys
}

// prefix returns what a qualifier puts before a name.
func prefix(qualifier *tree.Value) string {
	if qualifier.String() == "" {
		return ""
	}
	return qualifier.Text + "."
}

func (im *importer) join(e *entry, n *draft.Node, left, right *draft.Rows) *draft.Rows {
	word := im.Need(e.p, "joinType")
	kind, gather := im.Translate(joinTypes, "type of join", word), draft.Choose(word, multiLookup) != ""
	settings := tree.Object("type", kind)
	if kind != "cross" {
		settings.Set("keys", im.keys(e, left, right))
	}
	before, after := prefix(e.p.Get("leftQualifier")), prefix(e.p.Get("rightQualifier"))
	if before != "" && left.Open() {
		e.block("a leftQualifier on fields that are not listed")
	}
	if e.obstacle != "" {
		return nil
	}
	rows := im.Add(n, "join", settings, left, right)
	if before != "" {
		picks := draft.Picks(left.Names()...)
		for i := range picks {
			picks[i].As = before + picks[i].As
		}
		settings.Set("left_fields", tree.Texts(draft.Spell(picks)...))
		rows.Only(left.Picked(picks))
	}
	found := right.Copy()
	if settings.SetText("right_prefix", after).SetTrue("gather", gather).SetTrue("sum_numbers", gather); gather {
		im.Assume("a lookup of several values gathers text into lists, and totals numbers")
		for i, c := range found.Columns {
			if c.Type.Kind.Family() != expr.Number && c.Type.Kind != expr.Unknown {
				found.Columns[i].Type = expr.List.Type()
			}
		}
	} else if kind == "lookup" {
		im.Assume("a lookup with several matches takes the first by key, then by the other fields; with none its fields are null, numbers too")
	}
	rows.Beside(found, after)
	if slice := e.node.Get("schema", "slice"); isDrop(slice) {
		names := slice.Take("fields").Strings()
		settings.SetFilled("discard", tree.Texts(names...))
		rows.Drop(names...)
	}
	return rows
}

// mappings returns, for each source of an append, the fields that are mapped and the names that they come out under.
func (im *importer) mappings(e *entry) [][]draft.Pick {
	picks := make([][]draft.Pick, len(e.sources))
	for _, m := range e.p.Get("fieldMappings").All() {
		if top, bottom := m.Get("top").String(), m.Get("bottom").String(); bottom != "" {
			picks[1] = append(picks[1], draft.Pick{Field: bottom, As: cmp.Or(top, bottom)})
		}
		for _, from := range m.Get("sources").All() {
			if i := slices.Index(e.sources, from.Get("node").String()); i >= 0 {
				picks[i] = append(picks[i], draft.Pick{Field: im.Need(from, "field"), As: im.Need(m.Copy(), "targetField")})
			} else {
				im.Fail("it maps a field of %q, which is not one of its sources", from.Get("node").String())
			}
		}
	}
	return picks
}

func (im *importer) stack(e *entry, n *draft.Node, inputs []*draft.Rows) *draft.Rows {
	im.Assume("an append keeps repeated rows, and a field that a source lacks is null")
	united := e.p.Get("allowImplicitDisjointSchema").True()
	for i, picks := range im.mappings(e) {
		in := inputs[i]
		s := &stepper{importer: im, entry: e, rows: in.Copy()}
		var read, given []string
		for _, p := range picks {
			read, given = append(read, in.Use(p.Field)...), append(given, p.As)
		}
		rest := slices.DeleteFunc(in.Names(), func(name string) bool { return lake.HasName(read, name) || lake.HasName(given, name) })
		switch renames, whole := !slices.Equal(read, given), united || i == 0; {
		case picks == nil, !renames && (whole || len(rest) == 0 && !in.Open()):
		case whole && in.Open():
			s.rename(picks)
		case whole:
			s.keep(append(picks, draft.Picks(rest...)...))
		default:
			s.keep(picks)
		}
		inputs[i] = s.helper(n.Name+" from "+in.Node.Name, in)
	}
	rows, mismatch := im.Add(n, "append", tree.Object(), inputs...), united
	for _, in := range inputs[1:] {
		mismatch = rows.Below(in) || mismatch
	}
	n.Settings.SetTrue("allow_mismatch", mismatch)
	return rows
}

// pivot is one combination of values that an aggregate is taken apart by.
type pivot struct {
	name string
	test *expr.Node
}

func (im *importer) pivots(e *entry, in *draft.Rows) (all []pivot) {
	fields, combinations := e.p.Get("pivot_v2", "sourceFields").Strings(), e.p.Get("pivot_v2", "valueCombinations").All()
	if old := e.p.Get("pivots").All(); fields == nil && old != nil {
		combinations = []*tree.Value{tree.List()}
		for _, p := range old {
			var longer []*tree.Value
			for _, start := range combinations {
				for _, value := range p.Get("values").All() {
					if longer = append(longer, start.Clone().Add(value)); len(longer) > 1000 {
						im.Fail("it pivots more than 1000 combinations of values")
						return nil
					}
				}
			}
			fields, combinations = append(fields, p.Get("source").String()), longer
		}
	}
	for _, values := range combinations {
		var tests []*expr.Node
		for i, value := range values.Strings()[:min(len(values.All()), len(fields))] {
			tests = append(tests, expr.Op("=", expr.Field(fields[i]), expr.TextOf(value)))
		}
		if len(tests) != len(fields) || tests == nil {
			im.Fail("a pivot needs a value for each of its fields")
			return nil
		}
		test, err := im.Scope(expr.Spark, in).Condition(expr.Op("and", tests...))
		if err != nil {
			e.block("a pivot (%v)", err)
		}
		im.Assume("a pivot gives a field for each combination of values and each aggregate, named Value_Aggregate")
		all = append(all, pivot{strings.Join(values.Strings(), "_") + "_", test.Node})
	}
	return all
}

func (im *importer) aggregate(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	if draft.Choose(e.p.Get("nodeType").String(), "HIERARCHICAL") != "" {
		return im.rollup(e, n, in)
	}
	im.Assume("aggregates skip nulls, COUNT of no field counts rows, and a null key forms a group")
	by, pivots := e.p.Get("groupings").Strings(), im.pivots(e, in)
	if e.obstacle != "" {
		return nil
	} else if pivots == nil {
		pivots = []pivot{{}}
	}
	rows := im.Add(n, "aggregate", tree.Object().SetFilled("by", tree.Texts(by...)), in)
	rows.Only(in.Picked(draft.Picks(by...)))
	for _, a := range e.p.Get("aggregations").All() {
		name, function := im.Need(a, "name"), im.Translate(functions, "aggregate", im.Need(a, "action"))
		formula, t := im.Aggregated(in, function, a.Get("source").String())
		for _, p := range pivots {
			text := formula.String()
			if p.test != nil {
				text += " filter (where " + p.test.String() + ")"
			}
			n.Settings.Child("fields").Set(p.name+name, tree.Formula(text))
			rows.Set(p.name+name, t)
		}
	}
	return rows
}

func (im *importer) hierarchy(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	id, parent := im.Need(e.p, "selfField"), im.Need(e.p, "parentField")
	expr.Merge(in.Type(id), in.Type(parent))
	return im.Add(n, "hierarchy", tree.Object("id", id, "parent", parent), in)
}

func (im *importer) rollup(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	rows := im.hierarchy(e, n, in)
	for _, a := range e.p.Get("aggregations").All() {
		name, function := im.Need(a, "name"), im.Translate(functions, "aggregate", im.Need(a, "action"))
		im.Rollup(rows, in, name, function, a.Get("source").String(), e.p.Get("percentageField").String())
	}
	return rows
}

// pathSeparator parts the ancestors in a flattened path.
const pathSeparator = `\`

func (im *importer) flatten(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	im.Assume(draft.LenientAssumption)
	rows := im.hierarchy(e, n, in)
	if name := e.p.Get("multiField", "name").String(); name != "" {
		n.Settings.SetText("ancestors", name)
		rows.Set(name, expr.List.Type())
	}
	if name := e.p.Get("pathField", "name").String(); name != "" {
		im.Assume(`a flattened path is the ancestors with \ between them`)
		n.Settings.SetText("trail", name).SetText("separator", pathSeparator)
		rows.Set(name, expr.Text.Type())
	}
	n.Settings.SetTrue("include_self", e.p.Get("includeSelfId").True()).SetTrue("lenient", true)
	return rows
}

func (im *importer) update(e *entry, n *draft.Node, left, right *draft.Rows) *draft.Rows {
	keys, fields := im.keys(e, left, right), tree.Object()
	for name, from := range e.p.Get("updateColumns").Entries {
		expr.Merge(left.Type(name), right.Type(from.Text))
		fields.SetText(name, from.Text)
	}
	if fields.Len() == 0 {
		im.Fail("it has no updateColumns")
	}
	if e.obstacle != "" {
		return nil
	}
	im.Assume("an update with several matches takes the first by key, then by the other fields, and a null in it clears the field")
	return im.Add(n, "update", tree.Object().Set("keys", keys).Set("fields", fields).Set("order_by", tree.Texts(e.p.Get("rightKeys").Strings()...)), left, right)
}

// order reads a list of fields and directions.
func (im *importer) order(terms *tree.Value, in *draft.Rows) *tree.Value {
	order := tree.List()
	for _, term := range terms.All() {
		name := term.Text
		if term.Is(tree.ObjectKind) {
			name = im.Need(term, "fieldName", "name", "field")
		}
		down := draft.Choose(term.TakeText("direction", "sortOrder"), "DESC", "Descending") != ""
		im.Sorts(in, name)
		order.Add(tree.Text(draft.Order{Field: name, Descending: down}.String()))
	}
	return order
}

func (im *importer) window(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	s := &stepper{importer: im, entry: e, rows: in.Copy()}
	if s.formulas(); e.obstacle != "" {
		rows := im.vendor(e, n, s.adds, []*draft.Rows{in})
		e.obstacle = ""
		return rows
	}
	im.Assume(draft.OrderAssumption)
	settings := tree.Object().SetFilled("partition_by", tree.Texts(in.Use(e.p.Get("partitionBy").Strings()...)...)).SetFilled("order_by", im.order(e.p.Get("orderBy"), in))
	for _, step := range s.steps {
		settings.Child("fields").Fill(step.Get("set"))
	}
	s.rows.Node = im.Add(n, "window", settings, in).Node
	return s.rows
}
