package plan

import (
	"maps"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/dpe"
	"tarn/engine/formula"
	"tarn/lake"
)

// variables gives each variable its value: the one that was set, or else its default.
func (b *builder) variables() {
	var declared []string
	for _, entry := range b.plan.Transform.Variables {
		written, before := entry.Value, len(b.plan.Problems)
		v := &Variable{Name: entry.Key.Text, Label: written.Label, Description: written.Description, line: entry.Key.Line}
		if !formula.ValidVariableName(v.Name) {
			b.fail(v.line, "a formula could not refer to this name; use letters, digits and underscores, and put the rest in its label")
		}
		binding := formula.Binding{Name: v.Name}
		if written.HoldsFormula() {
			binding.Expand = b.formulaVariable(v, written)
		} else {
			v.Type = b.parseType(written.Type)
			b.applyDefault(v, written)
		}
		for name, text := range b.env.Values {
			if lake.SameName(name, v.Name) && v.Type.Kind != lake.Null {
				value, err := formula.Constant(v.Type, text)
				if v.Missing, v.needs, v.set = false, nil, true; b.ok(v.line, err) {
					v.Value = value
				}
			}
		}
		binding.Expr = v.Value
		for i := before; i < len(b.plan.Problems); i++ {
			b.plan.Problems[i].Message = "variable " + v.Name + ": " + b.plan.Problems[i].Message
		}
		declared, b.plan.Variables = append(declared, v.Name), append(b.plan.Variables, v)
		b.bindings = append(b.bindings, binding)
	}
	for _, name := range slices.Sorted(maps.Keys(b.env.Values)) {
		if !lake.HasName(declared, name) {
			b.ok(0, lake.Unknown("variable", name, declared))
		}
	}
}

// formulaVariable settles a variable whose value is a formula. As a value it is that formula's text.
func (b *builder) formulaVariable(v *Variable, written catalog.Variable) func(lake.Fields) (string, error) {
	if written.Default != nil {
		b.fail(lineOf(written.Default), "give the default of a %s as default_formula", written.Type.Text)
	}
	v.Type, v.Default = lake.Text.Type(), written.DefaultFormula.Text
	if v.Value, v.Missing = formula.Null(v.Type), v.Default == ""; !v.Missing {
		b.formulaFault(written.DefaultFormula, formula.Lint(v.Default))
		v.Value, _ = formula.Constant(v.Type, v.Default) // any text is text
	}
	return func(fields lake.Fields) (string, error) {
		if v.Missing {
			return "null", nil
		} else if v.set { // perhaps as Salesforce spells it
			return dpe.Formula(v.Value.Value.Text, fields)
		}
		return v.Value.Value.Text, nil
	}
}

func (b *builder) applyDefault(v *Variable, written catalog.Variable) {
	v.Value = formula.Null(v.Type)
	switch words, computed := written.Default, written.DefaultFormula; {
	case words != nil && computed.Line > 0:
		b.fail(computed.Line, "give default or default_formula, not both")
	case computed.Line > 0:
		none := &Relation{}
		f := b.formula(computed, b.scope(none, ""))
		if f.Random {
			b.fail(computed.Line, "uuid() differs from row to row, so it cannot be a default")
		}
		v.Default, v.needs = computed.Text, f.Variables
		v.Value = b.convert(none, catalog.Word{Text: "$" + v.Name, Line: computed.Line}, f.Expr, v.Type, formula.Cast)
	case words == nil || v.Type.Kind == lake.Null:
		v.Missing = v.Type.Kind != lake.Null // or its type is at fault
	case v.Type.Kind == lake.List && (len(words) != 1 || !words[0].Null):
		list, err := formula.ConstantList(v.Type, words.Texts())
		if v.Default = strings.Join(words.Texts(), ", "); b.ok(lineOf(words), err) {
			v.Value = list
		}
	case len(words) != 1:
		b.fail(v.line, "the default is a list, so the type should be list<%s>", v.Type)
	default:
		v.Default, v.Value = words[0].Text, b.constant(v.Type, words[0])
	}
}
