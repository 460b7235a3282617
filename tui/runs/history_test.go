package runs_test

import (
	"strings"
	"testing"
)

func TestADryRunShowsOldAndNewCellsAndCanBeUndone(t *testing.T) {
	w := workspace(t, strings.Replace(large, "key: [Id]", "key: [Id], missing: delete", 1))
	d := open(t, w).Press("R", "y", "esc")
	w.Load("Orders", "Id,Shop,Amount\n2,north,1\n3,south,30\n4,east,40\n")
	d.Press("ctrl+l").See("stale", "Orders changed after run 2").Press("1").SeeRow("Large", "stale").Press("3")
	d.Press("R").SeeRow("3", "north", "→south").Press("tab").SeeRow("2", "north", "20").Press("tab", "d").SeeRow("4", "east", "40").Sweep().Press("esc", "y")
	w.Holds("from Large order by Id", "3,south,30;4,east,40")

	d.Press("u").See("Undo run 4 (run T)?").SeeRow("3", "south", "→north").Sweep().Press("y").See("undo run 4, as run 5")
	w.Holds("from Large order by Id", "2,north,20;3,north,30")
	d.Press("u", "y")
	w.Holds("from Large order by Id", "3,south,30;4,east,40")
}

func TestAnUndoThatWouldLoseALaterWriteNamesIt(t *testing.T) {
	w := workspace(t, large).Load("Orders", "Id,Shop,Amount\n3,south,30\n")
	open(t, w).Press("5", "G", "u").See("Cannot undo", "run 2 (import Orders.csv)").Sweep()
	w.Holds("select Shop from Orders where Id = 3", "south")
}

func TestAPastRunIsCountedAndSteppedThroughAsItWas(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Press("R", "y", "esc")
	w.Load("Orders", "Id,Shop,Amount\n4,east,40\n").Define("T", strings.Replace(large, "20", "0", 1))
	d.Press("5", "j", "N").SeeRow("Large", "filter", "3", "2").Sweep()
	d.Press("j", "enter").See("Amount >= 20", "exactly 2 rows").NotSee("east")
}

func TestARunSaysWhichWayItTookAndCanBeMadeInFull(t *testing.T) {
	w := workspace(t, large)
	d := open(t, w).Press("R", "y", "R").See("skipped: nothing has changed since run 2", "F run in full")
	d.Press("F").See("Run 4 completed", "full: a full run was asked for").SeeRow("Large", "0", "0", "2", "0")
	d.Press("esc", "5", "j", "enter").See("Run 3", "skipped").Press("F").See("Run 5 completed", "a full run was asked for")
}
