package formula

import (
	"fmt"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// AsText returns any value as the text that tarn shows for it, except that
// bytes are read as UTF-8.
func AsText(e Expr) Expr {
	text := lake.Text.Type()
	sql := sqltext.Cast(e.SQL, text)
	switch t := e.Type; {
	case t.Kind == lake.Text || t.Kind == lake.Null:
		return Widen(e, text)
	case t.Kind == lake.Decimal && t.Precision == t.Scale: // DuckDB leaves out the zero of 0.5
		sql = "replace(" + sql + ", '.', '0.')"
	case t.Kind == lake.Float:
		sql = "tarn_float_text(" + shortest(e.SQL) + ")"
	case t.Kind == lake.Instant:
		sql = "(replace(" + e.SQL + "::TIMESTAMP::VARCHAR, ' ', 'T') || 'Z')"
	case t.Kind == lake.Bytes:
		sql = "decode(" + e.SQL + ")"
	case t.Nested():
		sql = nestedJSON(e)
	}
	return Expr{SQL: sql, Type: text}
}

// shortest returns the fewest digits that read back as a float. DuckDB's cast to text is wrong for 2^81, 2^91 and 2^807.
func shortest(float string) string { return "to_json(" + float + ")::VARCHAR" }

// Shown is AsText, with bytes in hexadecimal.
func Shown(e Expr) string {
	if e.Type.Kind == lake.Bytes {
		return "('0x' || lower(hex(" + e.SQL + ")))"
	}
	return AsText(e).SQL
}

// nestedJSON spells a list, struct or map. DuckDB's to_json would pass decimals through a float.
func nestedJSON(e Expr) string {
	const item = "__tarn_json"
	joined := func(open, items, each, end string) string {
		return fmt.Sprintf("('%s' || list_aggregate(list_transform(%s, lambda %s: ',' || %s) || [''], 'string_agg', '')[2:] || '%s')", open, items, item, each, end)
	}
	switch t := e.Type; t.Kind {
	case lake.List:
		return joined("[", e.SQL, itemJSON(Expr{SQL: item, Type: *t.Elem}), "]")
	case lake.Map:
		pair := quotedJSON(Expr{SQL: item + ".key", Type: *t.Key}) + " || ':' || " + itemJSON(Expr{SQL: item + ".value", Type: *t.Elem})
		return joined("{", "map_entries("+e.SQL+")", pair, "}")
	default:
		members := sqltext.Each(t.Fields, ", ", func(f lake.Field) string {
			key := lake.Cell{Text: f.Name}.JSON(lake.Text.Type())
			return sqltext.String(key+":") + " || " + itemJSON(Expr{SQL: "struct_extract(" + item + ", " + sqltext.String(f.Name) + ")", Type: f.Type})
		})
		return once(e, item, "CASE WHEN "+item+" IS NOT NULL THEN '{' || concat_ws(',', "+members+") || '}' END")
	}
}

func itemJSON(e Expr) string {
	sql := quotedJSON
	if t := e.Type; t.Numeric() || t.Nested() || t.Kind == lake.Boolean {
		sql = Shown
	}
	if e.Type.Kind == lake.Float {
		return "coalesce(CASE WHEN isfinite(" + e.SQL + ") THEN " + Shown(e) + " ELSE " + quotedJSON(e) + " END, 'null')"
	}
	return "coalesce(" + sql(e) + ", 'null')"
}

func quotedJSON(e Expr) string { return "to_json(" + Shown(e) + ")::VARCHAR" }
