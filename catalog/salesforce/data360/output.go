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

func (im *importer) output(e *entry, n *draft.Node, in *draft.Rows) *draft.Rows {
	picks := draft.Picks(e.p.Get("fields").Strings()...)
	for _, m := range e.p.Take("fieldsMappings", "fieldsMapping").All() {
		picks = append(picks, draft.Pick{Field: im.Need(m, "sourceField"), As: im.Need(m, "targetField")})
	}
	var target *draft.Origin
	mode := "overwrite"
	switch e.action {
	case "save":
		im.Assume("saving a dataset replaces its rows; its security predicate is not applied")
		target = im.Named(draft.Datasets, im.Need(e.p.Child("dataset"), "name"))
	case "outputD360":
		word := cmp.Or(e.p.Get("writeMode").String(), "OVERWRITE")
		if draft.Choose(word, "MERGE_UPSERT_DELETE") != "" {
			e.block("an output that merges and deletes by marks in the rows")
			return nil
		} else if picks == nil {
			im.Fail("it has no fieldsMappings")
			return in
		}
		name := im.Need(e.p, "name")
		target, mode = im.Named("", name), im.Translate(modes, "write mode", word)
		im.declare(target, declaration(im.definition, name), picks)
	default:
		target = im.Named(external, cmp.Or(e.p.TakeText("objectName", "name"), e.id))
		im.Assume("nothing is sent out of the workspace: the rows that would be go to " + target.Name)
	}
	settings, fields := tree.Object("object", target.Name, "mode", mode), tree.Object()
	for _, p := range picks {
		if fields.Get(p.As) != nil {
			im.Fail("it writes %s twice", p.As)
		}
		fields.SetText(p.As, p.Field)
		target.Write(p.As, in.Type(p.Field))
	}
	if picks == nil {
		for _, c := range in.Columns {
			target.Write(c.Name, c.Type)
		}
	}
	target.Written, target.Replaced = true, target.Replaced || mode == "overwrite"
	if mode == "upsert" || mode == "delete" {
		settings.SetFilled("key", tree.Texts(im.key(target, picks)...)).Set("winner", im.winner(e, target, picks, in))
	} else if target.Definition.Key != nil {
		im.Assume("the key of " + target.Name + " must be unique and not null, though Data 360 lets it repeat when it replaces or appends")
	}
	im.Assume("every source is read before any write, and a value is fitted to its field: a number is rounded to its places")
	target.Grows = e.action != "outputD360"
	settings.SetTrue("fit", true).SetTrue("add_fields", target.Grows).SetFilled("fields", fields)
	if turn := e.p.Get("priority").Int(-1); turn >= 0 {
		settings.Set("sequence", tree.Int(turn))
	}
	return im.Add(n, "output", settings, in)
}

// key returns the key that the definition declares. If there is none, it chooses one for a stub.
func (im *importer) key(target *draft.Origin, picks []draft.Pick) []string {
	if target.Declared && target.Definition.Key != nil {
		return target.Definition.Key
	}
	im.Assume("the definition does not give the key of " + target.Name + ", so a stub of it takes " + picks[0].As)
	target.Definition.Key = []string{picks[0].As}
	return nil
}

// winner returns the order of rows that share a key, which a merge never refuses.
func (im *importer) winner(e *entry, target *draft.Origin, picks []draft.Pick, in *draft.Rows) *tree.Value {
	terms := e.p.Get("dedupOrder")
	for _, term := range terms.All() { // it may name the target's field
		name := term.Get("fieldName").String()
		if i := slices.IndexFunc(picks, func(p draft.Pick) bool { return lake.SameName(p.As, name) }); i >= 0 && !in.Has(name) {
			term.SetText("fieldName", picks[i].Field)
		}
	}
	if terms.Len() > 0 {
		im.Assume("of rows that share a key, the first by dedupOrder is written")
		return im.order(terms, in)
	}
	if slices.ContainsFunc(picks, func(p draft.Pick) bool { return lake.SameName(p.As, target.Definition.RecordModified) }) {
		return nil // the newest wins
	}
	im.Assume("with no dedupOrder, of rows that share a key the first by the other fields is written")
	return tree.Texts(picks[0].Field)
}

// declare gives an object the definition that the file declares for it, if it does.
func (im *importer) declare(target *draft.Origin, object *tree.Value, picks []draft.Pick) {
	if object == nil || target.Declared {
		return
	}
	spell := func(name string) string { // the API adds the suffix
		if name != "" && !strings.HasSuffix(name, "__c") && !slices.ContainsFunc(picks, func(p draft.Pick) bool { return lake.SameName(p.As, name) }) {
			return name + "__c"
		}
		return name
	}
	d := lake.Definition{
		Label: object.Get("label").String(), Description: object.Get("description").String(),
		EventTime: spell(object.Get("eventDateTimeFieldName").String()), RecordModified: spell(object.Get("recordModifiedFieldName").String()),
	}
	d.Category, _ = lake.ParseCategory(object.Get("category").String()) // any other, such as Related, is Other
	for _, field := range object.Get("fields").All() {
		field = field.Copy()
		name := spell(im.Need(field, "name"))
		t := expr.TypeNamed(im.Translate(types, "type of field", cmp.Or(field.TakeText("type", "dataType"), "Text")))
		if d.Fields = append(d.Fields, lake.Field{Name: name, Label: field.Get("label").String(), Type: t.Stored()}); field.Get("isPrimaryKey").True() {
			d.Key = append(d.Key, name)
		}
	}
	target.Definition, target.Declared = d, true
}
