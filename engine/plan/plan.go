// Package plan checks a transform and turns it into relations: typed SQL that
// previews, dry runs and runs all share. Each kind of node is one file here,
// which declares its settings, its fields and its SQL.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/formula"
	"tarn/lake"
)

// Env is what a transform is checked against.
type Env struct {
	Workspace *catalog.Workspace
	Snapshot  *lake.Snapshot
	// DB is started only for file sources and sql nodes.
	DB  *duck.DB
	Now time.Time
	// Cache is for checks and previews. A run leaves it empty, and reads the files themselves.
	Cache files.Cache
	// Values sets variables, by name.
	Values map[string]string
	// Pending are objects as transforms that run earlier will leave them.
	Pending []Pending
	// Marks holds, for a trace, SQL conditions for the rows to follow from some places on.
	Marks map[Place]string
	// Dialect is that of the engine that will run its formulas.
	Dialect formula.Dialect
}

// Pending is an object that does not exist yet, or lacks fields, until a transform has run.
type Pending struct {
	Name       lake.Name
	Definition lake.Definition
	Transform  string
	// Faulty is true if a fault in that transform keeps the definition from being known.
	Faulty bool
}

// Leaves returns the objects as the transform's run would leave them.
func (p *Plan) Leaves(snapshot *lake.Snapshot) (pending []Pending) {
	if p.Problems.Err() != nil {
		for _, name := range Uses(p.Transform, snapshot).adds {
			pending = append(pending, Pending{Name: name, Transform: p.Transform.Name, Faulty: true})
		}
	}
	for _, out := range p.Outputs {
		if out.Node.Sound {
			pending = append(pending, Pending{Name: out.Name, Definition: out.Definition, Transform: p.Transform.Name})
		}
	}
	return pending
}

// Object returns an object as the run would find it, and the transform that must run first for that.
func (env Env) Object(name string) (*lake.Object, string, error) {
	object, err := env.Snapshot.Object(name)
	if _, unknown := errors.AsType[*lake.UnknownError](err); err != nil && !unknown {
		return nil, "", err
	}
	for _, pending := range slices.Backward(env.Pending) {
		if object != nil && pending.Name.Same(object.Name) && !pending.Faulty {
			later := *object
			later.Definition = pending.Definition
			return &later, "", nil
		}
		if parsed, _ := lake.ParseName(name); object == nil && parsed.Same(pending.Name) {
			if pending.Faulty {
				return nil, "", fmt.Errorf("the fields of %s are not known, as the transform that creates it has a fault; mend %s first", pending.Name, pending.Transform)
			}
			return &lake.Object{Name: pending.Name, Definition: pending.Definition, Version: -1}, pending.Transform, nil
		}
	}
	return object, "", err
}

// Plan is a checked transform. Where it has problems it is checked as far as
// it can be, and the sound nodes can still be previewed.
type Plan struct {
	Transform *catalog.Transform
	// Nodes are in an order in which each follows its inputs, and otherwise in file order.
	Nodes []*Node
	// Outputs are in the order in which they write.
	Outputs   []*Output
	Variables []*Variable
	Problems  catalog.Problems
	// Files are all that its SQL may read.
	Files []string
	// Clock and Random report why the same inputs may give another result.
	Clock, Random bool
}

// Node returns the node of that name.
func (p *Plan) Node(name string) (*Node, error) {
	names := make([]string, len(p.Nodes))
	for i, n := range p.Nodes {
		if names[i] = n.Name; lake.SameName(n.Name, name) {
			return n, nil
		}
	}
	if err := p.Problems.Err(); err != nil && len(names) == 0 { // the file could not be read
		return nil, err
	}
	return nil, lake.Unknown("node", name, names)
}

// Node is one checked node.
type Node struct {
	Name, Label, Description string
	// Kind is empty if the file does not give a known one.
	Kind string
	Line int
	// Summary says in a few words what the node does.
	Summary string
	Inputs  []*Node
	// Result is nil if even its fields are unknown.
	Result *Relation
	// Steps are the stages of a formula node; the last gives Result.
	Steps []Step
	// Views are other rows worth seeing here, such as those that a filter dropped.
	Views  []View
	Checks []Check
	// Reads are the objects and files that a source reads.
	Reads  []Read
	Output *Output
	// Problems are its own. Sound is false if it or anything above it has a fault.
	Problems catalog.Problems
	Sound    bool
	// Variables names those that its own formulas read.
	Variables []string
	// Formulas are its sound formulas, in order.
	Formulas []Formula
	Routing  Routing

	settings settings
	doubts   doubts
	// unread is the node's text, if some of its settings could not be read.
	unread []string
}

