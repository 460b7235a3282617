package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/lake"
)

// AddVariable declares a variable. Its label and its default, which is as a user types it, may be empty.
func (d *Document) AddVariable(name, label, typeName, value string) error {
	path := Variables.To(name)
	if d.At(path) != nil {
		return fmt.Errorf("there is already a variable called %s; choose another name", name)
	}
	t, err := lake.ParseType(typeName)
	if err = errors.Join(checkVariableName(name), err); err != nil {
		return err
	}
	err = d.Set(path.To("type"), typeName)
	if label != "" {
		err = errors.Join(err, d.Set(path.To("label"), label))
	}
	if value == "" {
		return err
	}
	if _, err := formula.Constant(t, value); err != nil {
		return err
	}
	values := []string{value}
	if t.Kind == lake.List {
		values, _ = lake.SplitList(value) // Constant has read it
	}
	return errors.Join(err, d.SetList(path.To("default"), values))
}

// RenameVariable renames a variable, in every formula and query too.
func (d *Document) RenameVariable(name, to string) error {
	if err := checkVariableName(to); err != nil {
		return err
	}
	if err := d.SetKey(Variables.To(name), to); err != nil {
		return err
	}
	rename := func(variable string) string {
		if lake.SameName(variable, name) {
			return "$" + to
		}
		return "$" + variable
	}
	d.root.walk(func(v *Value) {
		if v.Setting.Pick == "sql" {
			v.Text = plan.ReplaceVariables(v.Text, rename)
		} else if v.Setting.Shape == catalog.FormulaShape {
			tokens, _ := formula.Tokens(v.Text) // a faulty formula is renamed as far as it can be read
			for _, token := range slices.Backward(tokens) {
				if token.Kind == formula.VariableName {
					v.Text = v.Text[:token.Start] + rename(token.Text) + v.Text[token.End:]
				}
			}
		}
	})
	return nil
}

func checkVariableName(name string) error {
	if !formula.ValidVariableName(name) || strings.Contains(name, ".") { // a query ends a name at a dot
		return fmt.Errorf("a formula could not refer to $%s; use letters, digits and underscores", name)
	}
	return nil
}
