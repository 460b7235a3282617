package transforms_test

import (
	"strings"
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
)

func TestTransformsAreGroupedAndCloned(t *testing.T) {
	const nodes = "nodes: [{name: In, source: {object: Orders}}, {name: Out, output: {from: In, object: Archive}}] # as ever\n"
	w := tuitest.NewWorkspace(t).Load("Orders", "Id\n1\n", "Id")
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3").See("No transforms yet").Sweep().Press("R", "c", "enter", "L")
	w.Define("Alpha", "active: false\n"+nodes).Define("Beta", "process_type: Sales\nschedule: 0 2 * * *\n"+nodes).Define("Gamma", "process_type: Billing\n"+nodes)
	d.Press("ctrl+l").SeeRow("Beta", "never run", "0 2 * * *").SeeRow("Alpha", "never run", "inactive").SeeRow("Writes", "Archive").Sweep()
	rest := d.Screen()
	for _, text := range []string{"Billing", "Gamma", "Sales", "Beta", "No process type", "Alpha"} {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%s is out of order:\n%s", text, d.Screen())
		}
	}
	d.Press("j", "c", "ctrl+u").Type("alpha").Press("enter").See("already a transform")
	d.Press("ctrl+u").Type("Delta").Press("enter").See("▌ Delta").Press("R", "y", "esc").SeeRow("Delta", "✓ completed").SeeRow("Beta", "never run")
	if clone, err := w.Workspace.Transform("Delta"); err != nil || !strings.HasSuffix(string(clone.Source), nodes) {
		t.Errorf("the clone differs (%v)", err)
	}
}
