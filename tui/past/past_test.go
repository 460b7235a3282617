package past_test

import (
	"path/filepath"
	"testing"

	"tarn/engine/enginetest"
	"tarn/engine/plan"
	"tarn/tui"
	"tarn/tui/tuitest"
)

// twice is a workspace where People was imported and then changed.
func twice(t *testing.T) (*tuitest.Workspace, *tuitest.Driver) {
	t.Helper()
	w := tuitest.NewWorkspace(t).Load("People", "Id,Age\n1,30\n2,25\n", "Id").Load("People", "Id,Age\n1,31\n3,40\n")
	return w, tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine}))
}

func TestAVersionIsComparedBrowsedQueriedAndRestored(t *testing.T) {
	w, d := twice(t)
	d.Press("H").SeeRow("1", "2", "import People.csv", "+1 ~1").Sweep()
	d.Press("d").SeeRow("1", "30", "→", "31").See("1 inserted", "1 left alone").Sweep().Press("tab", "tab").SeeRow("3", "40").Press("esc")
	d.Press("j", "D").SeeRow("1", "30", "→", "31").Press("esc", "L").See("Run 1").Press("esc")
	d.Press("enter").See("People@0").SeeRow("1", "30").NotSee("40")
	d.Press("Q", "ctrl+u").Type("select sum(Age) * 100 as n from this;").Press("enter").See("5500")
	for d.Shell.Depth() > 1 {
		d.Press("esc")
	}
	d.Press("U").See("Restore People@0?").SeeRow("1", "31", "→", "30").Press("y").See("as run 3")
	w.Holds("from People order by Id", "1,30;2,25")
}

func TestObjectsAreBrowsedAsARunLeftThem(t *testing.T) {
	_, d := twice(t)
	d.Press("5", "j", "o").See("Objects as run 1 left them").SeeRow("People", "2").NotSee("i import").Sweep()
	d.Press("enter").SeeRow("1", "30").Press("T").See("Cannot make transform", "as of run 1")
}

func TestADroppedObjectComesBackUntilItIsVacuumed(t *testing.T) {
	w, d := twice(t)
	d.Press("U").See("No dropped objects").Press("esc", "D", "y").See("No objects yet")
	d.Press("U").SeeRow("People").Sweep().Press("enter").SeeRow("People", "3", "0", "0", "0").Press("y", "esc", "esc")
	w.Holds("from People order by Id", "1,31;2,25;3,40")

	d.Press("D", "y", "V").See("Nothing to remove").Press("e", "ctrl+u").Type("soon").Press("enter").See("Keep replaced versions for")
	d.Press("ctrl+u").Type("0").Press("enter").SeeRow("People", "2").Sweep()
	files := func() int {
		found, _ := filepath.Glob(w.Workspace.Path("lake/default/People/*.parquet"))
		return len(found)
	}
	if d.Burst("enter", "y").Settle().See("Remove 2 files"); files() != 2 {
		t.Fatalf("%d files are left before a yes", files())
	}
	if d.Press("y").See("Removed 2 files"); files() != 0 {
		t.Errorf("%d files are left", files())
	}
	d.Press("esc", "U", "enter").See("Cannot restore", "vacuum")
}

func TestCompactingChangesNoRow(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Log", "N\n1\n")
	more := plan.Load{Object: "Log", Mode: plan.Append}
	enginetest.Do(t, w.Engine, enginetest.Import(t, "N\n2\n", more))
	tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("C").See("Fold 2 files into 1?").Press("y", "esc", "C").See("nothing to compact")
	w.Holds("from Log order by N", "1;2")
}
