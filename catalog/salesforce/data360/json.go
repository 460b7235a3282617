package data360

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

var (
	pathPart  = regexp.MustCompile(`[^.$\[\]*'"]+|\[\*?\]`)
	jsonTypes = map[string]expr.Kind{"integer": expr.Number, "number": expr.Number, "boolean": expr.Boolean}
)

// extractTable sets the fields of a table that the flattenJson node before it describes. A path through an array gives a row for each item.
func (s *stepper) extractTable() {
	flatten := s.entries[s.sources[0]]
	name := s.Need(s.p, "source")
	fields := flatten.p.Get("tables", name, "fields").All()
	if flatten.action != "flattenJson" || fields == nil {
		s.Fail("no flattenJson node just before it has the table %q", name)
		return
	}
	s.Assume("a JSON path through an array gives a row for each item, and a row of nulls for an empty one; text that is not JSON gives nulls")
	schema, source := flatten.p.Get("jsonSchemaDetails", "schema"), s.Need(flatten.p.Copy(), "sourceField")
	if parsed, err := tree.ParseJSON([]byte(schema.String())); err == nil {
		schema = parsed
	}
	s.rows.Type(source).Expect(expr.Text)
	items := tree.Object() // the field that holds each array's item, by the way to it
	for _, field := range fields {
		name, holder, path, shape := s.Need(field.Copy(), "name"), source, "$", schema
		enter := func() {
			if items.Get(holder+path) == nil {
				item := fmt.Sprintf("%s item %d", source, items.Len()+1)
				items.SetText(holder+path, item)
				s.set(item, expr.Value{Node: expr.Fill("json_items(get_json_object(a, b))", expr.Field(holder), expr.TextOf(path))})
				s.add("explode", tree.Object("field", item).SetTrue("keep_empty", true))
			}
			holder, path, shape = items.Get(holder+path).Text, "$", shape.Get("items")
		}
		for _, part := range pathPart.FindAllString(cmp.Or(field.Get("attributePath").String(), name), -1) {
			index := tree.Text(part).Int(-1)
			if index >= 0 {
				path, shape = path+"["+part+"]", shape.Get("items")
				continue
			}
			if part[0] == '[' || jsonType(shape) == "array" {
				enter()
			}
			if part[0] != '[' {
				path, shape = path+"."+part, shape.Get("properties", part)
			}
		}
		text := expr.Field(holder) // an item that is no object is its own text
		if path != "$" {
			text = expr.Call("get_json_object", text, expr.TextOf(path))
		}
		s.set(name, s.scope().Convert(expr.Value{Node: text, Type: expr.Text.Type()}, cmp.Or(jsonTypes[jsonType(shape)], expr.Text)))
	}
	if spare := tree.List(items.Items...); spare.Len() > 0 {
		s.add("drop", spare)
		s.rows.Drop(spare.Strings()...)
	}
}

// jsonType returns the type that a JSON Schema gives, other than null.
func jsonType(shape *tree.Value) string {
	return strings.ReplaceAll(strings.Join(shape.Get("type").Strings(), ""), "null", "")
}
