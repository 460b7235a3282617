package browse_test

import (
	"os"
	"path/filepath"
	"testing"

	"tarn/engine"
	"tarn/lake"
)

func TestImportingShowsTypesTheKeyAndTheEffectFirst(t *testing.T) {
	e := workspace(t)
	save(t, "donors.csv", "DonorId,Zip,City\n1,10115,Berlin\n2,10115,Berlin\n")
	d := open(t, e).Press("i").Type("don").Press("tab", "enter").See("key DonorId").Sweep()
	d.Press("l", "t").Type("text").Press("enter").See("Zip as text").SeeRow("key integer", "text", "text")
	d.Press("K", "h", "K", "enter").Sweep().Press("enter").See("10115").NotSee("inserted") // the key repeats, and the form says so
	d.Press("esc", "K", "l", "K", "enter", "enter").See("a new object").See("2 rows will be inserted").Sweep()
	d.Press("y").See("Objects › donors").SeeRow("2", "10115", "Berlin")
	stored(t, e, "select typeof(Zip), count(*) from donors group by 1", "VARCHAR,2")
	d.Press("esc").Click("Runs").SeeRow("completed", "import donors.csv", "+2").Sweep().Press("enter").SeeRow("donors", "2", "0", "0", "0").Sweep()
}

func TestAnImportThatIsTypedAheadOrDeclinedWritesNothing(t *testing.T) {
	e := workspace(t)
	save(t, "gifts.csv", "Gift Id,Amount\n1,51\n2,700\n9,9\n")
	d := open(t, e).Press("2", "G", "i", "enter").Burst("enter", "enter", "y").Settle()
	d.See("Import into gifts?").SeeRow("1", "50", "→", "51").SeeRow("Gifts", "1", "1", "1", "0").Sweep().Press("n").See("Into object").Press("esc")
	stored(t, e, "select sum(Amount) from Gifts", "2270")
	d.Press("enter", "enter", "y")
	stored(t, e, "select sum(Amount) from Gifts", "2280")
	if left, _ := os.ReadDir(filepath.Join(".tarn", "staging")); len(left) > 0 {
		t.Errorf("staged files were left: %v", left)
	}
}

func TestAnObjectIsCreatedAlteredAndDropped(t *testing.T) {
	e := workspace(t)
	d := open(t, e).Press("n").Type("Visits").Sweep().Press("enter").See("No fields yet")
	d.Press("a").Type("Id").Press("tab", "right").Sweep().Press("enter", "K").SeeRow("Id", "integer", "key").Sweep()
	d.Press("esc").See("Discard the changes?").Press("n", "ctrl+s", "y").SeeRow("Visits", "0", "0 B", "Id")

	d.Press("g", "A", "enter", "ctrl+u").Type("Number").Press("enter", "j", "enter", "tab", "right", "enter", "ctrl+s").See("Ana").NotSee("Save Gifts?")
	d.Press("enter", "tab", "left", "enter", "G", "d", "ctrl+s").See("drop Note and its values", "rename Gift Id to Number").Press("y").See("Saved Gifts")
	stored(t, e, "from Gifts where Number = 3", "3,Ana,1200")

	d.Press("D").See("It holds 5 rows").Press("y").See("Dropped Gifts").Press("j").NotSee("Gifts")
}

// Each workbench but the last is simply abandoned, as it is when a connection drops.
func TestAnUnsavedDefinitionOutlivesTheWorkbench(t *testing.T) {
	e := workspace(t)
	open(t, e).Press("A", "G", "d")
	open(t, e).See("unsaved work on Gifts").Press("n").Type("Visits").Press("enter", "a").Type("Id").Press("enter")
	d := open(t, e).See("unsaved work on a new object").Press("n").See("with the fields Id").Sweep().Press("r", "ctrl+s", "y").See("Saved Visits")
	d.Press("g", "A").See("drop Note").Press("r", "ctrl+s", "y").See("Saved Gifts").NotSee("unsaved work", "Note")
}

func TestAnUnsavedDefinitionIsNotRestoredOverALaterChange(t *testing.T) {
	e := workspace(t)
	open(t, e).Press("A", "G", "d")
	add := engine.Alteration{Add: lake.Fields{{Name: "Theirs", Type: lake.Text.Type()}}}
	if _, err := e.Do(t.Context(), engine.AlterJob("Gifts", add), nil); err != nil {
		t.Fatal(err)
	}
	d := open(t, e).Press("A").See("has been altered", "drop Note").NotSee("restore")
	d.Press("d").See("Theirs", "Note", "No changes yet").Press("esc").NotSee("unsaved work")
}

func TestReadOnlyRefusesEveryWriteAndSaysWhy(t *testing.T) {
	e := workspace(t)
	e.ReadOnly = true
	d := open(t, e).See("(read-only)")
	for _, key := range []string{"i", "n", "A", "D"} {
		d.Press(key).See("--read-only")
	}
	d.Press("enter", "T").See("--read-only").Press("Q", "enter").See("5 rows in")
	if _, err := os.Stat(filepath.Join(".tarn", "queries.jsonl")); err == nil {
		t.Error("the history was written")
	}
}

func TestAnUntidyFileIsMendedFromTheImportScreen(t *testing.T) {
	e := workspace(t)
	save(t, "rides.csv", "Id,Minutes\n1,n/a\n2,7\n2,9\n")
	d := open(t, e).Press("i").Type("rides.csv").Press("enter", "l", "t", "down", "enter", "enter").See("is not an integer").SeeRow("--null", "automatic")
	d.Type("n/a").Press("enter", "h", "K", "enter", "enter").See("is", "repeated", "Winner: last-row")
	d.Press("up", "space").Type("minutes desc").Press("enter", "enter", "y")
	stored(t, e, "select Id, coalesce(Minutes + 1, 0) from rides order by Id", "1,0;2,10")

	save(t, "july.csv", "Id,Minutes\n2,N/A\n")
	d.Press("esc", "i").Type("july.csv").Press("enter", "enter").SeeRow("Into object", "rides").Press("enter").Type("N/A").Press("enter").See("Import into rides?").Press("y")
	stored(t, e, "select count(*), count(Minutes) from rides", "2,0")
}
