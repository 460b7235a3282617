package dpe

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// exporter writes a definition a node at a time, and imports each as it goes, to learn its fields.
type exporter struct {
	*draft.Draft
	// original is the definition that was imported, and out the one being written.
	original, out *tree.Value
	shadow        *importer
	stored        draft.Stored
	names         map[*draft.Node]string
}

// Export translates a transform, which it uses up. If it was imported, original is its definition, whose
// untouched parts go back as they came, and was the header that it had. Faults and assumptions are left in the draft.
func Export(d *draft.Draft, original, was *tree.Value, stored draft.Stored) *tree.Value {
	ex := &exporter{Draft: d, original: original, out: d.Kept.Get("definition").Copy(), shadow: newImporter(draft.New()), stored: stored, names: map[*draft.Node]string{}}
	ex.out.SetText("label", d.Header.TakeText("label")).SetText("description", d.Header.TakeText("description")).SetText("processType", d.Header.TakeText("process_type"))
	ex.out.Set("status", original.Get("status"))
	if active := d.Header.Take("active"); was == nil || !active.Equal(was.Get("active")) {
		ex.out.SetText("status", map[bool]string{true: "Active", false: "Inactive"}[active == nil || active.True()])
	}
	variables := d.Header.Take("variables")
	d.RefuseRest(d.Header)
	for _, n := range d.Nodes {
		if ex.names[n] = n.Name; !draft.IsAPIName(n.Name) {
			ex.names[n], n.Label = draft.APIName(n.Name), cmp.Or(n.Label, n.Name)
		}
		ex.names[n] = d.Unique(ex.names[n], "_")
		if n.Kept.Get("fileIdentifier") != nil || n.Kept.Get("filePath") != nil {
			if name := strings.TrimPrefix(n.Settings.Get("file").String(), "$"); strings.HasSuffix(name, fileVariable("")) {
				variables.Take(name)
				n.Kept.Fill(fileDefaults)
			}
		}
	}
	parameters := ex.parameters(variables)
	d.Each(ex.again, ex.node)
	for i, parameter := range parameters.All() {
		name := parameter.Get("name").String()
		if before := named(original.Get("parameters"), name); before != nil && variables.Get(name).Equal(was.Get("variables", name)) {
			parameters.Items[i] = before
		} else {
			ex.formulaDefault(parameter, variables.Get(name, "default_formula"))
		}
	}
	ex.renameInComposites()
	for _, list := range nodeLists {
		ex.out.Get(list).OrderLike(original.Get(list), func(node *tree.Value) string { return node.Get("name").String() })
	}
	if d.Err() == nil && ex.shadow.Err() != nil {
		d.Fail("%v", ex.shadow.Err())
	}
	return ex.out.SetFilled("parameters", parameters)
}

func (ex *exporter) parameters(variables *tree.Value) *tree.Value {
	list := tree.List()
	for name, v := range variables.Entries {
		ours := strings.ToLower(v.Get("type").String())
		kind, parameter := expr.TypeNamed(ours).Kind, ex.Kept.Get("parameters", name).Copy()
		theirs := cmp.Or(variableTypes.Theirs(ours), dataType(kind))
		if kind == expr.List {
			theirs = "Text"
		}
		if variableTypes.Ours(parameter.Get("dataType").String()) != ours {
			parameter.SetText("dataType", theirs)
		}
		if kind == expr.List && ours != "list<text>" {
			ex.Refuse("the variable " + name + ", a list of anything but text")
		}
		parameter.SetText("name", name).SetText("label", cmp.Or(v.Get("label").String(), plainLabel(name))).SetText("description", v.Get("description").String())
		parameter.SetText("defaultValue", strings.Join(v.Get("default").Strings(), ",")).Set("isMultiValue", tree.Flag(kind == expr.List))
		shadow := parameter.Clone()
		if n, err := expr.Parse(v.Get("default_formula").String(), expr.Tarn); err == nil && ours == catalog.FormulaType { // whose type its users need
			back, _ := ex.shadow.scope(&draft.Rows{}).Back(n) // formulaDefault reports a fault
			shadow.SetText("defaultValue", back.In(expr.DPE))
		}
		ex.shadow.declare(shadow)
		list.Add(parameter)
	}
	return list
}

// formulaDefault translates the default of a filter or expression variable, over the rows that it is first used on.
func (ex *exporter) formulaDefault(parameter, formula *tree.Value) {
	name := parameter.Get("name").String()
	if formula == nil {
		return
	}
	v := ex.shadow.variables[strings.ToLower(name)]
	rows := cmp.Or(v.usedOn, &draft.Rows{})
	n, s := ex.TakeFormula(formula, rows), ex.shadow.scope(rows)
	switch v.kind() {
	case catalog.ConditionType:
		body, err := criteriaFor(n, s, nil)
		if err != nil {
			ex.Refuse("the default of the variable " + name + ", which must compare fields with values")
		}
		parameter.SetText("defaultValue", body.JSON())
	case catalog.FormulaType:
		back, err := s.Back(n)
		if err != nil {
			ex.Refuse("the default of the variable " + name + ": " + err.Error())
		}
		parameter.SetText("defaultValue", back.In(expr.DPE))
	default:
		ex.Refuse("the default_formula of the variable " + name + "; give it a default, or none")
	}
}

// named returns the item of a list that has a name, or nil.
func named(list *tree.Value, name string) *tree.Value {
	for _, item := range list.All() {
		if item.Get("name").String() == name {
			return item
		}
	}
	return nil
}

