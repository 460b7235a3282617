package editor

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"tarn/engine/edit"
	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/grid"
	"tarn/tui/input"
	"tarn/tui/ui"
)

// conditionLines returns a line for each test of a condition, and one that adds another.
func (f *form) conditionLines(head line) (lines []line) {
	path := head.path
	read := func() edit.Condition {
		return edit.ReadCondition(f.document().At(path).Formula(f.document().FormulaFields(f.ed.checked.plan, path)))
	}
	change := func(how func(*edit.Condition)) {
		c := read()
		how(&c)
		f.apply(path, func(d *edit.Document) error { return setOrRemove(d, path, c.String()) })
	}
	whole := func() { f.ed.openFormula(path, head.label, head.help) }
	c, joint := edit.ReadCondition(f.document().At(path).String()), "and"
	if c.Any {
		joint = "or"
	}
	for i, test := range c.Tests {
		l := lineAt(path.Item(i), "  "+joint, "Enter changes this test. f opens the whole condition as a formula.")
		l.path, l.value, l.asFormula = path, test, whole
		l.open = func() { f.askTest(path, head.label, read(), i) }
		l.remove = func() { change(func(c *edit.Condition) { c.Tests = slices.Delete(c.Tests, i, i+1) }) }
		lines = append(lines, l)
	}
	add := adder(path, "", "add a condition", "Tests a field against a value. f opens the whole condition as a formula.", func() { f.askTest(path, head.label, read(), len(c.Tests)) })
	add.asFormula = whole
	if lines = append(lines, add); len(c.Tests) > 1 {
		match := lineAt(path.To("match"), "Match", "Enter switches between and and or.")
		if match.path, match.value = path, "all "+strconv.Itoa(len(c.Tests)); c.Any {
			match.value = "any of the " + strconv.Itoa(len(c.Tests))
		}
		match.open, match.asFormula = func() { change(func(c *edit.Condition) { c.Any = !c.Any }) }, whole
		lines = append(lines, match)
	}
	lines[0].label = head.label
	return lines
}

// askTest asks for a field, a comparison and a value, which become test i of a condition.
func (f *form) askTest(path edit.Path, label string, c edit.Condition, i int) {
	if i == len(c.Tests) {
		c.Tests = append(c.Tests, "")
	}
	with := func(text string) string {
		tests := slices.Clone(c.Tests)
		tests[i] = text
		return edit.Condition{Any: c.Any, Tests: slices.DeleteFunc(tests, func(test string) bool { return test == "" })}.String()
	}
	asFormula := &dialog.Other{Label: "a formula…", Run: func(typed string) {
		if s := f.ed.openPart(path, label, "A test that is true or false.", c.Tests[i], with); typed != "" {
			s.insert(0, typed)
		}
	}}
	fields := f.document().FormulaFields(f.ed.checked.plan, path)
	test, simple := edit.ReadTest(c.Tests[i], fields)
	if !simple && c.Tests[i] != "" || len(fields) == 0 {
		asFormula.Run("")
		return
	}
	finish := func(value string) error {
		test.Value = value
		text, err := test.Formula()
		if err != nil {
			return err
		}
		return f.ed.changeAt(path, func(d *edit.Document) error { return d.Set(path, with(text)) })
	}
	f.ed.pick("Test which field", grid.FieldOptions(fields), test.Field.Name, func(name string) error {
		test.Field = fields[fields.Index(name)]
		comparisons := edit.Comparisons(test.Field.Type)
		var options []dialog.Option
		for _, c := range comparisons {
			options = append(options, dialog.Option{Value: c.Name, Note: c.Help})
		}
		f.ed.pick(name, options, test.Name, func(chosen string) error {
			test.Comparison = comparisons[slices.IndexFunc(comparisons, func(c edit.Comparison) bool { return c.Name == chosen })]
			if !test.TakesValue() {
				return finish("")
			}
			f.askTestValue(path, test, finish)
			return nil
		}, asFormula)
		return nil
	}, asFormula)
}

// askTestValue asks what a field is compared with, offering the variables and the texts in its first rows.
func (f *form) askTestValue(path edit.Path, test edit.Test, then func(string) error) {
	p := &dialog.Prompt{Heading: test.Field.Name + " " + test.Name, Value: test.Value, Submit: then}
	if p.Help = edit.Title(test.Field.Type.WithArticle()) + ", without quotes"; test.TakesList() {
		p.Help = "Values between commas, without quotes"
	}
	variables, seen := edit.VariableFields(f.ed.checked.plan), []string(nil)
	if len(variables) > 0 {
		p.Help += ", or $ and a variable"
	}
	p.Help += "."
	p.Complete = func(text string, cursor int) (items []input.Suggestion) {
		if strings.HasPrefix(text, "$") {
			return suggestions(explore.CompleteFormula(text[:cursor], nil, variables))
		}
		for _, value := range seen {
			if value != text && strings.Contains(strings.ToLower(value), strings.ToLower(text)) {
				items = append(items, input.Suggestion{Text: value})
			}
		}
		return items
	}
	p.Open(f.ed.sh)
	if n, err := f.ed.checked.plan.Node(path.Node()); err == nil && len(n.Inputs) > 0 && test.Field.Type.Kind == lake.Text && !test.TakesList() {
		e, spot := f.ed, f.ed.spot(f.ed.checked.plan, n.Inputs[0].Name, 0)
		ui.Start(e.sh, &f.sampling, "", func(ctx context.Context, _ *ui.Progress) ([]string, error) {
			return explore.CommonTexts(ctx, e.engine, spot, test.Field.Name)
		}, func(texts []string, _ error) { // without them, the value is simply typed
			seen = texts
			p.Suggest()
		})
	}
}

func suggestions(completions []explore.Completion) (items []input.Suggestion) {
	for _, c := range completions {
		items = append(items, input.Suggestion(c))
	}
	return items
}
