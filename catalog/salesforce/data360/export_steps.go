package data360

import (
	"cmp"
	"slices"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

// run is one of the vendor's nodes, and the steps that it became.
type run struct {
	id    string
	steps []*tree.Value
}

// runs returns those that a formula node was imported from.
func runs(n *draft.Node) (all []run) {
	if n.Was == nil {
		return nil
	}
	steps := n.Was.Settings.Get("steps").All()
	for _, part := range n.Was.Unit.Parts {
		if len(n.Was.Unit.Nodes) == 1 {
			all, steps = append(all, run{part.ID, steps[:part.Steps]}), steps[part.Steps:]
		}
	}
	return all
}

// steps writes each run of steps that is untouched as the definition had it, and translates the others.
func (ex *exporter) steps(n *draft.Node) {
	steps, before := n.Settings.Take("steps").All(), runs(n)
	again := func(r run) { ex.emit(n, r.id, ex.original.Get("nodes", r.id).Clone(), ex.sources(n)) }
	for next := 0; ; {
		for ; next < len(before) && len(before[next].steps) == 0; next++ { // such as a change of label
			again(before[next])
		}
		if len(steps) == 0 {
			break
		}
		i := slices.IndexFunc(before, func(r run) bool {
			return len(r.steps) > 0 && len(r.steps) <= len(steps) && slices.EqualFunc(r.steps, steps[:len(r.steps)], (*tree.Value).Equal)
		})
		if i >= 0 {
			again(before[i])
			steps, next = steps[len(before[i].steps):], max(next, i+1)
			continue
		}
		ex.step(n, steps[0])
		if steps = steps[1:]; next < len(before) && ex.out.Get("nodes", before[next].id) != nil {
			next++
		}
	}
	if ex.ids[n] == "" {
		ex.write(n, "", "schema", tree.Object().Set("fields", tree.List()), nil)
	}
}

func (ex *exporter) step(n *draft.Node, step *tree.Value) {
	names, formulas := ex.StepFormulas(step, ex.rowsOf(n))
	for i, name := range names {
		ex.set(n, name, formulas[i])
	}
	for kind, settings := range step.Entries {
		switch kind {
		case "drop", "discard":
			ex.write(n, "", "schema", slice("DROP", kind == "discard", settings.Strings()...), nil)
		case "keep":
			ex.keep(n, ex.rowsOf(n).ReadPicks(settings))
		case "rename":
			var picks []draft.Pick
			for from, to := range settings.Entries {
				picks = append(picks, draft.Pick{Field: from, As: to.Text})
			}
			ex.write(n, "", "schema", cmp.Or(ex.renames(nil, picks), tree.Object()), nil)
		case "split":
			targets := tree.List()
			for _, name := range settings.Get("into").Strings() {
				targets.Add(tree.Object("name", name, "label", name))
			}
			if !settings.Get("drop_rest").True() {
				ex.Refuse("a split whose last field takes the rest; say drop_rest: true")
			}
			ex.write(n, "", "split", tree.Object("sourceField", settings.Get("field").String(), "delimiter", settings.Get("on").String()).Set("targetFields", targets), nil)
		case "explode":
			field := settings.TakeText("field")
			ex.set(n, cmp.Or(settings.TakeText("into"), field), expr.Call("explode", expr.Field(field)))
			ex.RefuseRest(settings)
		default:
			ex.Refuse("a " + kind + " step")
		}
	}
}

// set writes a formula node, in the place of the one that set that field before, if there was one.
func (ex *exporter) set(n *draft.Node, name string, value *expr.Node) {
	id, p := "", tree.Object()
	for _, r := range runs(n) {
		if was := ex.original.Get("nodes", r.id); actionOf(was) == "formula" && len(r.steps) > 0 && r.steps[0].Get("set", name) != nil && ex.out.Get("nodes", r.id) == nil && id == "" {
			id, p = r.id, was.Get("parameters").Copy()
		}
	}
	ex.formula(n, id, "formula", p, name, value)
}

// formula writes a node that computes one field. p are the parameters of the node that it replaces.
func (ex *exporter) formula(n *draft.Node, id, action string, p *tree.Value, name string, value *expr.Node) {
	in, field := ex.rowsOf(n), item(p.Get("fields"), "name", name)
	if old := p.Get("fields").All(); len(old) == 1 && field.Len() == 0 && id != "" && ex.out.Get("nodes", id) == nil && action == "formula" {
		field = old[0].Copy() // it was computed under another name, and put in this one's place
	}
	s := ex.shadow.Scope(expr.Spark, in)
	s.Window = action == "computeRelative"
	was := (&stepper{importer: ex.shadow}).declaredType(field)
	if was.Kind == expr.Number {
		field.Fill(tree.Object().Set("scale", tree.Null()))
	} else {
		field.Take("scale")
	}
	words := []string{field.TakeText("type"), field.TakeText("businessType")}
	text, declared := ex.Declare(s, name, value, field, "type", "scale")
	if declared.Type.Kind != was.Kind {
		field.Take("precision", "format")
		words = []string{typeWord(declared.Type.Kind), ""}
		if !ex.recipe {
			words[1] = words[0]
		}
	}
	if precision, ok := map[expr.Kind]int{expr.Text: 255, expr.Number: 18}[declared.Type.Kind]; ok {
		field.Fill(tree.Object().Set("precision", tree.Int(precision)))
	}
	var schema *tree.Value
	computed := name
	if in.Has(name) { // a formula there only adds
		computed += "_replace"
		schema = ex.renames(slice("DROP", true, name), []draft.Pick{{Field: computed, As: name}})
	}
	field.SetText("name", computed).Fill(tree.Object("label", name)).SetText("type", words[0]).SetText("businessType", words[1])
	field.SetText("formulaExpression", text).Set("defaultValue", tree.Text(declared.Default))
	ex.write(n, id, action, p.Fill(tree.Object("expressionType", "SQL")).Set("fields", tree.List(field)), schema)
}

// slice returns a schema that drops or selects fields.
func slice(mode string, lenient bool, names ...string) *tree.Value {
	return tree.Object().Set("fields", tree.List()).Set("slice", tree.Object("mode", mode).Set("ignoreMissingFields", tree.Flag(lenient)).Set("fields", tree.Texts(names...)))
}

// renames adds to a schema the picks that rename. It returns nil if there is no schema and none does.
func (ex *exporter) renames(schema *tree.Value, picks []draft.Pick) *tree.Value {
	fields, seen := tree.List(), map[string]bool{}
	for _, p := range picks {
		if seen[p.Field] {
			ex.Refuse("taking the field " + p.Field + " twice; copy it with a formula")
		}
		if seen[p.Field] = true; p.As != p.Field {
			fields.Add(tree.Object("name", p.Field).Set("newProperties", tree.Object("label", p.As, "name", p.As)))
		}
	}
	if fields.Len() == 0 {
		return schema
	}
	return schema.Copy().Set("fields", fields)
}

// selection returns a schema that gives just some fields.
func (ex *exporter) selection(picks []draft.Pick) *tree.Value {
	var names []string
	for _, p := range picks {
		names = append(names, p.Field)
	}
	return ex.renames(slice("SELECT", false, names...), picks)
}

// keep writes the nodes that leave just some fields, copying any that is taken twice.
func (ex *exporter) keep(n *draft.Node, picks []draft.Pick) {
	picks = slices.Clone(picks)
	for i, p := range picks {
		if slices.ContainsFunc(picks[:i], func(earlier draft.Pick) bool { return earlier.Field == p.Field }) {
			picks[i].Field = p.As + "_copy"
			ex.set(n, picks[i].Field, expr.Field(p.Field))
		}
	}
	ex.write(n, "", "schema", ex.selection(picks), nil)
}
