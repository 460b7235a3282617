package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var sqlKind = kindOf[query]("sql", "Runs one read-only SELECT, in DuckDB's SQL, over named inputs. It can reach no file. "+
	"Its arithmetic, casts and ties are DuckDB's, not those of formulas; $Name is a variable.", `
inputs: {o: Orders, c: Customers}
query: |
  select c.Region, quantile_disc(o.Amount, 0.9) as P90
  from o join c on o.CustomerId = c.Id
  group by all`)

type query struct {
	Inputs catalog.Map[catalog.Word] `yaml:"inputs" keys:"name" pick:"node" help:"Table names and their nodes, or a list of nodes that go by their own names."`
	Query  catalog.Word              `yaml:"query" need:"true" pick:"sql" help:"The SELECT."`
}

func (s *query) inputs() (nodes catalog.Words) {
	for _, entry := range s.Inputs {
		nodes = append(nodes, entry.Value)
	}
	return nodes
}

// The functions of DuckDB whose result is not settled by their arguments.
var (
	clockFunctions  = []string{"now", "today", "current_date", "current_timestamp", "get_current_timestamp", "transaction_timestamp", "current_localtimestamp", "age"}
	randomFunctions = []string{"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"}
)

func (s *query) build(b *builder, in []*Relation) *Relation {
	if b.node.Summary = strings.Join(strings.Fields(s.Query.Text), " "); !given(s.Query) {
		return nil
	}
	text, ok := s.withVariables(b)
	if !ok {
		return nil
	}
	parsed, err := b.env.DB.ParseSelect(b.ctx, text)
	if !b.ok(s.Query.Line, err) {
		return nil
	}
	for _, table := range parsed.Tables {
		if !lake.HasName(s.Inputs.Keys(), table) {
			b.fail(s.Query.Line, "%v; a query reads only its inputs", lake.Unknown("table", table, s.Inputs.Keys()))
			return nil
		}
	}
	calls := func(names []string) bool {
		return slices.ContainsFunc(parsed.Functions, func(f string) bool { return lake.HasName(names, f) })
	}
	b.plan.Clock, b.plan.Random = b.plan.Clock || calls(clockFunctions), b.plan.Random || calls(randomFunctions)

	described, err := b.env.DB.Describe(b.ctx, s.wrap(parsed.SQL, "*", in, func(r *Relation) string { return sqltext.Empty(r.Fields) }))
	// Below a fault, the inputs' fields may be stand-ins of the wrong type.
	if err != nil && !b.node.Sound || !b.ok(s.Query.Line, err) {
		return nil
	}
	columns := make([]column, len(described))
	for i, c := range described {
		columns[i] = column{Field: c.Field, sql: sqltext.Cast(fmt.Sprintf("#%d", i+1), c.Type), origin: &Origin{Opaque: true}}
	}
	columns = b.distinct(columns, s.Query.Line, `rename one with "as"`)
	sql := s.wrap(parsed.SQL, selectList(columns), in, (*Relation).unmarked)
	return &Relation{Fields: fieldsOf(columns), SQL: sql, Inputs: in, made: columns}
}

// wrap selects from the user's query with its tables bound. They are bound in
// two rounds, so that a table may have the name of another input's node.
func (s *query) wrap(sql, items string, in []*Relation, rows func(*Relation) string) string {
	var first, second []string
	for i, entry := range s.Inputs {
		hidden := fmt.Sprintf("%s_input%d", lake.HiddenPrefix, i)
		first, second = append(first, hidden+" AS ("+rows(in[i])+")"), append(second, sqltext.Ident(entry.Key.Text)+" AS (FROM "+hidden+")")
	}
	if len(in) > 0 {
		sql = "WITH " + strings.Join(first, ", ") + " FROM (WITH " + strings.Join(second, ", ") + " FROM (" + sql + "))"
	}
	return "SELECT " + items + " FROM (" + sql + ")"
}

// sqlParts finds the pieces of SQL in which a $ means nothing, and variables.
var sqlParts = regexp.MustCompile(`(?s)[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|\$[\pL_][\pL\pN_]*`)

// ReplaceVariables returns a query with each $Name in it replaced.
func ReplaceVariables(sql string, replace func(name string) string) string {
	return sqlParts.ReplaceAllStringFunc(sql, func(part string) string {
		if part[0] != '$' || part[1] == '$' {
			return part
		}
		return replace(part[1:])
	})
}

// withVariables returns the query with each $Name replaced by its value.
func (s *query) withVariables(b *builder) (string, bool) {
	sound := true
	text := ReplaceVariables(s.Query.Text, func(name string) string {
		value, err := formula.Compile("$"+name, b.scope(&Relation{}, ""))
		if strings.Contains(value.SQL, formula.SparkCall+"(") && value.Value == nil {
			err = fmt.Errorf("on Spark an sql node cannot work out $%s; give it with --set", name)
		}
		sound = b.ok(s.Query.Line, err) && sound
		b.node.Variables = append(b.node.Variables, value.Variables...)
		return "(" + value.SQL + ")"
	})
	return text, sound
}
