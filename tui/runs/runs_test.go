package runs_test

import (
	"os"
	"strings"
	"testing"

	"tarn/catalog"
	"tarn/tui"
	"tarn/tui/tuitest"
)

const large = `nodes:
  - {name: Orders, source: {object: Orders}}
  - {name: Large, filter: {from: Orders, where: Amount >= 20}}
  - {name: Save, output: {from: Large, object: Large, key: [Id]}}
`

func workspace(t *testing.T, source string) *tuitest.Workspace {
	t.Helper()
	return tuitest.NewWorkspace(t).Load("Orders", "Id,Shop,Amount\n1,north,5\n2,north,20\n3,north,30\n", "Id").Define("T", source)
}

func open(t *testing.T, w *tuitest.Workspace) *tuitest.Driver {
	t.Helper()
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3")
}

// untouched fails the test if there is any trace of a run. It ends the workbench first.
func untouched(t *testing.T, d *tuitest.Driver, w *tuitest.Workspace) {
	t.Helper()
	d.Shell.Close()
	snapshot, _ := w.Snapshot()
	objects, _ := snapshot.Objects()
	staged, _ := os.ReadDir(w.Workspace.Path(".tarn/staging"))
	if len(objects) != 1 || len(staged) > 0 {
		t.Errorf("%d objects, and %d staged files", len(objects), len(staged))
	}
}

func TestKeysTypedAheadWriteNothing(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Burst("R", "y", "enter")
	for d.Shell.Pending() {
		d.Await()
	}
	d.Burst("y", "enter").Settle().See("Write these changes?").SeeRow("Large", "2", "0", "0", "0").Sweep()
	untouched(t, d.Press("n").See("nothing was written", "never run"), w)
}

func TestARunShowsProgressAndCanBeCancelled(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Burst("R").See("░░░", "%").Burst("esc").Settle().See("nothing was written")
	untouched(t, d, w)
}

func TestARunWaitingForAnotherWriterCanBeCancelled(t *testing.T) {
	w := workspace(t, large)
	writer, err := w.Workspace.Lake.Write(t.Context(), "a test", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close() //nolint:errcheck // it wrote nothing
	d := open(t, w).Press("R").Burst("y").See("Writing…").Press("esc").See("cancelled: nothing was written").Sweep()
	untouched(t, d, w)
}

func TestCountsThatWentStaleAreWorkedOutAndAskedAgain(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Press("R").SeeRow("Large", "2")
	w.Load("Orders", "Id,Shop,Amount\n4,south,40\n")
	d.Press("y").See("written meanwhile", "Write these changes?").SeeRow("Large", "3")
	d.Press("y").See("Run 3 completed").Sweep().Press("enter").SeeRow("4", "south", "40")
}

func TestEachKindOfChangeIsCountedAndRecorded(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Press("R", "y").Press("R").See("Run 3 completed, and no row changed").SeeRow("Large", "0", "0", "2", "0")
	w.Load("Orders", "Id,Shop,Amount\n2,north,1\n3,south,30\n")
	d.Press("R").SeeRow("Large", "0", "1", "0", "0").See("1 row that the batch does not hold").Press("y", "esc", "5")
	d.SeeRow("5", "✓ completed", "run T", "~1").Sweep().Press("j", "j", "enter").See("Runs › Run 3").SeeRow("Large", "0", "0", "2", "0").Sweep()
	d.Press("t").See("where: Amount >= 20").Press("esc", "m").See("2 unchanged").Press("esc").Click("Large").SeeRow("3", "south")
}

func TestAnEmptyNewObjectIsStillAskedAbout(t *testing.T) {
	open(t, workspace(t, strings.Replace(large, "20", "999", 1))).Press("R").See("Write these changes?")
}

func TestVariablesAreAskedForWithTheirDefaults(t *testing.T) {
	w := workspace(t, `variables:
  Least: {type: integer, default: 20}
  Place: {type: text, label: Shop name}
`+strings.Replace(large, ">= 20", ">= $Least and Shop = $Place", 1))
	d := open(t, w).Press("R").See("default: 20", "needs a value").Sweep().Press("enter").See("Shop name: it has no default")
	d.Type("north").Press("up").Type("x").Press("enter").See("not an integer")
	d.Press("backspace", "enter").SeeRow("Large", "2").See("Least = 20", "Place = north")
	d.Press("y", "R").See("north").Type("1").Press("enter").SeeRow("Large", "1", "0", "2", "0")
}

func TestARepeatedKeyIsExplained(t *testing.T) {
	w := workspace(t, strings.Replace(large, "key: [Id]", "key: [Shop]", 1))
	d := open(t, w).Press("R").See("failed: nothing was written", "north", "The repeats come from").Sweep()
	untouched(t, d, w)
}

func TestReadOnlyGivesADryRun(t *testing.T) {
	w := workspace(t, large)
	w.ReadOnly = true
	d := open(t, w).Press("R").See("A dry run").SeeRow("Large", "2").Press("y").See("Cannot write")
	untouched(t, d, w)
}

func TestAFailedRunShowsItsError(t *testing.T) {
	w := workspace(t, large)
	if err := w.Workspace.SaveRun(&catalog.Run{Operation: "run", Subject: "T", Status: catalog.Failed, Error: "the disk is full"}); err != nil {
		t.Fatal(err)
	}
	open(t, w).SeeRow("T", "✗ failed").Press("L").SeeRow("Error", "the disk is full").Sweep().Press("enter").See("Run 2")
}
