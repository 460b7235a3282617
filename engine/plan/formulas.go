package plan

import (
	"errors"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

// scope returns what a formula over a relation can see; subject names the field being computed.
func (b *builder) scope(in *Relation, subject string) formula.Scope {
	site := b.site(in, subject)
	return formula.Scope{Fields: in.Fields, Variables: b.bindings, Now: b.env.Now, Subject: site.Subject, RowKey: site.RowKey, Dialect: b.env.Dialect}
}

func (b *builder) site(in *Relation, field string) formula.Site {
	var subject []string
	if b.node != nil && b.plan.Transform.File != "" {
		subject = append(subject, "node "+b.node.Name)
	}
	if field != "" {
		subject = append(subject, "field "+field)
	}
	return formula.Site{Subject: commas(subject...), RowKey: in.RowKey()}
}

// formula compiles a formula. A faulty one stands in as null, which fits anywhere.
func (b *builder) formula(f catalog.Formula, scope formula.Scope) formula.Formula {
	return b.compileWith(formula.Compile, f, scope)
}

func (b *builder) condition(f catalog.Formula, scope formula.Scope) string {
	return b.compileWith(formula.Condition, f, scope).SQL
}

func (b *builder) compileWith(compile func(string, formula.Scope) (formula.Formula, error), f catalog.Formula, scope formula.Scope) formula.Formula {
	standIn := formula.Formula{Expr: formula.Null(lake.Null.Type())}
	if f.Line == 0 { // left out or refused, which is already reported
		return standIn
	}
	if f.MayBeName() && scope.Fields.Index(f.Text) >= 0 {
		f.Text = formula.QuoteName(f.Text)
	}
	compiled, err := compile(f.Text, scope)
	if err != nil {
		if b.readsDoubted(f.Text, f.Line, scope.Fields) {
			err = formula.Lint(f.Text)
		}
		b.formulaFault(f, err)
		return standIn
	}
	b.plan.Clock, b.plan.Random = b.plan.Clock || compiled.Clock, b.plan.Random || compiled.Random
	if b.node != nil {
		b.node.Variables = append(b.node.Variables, compiled.Variables...)
		b.node.Formulas = append(b.node.Formulas, Formula{Text: f.Text, Reads: compiled.Fields})
	}
	return compiled
}

func (b *builder) formulaFault(f catalog.Formula, err error) {
	if fault, ok := errors.AsType[*formula.Error](err); ok {
		b.report(f.Problem(fault.Offset, fault.Message))
	}
}

// parseType reads a type. An unknown one stands in as null.
func (b *builder) parseType(w catalog.Word) lake.Type {
	t, err := lake.ParseType(w.Text)
	if !given(w) || !b.ok(w.Line, err) {
		return lake.Null.Type()
	}
	return t
}

// constant reads a value of a type from its text. A faulty one stands in as null.
func (b *builder) constant(t lake.Type, w catalog.Word) formula.Expr {
	if w.Null || t.Kind == lake.Null {
		return formula.Null(t)
	}
	e, err := formula.Constant(t, w.Text)
	if !b.ok(w.Line, err) {
		return formula.Null(t)
	}
	return e
}

// convert converts a value of a relation into the field that name gives. A faulty one stands in as null.
func (b *builder) convert(in *Relation, name catalog.Word, e formula.Expr, t lake.Type, how formula.Conversion) formula.Expr {
	if t.Kind == lake.Null {
		return formula.Null(t)
	}
	converted, err := b.site(in, name.Text).Convert(e, t, how)
	if err != nil {
		b.fail(name.Line, "%s: %v", name.Text, err)
		return formula.Null(t)
	}
	return converted
}
