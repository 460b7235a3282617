package install_test

import (
	"slices"
	"testing"

	"tarn/lake"
	"tarn/tui"
	"tarn/tui/tuitest"
)

func open(t *testing.T, w *tuitest.Workspace) *tuitest.Driver {
	t.Helper()
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("4").Sweep().Press("enter")
}

func TestEveryChoiceInTheFormReachesTheObject(t *testing.T) {
	w := tuitest.NewWorkspace(t)
	d := open(t, w).Sweep().Press("j", "enter").Sweep().Press("ctrl+u").Type("a/b").Press("enter").NotSee("y install")
	d.Press("ctrl+u").Type("Phones").Press("tab", "ctrl+u").Type("crm").Press("tab", "right")
	d.Press("tab", "space", "tab").Type("Guest Id").Press("enter", "tab", "tab", "space").Type("other").Press("enter", "tab", "ctrl+u").Type("decimal(9")
	d.Press("enter").See("Guest Id: ").Type(",0)").Press("enter").Sweep().Press("y").See("✓ as crm.Phones")
	snapshot, _ := w.Snapshot()
	o, err := snapshot.Object("crm.Phones")
	if err != nil {
		t.Fatal(err)
	}
	if o.Category != lake.Profile || !slices.Equal(o.Key, []string{"Guest Id"}) || !o.Fields[1].Type.Equal(lake.DecimalOf(9, 0)) {
		t.Errorf("it is %+v", o.Definition)
	}
}

func TestKeysTypedAheadInstallNothing(t *testing.T) {
	d := open(t, tuitest.NewWorkspace(t)).Burst("enter", "enter", "enter", "y").Settle()
	d.See("create object Guests").Press("n", "esc").NotSee("✓")
}

func TestAWholeKitInstallsWithItsSampleRows(t *testing.T) {
	w := tuitest.NewWorkspace(t)
	d := open(t, w).Press("I", "tab", "space", "enter").See("load sample rows into Guests").Press("y").See("exactly 250 rows")
	d.Press("esc", "4", "enter").NotSee("not installed").Press("i", "enter").See("installed already")
	d.Press("esc", "enter").SeeRow("1001", "Kwame")
}

func TestATransformThatDoesNotFitIsNotInstalled(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Guests", "Id\n1\n", "Id")
	d := open(t, w).Press("enter", "enter").See("already an object called Guests").NotSee("--as")
	d.Press("esc", "G", "enter", "enter").See("use your own object Guests").Press("y").See("nothing was installed").Sweep()
	d.Press("esc").NotSee("✓")
}

func TestKitsCanBeReadWithoutAWorkspace(t *testing.T) {
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{})).Press("3").See("No transforms").Press("5").See("No runs")
	d.Press("4", "enter", "enter").See("Cannot install").Press("G", "t").See("regexp_like")
}
