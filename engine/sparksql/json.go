package sparksql

import (
	"fmt"
	"regexp"

	"tarn/lake"
)

// Spark's get_json_object respells what it finds, so that 1.50 becomes 1.5.
// These cut the text itself instead, and ask Spark only whether it is JSON and what a string means.

// validJSON returns text if it is one JSON value, and otherwise null. Spark ignores what follows a value, hence the last item.
func (w *writer) validJSON(v value) value {
	return w.fill(text, `CASE WHEN try_variant_get(try_parse_json(concat('[', {0}, ',"`+lake.HiddenPrefix+`"]')), '$[1]', 'string') = '`+lake.HiddenPrefix+`' THEN {0} END`, v)
}

const jsonSpace = `' \t\r\n'`

// jsonParts returns the text of an array's items, or of an object's keys and
// values in turn, if the value starts with that bracket.
func (w *writer) jsonParts(json value, bracket string) value {
	const tokens = `regexp_extract_all({0}, '(?s)"(?:[^"\\\\]++|\\\\.)*+"|[^"\\[\\]\\x7B\\x7D,:]++|.', 0)`
	const ends = `{a}.depth = 1 AND {t} IN (',', ':', ']', '}')`
	return w.let(json, func(json value) value {
		return w.fill(lake.ListOf(text), "CASE WHEN startswith(btrim({0}, "+jsonSpace+"), '"+bracket+"') THEN aggregate("+tokens+", "+
			"named_struct('depth', 0, 'part', '', 'parts', CAST(array() AS ARRAY<STRING>)), ({a}, {t}) -> named_struct("+
			"'depth', {a}.depth + CASE WHEN {t} IN ('[', '{') THEN 1 WHEN {t} IN (']', '}') THEN -1 ELSE 0 END, "+
			"'part', if({a}.depth = 0 OR "+ends+", '', concat({a}.part, {t})), "+
			"'parts', if("+ends+", array_append({a}.parts, btrim({a}.part, "+jsonSpace+")), {a}.parts)), {a} -> array_remove({a}.parts, '')) END", json)
	})
}

// jsonContent returns a string's content, null for null, and any other value as it is written.
func (w *writer) jsonContent(json value) value {
	return w.let(w.fill(text, "btrim({0}, "+jsonSpace+")", json), func(json value) value {
		return w.fill(text, `CASE WHEN startswith({0}, '"') THEN variant_get(parse_json({0}), '$', 'string') WHEN {0} <> 'null' THEN {0} END`, json)
	})
}

var jsonStep = regexp.MustCompile(`\."([^"]*)"|\['([^']*)'\]|\.([^.\[]+)|\[(\d+)\]`)

func jsonText(s *selection, args []value) value {
	v := s.validJSON(args[0])
	for _, step := range jsonStep.FindAllStringSubmatch(args[1].text, -1) {
		if step[4] != "" {
			v = s.fill(text, "get({0}, {1:int})", s.jsonParts(v, "["), value{sql: step[4], t: integer, text: step[4], known: true})
			continue
		}
		v = s.let(s.jsonParts(v, "{"), func(parts value) value {
			item, at := s.fresh(), s.fresh()
			key := s.jsonContent(value{sql: fmt.Sprintf("get(%s, %s - 1)", parts.sql, at), t: text})
			return value{sql: fmt.Sprintf("get(filter(%s, (%s, %s) -> %[3]s %% 2 = 1 AND %s = %s), 0)", parts.sql, item, at, key.sql, String(step[1]+step[2]+step[3])), t: text}
		})
	}
	return s.jsonContent(v)
}

func jsonItems(s *selection, args []value) value {
	return s.each(s.jsonParts(s.validJSON(args[0]), "["), s.jsonContent)
}

// toJSON translates to_json, which tarn uses to quote text and to find a float's digits.
func toJSON(s *selection, args []value) value {
	if args[0].t.Kind == lake.Float {
		return s.floatText(args[0])
	}
	return s.fill(text, `CASE WHEN {0} IS NOT NULL THEN regexp_extract(to_json(array({0})), '(?s)^.(.*).\\z') END`, args...)
}
