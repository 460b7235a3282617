package dpe

import (
	"cmp"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// objectName returns Salesforce's name for an object, and makes the kept type agree with its data space.
func (ex *exporter) objectName(n *draft.Node, key, typeKey string) string {
	name, isDataset := ex.TheirName(n.Settings.TakeText("object"), n.Kept.TakeText(key), draft.Datasets)
	if isDataset {
		n.Kept.SetText(typeKey, "Analytics")
	} else if space(n.Kept.Get(typeKey).String()) != "" {
		n.Kept.Take(typeKey)
	}
	return name
}

// alias returns a new field's name, if Salesforce would take it.
func (ex *exporter) alias(name string) string {
	if !draft.IsAPIName(name) {
		ex.Refuse("the field name \"" + name + "\"; use letters, digits and underscores")
	}
	return name
}

func (ex *exporter) source(n *draft.Node) {
	s, v, whole := n.Settings, tree.Object(), &draft.Node{Settings: n.Settings.Clone()}
	var stored lake.Fields
	if !s.Take("empty_as_null").True() {
		ex.Assume("in the org, empty text in a source is null")
	}
	if s.Get("object") != nil {
		stored = ex.stored(s.Get("object").String())
		v.SetText("sourceName", ex.objectName(n, "sourceName", "type"))
		n.Kept.Fill(sourceDefaults)
	} else {
		if name, ok := strings.CutPrefix(s.Get("file").String(), "$"); ok {
			if s.Take("file"); ex.shadow.variables[strings.ToLower(name)] != nil { // or the definition names the file itself
				v.SetText("fileIdentifier", "{!"+name+"}")
			}
		}
		read := s.Take("read")
		read.Take("file_format")
		if separator := cmp.Or(read.Get("separator").String(), ","); delimiters.Theirs(separator) != "" {
			v.SetText("CSVDelimiter", delimiters.Theirs(separator))
			read.Take("separator")
		}
		ex.RefuseRest(read)
		n.Kept.Fill(fileDefaults).Fill(tree.Object("sourceName", ex.names[n]))
	}
	picks, fields, kind := (&draft.Rows{}).ReadPicks(s.Take("fields")), tree.List(), draft.Kinds(s.Get("types"), stored)
	declared := draft.Kinds(s.Take("types"), nil)
	if picks == nil {
		if picks, declared = draft.Picks(stored.Names()...), kind; picks == nil {
			ex.Refuse("a source of all the fields of something that is not stored; list its fields")
		}
	}
	for _, p := range picks {
		field := n.Kept.Get("fields", p.Field).Copy().Fill(sourceFieldDefaults).SetText("name", p.Field).SetText("alias", p.As).SetText("dataType", dataType(declared(p.Field)))
		if p.As != p.Field || stored != nil {
			ex.alias(p.As)
		}
		fields.Add(field)
	}
	ex.last(n, datasources, v.Set("fields", fields))
	ex.learn(whole, ex.shadow.visit(ex.names[n]))
}

func (ex *exporter) writeback(n *draft.Node, in *draft.Rows) {
	s, fields := n.Settings, tree.List()
	mapping := draft.Pairs(s.Take("fields"))
	if mapping == nil {
		mapping = draft.Picks(in.Names()...)
	}
	for _, p := range mapping {
		field := n.Kept.Get("fields", p.As).Copy().SetText("targetFieldName", p.As).SetText("sourceFieldName", p.Field)
		if name, ok := strings.CutPrefix(p.Field, "$"); ok && !in.Has(p.Field) {
			field.SetText("sourceFieldName", name).SetTrue("runtimeParameter", true)
		}
		fields.Add(field.Fill(mappingDefaults))
	}
	target := ex.objectName(n, "targetObjectName", "storageType")
	records, mode := isRecords(n.Kept.Get("storageType").String()), strings.ToLower(s.TakeText("mode"))
	if records && lake.SameNames(s.Get("key").Strings(), []string{"Id"}) {
		s.Take("key")
		mode = cmp.Or(mode, "upsert")
	}
	v := tree.Object("sourceName", in.Node.Name, "targetObjectName", target).Set("fields", fields).Set("writebackSequence", s.Take("sequence"))
	switch {
	case mode == "":
		ex.Refuse("an output with no mode; say which it is")
	case mode == "overwrite" && records:
		ex.Refuse("mode: overwrite, for an object of the org")
	case mode != "overwrite" || !isDataset(n.Kept):
		v.SetText("operationType", cmp.Or(modes.Theirs(mode), "Insert"))
	}
	if match := s.Get("match").Strings(); len(match) == 1 {
		v.SetText("externalIdFieldName", s.Take("match").Strings()[0])
	}
	if s.Take("fit", "add_fields"); records {
		s.Take("generate_ids")
	}
	if mode == "delete" {
		s.Take("winner")
	}
	s.Omit(tree.Object("missing", "keep"))
	n.Kept.Fill(writebackDefaults)
	ex.last(n, writebacks, v)
}
