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

// exporter writes a definition a node at a time, and imports each as it goes, to learn its fields.
type exporter struct {
	*draft.Draft
	// original is the definition that was imported, and out the one being written.
	original, out *tree.Value
	recipe        bool
	stored        draft.Stored
	shadow        *importer
	canvas        *canvas
	// ids gives the vendor's node that has each node's rows.
	ids map[*draft.Node]string
}

// Export translates a transform, which it uses up, less its label and description. If it was imported, original
// is its definition, whose untouched parts go back as they came. Faults and assumptions are left in the draft.
func Export(d *draft.Draft, original *tree.Value, recipe bool, stored draft.Stored) *tree.Value {
	ex := &exporter{Draft: d, original: original, recipe: recipe, stored: stored, ids: map[*draft.Node]string{}}
	ex.out = original.Copy().Fill(tree.Object("version", "56.0")).Set("nodes", tree.Object())
	ex.shadow, ex.canvas = newImporter(draft.New(), nil), newCanvas(ex)
	for name := range d.Header.Take("variables").Entries {
		d.Refuse("the variable " + name)
	}
	if d.Header.Take("process_type", "active") != nil {
		d.Assume("process_type and active are left out, since the format has no place for them")
	}
	d.RefuseRest(d.Header)
	d.Each(ex.again, ex.node)
	if d.Err() == nil && ex.shadow.Err() != nil {
		d.Fail("%v", ex.shadow.Err())
	}
	nodes := tree.Object()
	for id := range original.Get("nodes").Entries {
		nodes.Set(id, ex.out.Get("nodes", id))
	}
	return ex.out.Set("nodes", nodes.Fill(ex.out.Get("nodes"))).Set("ui", ex.canvas.finish())
}

// newID returns an id that no node or box has, or had.
func (ex *exporter) newID(stem string) string {
	for n := 0; ; n++ {
		id := stem + strconv.Itoa(n)
		if cmp.Or(ex.original.Get("nodes", id), ex.original.Get("ui", "nodes", id), ex.out.Get("nodes", id), ex.canvas.boxes.Get(id)) == nil {
			return id
		}
	}
}

// rowsOf returns the fields of what has been written of a node.
func (ex *exporter) rowsOf(n *draft.Node) *draft.Rows {
	if id, ok := ex.ids[n]; ok {
		return ex.shadow.visit(id)
	} else if len(n.Inputs) > 0 {
		return ex.rowsOf(n.Inputs[0])
	}
	return &draft.Rows{}
}

// sources returns what the next of the vendor's nodes for n reads: the one before it, or else n's inputs.
func (ex *exporter) sources(n *draft.Node) (ids []string) {
	if id, ok := ex.ids[n]; ok {
		return []string{id}
	}
	for _, input := range n.Inputs {
		ids = append(ids, ex.ids[input])
	}
	return ids
}

// emit adds one of the vendor's nodes for n. An id that is empty or taken is made up.
func (ex *exporter) emit(n *draft.Node, id string, v *tree.Value, sources []string) {
	if id == "" || ex.out.Get("nodes", id) != nil {
		id = ex.newID(cmp.Or(idStems[actionOf(v)], "NODE"))
	}
	ex.out.Get("nodes").Set(id, v.Set("sources", tree.Texts(sources...)))
	ex.canvas.place(n, id, v)
	ex.shadow.enter(id, v)
	ex.ids[n] = id
}

// write emits a node with the keys of the one that it replaces, if that is of the same action.
func (ex *exporter) write(n *draft.Node, id, action string, parameters, schema *tree.Value, sources ...string) {
	v := tree.Object("action", action).Set("sources", tree.List()).Set("parameters", parameters).Set("schema", schema)
	if was := ex.original.Get("nodes", id).Copy(); actionOf(was) == action {
		was.Take("schema")
		v.Fill(was)
	} else {
		id = ""
	}
	if sources == nil {
		sources = ex.sources(n)
	}
	ex.emit(n, id, v, sources)
}

// was returns the id of the vendor's node of some action that n came from, and a copy of its parameters. If there is none, they are empty.
func (ex *exporter) was(n *draft.Node, action string) (id string, parameters *tree.Value) {
	if n.Was != nil {
		if node := ex.original.Get("nodes", n.Was.Unit.ID); actionOf(node) == action {
			return n.Was.Unit.ID, node.Get("parameters").Copy()
		}
	}
	return "", tree.Object()
}

