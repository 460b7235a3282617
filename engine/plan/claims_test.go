package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// A run trusts Unique and skips its search for repeated keys, and a preview
// trusts Steady and does not sort. So both are held to the rows of random graphs.
func TestWhatARelationClaimsIsTrueOfItsRows(t *testing.T) {
	const graphs, tries = 14, 24
	w, r := newWorkspace(t), rand.New(rand.NewPCG(1, 1))
	objects := [][]string{{"Keyed", "K"}, {"Paired", "K", "A"}, {"Loose"}, {"Tree"}}
	for _, o := range objects[:3] {
		w.load(o[0], randomRows(r, o[1:]), o[1:]...)
	}
	w.load("Tree", "K,A,B\n3,1,2\n0,,1\n1,0,1\n2,0,\n4,9,3\n")
	tested := map[string]int{}
	for seed := range uint64(graphs) {
		g := &graph{Rand: rand.New(rand.NewPCG(seed, 2)), source: "nodes:\n"}
		whole, stepwise := w.newDB(), &shuffler{workspace: w, db: w.newDB(), made: map[string]bool{}}
		w.must(stepwise.db.Exec(t.Context(), "SET threads = 1; SET disabled_optimizers = 'build_side_probe_side,join_order,top_n,compressed_materialization'"))
		for i := range len(objects) + tries {
			name, settings := "N"+strconv.Itoa(i), "source: {object: "+objects[i%len(objects)][0]+"}"
			if i >= len(objects) {
				settings = g.node(name)
			}
			source := g.source + "  - {name: " + name + ", " + settings + "}\n"
			n, err := w.check(source).Node(name)
			if w.must(err); !n.Sound || !stepwise.meaningful(n) {
				continue
			}
			relations := []*plan.Relation{n.Result}
			for _, view := range n.Views {
				relations = append(relations, view.Rows)
			}
			for _, relation := range relations {
				if err := claimsHold(w, whole, relation, stepwise.rows(relation)); err != nil {
					t.Fatalf("%s%s: %v", source, relation.Name, err)
				}
			}
			if tested[n.Kind]++; len(stepwise.rows(n.Result).Cells) <= 60 && len(n.Result.Fields) <= 10 {
				g.source, g.nodes = source, append(g.nodes, n)
			}
		}
	}
	for _, kind := range plan.Kinds {
		if tested[kind.Name] < 3 && kind.Name != "output" && kind.Name != "vendor" { // neither gives rows
			t.Errorf("only %d %s nodes were sound", tested[kind.Name], kind.Name)
		}
	}
}

// randomRows returns small numbers, so that there are many repeats, matches and nulls.
func randomRows(r *rand.Rand, key []string) string {
	csv, seen := "K,A,B\n", map[string]bool{}
	for i := range 12 {
		var row []string
		var identity string
		for _, field := range []string{"K", "A", "B"} {
			value := strconv.Itoa(r.IntN(4))
			if slices.Contains(key, field) {
				value = strconv.Itoa(r.IntN(8 / len(key)))
				identity += value
			} else if r.IntN(4) == 0 && i > 0 {
				value = ""
			}
			row = append(row, value)
		}
		if len(key) == 0 || !seen[identity] {
			csv, seen[identity] = csv+strings.Join(row, ",")+"\n", true
		}
	}
	return csv
}

// shuffler works every relation out apart, and shuffles the rows of each that does not claim an order.
type shuffler struct {
	*workspace
	db   *duck.DB
	made map[string]bool
}

func (s *shuffler) table(r *plan.Relation) string {
	name := sqltext.Ident(r.Name)
	if !s.made[name] {
		for _, input := range r.Inputs {
			s.table(input)
		}
		query := r.SQL
		if !r.Steady {
			query = "FROM (" + query + ") AS row ORDER BY hash(row)"
		}
		s.must(s.db.Exec(s.Context(), "CREATE TABLE "+name+" AS "+query))
		s.made[name] = true
	}
	return name
}

func (s *shuffler) rows(r *plan.Relation) lake.Rows {
	rows, err := s.db.Rows(s.Context(), "FROM "+s.table(r))
	s.must(err)
	return rows
}

func (s *shuffler) meaningful(n *plan.Node) bool {
	return !slices.ContainsFunc(n.Checks, func(c plan.Check) bool { return c.Severity == plan.Void && len(s.rows(c.Rows).Cells) > 0 })
}

func prepared(w *workspace, db *duck.DB, r *plan.Relation) (string, error) {
	program := plan.Compile(r)
	for _, statement := range program.Setup {
		if err := db.Exec(w.Context(), statement.SQL); err != nil {
			return "", err
		}
	}
	return program.Query(r), nil
}

func typesHold(w *workspace, db *duck.DB, r *plan.Relation) error {
	query, err := prepared(w, db, r)
	if err != nil {
		return err
	}
	columns, err := db.Describe(w.Context(), query)
	if err == nil && !slices.EqualFunc(columns, r.Fields, func(c duck.Column, f lake.Field) bool {
		return c.Name == f.Name && sqltext.Type(c.Type) == sqltext.Type(f.Type)
	}) {
		return fmt.Errorf("the fields are %v, but it claims %v", columns, r.Fields)
	}
	return err
}

// claimsHold compares a relation's rows, as a preview gets them, with those that were worked out apart.
func claimsHold(w *workspace, db *duck.DB, r *plan.Relation, apart lake.Rows) error {
	if _, err := r.Fields.Spell(r.Key); err != nil {
		return fmt.Errorf("its key: %w", err)
	}
	keys := map[string]bool{}
	for _, row := range apart.Cells {
		key := sqltext.Each(r.Key, ",", func(name string) string { return fmt.Sprint(row[r.Fields.Index(name)]) })
		if r.Unique && keys[key] {
			return fmt.Errorf("it claims to be unique on %v, but %s repeats", r.Key, key)
		}
		keys[key] = true
	}
	var paged []string
	for _, page := range []*plan.Relation{r.Page(0, 3), r.Page(3, 1<<20)} {
		query, err := prepared(w, db, page)
		w.must(err)
		rows, err := db.Rows(w.Context(), query)
		w.must(err)
		if paged = append(paged, lines(rows)...); sqltext.Empty(rows.Fields) != sqltext.Empty(r.Fields) {
			return fmt.Errorf("the fields are %v, but it claims %v", rows.Fields, r.Fields)
		}
	}
	want := lines(apart)
	if !r.Steady {
		slices.Sort(want)
		slices.Sort(paged)
	}
	if !slices.Equal(paged, want) {
		return fmt.Errorf("its pages hold %q, but worked out apart it holds %q (steady: %v)", paged, want, r.Steady)
	}
	if count, known := r.KnownRows(); known && count != int64(len(want)) {
		return fmt.Errorf("it claims as many rows as its source, %d, but has %d", count, len(want))
	}
	if _, count, known := r.Counted(); known && count != int64(len(want)) {
		return fmt.Errorf("it claims %d rows, but has %d", count, len(want))
	}
	return nil
}
