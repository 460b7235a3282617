package editor_test

import (
	"os"
	"strings"
	"testing"

	"tarn/engine"
)

// elsewhere saves the file as another program would, and waits until the screen shows a text.
func (a analyst) elsewhere(text, shown string) {
	a.t.Helper()
	check(a.t, os.WriteFile(a.engine.Workspace.Path("transforms/T.yaml"), []byte(text), 0o666))
	for !strings.Contains(a.Screen(), shown) {
		a.Await().Settle()
	}
}

func TestAFileChangedOnDiskReloadsButIsNeverOverwrittenUnasked(t *testing.T) {
	a := opened(t, totals)
	a.elsewhere(strings.ReplaceAll(totals, "Gifts", "Theirs"), "Theirs")
	a.Press("n", "tab", "ctrl+u")
	a.answer("Mine").elsewhere(totals, "changed on disk")
	a.See("Mine").Burst("ctrl+s", "o", "o").Settle().See("The file has changed").Sweep()
	if a.file() != totals {
		t.Fatal("a key typed ahead overwrote the file")
	}
	a.Press("r").See("Gifts").NotSee("Mine").Press("u")
	a.saves("Gifts", "Mine")
}

func TestLeavingAsksAboutUnsavedWork(t *testing.T) {
	a := opened(t, totals)
	a.node("Large").Press("d").Burst("q", "d").Settle().See("Unsaved changes").Sweep()
	a.Press("esc", "e", "ctrl+c").See("Unsaved changes").Press("esc", "esc", "q", "d").NotSee("unsaved work")
	if a.Quit || a.file() != totals {
		t.Fatal("discarding wrote the file, or quit")
	}
	a.Press("enter")
	a.node("Large").Press("d", "q", "s").See("Saved")
	if strings.Contains(a.file(), "Large") {
		t.Fatal("the change was not saved")
	}
}

// The first workbench is simply abandoned, as it is when a connection drops.
func TestDraftsOutliveTheWorkbench(t *testing.T) {
	a := opened(t, totals)
	a.node("Large").Press("d")
	b := start(t, a.engine)
	b.See("unsaved work on T").Press("n")
	b.answer("Fresh").Press("a")
	b.answer("Donor")

	c := start(t, a.engine)
	c.See("unsaved work on Fresh, T").Press("D")
	c.answer("Fresh").Press("r").See("DonorGiftSummary", "unsaved").Press("q", "k", "enter").See("Unsaved draft").Press("r")
	c.saves("  - name: Large\n    filter: {from: Totals, where: Total > 1000}\n", "", "from: Large", "from: Totals")
}

func TestAFormulaBeingTypedIsKeptUnlessItIsGivenUp(t *testing.T) {
	a := opened(t, totals)
	a.node("Totals").Press("e")
	a.set("Total =").Type(" + 1").Press("esc", "y")
	start(t, a.engine).NotSee("unsaved work")

	a.set("Total =").Type(" * 2")
	b := start(t, a.engine)
	b.See("unsaved work on T").Press("enter").Sweep().Press("r")
	b.saves("sum(Amount)", "sum(Amount) * 2")
}

func TestNothingIsEditedWhenReadOnlyOrUnreadable(t *testing.T) {
	a := opened(t, "nodes:\n  - name: [\n")
	a.Press("a").See("press E")
	check(t, os.WriteFile(a.engine.Workspace.Path("transforms/T.yaml"), []byte(totals), 0o666))
	start(t, &engine.Engine{Workspace: a.engine.Workspace, ReadOnly: true}).Press("enter", "d").See("--read-only", "Gifts")
}
