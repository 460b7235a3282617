// Package past holds the screens of what an object has been: its versions,
// the objects that were dropped, and the vacuum that ends both.
package past

import (
	"tarn/engine"
	"tarn/lake"
	"tarn/tui/runs"
	"tarn/tui/ui"
)

// Keeper opens the screens.
type Keeper struct {
	Shell  *ui.Shell
	Engine *engine.Engine
	Runner *runs.Runner
	// OpenObject shows the rows of an object, or of Object@3.
	OpenObject func(name string)
}

// selection is the list of objects; object is nil if it is empty.
type selection struct {
	*Keeper
	object *lake.Object
}

func (s selection) none() string {
	if s.object == nil {
		return "nothing is selected"
	}
	return ""
}

func (s selection) inWorkspace() bool { return s.Engine.Workspace != nil }

var objectKeys = ui.NewTable("Objects", []ui.Row[selection]{
	{Keys: "H", Label: "history", Help: "List the object's versions, to browse, compare or go back to", Place: ui.Footer, When: func(s selection) bool { return s.object != nil }, Run: func(s selection) { s.showHistory(s.object.Name) }},
	{Keys: "U", Label: "dropped objects", Help: "List the objects that were dropped, to bring one back", When: selection.inWorkspace, Run: func(s selection) { s.showDropped() }},
	{Keys: "C", Label: "compact", Help: "Fold the object's small files together", Writes: true, Unavailable: selection.none, Run: func(s selection) { s.Runner.Compact(s.object.Name.String()) }},
	{Label: "compact all", Help: "Fold the small files of every object together", Writes: true, Run: func(s selection) { s.Runner.Compact("") }},
	{Keys: "V", Label: "vacuum", Help: "See the files that only old versions need, and remove them", Writes: true, Run: func(s selection) { s.showVacuum() }},
})

// Actions returns the keys of a list of objects, given the selected one or nil.
func (k *Keeper) Actions(selected *lake.Object) []ui.Action {
	return objectKeys.Bind(selection{k, selected})
}
