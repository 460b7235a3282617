// Package trace follows rows down a transform, and fields back up it.
//
// Rows are followed by marking them where they start and running the plan's
// own SQL, which carries the mark. So what a trace counts is what a run would
// do, whatever becomes of the field that was asked about.
package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Question says which rows to follow.
type Question struct {
	Transform *catalog.Transform
	Values    map[string]string
	// Where holds the values that the rows have.
	Where []Value
	// From is where they are. Without a node, they are in every source that has the fields.
	From plan.Place
}

// Effect is what a node does to some of the rows.
type Effect string

// The effects. Those from Inserted on are an output's.
const (
	Found      Effect = "found"
	Absent     Effect = "absent"
	Passed     Effect = "passed"
	Dropped    Effect = "dropped"
	Multiplied Effect = "multiplied"
	Matched    Effect = "matched"
	Unmatched  Effect = "unmatched"
	Grouped    Effect = "grouped"
	Warns      Effect = "warns"
	Fails      Effect = "fails"
	NotReached Effect = "not reached"
	Unknown    Effect = "unknown"

	Inserted  Effect = "inserted"
	Updated   Effect = "updated"
	Deleted   Effect = "deleted"
	LeftAlone Effect = "left alone"
)

// notable orders the effects by which best sums up a node.
var notable = []Effect{Fails, Dropped, Multiplied, Warns, Deleted, Updated, Inserted, Unmatched, Unknown, Grouped, LeftAlone, Matched, Found, Absent}

// Finding is one thing that happens at a node, and why.
type Finding struct {
	Effect Effect `json:"effect"`
	// Rows is how many rows it happens to.
	Rows int64  `json:"rows"`
	Text string `json:"text"`
}

// Stop is what becomes of the rows at one node.
type Stop struct {
	Node, Kind string
	// From names the first input that traced rows come from, if any do.
	From string
	// In is how many traced rows come in, and Rows how many of the node's own come from those.
	In, Rows int64
	// Partial is true below a node that could not be followed: there may be more.
	Partial  bool
	Findings []Finding
	// Sample is the first few of Rows, and Key the fields that best identify them.
	Sample lake.Rows
	Key    []string
}

// Count returns Rows for a person: with a + if there may be more, or just a ?.
func (s Stop) Count() string {
	switch {
	case !s.Partial:
		return humanize.Comma(s.Rows)
	case s.Rows > 0:
		return humanize.Comma(s.Rows) + "+"
	}
	return "?"
}

// Effect sums the stop up.
func (s Stop) Effect() Effect {
	for _, effect := range notable {
		if slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Effect == effect }) {
			return effect
		}
	}
	switch {
	case s.Rows > 0:
		return Passed
	case s.Partial:
		return Unknown
	}
	return NotReached
}

// Trace is the answer to a Question.
type Trace struct {
	// Subject names the rows, as in Id=7.
	Subject string
	// Stops are the nodes where the rows start and all below those, each after its inputs.
	Stops []Stop
	Notes []string
}

// sampleRows is how many rows a stop keeps.
const sampleRows = 100

type tracer struct {
	ctx     context.Context
	engine  *engine.Engine
	db      *duck.DB
	plan    *plan.Plan
	program *plan.Program
	where   []Value
	starts  map[plan.Place]string
	stops   map[*plan.Node]*Stop
	// tables names the table that holds the marked rows of a relation.
	tables map[*plan.Relation]string
	before map[*plan.Output]storedFiles
	// stop is the one being worked out. err is the first failure, after which queries do nothing.
	stop *Stop
	err  error
}

// Follow answers a question. It writes nothing. observer may be nil.
func Follow(ctx context.Context, e *engine.Engine, q Question, observer engine.Observer) (*Trace, error) {
	checked, err := e.Check(ctx, q.Transform, q.Values)
	if err != nil {
		return nil, err
	}
	t := &tracer{ctx: ctx, engine: e, where: q.Where, stops: map[*plan.Node]*Stop{}, tables: map[*plan.Relation]string{}, before: map[*plan.Output]storedFiles{}}
	result := &Trace{Subject: Spell(q.Where)}
	if t.starts, err = starts(checked, q); err != nil {
		return nil, err
	}
	if checked.Random {
		result.Notes = append(result.Notes, "The transform draws random values, so a run may go another way.")
	}
	var below []*plan.Node
	err = e.EvaluateMarked(ctx, q.Transform, q.Values, t.starts, func(p *plan.Plan) ([]*plan.Node, error) {
		t.plan = p
		for _, n := range p.Nodes {
			if t.startsAt(n) || slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return slices.Contains(below, input) }) {
				below = append(below, n)
			}
		}
		return slices.DeleteFunc(slices.Clone(below), func(n *plan.Node) bool { return !n.Sound }), nil
	}, func(db *duck.DB) error {
		t.db = db
		t.prepare(slices.DeleteFunc(slices.Clone(below), func(n *plan.Node) bool { return !n.Sound || !n.Result.Marked() }))
		for i, n := range below {
			if observer != nil {
				observer(engine.Progress{Doing: n.Name, Fraction: float64(i+1) / float64(len(below)+1)})
			}
			if t.visit(n); t.err != nil {
				break
			}
		}
		return t.err
	})
	if err != nil {
		return nil, err
	}
	t.gather(result, below)
	return result, nil
}

