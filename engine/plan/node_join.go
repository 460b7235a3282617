package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var joinKind = kindOf[join]("join", "Puts the rows of two nodes side by side where their keys are equal. "+
	"A null key matches nothing. Keys of the same name come out once; any other clash of names is an error. "+
	"A lookup gives exactly one row for each left row. semi keeps the left rows that have a match, and anti those that have none.", `
type: lookup
left: Customers
right: Orders
keys: {Id: CustomerId}
right_fields: [Amount as LatestAmount]
order_by: [Day desc]`)

type join struct {
	Type        string                    `yaml:"type" oneof:"inner left right full cross lookup semi anti" means:"only rows that match|every left row, matched or not|every right row, matched or not|every row of both|every pair of rows, with no keys|each left row once, with its first match|the left rows that have a match|the left rows that have none" help:"Which rows come out. The default is inner."`
	Left        catalog.Word              `yaml:"left" need:"true" pick:"node" help:"The first node."`
	Right       catalog.Word              `yaml:"right" need:"true" pick:"node" help:"The second node."`
	Keys        catalog.Map[catalog.Word] `yaml:"keys" keys:"field" pick:"right" help:"Left fields and the right fields that they must equal, or a list of names that both have."`
	LeftFields  catalog.Words             `yaml:"left_fields" pick:"field+as" help:"The left fields to take. The default is all."`
	RightFields catalog.Words             `yaml:"right_fields" pick:"right+as" help:"The right fields to take. The default is all."`
	RightPrefix catalog.Word              `yaml:"right_prefix" help:"Text to put before the names of right fields that have no alias."`
	Discard     catalog.Words             `yaml:"discard" help:"Fields to leave out if they are there, by the names that they would come out under."`
	OrderBy     catalog.Words             `yaml:"order_by" pick:"right order" help:"For a lookup, the order of the matches. It takes the first."`
	Gather      bool                      `yaml:"gather" help:"For a lookup, whether to gather all the matches into a list for each right field."`
	SumNumbers  bool                      `yaml:"sum_numbers" help:"With gather, whether a number is totalled over the matches instead of listed."`
}

func (s *join) inputs() catalog.Words { return catalog.Words{s.Left, s.Right} }

func (s *join) build(b *builder, in []*Relation) *Relation {
	s.Type = cmp.Or(s.Type, "inner")
	p := b.pair(in[0], in[1], s.Keys)
	if b.node.Summary = s.Type; len(p.leftKeys) > 0 {
		b.node.Summary += " on " + strings.Join(p.leftKeys, ", ")
	}
	s.checkSettings(b)
	if s.Type != "cross" {
		p.viewUnmatched(b)
	}
	route := p.route(b, s.Type)
	discarded := func(c column) bool { return lake.HasName(s.Discard.Texts(), c.Name) }
	left := slices.DeleteFunc(b.picked(p.left, "l", s.LeftFields, ""), discarded)
	if s.Type == "semi" || s.Type == "anti" {
		matched := b.part(s.Type, p.leftRows(strings.ToUpper(s.Type), p.right))
		result := matched.project(b.distinct(left, lineOf(s.LeftFields), "list it once"))
		result.SQL += " AS l"
		return result
	}
	right := s.mergeKeys(p, left, slices.DeleteFunc(b.picked(p.right, "r", s.RightFields, s.RightPrefix.Text), discarded))

	for i, c := range right {
		right[i].origin = p.right.gives("", c.source)
	}

	matches, how := p.right, strings.ToUpper(s.Type)
	b.node.Routing.Order = b.order(p.right, s.OrderBy)
	switch order := b.node.Routing.Order; {
	case s.Type == "lookup" && s.Gather:
		matches, how, route.Type = s.gatherMatches(b, p, right, order), "LEFT", "gather"
	case s.Type == "lookup":
		matches, how = p.firstMatches(b, order), "LEFT"
		route.Firsts = matches
	case s.Type != "cross" && !p.single():
		meaning := fmt.Sprintf("rows of %s that match several of %s, and so multiply", b.node.Inputs[0].Name, b.node.Inputs[1].Name)
		b.view("multiplied", meaning, p.multiplied(b)).Warn = true
	}
	if len(p.leftKeys) < len(s.Keys) || len(s.Keys) == 0 && s.Type != "cross" { // which names would merge is not known
		right = slices.DeleteFunc(right, func(c column) bool { return fieldsOf(left).Index(c.Name) >= 0 })
	}
	columns := b.distinct(slices.Concat(left, right), cmp.Or(lineOf(s.RightFields), s.Right.Line), "rename one with right_fields: [Name as Other], or give a right_prefix")
	sql := fmt.Sprintf("SELECT %s FROM %s AS l %s JOIN %s AS r", selectList(columns)+carriedByPair(p.left, matches), p.left.ref(), how, matches.ref())
	if s.Type != "cross" {
		sql += " ON " + p.on
	}
	result := &Relation{Fields: fieldsOf(columns), SQL: sql, Inputs: []*Relation{p.left, matches}, columns: columns, made: columns, marked: p.left.marked || matches.marked}
	result.Key, result.Unique = s.key(p, left, right)
	result.asMany = s.Type == "lookup" || s.Type == "left" && p.single()
	return result
}