// again writes untouched nodes as the definition had them, reading what they read now.
func (ex *exporter) again(u draft.Untouched) bool {
	parts := u.Parts
	if parts == nil {
		parts = []draft.Part{{ID: u.ID}}
	}
	first := ex.original.Get("nodes", parts[0].ID).Clone()
	main := u.Now[max(slices.IndexFunc(u.Now, func(n *draft.Node) bool { return n.Kind != "formula" }), 0)]
	sources := first.Get("sources").Strings()
	for i, id := range sources {
		input := u.Inputs[strings.ToLower(id)]
		if sources[i] = ex.ids[input]; main.Kind == "append" && !u.StillReads(id, ex.rowsOf(input)) {
			return false
		}
	}
	for _, m := range first.Get("parameters", "fieldMappings").All() {
		for _, from := range m.Get("sources").All() {
			from.SetText("node", ex.ids[u.Inputs[strings.ToLower(from.Get("node").String())]])
		}
	}
	ex.emit(main, parts[0].ID, first, sources)
	for _, part := range parts[1:] {
		ex.emit(main, part.ID, ex.original.Get("nodes", part.ID).Clone(), ex.sources(main))
	}
	if main.Kind == "source" {
		ex.learn(main, main.Settings)
	}
	ex.ids[u.Now[len(u.Now)-1]] = ex.ids[main]
	return true
}

// learn gives the fields of a source the kinds that its settings say, or else those stored.
func (ex *exporter) learn(n *draft.Node, settings *tree.Value) {
	rows, stored := ex.rowsOf(n), ex.stored(settings.Get("object").String())
	kind, picks := draft.Kinds(settings.Get("types"), stored), (&draft.Rows{}).ReadPicks(settings.Get("fields"))
	if picks == nil {
		picks = draft.Picks(slices.Concat(stored.Names(), settings.Get("types").Copy().Keys)...)
	}
	for _, p := range picks {
		if rows.Open() || rows.Has(p.As) {
			rows.Set(p.As, kind(p.Field).Type())
		}
	}
}

func (ex *exporter) node(n *draft.Node) {
	switch n.Kind {
	case "source":
		ex.source(n)
	case "filter":
		ex.filter(n)
	case "formula":
		ex.steps(n)
	case "window":
		ex.window(n)
	case "join":
		ex.join(n)
	case "append":
		ex.stack(n)
	case "aggregate":
		ex.aggregate(n)
	case "hierarchy":
		ex.hierarchy(n)
	case "update":
		ex.update(n)
	case "output":
		ex.output(n)
	case "vendor":
		if n.Settings = nil; n.Was != nil {
			ex.emit(n, n.Was.Unit.ID, ex.original.Get("nodes", n.Was.Unit.ID).Clone(), ex.sources(n))
			return
		}
		fallthrough
	default:
		n.Settings = nil
		ex.Refuse("a node of the kind " + n.Kind)
		ex.write(n, "", "schema", tree.Object(), nil)
	}
}

func (ex *exporter) source(n *draft.Node) {
	s, whole := n.Settings, n.Settings.Clone()
	id, p := ex.was(n, "load")
	from := p.Child("dataset")
	if s.Get("object") == nil {
		s.Take("read")
	} else {
		was := cmp.Or(from.Get("sourceObjectName").String(), from.Get("name").String())
		name, isDataset := ex.TheirName(s.TakeText("object"), was, draft.Datasets)
		switch same := name == was && isDataset == (draft.Choose(from.Get("type").String(), dataset) != ""); {
		case same:
		case isDataset:
			p.Set("dataset", tree.Object("type", dataset, "label", name, "name", name))
		case ex.recipe:
			p.Set("dataset", tree.Object("type", connected, "label", name, "connectionName", cmp.Or(from.Get("connectionName").String(), "SFDC_LOCAL"), "sourceObjectName", name))
		default:
			from.SetText("name", name).SetText("type", objectType(name))
		}
	}
	from.Take("filter") // which is a node of its own now
	p.Take("filter")
	if types := s.Take("types"); types != nil && (n.Was == nil || !types.Equal(n.Was.Settings.Get("types"))) {
		ex.Assume("a source's types are left out: in the org its fields have their own")
	}
	s.Take("optional")
	picks, fields := (&draft.Rows{}).ReadPicks(s.Take("fields")), tree.List()
	for _, pick := range picks {
		fields.Add(tree.Text(pick.Field))
	}
	ex.write(n, id, "load", p.Set("fields", fields).Fill(tree.Object().Set("sampleDetails", tree.Object("type", "TopN").Set("sortBy", tree.List()))), ex.renames(nil, picks))
	ex.learn(n, whole)
}

func objectType(name string) string {
	if strings.HasSuffix(name, "__dlm") {
		return modelObject
	}
	return lakeObject
}

// item returns a copy of the item of a list whose key has a value, or an empty object.
func item(list *tree.Value, key, value string) *tree.Value {
	for _, each := range list.All() {
		if lake.SameName(each.Get(key).String(), value) {
			return each.Copy()
		}
	}
	return tree.Object()
}