// gather lists the stops. If the rows were found, it leaves out the nodes that merely have a field of the same name.
func (t *tracer) gather(result *Trace, nodes []*plan.Node) {
	var found []string
	for _, n := range nodes {
		if t.startsAt(n) && t.stops[n].Rows > 0 {
			found = append(found, n.Name)
		}
	}
	onWay := map[*plan.Node]bool{}
	for _, n := range nodes {
		s := t.stops[n]
		onWay[n] = slices.Contains(found, n.Name) || slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return onWay[input] })
		if found == nil || onWay[n] || n.Output != nil && s.Findings != nil {
			result.Stops = append(result.Stops, *s)
		}
	}
	if len(found) > 1 {
		result.Notes = append(result.Notes, english.WordSeries(found, "and")+" each have such rows, which are followed together.")
	}
}

// prepare keeps the rows that several queries would otherwise each work out in
// full: those that a run shares, and those of a node that needs all of its input.
func (t *tracer) prepare(marked []*plan.Node) {
	var roots []*plan.Relation
	for _, n := range marked {
		if !slices.ContainsFunc(marked, func(other *plan.Node) bool { return slices.Contains(other.Inputs, n) }) {
			roots = append(roots, n.Result)
		}
	}
	for _, n := range plan.Upstream(marked...) {
		if slices.Contains([]string{"aggregate", "pivot", "window", "deduplicate", "top", "hierarchy", "sql"}, n.Kind) {
			roots = append(roots, n.Result)
		}
	}
	t.program = plan.Compile(roots...)
	for _, statement := range t.program.Setup {
		t.exec(statement.SQL)
	}
}

func (t *tracer) visit(n *plan.Node) {
	t.stop = &Stop{Node: n.Name, Kind: n.Kind}
	s := t.stop
	t.stops[n] = s
	for _, input := range n.Inputs {
		if above := t.stops[input]; above != nil {
			if s.In == 0 && above.Rows > 0 {
				s.From = above.Node
			}
			s.In, s.Partial = s.In+above.Rows, s.Partial || above.Partial
		}
	}
	switch {
	case !n.Sound:
		s.Partial = true
		t.note(Unknown, s.In, "this node, or one above it, has a fault")
	case n.Kind == "sql" && !t.startsAt(n) && s.In > 0:
		s.Partial = true
		t.note(Unknown, s.In, "rows cannot be followed through a query; start a trace at this node to go on")
	case t.startsAt(n):
		t.sample(n)
		if s.Rows == 0 {
			t.note(Absent, 0, "no row has %s", Spell(t.where))
		} else {
			t.note(Found, s.Rows, "%s", t.examples(t.marked(n.Result), "1", label(n.Result.Fields, "", n.Result.RowKey()...)).list)
		}
	case s.In > 0:
		t.sample(n)
		t.explain(n)
	}
	if n.Sound && n.Output != nil && !s.Partial {
		t.explainStored(n)
	}
	if n.Sound && n.Output != nil && t.startsAt(n) && s.Rows > 0 {
		t.note(Unknown, s.Rows, "start the trace above an output to see what is written")
	}
}

func (t *tracer) sample(n *plan.Node) {
	if !n.Result.Marked() { // only the right side of a semi or anti join is
		return
	}
	s, table := t.stop, t.marked(n.Result)
	s.Rows, s.Key = t.count(table), n.Result.Key
	s.Sample = t.rows(fmt.Sprintf("SELECT %s FROM %s ORDER BY %s LIMIT %d", sqltext.Columns("", n.Result.Fields.Names()), table, n.Result.Ranking(nil), sampleRows))
	s.Sample.Fields = n.Result.Fields
}

func (t *tracer) note(effect Effect, rows int64, format string, args ...any) {
	t.stop.Findings = append(t.stop.Findings, Finding{effect, rows, fmt.Sprintf(format, args...)})
}
