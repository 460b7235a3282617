package dpe

import (
	"cmp"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

func (im *importer) writeback(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	target, records := im.object(v, "targetObjectName", "storageType"), isRecords(v.Get("storageType").String())
	operation := v.TakeText("operationType")
	if operation == "" {
		im.Assume("a writeback with no operation replaces the rows of its target")
		operation = "Overwrite"
	} else if isDataset(v) && draft.Choose(operation, "Overwrite") != "" {
		v.SetText("operationType", operation) // an export would leave it out
	}
	mode := im.Translate(modes, "operation", operation)
	mapping := tree.Object()
	var key []string
	for _, field := range v.Take("fields").All() {
		from, to := im.Need(field, "sourceFieldName"), im.Need(field, "targetFieldName")
		var t expr.Type
		if field.Take("runtimeParameter").True() {
			im.Assume("a runtime parameter is the variable that the mapping's source names")
			from, t = "$"+from, im.scope(in).Variable(from)
		} else if t = in.Type(from); field.Get("relationshipName").String() != "" {
			in, from, to = im.lookup(n, in, field, from, to)
			t = in.Type(from)
		}
		if mapping.Get(to) != nil {
			im.Fail("it writes %s twice", to)
		}
		if draft.Choose(field.Get("fieldType").String(), "PrimaryKey") != "" {
			key = append(key, to)
		}
		mapping.SetText(to, from)
		target.Write(to, t)
		keepItem(v, "fields", to, field.Omit(mappingDefaults))
	}
	if mapping.Len() == 0 {
		im.Fail("it has no fields")
	}
	settings := tree.Object("object", target.Name, "mode", mode)
	match := v.TakeText("externalIdFieldName")
	switch {
	case records:
		key = []string{"Id"}
	case key == nil && mode == "insert":
		settings.SetText("mode", "append")
	case key == nil && mode != "overwrite" && mapping.Len() > 0:
		key = []string{cmp.Or(match, mapping.Keys[0])}
		im.Assume("no field of " + target.Name + " is marked as its key, so a stub of it takes " + key[0])
	}
	if key != nil {
		target.Definition.Key = key
	}
	if records && (mode == "insert" || mode == "upsert") {
		im.Assume("a row with no Id is inserted and given a new one; so is a row whose Id is not stored, which the org would refuse")
		settings.Set("key", tree.Texts(key...)).SetTrue("generate_ids", true)
	}
	if match != "" && !lake.SameNames([]string{match}, key) {
		settings.Set("match", tree.Texts(match))
	} else {
		v.SetText("externalIdFieldName", match)
	}
	if mode == "delete" && mapping.Len() > 0 { // a row is deleted once, however often it is named
		settings.Set("winner", tree.Texts(mapping.Items[0].Text))
	}
	target.Replaced = target.Replaced || mode == "overwrite"
	im.Assume("every source is read before any write; a mapped null clears a field, a number is rounded to its field's places, and a null or repeated key fails the whole run")
	target.Grows = mode == "overwrite" && isDataset(v)
	settings.SetTrue("fit", true).SetTrue("add_fields", target.Grows).Set("sequence", v.Take("writebackSequence")).Set("fields", mapping)
	v.Omit(writebackDefaults)
	return im.Add(n, "output", settings, in)
}

func isDataset(writeback *tree.Value) bool {
	return space(writeback.Get("storageType").String()) != ""
}

// lookup adds the nodes that find the Id of the parent whose field has a mapping's value.
// It returns their rows, the field with that Id, and the target's field for it.
func (im *importer) lookup(n *draft.Node, in *draft.Rows, field *tree.Value, from, parentField string) (_ *draft.Rows, id, to string) {
	im.Assume("a mapping through a relationship becomes a lookup of the parent's Id, among the parents stored before the run; with no such parent it is null")
	relationship, parent := field.TakeText("relationshipName"), im.Need(field, "parentName")
	to = relationship + "Id"
	if length := len(relationship) - len("__r"); length > 0 && relationship[length:] == "__r" {
		to = relationship[:length] + "__c"
	}
	name := draft.APIName(n.Name + "_" + relationship)
	id = name + "_Id"
	add := func(list, name string, v *tree.Value) *entry {
		e := &entry{list: list, name: im.Unique(name, "_"), Value: v, helper: true}
		im.entries[strings.ToLower(e.name)] = e
		return e
	}
	fields := tree.List(tree.Object("name", "Id", "alias", id, "dataType", "Text"), tree.Object("name", parentField, "alias", name+"_Key", "dataType", dataType(in.Type(from).Kind)))
	parents := add(datasources, name+"_Parents", tree.Object("sourceName", parent).Set("fields", fields))
	taken := tree.List(tree.Object("sourceName", parents.name, "sourceFieldName", id))
	for _, column := range in.Names() {
		taken.Add(tree.Object("sourceName", in.Node.Name, "sourceFieldName", column))
	}
	keys := tree.List(tree.Object("primarySourceFieldName", from, "secondarySourceFieldName", name+"_Key"))
	join := tree.Object("type", "Lookup", "primarySourceName", in.Node.Name, "secondarySourceName", parents.name).Set("joinKeys", keys).Set("fields", taken)
	return im.visit(add(joins, name, join).name), id, to
}