func (ex *exporter) output(n *draft.Node) {
	s, in := n.Settings, ex.rowsOf(n)
	object, mode, mapping := s.TakeText("object"), strings.ToLower(s.TakeText("mode")), draft.Pairs(s.Take("fields"))
	s.Take("fit", "add_fields", "category")
	s.Omit(tree.Object("missing", "keep"))
	key := s.Take("key").Strings()
	mappings := func(was *tree.Value) *tree.Value {
		if mapping == nil && in.Open() {
			ex.Refuse("an output of fields that are not listed; map them under fields")
		} else if mapping == nil {
			mapping = draft.Picks(in.Names()...)
		}
		list := tree.List()
		for _, m := range mapping {
			list.Add(item(was, "targetField", m.As).SetText("sourceField", m.Field).SetText("targetField", m.As))
		}
		return list
	}
	if strings.HasPrefix(object, external) {
		if id, p := ex.was(n, "outputExternal"); id != "" && mode == "overwrite" && n.Was.Settings.Get("object").String() == object {
			ex.write(n, id, "outputExternal", p.Set("fieldsMapping", mappings(p.Get("fieldsMapping"))), nil)
			return
		}
	}
	if ex.recipe {
		id, p := ex.was(n, "save")
		name, isDataset := ex.TheirName(object, p.Get("dataset", "name").String(), draft.Datasets)
		if !isDataset {
			ex.Assume("a recipe saves datasets, so " + name + " becomes one")
		}
		if mode != "overwrite" && (mode != "" || key != nil) {
			ex.Refuse("an output that does not replace its dataset; say mode: overwrite")
		}
		if mapping != nil {
			ex.keep(n, mapping)
		}
		if target := p.Child("dataset"); target.Get("name").String() != name {
			target.SetText("type", dataset).SetText("label", name).SetText("name", name)
		}
		ex.write(n, id, "save", p.Set("fields", tree.List()), nil)
		return
	}
	id, p := ex.was(n, "outputD360")
	name, _ := ex.TheirName(object, p.Get("name").String(), ".")
	if mode == "" && key != nil {
		mode = "upsert"
	}
	if modes.Theirs(mode) == "" {
		ex.Refuse("an output whose mode is not overwrite, upsert, append or delete")
	}
	if name != p.Get("name").String() {
		p.SetText("name", name).SetText("type", objectType(name))
	}
	p.SetText("writeMode", modes.Theirs(mode)).Set("fieldsMappings", mappings(p.Get("fieldsMappings")))
	if winner := s.Take("winner"); n.Was == nil || !winner.Equal(n.Was.Settings.Get("winner")) {
		p.SetFilled("dedupOrder", ex.order(winner))
	}
	p.Take("priority")
	ex.write(n, id, "outputD360", p.Set("priority", s.Take("sequence")), nil)
	ex.declare(name, key, mapping, in)
}

// declare adds what an output writes to the definition's list of objects, if it has one.
func (ex *exporter) declare(name string, key []string, mapping []draft.Pick, in *draft.Rows) {
	list, object := ex.out.Get(outputsKey(ex.out)), declaration(ex.out, name)
	if list.Len() == 0 {
		return
	} else if object == nil {
		if key == nil {
			ex.Refuse("the new object " + name + " without a key; give the output one")
		}
		object = tree.Object("name", name, "label", name, "type", "D"+objectType(name)[1:], "category", "Other")
		list.Add(object)
		for _, token := range []string{"tokenMap", map[string]string{lakeObject: "dloTokenMap", modelObject: "dmoTokenMap"}[objectType(name)]} {
			ex.out.Get(token).SetText(name, name)
		}
	} else if was := ex.declaredKey(object); key != nil && !lake.SameNames(key, was) {
		ex.Refuse("another key for " + name + ", since that belongs to the object")
	}
	fields := tree.List(object.Get("fields").All()...)
	for _, m := range mapping {
		if item(fields, "name", m.As).Len()+item(fields, "name", strings.TrimSuffix(m.As, "__c")).Len() == 0 {
			word := map[expr.Kind]string{expr.Integer: "Number", expr.Number: "Number", expr.Boolean: "Boolean", expr.Date: "DateOnly", expr.Instant: "DateTime", expr.Time: "DateTime"}[in.Type(m.Field).Kind]
			fields.Add(tree.Object("name", m.As, "label", m.As, "type", cmp.Or(word, "Text")).Set("isPrimaryKey", tree.Flag(lake.HasName(key, m.As))))
		}
	}
	object.Set("fields", fields)
}

func (ex *exporter) declaredKey(object *tree.Value) []string {
	target := &draft.Origin{}
	ex.shadow.declare(target, object, nil)
	return target.Definition.Key
}

func (ex *exporter) order(terms *tree.Value) *tree.Value {
	list := tree.List()
	for _, term := range ex.ReadOrder(terms) {
		list.Add(tree.Object("fieldName", term.Field, "direction", map[bool]string{false: "ASC", true: "DESC"}[term.Descending]))
	}
	return list
}