func (s *join) checkSettings(b *builder) {
	switch {
	case s.Type == "cross" && s.Keys != nil:
		b.fail(0, "a cross join pairs every row with every row, so it takes no keys")
	case s.Type != "cross" && len(s.Keys) == 0 && len(b.node.Problems) == 0:
		b.fail(0, `a join needs "keys", as in keys: {CustomerId: Id}`)
	case s.Type != "lookup" && (s.Gather || s.OrderBy != nil):
		b.fail(lineOf(s.OrderBy), "order_by and gather are for type: lookup")
	case s.SumNumbers && !s.Gather:
		b.fail(0, "sum_numbers goes with gather: true")
	case (s.Type == "semi" || s.Type == "anti") && (s.RightFields != nil || given(s.RightPrefix)):
		b.fail(lineOf(s.RightFields), "type: %s gives only left fields", s.Type)
	}
}

// mergeKeys drops the right keys that come out under the same name as their
// left ones. Where a row may have no left side, the left column takes either.
func (s *join) mergeKeys(p pairing, left, right []column) []column {
	for k, name := range p.leftKeys {
		for l := range left {
			r := slices.IndexFunc(right, func(c column) bool { return c.source == p.rightKeys[k] && lake.SameName(c.Name, left[l].Name) })
			if left[l].source != name || r < 0 {
				continue
			}
			if t := p.types[k]; s.Type == "right" || s.Type == "full" {
				either := func(c column) string { return formula.Widen(formula.Expr{SQL: c.sql, Type: c.Type}, t).SQL }
				left[l].sql, left[l].Type = "coalesce("+either(left[l])+", "+either(right[r])+")", t
				left[l].origin = &Origin{From: append(p.left.refs(name), p.right.refs(right[r].source)...)}
			}
			right = slices.Delete(right, r, r+1)
		}
	}
	return right
}

// key works out what identifies a joined row.
func (s *join) key(p pairing, left, right []column) (key []string, unique bool) {
	leftKey, rightKey := follow(p.left.Key, left), follow(p.right.Key, right)
	hasLeft, hasRight := p.left.Unique && len(leftKey) == len(p.left.Key), p.right.Unique && len(rightKey) == len(p.right.Key)
	switch {
	case s.Type == "right" || s.Type == "full":
		return slices.Concat(leftKey, rightKey), false
	case s.Type == "lookup" || p.single():
		return leftKey, hasLeft
	case !p.blurred && s.Type == "inner" && hasRight && p.left.uniqueOn(p.leftKeys):
		return rightKey, true
	default:
		return slices.Concat(leftKey, rightKey), hasLeft && hasRight
	}
}

// gatherMatches returns one row for each right key, and turns the columns into
// lists over it. The lists keep nulls, so that their items line up.
func (s *join) gatherMatches(b *builder, p pairing, right []column, order Order) *Relation {
	items := []string{"count(*) AS " + lake.HiddenPrefix + "_matches"}
	for i, c := range right {
		list := fmt.Sprintf("%s_list%d", lake.HiddenPrefix, i)
		if s.SumNumbers && c.Type.Numeric() {
			total, _ := formula.Compile("sum("+formula.QuoteName(c.source)+")", formula.Scope{Fields: p.right.Fields, Group: &formula.Group{}}) // any number has a sum
			items = append(items, total.SQL+" AS "+list)
			right[i].origin.Formula = "the total of every match's " + c.source
			right[i].sql, right[i].Type, right[i].source = "r."+list, total.Type, ""
			continue
		}
		items = append(items, fmt.Sprintf("list(%s ORDER BY %s) AS %s", sqltext.Ident(c.source), commas(order.SQL(), p.right.ties()), list))
		right[i].origin.Formula = "the list of every match's " + c.source
		right[i].sql, right[i].Type, right[i].source = "coalesce(r."+list+", [])", lake.ListOf(c.Type), ""
	}
	return b.part("matches", &Relation{SQL: p.perKey(strings.Join(items, ", ") + p.right.carriedByGroup()), Inputs: []*Relation{p.right}, marked: p.right.marked})
}
