package edit

import (
	"slices"
	"strconv"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/lake"
)

// Step returns which step of a formula node a path leads into, from 1, or 0.
func (p Path) Step() int {
	if len(p) < 5 || p[3] != "steps" {
		return 0
	}
	i, _ := strconv.Atoi(p[4])
	return i + 1
}

// Fields returns the fields that a setting may name, given its pick or keys
// tag, as far as the check could tell. For a target, see Targets.
func (d *Document) Fields(p *plan.Plan, path Path, pick string) lake.Fields {
	n, err := p.Node(path.Node())
	if err != nil || sideOf(pick) < 0 {
		return nil
	}
	stages, step := d.stages(n), path.Step()
	if step > len(stages) && stages[len(stages)-1].out != nil { // a step that is yet to be added
		return stages[len(stages)-1].out
	}
	return stages[min(max(step, 1), len(stages))-1].input(sideOf(pick))
}

// FormulaFields returns the fields that the formula at a path can read.
func (d *Document) FormulaFields(p *plan.Plan, path Path) lake.Fields {
	fields := slices.Clone(d.Fields(p, path, "field"))
	if symbols := d.At(path.Parent().To("symbols")).All(); len(symbols) > 0 {
		var bound lake.Fields
		for _, symbol := range symbols {
			f, _ := fields.Find(symbol.Get("field").String())
			bound = append(bound, lake.Field{Name: symbol.Key, Label: f.Name, Type: f.Type})
		}
		return bound
	}
	n, err := p.Node(path.Node())
	if err != nil || path.Step() == 0 || path.Step() > len(n.Steps) {
		return fields
	}
	for _, earlier := range d.At(path.Parent()).Keys() { // a step's formula sees those above it
		if lake.SameName(earlier, path.Last()) {
			break
		}
		if f, err := n.Steps[path.Step()-1].Result.Fields.Find(earlier); err == nil && fields.Index(earlier) < 0 {
			fields = append(fields, f)
		}
	}
	return fields
}

// Targets returns the fields of the object that a node reads or writes. A
// source's include those of related objects; a new object's are those that the output would give it.
func (d *Document) Targets(p *plan.Plan, snapshot *lake.Snapshot, node string) lake.Fields {
	n, err := p.Node(node)
	if err != nil {
		return nil
	}
	object, err := snapshot.Object(settingsOf(d.At(NodePath(node))).Get("object").String())
	if err != nil {
		r := n.Result
		for n.Kind != outputKind && r != nil && len(r.Inputs) > 0 { // all of the file's fields, not only those taken
			r = r.Inputs[0]
		}
		if r == nil {
			return nil
		}
		return r.Fields
	}
	fields := slices.Clone(object.Fields)
	for _, r := range object.Relationships {
		if related, err := snapshot.Object(r.Object); err == nil && n.Kind != outputKind {
			for _, f := range related.Fields {
				fields = append(fields, lake.Field{Name: r.Name + "." + f.Name, Label: f.Label, Type: f.Type})
			}
		}
	}
	return fields
}

// VariableFields returns a plan's variables in the shape of fields, for completion.
func VariableFields(p *plan.Plan) (fields lake.Fields) {
	for _, v := range p.Variables {
		fields = append(fields, lake.Field{Name: v.Name, Label: v.Label, Type: v.Type})
	}
	return fields
}

// Enclosing returns the function whose brackets are open at the end of some text, or nil.
func Enclosing(before string) *formula.Function {
	tokens, _ := formula.Tokens(before) // an open string ends the tokens, which is far enough
	var open []*formula.Function
	for i, t := range tokens {
		switch {
		case t.Kind != formula.Symbol:
		case t.Text == "(" && i > 0 && tokens[i-1].Kind == formula.Name:
			open = append(open, formula.Lookup(tokens[i-1].Text))
		case t.Text == "(":
			open = append(open, nil)
		case t.Text == ")" && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	for _, f := range slices.Backward(open) {
		if f != nil {
			return f
		}
	}
	return nil
}

// Broken returns a fault for each node below one that had none before an edit, and has one after it.
func Broken(before, after *plan.Plan, edited string) (faults catalog.Problems) {
	for _, n := range after.Nodes {
		was, err := before.Node(n.Name)
		if err != nil || lake.SameName(n.Name, edited) || was.Problems.Err() != nil {
			continue
		}
		if i := slices.IndexFunc(n.Problems, func(p catalog.Problem) bool { return !p.Warning }); i >= 0 {
			faults = append(faults, n.Problems[i])
		}
	}
	return faults
}

// FaultAt returns the first fault in the formula or query at a path of a plan's transform, or nil.
func FaultAt(p *plan.Plan, path Path) *catalog.Problem {
	d, err := Parse(p.Transform.Source)
	if err != nil || d.At(path) == nil {
		return nil
	}
	v := d.At(path)
	for _, problem := range p.Problems {
		here := problem.Formula == "" && v.was.line <= problem.Line && problem.Line < v.was.line+max(len(v.was.lines), 1)
		if !problem.Warning && lake.SameName(problem.Node, path.Node()) && (here || problem.Formula == v.Text) {
			return &problem
		}
	}
	return nil
}

// Examples returns the formulas that a kind's example has for the setting at a path.
func Examples(path Path) (formulas []string) {
	if path.Node() == "" || len(path) < 3 {
		return nil
	}
	kind, _ := plan.KindNamed(path[2])
	example, err := Parse([]byte("nodes:\n- " + kind.Name + ":\n" + spaces(4) + strings.ReplaceAll(kind.Example, "\n", "\n"+spaces(4))))
	if err != nil {
		return nil
	}
	example.root.walk(func(v *Value) {
		if v.Setting.Shape == catalog.FormulaShape && v.Setting.Name == SettingAt(path).Name {
			formulas = append(formulas, v.Text)
		}
	})
	return formulas
}

// Title spells a setting's name for people: "Right fields".
func Title(name string) string {
	if name == "" || name == "sql" || name == "json" {
		return strings.ToUpper(name)
	}
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}
