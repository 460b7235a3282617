package sparksql

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// writer translates one statement. It keeps the first fault, and carries on with stand-ins.
type writer struct {
	*Translator
	// placing asks for placeColumn wherever rows have an order.
	placing bool
	// relation names the query of the outermost WITH that is being translated.
	relation string
	// user is true inside the query of an sql node.
	user  bool
	names int
	err   error
}

func (w *writer) refuse(format string, args ...any) value {
	w.keep(&Refusal{What: fmt.Sprintf(format, args...), Relation: w.relation})
	return value{sql: "NULL"}
}

func (w *writer) keep(err error) {
	if w.err == nil {
		w.err = err
	}
}

// fresh returns a name that no field can have.
func (w *writer) fresh() string {
	w.names++
	return lake.HiddenPrefix + strconv.Itoa(w.names)
}

// commons are the queries that WITH has named so far, by name in small letters.
type commons map[string]Query

func (w *writer) query(q *query, named commons) Query {
	var with []string
	if q.with != nil {
		named = maps.Collect(maps.All(named))
	}
	for _, c := range q.with {
		outer := w.relation
		w.relation = cmp.Or(outer, c.name)
		with = append(with, w.common(c, q.recursive, named))
		w.relation = outer
	}
	var result Query
	if q.operator != "" {
		result = w.combination(q, named)
	} else {
		result = w.selection(q, named)
	}
	if q.recursive {
		result.SQL = "WITH RECURSIVE " + strings.Join(with, ", ") + " " + result.SQL
	} else if with != nil {
		result.SQL = "WITH " + strings.Join(with, ", ") + "\n" + result.SQL
	}
	return result
}

// common adds a query of a WITH to named, and returns its part of the clause.
func (w *writer) common(c common, recursive bool, named commons) string {
	name := strings.ToLower(c.name)
	if !recursive {
		q := w.query(c.query, named)
		if c.columns != nil {
			w.refuseUser("naming the columns of a WITH")
		}
		named[name] = Query{SQL: Ident(c.name), Fields: q.Fields, placed: q.placed}
		return Ident(c.name) + " AS (\n  " + q.SQL + "\n)"
	}
	if len(c.query.parts) != 2 || c.query.operator != "UNION ALL" || c.query.with != nil {
		return w.refuse("this recursive query").sql
	}
	defer func(was bool) { w.placing = was }(w.placing)
	w.placing = false
	start := w.query(c.query.parts[0], named)
	fields := slices.Clone(start.Fields)
	for i := range min(len(fields), len(c.columns)) {
		fields[i].Name = c.columns[i]
	}
	named[name] = Query{SQL: Ident(c.name), Fields: fields}
	// Spark wants both parts to agree even on whether a list may hold a null.
	first, err := start.As(fields, AnyOrder)
	w.keep(err)
	step := w.query(c.query.parts[1], named)
	if w.user && !slices.EqualFunc(fields, step.Fields, func(a, b lake.Field) bool { return a.Type.Equal(b.Type) }) {
		w.refuseUser("a recursive query whose parts differ in type")
	}
	rest, err := step.As(fields, AnyOrder)
	w.keep(err)
	return Ident(c.name) + " AS (" + first + " UNION ALL " + rest + ")"
}

