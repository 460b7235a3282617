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

func (im *importer) kind(word string) expr.Kind {
	if word == "" {
		return expr.Unknown
	}
	return expr.TypeNamed(im.Translate(dataTypes, "data type", word)).Kind
}

func (im *importer) source(n *draft.Node, v *tree.Value) *draft.Rows {
	var picks []draft.Pick
	var key []string
	kinds := map[string]expr.Kind{}
	for _, field := range v.Take("fields").All() {
		name := im.Need(field, "name")
		p := draft.Pick{Field: name, As: cmp.Or(field.TakeText("alias"), name)}
		picks, kinds[name] = append(picks, p), im.kind(field.TakeText("dataType"))
		if field.Get("isPrimaryKey").True() {
			key = append(key, name)
		}
		keepItem(v, "fields", name, field.Omit(sourceFieldDefaults))
	}
	if picks == nil {
		im.Fail("it has no fields")
	}
	var origin *draft.Origin
	settings := tree.Object()
	if draft.Choose(v.Get("type").String(), "CSV") != "" {
		origin, settings = im.File(n.Name), im.file(n, v)
	} else {
		origin = im.object(v, "sourceName", "type")
		settings.SetText("object", origin.Name)
		if _, hasID := kinds["Id"]; hasID && key == nil && isRecords(v.Get("type").String()) {
			key = []string{"Id"}
		}
		if origin.Definition.Key == nil {
			origin.Definition.Key = key
		}
		if slices.ContainsFunc(picks, func(p draft.Pick) bool { return strings.Contains(p.Field, ".") }) {
			im.Assume("a field such as Owner.Name is the object's own field of that name, as an export flattens it, or else follows a relationship that you declare")
		}
		v.Omit(sourceDefaults)
	}
	im.Assume("empty text in a source is null")
	rows := im.Source(n, origin, settings, picks, func(field string) expr.Kind { return kinds[field] })
	settings.SetTrue("empty_as_null", true)
	return rows
}

// isRecords reports whether a type of source or storage is an org's own objects, which have an Id.
func isRecords(word string) bool {
	return word == "" || draft.Choose(word, "StandardObject", "CRMObject", "sObject") != ""
}

// space returns the start of the names of objects of a type of source or storage.
func space(word string) string {
	if draft.Choose(word, "Analytics") != "" {
		return draft.Datasets
	}
	return ""
}

// object returns the origin for the object that a key names, of the type that another gives.
func (im *importer) object(v *tree.Value, key, typeKey string) *draft.Origin {
	name := im.Need(v, key)
	v.SetText(key, name) // tarn may spell it otherwise
	return im.Named(space(v.Get(typeKey).String()), name)
}

// fileVariable names the variable that stands for a file which a source gives by its Id.
func fileVariable(node string) string { return node + "_File" }

func (im *importer) file(n *draft.Node, v *tree.Value) *tree.Value {
	name := fileVariable(n.Name)
	if reference, err := expr.Parse(v.Get("fileIdentifier").String(), expr.DPE); err == nil && reference.Form == expr.VariableForm {
		name = reference.Name
		v.Take("fileIdentifier")
	} else {
		im.Header.Child("variables").Set(name, tree.Object("description", "The CSV file that "+n.Name+" reads.", "type", "text"))
		im.variables[strings.ToLower(name)] = &variable{name: name, settings: tree.Object("type", "text")}
	}
	im.Assume("the variable " + name + " is the path of a CSV file, whose header has the fields' names")
	separator := im.Translate(delimiters, "delimiter", cmp.Or(v.TakeText("CSVDelimiter"), "COMMA"))
	v.Omit(fileDefaults)
	return tree.Object("file", "$"+name).Set("read", tree.Object("file_format", "csv", "separator", separator))
}

func (im *importer) join(n *draft.Node, v *tree.Value) *draft.Rows {
	names := []string{v.Get("primarySourceName").String(), v.Get("secondarySourceName").String()}
	left, right := im.input(v, "primarySourceName"), im.input(v, "secondarySourceName")
	settings, keys := tree.Object("type", im.Translate(joinTypes, "type of join", im.Need(v, "type"))), tree.Object()
	for _, key := range v.Take("joinKeys").All() {
		l, r := im.Need(key, "primarySourceFieldName"), im.Need(key, "secondarySourceFieldName")
		if keys.Get(l) != nil {
			im.Fail("it joins on %s twice, which tarn cannot", l)
		}
		expr.Merge(left.Type(l), right.Type(r))
		keys.SetText(l, r)
		keepItem(v, "joinKeys", l, key)
	}
	settings.Set("keys", keys)
	im.Assume("a null key matches nothing")
	var picks [2][]draft.Pick
	for _, field := range v.Take("fields").All() {
		from, name := im.Need(field, "sourceName"), im.Need(field, "sourceFieldName")
		side := slices.IndexFunc(names, func(input string) bool { return lake.SameName(input, from) })
		if side < 0 {
			im.Fail("its field %s comes from %s, which it does not join", name, from)
			continue
		}
		p := draft.Pick{Field: name, As: cmp.Or(field.TakeText("alias"), name)}
		picks[side] = append(picks[side], p)
		keepItem(v, "fields", p.As, field)
	}
	rows := im.Add(n, "join", settings, left, right)
	for side, in := range []*draft.Rows{left, right} {
		if texts := draft.Spell(picks[side]); in.Open() || !slices.Equal(slices.Sorted(slices.Values(texts)), slices.Sorted(slices.Values(in.Names()))) {
			settings.Set([]string{"left_fields", "right_fields"}[side], tree.Texts(texts...))
		} else {
			picks[side] = draft.Picks(in.Names()...)
		}
	}
	found := right.Picked(picks[1])
	if gather := v.Take("hasLookUpMultipleValues").True(); settings.Get("type").String() == "lookup" {
		if settings.SetTrue("gather", gather); gather {
			for i := range found {
				found[i].Type = expr.List.Type()
			}
		} else {
			im.Assume("a lookup with several matches takes the first by key, then by the other fields")
		}
	}
	rows.Only(append(left.Picked(picks[0]), found...))
	return rows
}

