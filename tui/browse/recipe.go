package browse

import (
	"strings"

	"tarn/engine/explore"
	"tarn/tui/dialog"
)

// askTransform keeps what exploring arrived at as a transform, which can be edited and run.
func (t *table) askTransform() {
	base := t.rows.base
	if !t.isObject() && !t.isFile() {
		t.sh.Warn("Only an object or a plain file can be a transform's source")
		return
	}
	stem := strings.ReplaceAll(base.Name, ".", " ")
	name := dialog.Text("Transform", "Filter "+stem).WithHelp("Nothing runs yet. Sorts are left out, since an object has no order.")
	output := dialog.Text("Writes to object", stem+" Filtered").WithHelp("A new object, which the first run creates.")
	(&dialog.Form{Heading: "Keep these rows as a transform", Fields: []*dialog.Field{name, output}, Submit: func() error {
		err := base.SaveTransform(explore.Recipe{Transform: name.Value(), Output: output.Value(), Query: t.rows.query, Keep: t.rows.grid.VisibleFields()})
		if err != nil {
			return err
		}
		if t.sh.Done("Saved transforms/" + name.Value() + ".yaml"); t.OpenTransform != nil {
			t.OpenTransform(name.Value())
		}
		return nil
	}}).Open(t.sh)
}