func (w *writer) combination(q *query, named commons) Query {
	parts := make([]Query, len(q.parts))
	result := Query{placed: w.placing && q.operator == "UNION ALL"}
	for i, part := range q.parts {
		parts[i] = w.query(part, named)
		result.placed = result.placed && parts[i].placed
	}
	result.Fields = slices.Clone(parts[0].Fields)
	for _, part := range parts {
		for i := 0; w.user && i < min(len(part.Fields), len(result.Fields)); i++ {
			result.Fields[i].Type = w.shared(result.Fields[i].Type, part.Fields[i].Type)
		}
	}
	sql := make([]string, len(parts))
	for i, part := range parts {
		if w.user {
			var err error
			part.SQL, err = part.As(result.Fields, AnyOrder)
			w.keep(err)
		}
		// Spark cannot compare maps. EXCEPT is only ever counted, so its rows need not be turned back.
		maps := !w.user && q.operator == "EXCEPT ALL" && slices.ContainsFunc(part.Fields, func(f lake.Field) bool { return f.Type.Contains(lake.Map) })
		items := sqltext.Each(part.Fields, ", ", func(f lake.Field) string {
			if maps {
				return w.equatable(value{sql: Ident(f.Name), t: f.Type}).sql + " AS " + Ident(f.Name)
			}
			return Ident(f.Name)
		})
		if result.placed {
			items += fmt.Sprintf(", array_prepend(%[1]s, %[2]dL) AS %[1]s", placeColumn, i)
		}
		if sql[i] = "(" + part.SQL + ")"; part.placed || maps {
			sql[i] = "SELECT " + items + " FROM " + sql[i]
		}
	}
	result.SQL = strings.Join(sql, "\n  "+q.operator+" ")
	return result
}

// selection is one SELECT being translated.
type selection struct {
	*writer
	named  commons
	tables []table
	// aliases are the items, for clauses that may name them.
	aliases []item
	groups  []string
	// lambdas are the parameters in reach, innermost last.
	lambdas []column
	// hoisted are window functions to work out in a query below this one, if hoisting.
	hoisted  []string
	hoisting bool
	// lists are those that the items unnest, side by side, as the rows of the view called exploded.
	lists    []string
	exploded string
}

func (w *writer) selection(q *query, named commons) Query {
	s := &selection{writer: w, named: named, aliases: q.items}
	placing, user := w.placing, w.user
	numbers := slices.ContainsFunc(q.items, func(i item) bool { return i.value.numbersRows() })
	w.placing, w.user = (placing || numbers) && !q.sqlNode, user || q.sqlNode
	from := s.from(q.from)
	w.placing, w.user = placing, user
	where := s.clause(" WHERE ", q.where)
	groups := s.groupBy(q) + s.clause(" HAVING ", q.having)
	if s.hoisting = true; q.qualify != nil {
		if where != "" || q.grouped {
			s.refuse("QUALIFY after WHERE or GROUP BY")
		}
		where = s.clause(" WHERE ", q.qualify)
	}
	s.hoisting = false

	var result Query
	items := s.items(q, &result)
	if s.hoisted != nil {
		if len(s.tables) != 1 || q.from[0].scan != nil {
			s.refuse("an ordered aggregate or QUALIFY over a join")
			return result
		}
		from = " FROM (SELECT *, " + strings.Join(s.hoisted, ", ") + from + ")" + as(s.tables[0].alias)
	}
	if s.lists != nil {
		from += fmt.Sprintf(" LATERAL VIEW posexplode(%s) %s AS %[2]s_at, %[2]s_item", s.lists[0], s.exploded)
	}
	if place := s.place(q); place != "" {
		items, result.placed = items+", "+place+" AS "+placeColumn, true
	}
	if q.distinct {
		items = "DISTINCT " + items
	}
	result.SQL = "SELECT " + items + from + where + groups
	s.sort(q, &result)
	return result
}

func as(alias string) string {
	if alias == "" {
		return ""
	}
	return " AS " + Ident(alias)
}

func (s *selection) clause(keyword string, n *node) string {
	if n == nil {
		return ""
	}
	return keyword + s.value(n).sql
}

func (s *selection) groupBy(q *query) string {
	groups := q.groups
	for _, i := range q.items {
		if q.grouped && q.groups == nil && !i.value.holds(isAggregate) && i.value.holds(func(n *node) bool { return n.kind == nameNode && n.names != nil }) {
			groups = append(groups, i.value)
		}
	}
	for _, n := range groups {
		if at, err := strconv.Atoi(n.text); n.kind == numberNode && err == nil && at >= 1 && at <= len(q.items) {
			n = q.items[at-1].value
		}
		s.groups = append(s.groups, s.value(n).sql)
	}
	switch {
	case s.groups != nil:
		return " GROUP BY " + strings.Join(s.groups, ", ")
	case q.grouped && q.having == nil:
		return " HAVING true" // one row, even if no item is an aggregate
	}
	return ""
}

