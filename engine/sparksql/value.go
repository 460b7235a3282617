package sparksql

import (
	"regexp"
	"strconv"
	"strings"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var (
	text     = lake.Text.Type()
	integer  = lake.Integer.Type()
	float    = lake.Float.Type()
	boolean  = lake.Boolean.Type()
	date     = lake.Date.Type()
	datetime = lake.Datetime.Type()
	instant  = lake.Instant.Type()
	binary   = lake.Bytes.Type()
)

// looseness is how weakly the outermost operator of some SQL binds.
type looseness int

const (
	tight looseness = iota
	computing
	comparing
	combining
)

// value is an expression in Spark's SQL, and the type that DuckDB gives it.
type value struct {
	sql   string
	t     lake.Type
	loose looseness
	// exact is true if Spark's type is that very one, and not a narrower number.
	exact bool
	// text is the value of a literal text or integer, if known.
	text        string
	known, null bool
	// narrower is the same number, before a cast to a wider type.
	narrower *value
	// unit is set for an interval, whose amount the value is.
	unit string
}

// within returns the SQL for use beside an operator of some looseness.
func (v value) within(operator looseness) string {
	if v.loose >= operator {
		return "(" + v.sql + ")"
	}
	return v.sql
}

func (v value) operand() string { return v.within(computing) }

// item returns the type of a list's items.
func (v value) item() lake.Type {
	if v.t.Kind != lake.List {
		return lake.Type{}
	}
	return *v.t.Elem
}

func literal(content string) value {
	return value{sql: String(content), t: text, text: content, known: true}
}

// number returns the value of a literal integer.
func (v value) number() (int, bool) {
	n, err := strconv.Atoi(v.text)
	return n, v.known && err == nil
}

func joinValues(values []value) string {
	return sqltext.Each(values, ", ", func(v value) string { return v.sql })
}

// commonType returns the type that DuckDB brings values to.
func commonType(values []value) (t lake.Type) {
	for _, v := range values {
		if !v.known || v.t.Kind != lake.Integer || t.Kind != lake.Decimal {
			t, _ = formula.Common(t, v.t)
		}
	}
	return t
}

func (s *selection) values(nodes []*node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = s.value(n)
	}
	return values
}

func (s *selection) value(n *node) value {
	switch n.kind {
	case stringNode:
		return literal(n.text)
	case numberNode:
		if strings.ContainsAny(n.text, "eE") {
			return value{sql: n.text, t: float}
		} else if whole, places, ok := strings.Cut(n.text, "."); ok {
			return value{sql: n.text, t: lake.DecimalOf(len(whole+places), len(places))}
		} else if _, err := strconv.ParseInt(n.text, 10, 64); err != nil {
			return value{sql: n.text, t: lake.DecimalOf(len(n.text), 0)}
		}
		return value{sql: n.text, t: integer, text: n.text, known: true}
	case nameNode:
		if n.names != nil {
			return s.name(n.names)
		} else if n.text == "NULL" {
			return value{sql: n.text, null: true}
		}
		return value{sql: strings.ToLower(n.text), t: boolean}
	case castNode:
		v := s.value(n.args[0])
		if s.user {
			return s.userCast(v, n.typ, n.text)
		} else if n.huge && v.t.Kind == lake.Float {
			return s.wholeFloat(v)
		}
		return s.cast(v, n.typ, n.text)
	case queryNode:
		defer func(was bool) { s.placing = was }(s.placing)
		if s.placing = false; len(n.query.items) == 1 && !s.user { // a user's might name the columns of this one
			if q := s.query(n.query, s.named); len(q.Fields) == 1 {
				return value{sql: "(" + q.SQL + ")", t: q.Fields[0].Type}
			}
		}
	case callNode:
		return s.call(n)
	}
	return s.refuse("a subquery, a lambda or a * in this place")
}

// placeholder matches {0}, an argument; {0:int}, the same as Spark's INT; and {x}, the name of a lambda's parameter.
var placeholder = regexp.MustCompile(`\{(\d)(:int)?\}|\{[a-z]\}`)

// longArgument is the length past which an argument is not worth repeating.
const longArgument = 200