// ViewNames returns the names of the node's views.
func (n *Node) ViewNames() (names []string) {
	for _, view := range n.Views {
		names = append(names, view.Name)
	}
	return names
}

// Upstream returns the given nodes and all above them, each once, inputs first.
func Upstream(of ...*Node) []*Node {
	var nodes []*Node
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if !seen[n] {
			seen[n] = true
			for _, input := range n.Inputs {
				visit(input)
			}
			nodes = append(nodes, n)
		}
	}
	for _, n := range of {
		visit(n)
	}
	return nodes
}

// Goals returns the nodes that a run is for: its outputs and assertions.
func (p *Plan) Goals() []*Node {
	return slices.DeleteFunc(slices.Clone(p.Nodes), func(n *Node) bool {
		elsewhere, ok := n.settings.(*vendor)
		return n.Kind != outputKind.Name && n.Kind != assertKind.Name && (!ok || !elsewhere.Writes)
	})
}

// Step is one stage of a formula node.
type Step struct {
	Summary string
	// About names the fields that it is about. In a set step, Formulas gives their values.
	About    []string
	Formulas []Formula
	Result   *Relation
}

// Formula is a formula as written, and the fields that it reads.
type Formula struct {
	Text  string
	Reads []string
}

// View is a set of rows that explains a node.
type View struct {
	// Name is what `tarn preview --view` takes.
	Name string
	// Meaning says which rows they are, as in "rows of Orders that match nothing".
	Meaning string
	// Warn is true if any row here deserves a warning.
	Warn bool
	Rows *Relation
}

// Severity is what follows when a Check finds rows.
type Severity int

const (
	// Warn adds a warning to the run.
	Warn Severity = iota
	// Fail stops the run.
	Fail
	// Void stops previews too: the node's result would mean nothing.
	Void
)

// Check is a set of rows that should be empty.
type Check struct {
	Severity Severity
	Message  string
	Rows     *Relation
	// Whole marks a check whose one row is not data but the end of the message.
	Whole bool
}

// Read is an object or a file that a source reads.
type Read struct {
	// Name is the object as the transform names it, known or not.
	Name   string
	Object *lake.Object
	File   string
	Rows   int64
}

// Variable is a declared variable and its value in this plan.
type Variable struct {
	Name, Label, Description string
	Type                     lake.Type
	// Default is its default as written, value or formula.
	Default string
	// Missing is true if it has neither a default nor a value.
	Missing bool
	Value   formula.Expr

	line  int
	set   bool     // by Env.Values
	needs []string // the variables that its default formula reads
}

// Ready returns what stops the given nodes from being evaluated: faults in or
// above them, variables that they need and that have no value, and vendor nodes.
func (p *Plan) Ready(nodes ...*Node) error {
	return append(p.faults(nodes), p.vendorOnly(nodes)...).Err()
}

// ReadyToRun is Ready for every node, except that a vendor node that no goal needs stops nothing.
func (p *Plan) ReadyToRun() error { return append(p.faults(p.Nodes), p.vendorOnly(p.Goals())...).Err() }

func (p *Plan) faults(nodes []*Node) catalog.Problems {
	var above, needed []string
	for _, n := range Upstream(nodes...) {
		above, needed = append(above, n.Name), append(needed, n.Variables...)
	}
	problems := slices.DeleteFunc(slices.Clone(p.Problems), func(problem catalog.Problem) bool {
		return problem.Node != "" && !slices.Contains(above, problem.Node)
	})
	for _, v := range slices.Backward(p.Variables) {
		if !lake.HasName(needed, v.Name) {
			continue
		}
		if needed = append(needed, v.needs...); v.Missing {
			problems = append(problems, catalog.Problem{
				File: p.Transform.File, Line: v.line,
				Message: "the variable " + v.Name + " has no value; give it " + v.Type.WithArticle() + " with --set " + v.Name + "=VALUE",
			})
		}
	}
	return problems
}
