package sparksql

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// table is one source of a SELECT.
type table struct {
	alias   string
	columns []column
	// virtual are the columns of a scan that * leaves out.
	virtual []column
	// place is SQL for a row's placeColumn, if the rows have an order.
	place string
}

type column struct {
	name string
	value
}

func tableOf(q Query, alias string) table {
	t := table{alias: alias}
	for _, f := range q.Fields {
		t.columns = append(t.columns, column{f.Name, value{sql: Ident(f.Name), t: f.Type, exact: true}})
	}
	if q.placed {
		t.place = placeColumn
	}
	return t
}

func (t table) qualified(c column) value {
	if t.alias != "" {
		c.sql = Ident(t.alias) + "." + c.sql
	}
	return c.value
}

func find(columns []column, name string) (column, bool) {
	for _, c := range slices.Backward(columns) {
		if lake.SameName(c.name, name) {
			return c, true
		}
	}
	return column{}, false
}

func (s *selection) from(sources []source) (sql string) {
	for _, from := range sources {
		if s.user && from.alias == "" {
			from.alias = from.table
		}
		t, name := s.source(from)
		s.tables = append(s.tables, t)
		join := from.join
		filters := join == "SEMI JOIN" || join == "ANTI JOIN"
		if filters {
			join = "LEFT " + join
		}
		if sql += " " + join + " " + name + as(from.alias) + s.clause(" ON ", from.on); filters {
			s.tables = s.tables[:len(s.tables)-1]
		}
	}
	return sql
}

func (s *selection) source(from source) (t table, sql string) {
	if from.scan != nil && !s.user {
		return s.scan(from.scan)
	}
	if from.query != nil {
		q := s.query(from.query, s.named)
		return tableOf(q, from.alias), "(" + q.SQL + ")"
	}
	q, ok := s.named[strings.ToLower(from.table)]
	if !ok {
		if q, ok = s.Translator.tables[strings.ToLower(from.table)]; !ok {
			s.refuse("a query on the unknown table %q", from.table)
		}
	}
	return tableOf(q, from.alias), q.SQL
}

var unglob = strings.NewReplacer("[[]", "[", "[*]", "*", "[?]", "?")

// scan translates the read_parquet of sqltext.Scan.
func (s *selection) scan(n *node) (t table, sql string) {
	var paths []string
	for _, pattern := range n.args[0].args {
		paths = append(paths, unglob.Replace(pattern.text))
	}
	if len(paths) == 0 || s.files[paths[0]] == nil {
		return t, s.refuse("a scan of files that are not an object's").sql
	}
	held := s.files[paths[0]]
	t = tableOf(Query{Fields: held}, "")
	if option := n.args[len(n.args)-1]; option.calls("=") && option.args[1].calls("STRUCT") {
		t.columns = s.renamed(option.args[1], t.columns)
	}
	sql = s.storage.Table(paths, held)

	index := value{sql: "0L", t: integer, exact: true}
	if len(paths) > 1 {
		index.sql = fileIndex(paths)
	}
	position := value{sql: Metadata + ".row_index", t: integer, exact: true}
	t.virtual, t.place = []column{{"file_index", index}, {"file_row_number", position}}, "array("+index.sql+", "+position.sql+")"
	return t, sql
}

// renamed applies the schema option of a scan, in which a field that the files lack is null.
func (s *selection) renamed(schema *node, held []column) (columns []column) {
	for i, name := range schema.names {
		alias, typeName := schema.args[i].args[0].text, schema.args[i].args[1].text
		c, ok := find(held, name)
		if !ok {
			c.value = s.cast(value{sql: "NULL", null: true}, newParser(typeName).typ(), "CAST")
		}
		columns = append(columns, column{alias, c.value})
	}
	return columns
}

// fileIndex returns SQL for the place, from 0, of a row's file among paths.
func fileIndex(paths []string) string {
	names, name := make([]string, len(paths)), Metadata+".file_name"
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	if slices.ContainsFunc(names, func(name string) bool { return !lake.IsFileName(name) }) { // another tool's, which may repeat
		names, name = paths, "regexp_replace(url_decode(replace("+Metadata+".file_path, '+', '%2B')), '^file:/+', '/')"
	}
	return fmt.Sprintf("(coalesce(nullif(array_position(array(%s), %s), 0), raise_error('Spark read a file under another name: ' || %[2]s)) - 1)",
		sqltext.Each(names, ", ", String), name)
}

// name resolves a column, a lambda's parameter or an item's alias, and then any members of it.
func (s *selection) name(path []string) value {
	v, rest := s.resolve(path)
	for _, name := range rest {
		v = s.member(v, name)
	}
	return v
}

func (s *selection) resolve(path []string) (v value, rest []string) {
	for _, t := range s.tables {
		if len(path) > 1 && lake.SameName(t.alias, path[0]) {
			if c, ok := find(t.columns, path[1]); ok {
				return t.qualified(c), path[2:]
			}
		}
	}
	if c, ok := find(s.lambdas, path[0]); ok {
		return c.value, path[1:]
	}
	for _, t := range s.tables {
		for _, columns := range [][]column{t.columns, t.virtual} {
			if c, ok := find(columns, path[0]); ok {
				return c.value, path[1:]
			}
		}
	}
	if at := slices.IndexFunc(s.aliases, func(i item) bool { return lake.SameName(i.alias, path[0]) }); at >= 0 {
		defer func(all []item) { s.aliases = all }(s.aliases)
		n := s.aliases[at].value
		s.aliases = nil
		return s.value(n), path[1:]
	}
	return s.refuse("a query on the unknown column %q", strings.Join(path, ".")), nil
}

func (s *selection) member(v value, name string) value {
	f, err := lake.Fields(v.t.Fields).Find(name)
	if err != nil {
		return s.refuse("a query on the unknown member %q", name)
	}
	return value{sql: v.operand() + "." + Ident(f.Name), t: f.Type, exact: v.exact}
}

// marked translates the test by which a scan applies a deletion vector.
func marked(s *selection, args []value) value {
	vector, err := sqltext.ParseVector(args[0].text)
	s.keep(err)
	positions, err := s.storage.Positions(vector)
	s.keep(err)
	return value{sql: args[1].sql + " IN (" + positions + ")", t: boolean, loose: comparing}
}
