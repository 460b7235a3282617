package runs

import (
	"cmp"
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
	"tarn/tui/dialog"
)

// AskVariables asks for the values of a transform's variables, starting from
// those given. A line left empty takes its default, and is not among those passed to use.
func (r *Runner) AskVariables(t *catalog.Transform, given map[string]string, verb string, use func(map[string]string)) {
	var fields []*dialog.Field
	for _, v := range t.Variables {
		f := dialog.Text(cmp.Or(v.Value.Label, v.Key.Text), given[v.Key.Text])
		f.Help = strings.TrimSpace("$" + v.Key.Text + ", of type " + v.Value.Type.Text + ". " + v.Value.Description)
		if f.Placeholder = "needs a value"; hasDefault(v.Value) {
			f.Placeholder = "default: " + cmp.Or(v.Value.DefaultFormula.Text, strings.Join(v.Value.Default.Texts(), ", "))
		}
		fields = append(fields, f)
	}
	form := &dialog.Form{Heading: "Variables of " + t.Name, Verb: verb, Fields: fields}
	form.Submit = func() error {
		values := map[string]string{}
		for i, v := range t.Variables {
			text := fields[i].Value()
			if err := checkValue(v.Value, text); err != nil {
				form.Focus(fields[i])
				return fmt.Errorf("%s: %w", fields[i].Label, err)
			}
			if text != "" {
				values[v.Key.Text] = text
			}
		}
		use(values)
		return nil
	}
	form.Open(r.sh)
}

func hasDefault(v catalog.Variable) bool { return v.Default != nil || v.DefaultFormula.Line > 0 }

func checkValue(v catalog.Variable, text string) error {
	t, err := lake.ParseType(v.Type.Text)
	if v.HoldsFormula() {
		t, err = lake.Text.Type(), nil
	}
	switch {
	case err != nil || text == "" && hasDefault(v):
	case text == "":
		err = fmt.Errorf("it has no default, so give it %s", t.WithArticle())
	default:
		_, err = formula.Constant(t, text)
	}
	return err
}
