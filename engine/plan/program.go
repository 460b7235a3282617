package plan

import (
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Program is the SQL for some relations. Work that several of them share is
// done once, into a temporary table, so the SQL grows with the graph and no faster.
type Program struct {
	// Setup makes those tables, in order.
	Setup []Statement

	kept map[*Relation]bool
	// sql gives a relation's own SQL, or what stands in for it.
	sql func(*Relation) string
}

// Statement is SQL that prepares a relation.
type Statement struct {
	Relation *Relation
	SQL      string
}

// longestChain bounds the relations that one statement stacks up, since
// DuckDB's planning time grows faster than their number.
const longestChain = 48

// mostCopies bounds the formulas in a field, written out in full. DuckDB moves a
// filter up by putting formulas in the place of their fields, so a dozen that
// each read the last one three times would take it hours to plan.
const mostCopies = 256

// copies counts, for each field of r that is computed, the formulas that it
// holds once written out. above has those counts for its inputs.
func (r *Relation) copies(above map[*Relation]map[string]int) (counts map[string]int, most int) {
	counts = map[string]int{}
	for _, input := range r.Inputs {
		for name, count := range above[input] {
			counts[name] = max(counts[name], count)
		}
	}
	if r.columns == nil {
		return counts, 0
	}
	read, counts := counts, map[string]int{}
	for _, c := range r.columns {
		count := read[sqltext.Ident(c.source)]
		if c.source == "" {
			count = 1
			for name, each := range read {
				count += each * strings.Count(c.sql, name)
			}
		}
		if count > 0 {
			counts[sqltext.Ident(c.Name)], most = count, max(most, count)
		}
	}
	return counts, most
}

// Compile returns the program for queries on roots, each of which is read once.
func Compile(roots ...*Relation) *Program {
	return compile(func(r *Relation) string { return r.SQL }, roots)
}

func compile(sql func(*Relation) string, roots []*Relation) *Program {
	var order []*Relation
	uses := map[*Relation]int{}
	var visit func(*Relation)
	visit = func(r *Relation) {
		if uses[r]++; uses[r] == 1 {
			for _, input := range r.Inputs {
				visit(input)
			}
			order = append(order, r)
		}
	}
	for _, root := range roots {
		visit(root)
	}

	p := &Program{kept: map[*Relation]bool{}, sql: sql}
	chain, copies := map[*Relation]int{}, map[*Relation]map[string]int{}
	for _, r := range order {
		for _, input := range r.Inputs {
			chain[r] = max(chain[r], chain[input]+1)
		}
		var most int
		if copies[r], most = r.copies(copies); uses[r] > 1 && !r.scan || chain[r] > longestChain || most > mostCopies {
			p.Setup = append(p.Setup, Statement{Relation: r, SQL: "CREATE OR REPLACE TEMP TABLE " + r.ref() + " AS\n" + p.Query(r)})
			p.kept[r], chain[r], copies[r] = true, 0, nil
		}
	}
	return p
}

// Program returns the program of a run: every output's batch, and the checks on the way to it.
func (p *Plan) Program() *Program { return Compile(roots(p.Goals())...) }

// ProgramOver is Program for some of the goals, reading what scan gives instead of each object.
func ProgramOver(goals []*Node, scan func(*lake.Object) string) *Program {
	return compile(func(r *Relation) string {
		if r.object != nil {
			return scan(r.object)
		}
		return r.SQL
	}, roots(goals))
}

func roots(goals []*Node) (roots []*Relation) {
	for _, n := range Upstream(goals...) {
		for _, check := range n.Checks {
			roots = append(roots, check.Rows)
		}
		if n.Output != nil {
			roots = append(roots, n.Output.Batch)
		}
	}
	return roots
}

// Query returns a SELECT of one of the program's relations, for use after Setup.
func (p *Program) Query(r *Relation) string {
	if p.kept[r] {
		return "SELECT * FROM " + r.ref()
	}
	var with []string
	seen := map[*Relation]bool{}
	var visit func(*Relation)
	visit = func(r *Relation) {
		for _, input := range r.Inputs {
			if !seen[input] && !p.kept[input] {
				seen[input] = true
				visit(input)
				with = append(with, input.ref()+" AS NOT MATERIALIZED (\n  "+p.sql(input)+"\n)")
			}
		}
	}
	if visit(r); len(with) == 0 {
		return p.sql(r)
	}
	return "WITH " + strings.Join(with, ", ") + "\n" + p.sql(r)
}

// FileScans returns the relations of a run that read loose files.
func (p *Plan) FileScans() (scans []*Relation) {
	seen := map[*Relation]bool{}
	for pending := roots(p.Goals()); len(pending) > 0; pending = pending[1:] {
		if r := pending[0]; !seen[r] {
			if seen[r], pending = true, append(pending, r.Inputs...); r.stored != "" && r.object == nil {
				scans = append(scans, r)
			}
		}
	}
	return scans
}