// fill puts args into a template of Spark's SQL, which must need no brackets round it.
// An argument that is long or random is worked out once, however often the template needs it.
func (w *writer) fill(t lake.Type, template string, args ...value) value {
	mentions, parameters := make([]int, len(args)), map[string]string{}
	lambda := strings.Index(template, " -> ")
	for _, at := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		if name := template[at[0]:at[1]]; at[2] < 0 && parameters[name] == "" {
			parameters[name] = w.fresh()
		} else if i := int(name[1] - '0'); at[2] >= 0 && i >= len(args) {
			return w.refuse("a function with %d arguments in place of %d", len(args), i+1)
		} else if at[2] >= 0 {
			if mentions[i]++; lambda >= 0 && at[0] > lambda {
				mentions[i]++
			}
		}
	}
	before, after := "", ""
	args = append([]value(nil), args...)
	for i, arg := range args {
		if mentions[i] > 1 && !arg.known && (len(arg.sql) > longArgument || strings.Contains(arg.sql, "uuid()")) {
			args[i] = value{sql: w.fresh(), t: arg.t}
			before, after = before+"transform(array("+arg.sql+"), "+args[i].sql+" -> ", after+")[0]"
		}
	}
	var sql strings.Builder
	done := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		sql.WriteString(template[done:at[0]])
		switch done = at[1]; {
		case at[2] < 0:
			sql.WriteString(parameters[template[at[0]:at[1]]])
		case at[4] >= 0:
			sql.WriteString(w.narrow(args[template[at[2]]-'0']).sql)
		case isArgument(template[:at[0]], template[at[1]:]):
			sql.WriteString(args[template[at[2]]-'0'].sql)
		default:
			sql.WriteString(args[template[at[2]]-'0'].operand())
		}
	}
	return value{sql: before + sql.String() + template[done:] + after, t: t}
}

// isArgument reports whether what stands between two pieces of a template is a whole argument.
func isArgument(before, after string) bool {
	return (strings.HasSuffix(before, "(") || strings.HasSuffix(before, ", ")) && (strings.HasPrefix(after, ")") || strings.HasPrefix(after, ","))
}

// narrow holds an integer within Spark's INT. No text or list is long enough to tell the difference.
func (w *writer) narrow(v value) value {
	const most = 1<<31 - 1
	if n, ok := v.number(); ok {
		return value{sql: strconv.Itoa(min(max(n, -most), most)), t: integer}
	}
	return w.fill(integer, "int(CASE WHEN {0} > 2147483647 THEN 2147483647 WHEN {0} < -2147483647 THEN -2147483647 ELSE {0} END)", v)
}

// let works a value out once, for the body that uses it.
func (w *writer) let(v value, body func(value) value) value {
	name := w.fresh()
	result := body(value{sql: name, t: v.t, exact: v.exact})
	return value{sql: "transform(array(" + v.sql + "), " + name + " -> " + result.sql + ")[0]", t: result.t}
}

// each returns a list with a body applied to each item.
func (w *writer) each(list value, body func(value) value) value {
	name := w.fresh()
	result := body(value{sql: name, t: list.item(), exact: list.exact})
	return value{sql: "transform(" + list.sql + ", " + name + " -> " + result.sql + ")", t: lake.ListOf(result.t)}
}

// sortable returns a value by which Spark sorts v as DuckDB does: there a null
// inside a list or a struct is the largest, and a map is the list of its entries.
func (w *writer) sortable(v value) value {
	boxed := func(part value) value {
		return w.fill(part.t, "named_struct('absent', {0} IS NULL, 'value', {1})", part, w.sortable(part))
	}
	switch v.t.Kind {
	case lake.Map:
		return w.sortable(w.entries(v))
	case lake.List:
		return w.each(v, boxed)
	case lake.Struct:
		return w.let(v, func(v value) value {
			members := sqltext.Each(v.t.Fields, ", ", func(f lake.Field) string { return boxed(value{sql: v.sql + "." + Ident(f.Name), t: f.Type}).sql })
			return value{sql: "if(" + v.sql + " IS NULL, NULL, struct(" + members + "))", t: v.t}
		})
	}
	return v
}

// equatable returns a value that is equal where v is, and that Spark can compare.
func (w *writer) equatable(v value) value {
	if v.t.Contains(lake.Map) {
		return w.sortable(v)
	}
	return v
}

func (w *writer) entries(v value) value {
	entry := lake.Type{Kind: lake.Struct, Fields: []lake.Field{{Name: "key", Type: *v.t.Key}, {Name: "value", Type: *v.t.Elem}}}
	return w.fill(lake.ListOf(entry), "map_entries({0})", v)
}