func (im *importer) stack(n *draft.Node, v *tree.Value, inputs []*draft.Rows) *draft.Rows {
	if len(inputs) == 0 {
		im.Fail("it has no sources")
	}
	im.Assume("an append keeps repeated rows, and a field that a source lacks is null")
	rows := im.Add(n, "append", tree.Object().SetTrue("allow_mismatch", v.Take("isDisjointedSchema").True()), inputs...)
	for _, in := range inputs {
		rows.Below(in)
	}
	return rows
}

func (im *importer) aggregate(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	im.Assume("aggregates skip nulls, Count too; a null key forms a group; Std and Var are of a sample")
	by := v.Take("groupBy").Strings()
	rows := im.Add(n, "aggregate", tree.Object().SetFilled("by", tree.Texts(by...)), in)
	rows.Only(in.Picked(draft.Picks(by...)))
	for _, field := range v.Take("fields").All() {
		alias := im.Need(field, "alias")
		formula, t := im.Aggregated(in, im.Translate(functions, "aggregate", im.Need(field, "aggregateFunction")), im.Need(field, "sourceFieldName"))
		n.Settings.Child("fields").Set(alias, tree.Formula(formula.String()))
		rows.Set(alias, t)
		keepItem(v, "fields", alias, field)
	}
	return rows
}

func (im *importer) transform(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	whole, word := v.Clone(), im.Need(v, "transformationType", "transformType")
	kind := draft.Choose(word, "Expression", "ComputeRelative", "Slice")
	if kind == "" {
		return im.vendor(n, transforms, whole, "a transform of type "+word, nil, true, in)
	}
	if kind == "Slice" {
		var names []string
		for _, field := range v.Take("droppedFields").All() {
			names = append(names, im.Need(field, "sourceFieldName"))
			keepItem(v, "droppedFields", names[len(names)-1], field)
		}
		rows := im.Add(n, "formula", tree.Object().Set("steps", tree.List(tree.Object().Set("drop", tree.Texts(in.Use(names...)...)))), in)
		rows.Drop(names...)
		return rows
	}

	s, formulas, obstacle := im.scope(in), tree.Object(), ""
	s.Window = kind == "ComputeRelative"
	var adds []draft.Column
	for _, field := range v.Take("expressionFields").All() {
		alias, declared := im.Need(field, "alias"), im.kind(field.TakeText("dataType")).Type()
		if declared.Kind == expr.Number {
			declared.Scale = min(field.Get("decimalPlaces").Int(expr.AnyScale), 18)
		}
		value, err := s.Formula(im.Need(field, "expression"), expr.Declared{Type: declared})
		if err != nil {
			obstacle, value.Type = "the formula of "+alias+" ("+err.Error()+")", declared
		} else {
			formulas.Set(alias, tree.Formula(value.String()))
		}
		adds = append(adds, draft.Column{Name: alias, Type: value.Type})
		keepItem(v, "expressionFields", alias, draft.KeepDeclared(field.Omit(lengths[declared.Kind]), "dataType", "decimalPlaces", declared, value.Type))
	}
	var rows *draft.Rows
	switch {
	case obstacle != "":
		return im.vendor(n, transforms, whole, obstacle, adds, false, in)
	case adds == nil:
		im.Fail("it has no expressionFields")
		return in
	case s.Window:
		rows = im.Add(n, "window", im.window(v, in).Set("fields", formulas), in)
	default:
		rows = im.Add(n, "formula", tree.Object().Set("steps", tree.List(tree.Object().Set("set", formulas))), in)
	}
	rows.Add(adds...)
	return rows
}

func (im *importer) window(v *tree.Value, in *draft.Rows) *tree.Value {
	im.Assume(draft.OrderAssumption)
	order := tree.List()
	for _, term := range v.Take("orderBy").All() {
		name := im.Need(term, "name")
		im.Sorts(in, name)
		order.Add(tree.Text(draft.Order{Field: name, Descending: draft.Choose(term.TakeText("orderType"), "Descending") != ""}.String()))
		keepItem(v, "orderBy", name, term)
	}
	return tree.Object().SetFilled("partition_by", tree.Texts(in.Use(v.Take("partitionBy").Strings()...)...)).SetFilled("order_by", order)
}

func (im *importer) hierarchy(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	id, parent, path := im.Need(v, "selfFieldName"), im.Need(v, "parentFieldName"), v.TakeText("hierarchyFieldName")
	expr.Merge(in.Type(id), in.Type(parent))
	settings := tree.Object("id", id, "parent", parent, "ancestors", path).SetTrue("include_self", v.Take("isSelfFieldValueIncluded").True())
	rows := im.Add(n, "hierarchy", settings, in)
	if path != "" {
		rows.Set(path, expr.List.Type())
	}
	if !v.Take("isAggregationRequired").True() {
		im.Assume(draft.LenientAssumption)
		settings.SetTrue("lenient", true)
		return rows
	}
	share := v.TakeText("rollupPercentageFieldName")
	for _, field := range v.Take("aggregateFields").All() {
		alias := im.Need(field, "aggregateFieldAliasName", "alias")
		function := im.Translate(functions, "aggregate", im.Need(field, "aggregateFunction"))
		im.Rollup(rows, in, alias, function, im.Need(field, "aggregationFieldName", "sourceFieldName"), share)
		keepItem(v, "aggregateFields", alias, field)
	}
	return rows
}
