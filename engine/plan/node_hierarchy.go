package plan

import (
	"cmp"
	"fmt"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var hierarchyKind = kindOf[hierarchy]("hierarchy", "Follows parents up a tree, adding each row's ancestors, path, depth and totals of all below it. "+
	"A row whose parent is null or absent is a root. A repeated or null id is an error, and so is a cycle, which is named.", `
from: Customers
id: Id
parent: ParentId
ancestors: Above
path: Path
path_of: Name
rollup:
  Accounts: count(*)`)

type hierarchy struct {
	oneInput
	ID          catalog.Word                 `yaml:"id" need:"true" pick:"field" help:"The field that identifies a row."`
	Parent      catalog.Word                 `yaml:"parent" need:"true" pick:"field" help:"The field that holds its parent's id."`
	Ancestors   catalog.Word                 `yaml:"ancestors" pick:"name" help:"A new field for the list of ancestors' ids, nearest first."`
	IncludeSelf bool                         `yaml:"include_self" help:"Whether that list starts with the row's own id."`
	Path        catalog.Word                 `yaml:"path" pick:"name" help:"A new field for the way from the root down to the row, as text."`
	PathOf      catalog.Word                 `yaml:"path_of" pick:"field" help:"The field that the path is made of. The default is the id."`
	Separator   catalog.Word                 `yaml:"separator" help:"What parts the path and the trail. The default is /."`
	Trail       catalog.Word                 `yaml:"trail" pick:"name" help:"A new field for that list of ancestors as text, parted by the separator; null if it is empty."`
	Depth       catalog.Word                 `yaml:"depth" pick:"name" help:"A new field for the number of ancestors."`
	Root        catalog.Word                 `yaml:"root" pick:"name" help:"A new field for the id of the root."`
	Rollup      catalog.Map[catalog.Formula] `yaml:"rollup" keys:"name" help:"New fields and their aggregates, over the row and all below it."`
	Share       catalog.Word                 `yaml:"share" pick:"field" help:"A field with the percentage of a row that belongs to its parent; null is 100. A rollup then reads $share, the part of each row that belongs to the one being totalled."`
	Lenient     bool                         `yaml:"lenient" help:"Whether ids may be null or repeat, and parents form a cycle. A row's own parent starts its ancestors; above it a repeated id has the least of its parents, and a cycle ends before it comes round."`
}

// The working columns of a hierarchy. The chain is a row's id and then its ancestors'.
const (
	treeID    = lake.HiddenPrefix + "_id"
	treeChain = lake.HiddenPrefix + "_chain"
	treePath  = lake.HiddenPrefix + "_path"
)

func (s *hierarchy) build(b *builder, inputs []*Relation) *Relation {
	in := inputs[0]
	b.node.Summary = s.ID.Text + " under " + s.Parent.Text
	p := b.pair(in, in, catalog.Map[catalog.Word]{{Key: s.Parent, Value: s.ID}})
	if len(p.types) == 0 {
		return nil
	}
	id, _ := b.field(in, s.ID)
	links := s.links(b, in, p)
	var tree *Relation
	own := widened("l", id, p.types[0])
	result := &Relation{Key: []string{id.Name}, Unique: true}
	var joins string
	if s.Lenient {
		tree, joins = s.climb(b, in, p, links, own)
		result.Key, result.Unique = in.Key, in.Unique
	} else {
		tree = s.tree(b, links)
		s.checkTree(b, in, id, links, tree)
		joins = fmt.Sprintf("%s AS l JOIN %s AS t ON %s = t.%s", in.ref(), tree.ref(), own, treeID)
	}
	result.Inputs = []*Relation{in, tree}

	columns := columnsOf(in.Fields, "l")
	add := func(name catalog.Word, sql string, t lake.Type, label string) {
		columns = b.addNew(columns, name, formula.Expr{SQL: sqltext.Cast(sql, t), Type: t}, in.gives("the tree of "+b.node.Summary, id.Name, s.Parent.Text, label))
	}
	ancestors := treeChain + "[2:]"
	if s.IncludeSelf {
		ancestors = treeChain
	}
	add(s.Ancestors, ancestors, lake.ListOf(id.Type), "")
	add(s.Path, treePath, lake.Text.Type(), s.PathOf.Text)
	add(s.Trail, "list_aggregate("+ancestors+"::VARCHAR[], 'string_agg', "+sqltext.String(cmp.Or(s.Separator.Text, "/"))+")", lake.Text.Type(), "")
	add(s.Depth, "len("+treeChain+") - 1", lake.Integer.Type(), "")
	add(s.Root, treeChain+"[-1]", id.Type, "")

	if s.Lenient && (len(s.Rollup) > 0 || given(s.Path)) {
		b.fail(0, "path and rollup need ids that identify rows, so they do not go with lenient")
	} else if len(s.Rollup) > 0 {
		totals := s.rollup(b, in, own, tree)
		for i, c := range columnsOf(totals.Fields.Without(treeID), "r") {
			c.origin = totals.gives("", c.Name)
			columns = b.add(columns, c, s.Rollup[i].Key.Line, "choose another name")
		}
		result.Inputs = append(result.Inputs, totals)
		joins += fmt.Sprintf(" JOIN %s AS r ON t.%s = r.%[2]s", totals.ref(), treeID)
	}
	if len(columns) == len(in.Fields) && len(b.node.Problems) == 0 {
		b.fail(0, "say what to add: ancestors, path, depth, root or rollup")
	}
	result.Fields, result.SQL = fieldsOf(columns), "SELECT "+selectList(columns)+carriedByPair(in, &Relation{})+" FROM "+joins
	result.made, result.marked = columns, in.marked
	return result
}

// links returns one row for each id, so that even faulty input cannot send the recursion round for ever.
func (s *hierarchy) links(b *builder, in *Relation, p pairing) *Relation {
	id, _ := in.Fields.Find(p.rightKeys[0])
	parent, _ := in.Fields.Find(p.leftKeys[0])
	label := formula.Null(lake.Text.Type())
	if f, ok := b.field(in, cmp.Or(s.PathOf, s.ID)); ok && given(s.Path) {
		label = formula.AsText(formula.Column(f))
	}
	sql := fmt.Sprintf("SELECT %s AS id, min(%s) AS parent, coalesce(min(%s), '') AS label FROM %s GROUP BY 1",
		widened("", id, p.types[0]), widened("", parent, p.types[0]), label.SQL, in.ref())
	return b.part("links", &Relation{SQL: sql, Inputs: []*Relation{in}})
}

// tree walks down from the roots. It never reaches a row that is in or under a cycle.
func (s *hierarchy) tree(b *builder, links *Relation) *Relation {
	separator := "''"
	if given(s.Path) {
		if separator = "'/'"; given(s.Separator) {
			separator = sqltext.String(s.Separator.Text)
		}
	}
	sql := fmt.Sprintf(`SELECT * FROM (WITH RECURSIVE __tarn_tree(%[2]s, %[3]s, %[4]s) AS (
    SELECT c.id, [c.id], c.label FROM %[1]s AS c ANTI JOIN %[1]s AS p ON c.parent = p.id
    UNION ALL SELECT c.id, list_prepend(c.id, %[3]s), %[4]s || %[5]s || c.label FROM %[1]s AS c JOIN __tarn_tree ON c.parent = %[2]s
  ) FROM __tarn_tree)`, links.ref(), treeID, treeChain, treePath, separator)
	return b.part("tree", &Relation{SQL: sql, Inputs: []*Relation{links, links, links}})
}

func (s *hierarchy) checkTree(b *builder, in *Relation, id lake.Field, links, tree *Relation) {
	name := sqltext.Ident(id.Name)
	faulty := in.subset(fmt.Sprintf("SELECT * FROM %s QUALIFY %s IS NULL OR count(*) OVER (PARTITION BY %[2]s) > 1", in.ref(), name))
	faulty.Key, faulty.Unique, faulty.Steady = []string{id.Name}, false, false
	b.check(Void, id.Name+" is null or repeated, so it cannot identify a parent", faulty)

	// Climbing from any row that the tree did not reach must come round to a row already passed.
	lost := b.part("lost", &Relation{SQL: fmt.Sprintf("SELECT c.* FROM %s AS c ANTI JOIN %s ON c.id = %s", links.ref(), tree.ref(), treeID), Inputs: []*Relation{links, tree}})
	sql := fmt.Sprintf(`SELECT list_aggregate(list_append(passed[list_position(passed, next):], next)::VARCHAR[], 'string_agg', ' → ') AS cycle FROM (
    WITH RECURSIVE __tarn_climb(passed, next) AS (
      (SELECT [id], parent FROM %[1]s ORDER BY id LIMIT 1)
      UNION ALL SELECT list_append(passed, id), parent FROM __tarn_climb JOIN %[1]s ON id = next WHERE NOT list_contains(passed, next)
    ) FROM __tarn_climb) WHERE list_contains(passed, next)`, lost.ref())
	b.check(Void, "the parents form a cycle", &Relation{Fields: lake.Fields{{Name: "cycle", Type: lake.Text.Type()}}, SQL: sql, Inputs: []*Relation{lost, lost}}).Whole = true
}

// rollup aggregates each row into itself and every ancestor.
func (s *hierarchy) rollup(b *builder, in *Relation, own string, tree *Relation) *Relation {
	under := in.subset(fmt.Sprintf("SELECT l.*, unnest(%s) AS %s FROM %s AS l JOIN %s AS t ON %s = t.%[2]s", treeChain, treeID, in.ref(), tree.ref(), own))
	under.Inputs = append(under.Inputs, tree)
	if given(s.Share) {
		defer func(all []formula.Binding) { b.bindings = all }(b.bindings)
		share := formula.Binding{Name: "share", Expr: s.shares(b, in, own, tree, under)}
		b.bindings = append([]formula.Binding{share}, b.bindings...)
	}
	by := []column{{Field: lake.Field{Name: treeID}, sql: treeID}}
	g := &grouping{builder: b, in: b.part("descendants", under), group: formula.Group{Ties: in.ties()}, by: by, columns: by}
	for _, entry := range s.Rollup {
		g.add(entry.Key, entry.Value, "")
	}
	return b.part("rollup", g.result())
}