func (ex *exporter) renameInComposites() {
	for _, composite := range ex.out.Get(composites).All() {
		for _, link := range composite.Get("writebackObjectRelationships").All() {
			for _, key := range []string{"parentWritebackObjectName", "childWritebackObjectName"} {
				name := link.Get(key).String()
				if i := slices.IndexFunc(ex.Nodes, func(n *draft.Node) bool { return n.Was != nil && lake.SameName(n.Was.Name, name) }); i >= 0 {
					link.SetText(key, ex.names[ex.Nodes[i]])
				} else if name != "" {
					ex.Refuse("a composite writeback without its output " + name)
				}
			}
		}
	}
}

// again writes an untouched node as the definition had it, under the names that it and its inputs have now.
func (ex *exporter) again(u draft.Untouched) bool {
	n := u.Now[len(u.Now)-1]
	list := nodeLists[slices.IndexFunc(nodeLists, func(list string) bool { return named(ex.original.Get(list), u.ID) != nil })]
	v := named(ex.original.Get(list), u.ID).Clone()
	for id, input := range u.Inputs {
		if list == joins && !u.StillReads(id, ex.shadow.visit(ex.names[input])) {
			return false
		}
	}
	rewire := func(name *tree.Value) {
		if input := u.Inputs[strings.ToLower(name.String())]; input != nil {
			name.Text = ex.names[input]
		}
	}
	for _, name := range append(slices.Clone(v.Get("sources").All()), v.Get("sourceName"), v.Get("primarySourceName"), v.Get("secondarySourceName")) {
		rewire(name)
	}
	for _, field := range v.Get("fields").All() {
		rewire(field.Get("sourceName"))
	}
	v.Take("label", "description")
	rows := ex.emit(list, ex.names[n], v.SetText("label", n.Label).SetText("description", n.Description))
	if list == datasources {
		ex.learn(n, rows)
	}
	return true
}

// learn gives the fields of a source the kinds that its settings say, or else those stored.
func (ex *exporter) learn(n *draft.Node, rows *draft.Rows) {
	kind := draft.Kinds(n.Settings.Get("types"), ex.stored(n.Settings.Get("object").String()))
	for _, p := range (&draft.Rows{}).ReadPicks(n.Settings.Get("fields")) {
		rows.Set(p.As, kind(p.Field).Type())
	}
}

// emit adds a node to the definition, and returns its rows.
func (ex *exporter) emit(list, name string, v *tree.Value) *draft.Rows {
	shadow := v.Clone()
	normalize(shadow)
	ex.shadow.entries[strings.ToLower(name)] = &entry{list: list, name: name, Value: shadow}
	v.SetText("name", name).Fill(tree.Object("label", plainLabel(name)))
	ex.out.Set(list, tree.List(append(ex.out.Get(list).All(), v)...))
	rows := ex.shadow.visit(name)
	rows.Node = &draft.Node{Name: name} // even if it could not be read
	return rows
}

// last adds the node that stands for n, whose other keys are kept.
func (ex *exporter) last(n *draft.Node, list string, v *tree.Value) {
	for key, item := range n.Kept.Entries {
		if v.Get(key) == nil && (!item.Is(tree.ObjectKind) || !slices.Contains(listKeys, key)) {
			v.Set(key, item)
		}
	}
	ex.emit(list, ex.names[n], v.SetText("label", n.Label).SetText("description", n.Description))
}

func (ex *exporter) node(n *draft.Node) {
	var inputs []*draft.Rows
	var names []string
	for _, input := range n.Inputs {
		inputs, names = append(inputs, ex.shadow.visit(ex.names[input])), append(names, ex.names[input])
	}
	switch s := n.Settings; n.Kind {
	case "source":
		ex.source(n)
	case "filter":
		ex.filter(n, inputs[0])
	case "formula":
		ex.steps(n, inputs[0])
	case "window":
		ex.window(n, inputs[0])
	case "join":
		ex.join(n, inputs[0], inputs[1])
	case "aggregate":
		ex.aggregate(n, inputs[0])
	case "append":
		ex.last(n, appends, tree.Object().Set("sources", tree.Texts(names...)).Set("isDisjointedSchema", tree.Flag(s.Take("allow_mismatch").True())))
	case "hierarchy":
		ex.hierarchy(n, inputs[0])
	case "output":
		ex.writeback(n, inputs[0])
	default:
		n.Settings = nil
		ex.other(n, inputs, names)
	}
}

// other writes a vendor's node back, and refuses any other kind.
func (ex *exporter) other(n *draft.Node, inputs []*draft.Rows, names []string) {
	for list, v := range n.Kept.Entries {
		if n.Kind == "vendor" && slices.Contains(nodeLists, list) && v.Is(tree.ObjectKind) {
			if n.Kept = nil; list == customNodes {
				v.SetFilled("sources", tree.Texts(names...))
			} else {
				v.SetText("sourceName", strings.Join(names, ", "))
			}
			ex.last(n, list, v)
			return
		}
	}
	ex.Refuse("a node of the kind " + n.Kind)
	rows := &draft.Rows{}
	if len(inputs) > 0 {
		rows.Beside(inputs[0], "")
	}
	rows.Node = &draft.Node{Name: ex.names[n]}
	ex.shadow.entries[strings.ToLower(ex.names[n])] = &entry{rows: rows}
}
