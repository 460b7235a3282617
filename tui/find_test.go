package tui_test

import (
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
)

func TestAnythingIsFoundFromAnyTab(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Orders", "Id,Shop\n1,north\n", "Id").Load("Staff", "Name\nAna\n").
		Define("Orders", "label: Daily takings\nnodes: [{name: All, source: {object: Orders}}]\n")
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine}))
	d.Press("4").Burst("ctrl+g").Type("staff").Sweep().Press("enter").See("Objects › Staff", "Ana")
	d.Press("esc", "ctrl+g").Type("takings").Press("enter").See("Transforms › Orders", "north")
	d.Press("esc", "ctrl+g").Type("run 1").Press("enter").See("Runs › Run 1", "import Orders.csv")
}
