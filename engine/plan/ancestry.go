package plan

import (
	"fmt"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// climb is a lenient hierarchy's tree, which goes up from each id so that no
// cycle is lost, and the join that gives each row its own chain.
func (*hierarchy) climb(b *builder, in *Relation, p pairing, links *Relation, own string) (tree *Relation, joins string) {
	sql := fmt.Sprintf(`SELECT passed[1] AS %[2]s, arg_max(passed, len(passed)) AS above FROM (WITH RECURSIVE __tarn_climb(passed, next) AS (
    SELECT [id], parent FROM %[1]s
    UNION ALL SELECT list_append(passed, id), parent FROM __tarn_climb JOIN %[1]s ON id = next WHERE NOT list_contains(passed, next)
  ) FROM __tarn_climb) GROUP BY 1`, links.ref(), treeID)
	tree = b.part("tree", &Relation{SQL: sql, Inputs: []*Relation{links, links}})
	parent, _ := in.Fields.Find(p.leftKeys[0])
	chain := fmt.Sprintf("list_prepend(%s, t.above[:coalesce(list_position(t.above, %[1]s) - 1, len(t.above))])", own)
	return tree, fmt.Sprintf("(SELECT l.*, %s AS %s FROM %s AS l LEFT JOIN %s AS t ON %s = t.%s) AS l",
		chain, treeChain, in.ref(), tree.ref(), widened("l", parent, p.types[0]), treeID)
}

// shares gives under, which has a row for each row and each of its chain, the
// product of the percentages on the way from the one to the other. It returns that product.
func (s *hierarchy) shares(b *builder, in *Relation, own string, tree, under *Relation) formula.Expr {
	const part = lake.HiddenPrefix + "_share"
	exact := lake.DecimalOf(18, 12)
	f, _ := b.field(in, s.Share)
	scope := b.scope(in, s.Share.Text)
	scope.Symbols = []formula.Binding{{Name: "percent", Expr: formula.Column(f)}}
	fraction, err := formula.Compile("cast(round(coalesce(percent, 100) / 100, 12) as decimal(18,12))", scope)
	if err != nil {
		b.fail(s.Share.Line, "%s is %s, but a share is a number", f.Name, f.Type.WithArticle())
		return formula.Null(exact)
	}
	steps := b.part("shares", &Relation{SQL: fmt.Sprintf("SELECT %s AS id, %s AS part FROM %s AS l", own, fraction.SQL, in.ref()), Inputs: []*Relation{in}})
	under.SQL = fmt.Sprintf(`SELECT l.*, w.above AS %[4]s, w.part AS %[5]s FROM %[1]s AS l JOIN (WITH RECURSIVE __tarn_way(id, rest, part) AS (
    SELECT %[4]s, %[6]s, %[7]s FROM %[2]s
    UNION ALL SELECT w.id, rest[2:], %[8]s FROM __tarn_way AS w JOIN %[3]s AS s ON s.id = rest[1] WHERE len(rest) > 1
  ) SELECT id, rest[1] AS above, part FROM __tarn_way) AS w ON %[9]s = w.id`,
		in.ref(), tree.ref(), steps.ref(), treeID, part, treeChain, sqltext.Cast("1", exact), sqltext.Cast("w.part::DECIMAL(38,12) * s.part", exact), own)
	under.Inputs = append(under.Inputs, steps)
	return formula.Expr{SQL: part, Type: exact}
}