// items returns the select list, and gives result its fields.
func (s *selection) items(q *query, result *Query) string {
	var items []string
	for _, i := range q.items {
		if i.value.kind == starNode {
			items = append(items, s.star(i.value, result))
			continue
		}
		v, name := s.value(i.value), i.alias
		if path := i.value.names; name == "" && i.value.kind == nameNode && path != nil {
			name = path[len(path)-1]
		}
		if name == "" || result.Fields.Index(name) >= 0 {
			name = s.fresh()
		}
		if v = s.exactly(v); v.sql != Ident(name) && !strings.HasSuffix(v.sql, "`."+Ident(name)) || i.value.kind != nameNode {
			v.sql += as(name)
		}
		items, result.Fields = append(items, v.sql), append(result.Fields, lake.Field{Name: name, Type: v.t})
	}
	return strings.Join(items, ", ")
}

func (s *selection) star(n *node, result *Query) string {
	var items []string
	for _, t := range s.tables {
		if n.names != nil && !lake.SameName(n.names[0], t.alias) {
			continue
		}
		for _, c := range t.columns {
			items, result.Fields = append(items, t.qualified(c).sql), append(result.Fields, lake.Field{Name: c.name, Type: c.t})
		}
	}
	if len(s.tables) == 1 && !s.placing && !s.user && s.tables[0].place == "" && s.hoisted == nil && n.names == nil {
		return "*"
	}
	return strings.Join(items, ", ")
}

// place returns the value of placeColumn, if it is wanted and the rows keep the order that they came in.
func (s *selection) place(q *query) string {
	switch {
	case !s.placing || q.grouped || q.order != nil || len(q.from) > 1 || slices.ContainsFunc(q.items, item.counts):
		return ""
	case len(q.from) == 0:
		return "array(0L)"
	case s.tables[0].place != "" && s.lists != nil:
		return "array_append(" + s.tables[0].place + ", CAST(" + s.exploded + "_at AS BIGINT))"
	}
	return s.tables[0].place
}

// counts reports whether an item makes one row of many, even without GROUP BY.
func (i item) counts() bool { return i.value.holds(isAggregate) }

// sort adds ORDER BY and LIMIT, whose terms name the query's own columns if they can.
func (s *selection) sort(q *query, result *Query) {
	s.lambdas = tableOf(Query{Fields: result.Fields}, "").columns
	for i, t := range q.order {
		at, err := strconv.Atoi(t.value.text)
		if t.value.kind == numberNode && err == nil && at >= 1 && at <= len(result.Fields) {
			q.order[i].value = &node{kind: nameNode, names: []string{result.Fields[at-1].Name}}
		} else if s.user && t.value.kind != nameNode { // the engines would look for its names in different places
			s.refuseUser("ORDER BY a formula")
		}
	}
	terms := s.terms(q.order)
	if result.sorted = terms != ""; result.sorted {
		result.SQL += " ORDER BY " + terms
	}
	if q.limit != nil {
		result.SQL += " LIMIT " + s.narrow(s.value(q.limit)).sql
	}
	if result.sorted && s.placing {
		result.SQL = fmt.Sprintf("SELECT *, array(CAST(row_number() OVER (ORDER BY %s) AS BIGINT)) AS %s FROM (%s)", terms, placeColumn, result.SQL)
		result.placed, result.sorted = true, false
	}
}

func (s *selection) terms(order []term) string {
	return sqltext.Each(order, ", ", func(t term) string { return s.sortable(s.value(t.value)).sql + t.direction })
}

// unnest returns the item of a list in each of the rows that it multiplies a row into.
// tarn unnests several lists together only if they are of one length.
func (s *selection) unnest(list value) value {
	if s.lists == nil {
		s.exploded = s.fresh()
	}
	if s.lists = append(s.lists, list.sql); len(s.lists) == 1 {
		return value{sql: s.exploded + "_item", t: list.item()}
	}
	return value{sql: "get(" + list.sql + ", " + s.exploded + "_at)", t: list.item()}
}
