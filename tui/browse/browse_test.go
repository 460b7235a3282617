package browse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
	"tarn/tui"
	"tarn/tui/tuitest"
)

const giftsCSV = "Gift Id,Donor,Amount,Note\n1,Ana,50,thanks\n2,Bo,700,\n3,Ana,1200,annual\n4,Cy,20,\n5,Ana,300,Annual ball\n"

// workspace makes one that holds the object Gifts and its file gifts.csv, and works in it.
func workspace(t *testing.T) *engine.Engine {
	t.Helper()
	w, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(w.Root)
	e := &engine.Engine{Workspace: w}
	load(t, e, "gifts.csv", giftsCSV)
	return e
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, e *engine.Engine, path, text string) {
	t.Helper()
	save(t, path, text)
	if _, err := e.Do(t.Context(), engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: "Gifts", Key: []string{"Gift Id"}}}), nil); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, e *engine.Engine) *tuitest.Driver {
	t.Helper()
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: e}))
}

// stored checks what the lake holds, by a route that the screen does not use.
func stored(t *testing.T, e *engine.Engine, query, want string) {
	t.Helper()
	var rows duck.Collector
	err := e.Query(t.Context(), query, &rows)
	got := sqltext.Each(rows.Cells, ";", func(row []lake.Cell) string {
		return sqltext.Each(row, ",", func(c lake.Cell) string { return c.Text })
	})
	if err != nil || got != want {
		t.Errorf("%s gave %q (%v), want %q", query, got, err, want)
	}
}

func TestAnAnalystNarrowsRowsDownAndTakesItBack(t *testing.T) {
	d := open(t, workspace(t)).SeeRow("Gifts", "5").See("Gift Id", "Last write").Sweep()
	d.Resize(160, 48).See("First rows").SeeRow("Ana", "1200").Resize(80, 24)
	d.Press("enter").SeeRow("2", "2", "Bo", "700", "∅").Sweep()
	d.Press("l", "@").See("where Donor = 'Ana'", "3 of 5 rows").NotSee("Bo")
	d.Press("l", "s", "s").SeeRow("1", "3", "Ana", "1200").See("Amount ↓").Sweep()
	d.Press("&").Type("Amout > 100").Press("enter").See(`did you mean "Amount"`, "^").Sweep()
	d.Press("ctrl+u").Type("amo").Press("tab").Type(" < 0").Press("enter").See("No row meets the filter").Sweep()
	d.Press("u").SeeRow("3", "1", "Ana", "50")
	d.Press("e", "ctrl+u").Type("Note is null").Press("enter").SeeRow("1", "2", "Bo").SeeRow("2", "4", "Cy").NotSee("Ana")
	d.Press("U").SeeRow("5", "5", "Ana").NotSee("where")
}

func TestKeysTypedAheadBuildOnEachOther(t *testing.T) {
	d := open(t, workspace(t)).Press("enter")
	d.Burst("l", "l", "s", "s").Settle().SeeRow("1", "3", "Ana", "1200")
	d.Burst("h", "x", "F").Settle().See("Frequency of Donor", "2 values in 2 rows")
}

func TestSearchingAndGoingToARowOrKey(t *testing.T) {
	d := open(t, workspace(t)).Press("enter")
	d.Press("/").Type("ANNUAL").Press("enter").See("Note: annual", "row 3 of 5")
	d.Press("n").See("Note: Annual ball").Press("n").See("went round").Press("N").See("went round")
	d.Press("/").Type("nobody").Press("enter").See(`No visible column holds "nobody"`)
	d.Press("#").Type("9").Press("enter").See("from 1 to 5").Press("backspace").Type("2").Press("enter").See("row 2 of 5")
	d.Press("h", "s", "K").Type("x").Press("enter").See("not an integer").Press("backspace").Type("3").Press("enter").See("Amount: 1200", "row 5 of 5")
	d.Press("K").Type("77").Press("enter").See("No row has that key")
}

func TestFrequencyDrillsDownAndTheTabsDescribeTheObject(t *testing.T) {
	d := open(t, workspace(t)).Press("enter", "l", "F").SeeRow("Ana", "3", "60.0%").SeeRow("Bo", "1", "20.0%").Sweep()
	d.Press("j", "enter").SeeRow("1", "2", "Bo", "700").NotSee("Ana").Sweep().Press("esc", "esc")
	d.Press("l", "I").SeeRow("Note", "2", "3").SeeRow("Mean", "454").Sweep()
	d.Press("tab").SeeRow("Gift Id", "integer", "key").Sweep()
	d.Press("tab").SeeRow("Amount", "INT64 as integer", "SNAPPY").Sweep().Press("v").SeeRow("Amount", "5", "20", "1200").Sweep()
	d.Press("shift+tab", "/").Type("note").Press("enter").See("Note: thanks")
}

func TestExportWritesTheViewAndAsksBeforeReplacing(t *testing.T) {
	d := open(t, workspace(t)).Press("enter", "$", "-", "s", "h", "x")
	save(t, "out.csv", "precious")
	d.Press("w", "ctrl+u").Type("out.csv").Sweep().Press("enter").See("exists already").Press("n")
	if text, _ := os.ReadFile("out.csv"); string(text) != "precious" {
		t.Fatalf("the file was replaced unasked: %q", text)
	}
	d.Press("w", "ctrl+u").Type("out.csv").Press("enter", "y").See("Wrote 4 rows")
	if text, _ := os.ReadFile("out.csv"); strings.ReplaceAll(string(text), `"`, "") != "Gift Id,Donor,Amount\n1,Ana,50\n5,Ana,300\n2,Bo,700\n3,Ana,1200\n" {
		t.Errorf("got %q", text)
	}
}

func TestFiltersBecomeATransformThatRuns(t *testing.T) {
	for name, keys := range map[string][]string{"an object": {"enter"}, "a file": {"2", "G", "enter"}} {
		t.Run(name, func(t *testing.T) {
			e := workspace(t)
			d := open(t, e).Press(keys...).Press("l", "@", "$", "-", "&").Type(`"Gift Id" > 1`).Press("enter", "T").Sweep()
			d.Press("ctrl+u").Type("Ana").Press("tab", "ctrl+u").Type("gifts").Press("enter").See("already an object")
			d.Type(": #1").Press("enter")
			transform, err := e.Workspace.Transform("Ana")
			if err == nil {
				_, err = e.Do(t.Context(), engine.RunJob(transform, nil), nil)
			}
			if err != nil {
				t.Fatal(err)
			}
			stored(t, e, `from "gifts: #1" order by 1`, "3,Ana,1200;5,Ana,300")
		})
	}
}

func TestTheConsoleCompletesRunsAndRemembers(t *testing.T) {
	e := workspace(t)
	d := open(t, e).Press("Q").Sweep().Type("select Donor, sum(amo").See("integer in Gifts").Sweep()
	d.Press("tab").Type(") total from gi").Press("tab", "ctrl+j").Type("group by 1 order by 2 desc").Press("enter").SeeRow("1", "Ana", "1550").Sweep()
	d.Press("tab", "l", "s").SeeRow("1", "Cy", "20").Press("tab")
	d.Type("; drop table Gifts").Press("enter").See("only one read-only SELECT").Sweep()

	d = open(t, e).Press("enter", "l", "@", "Q", "enter").See("3 rows in")
	d.Press("ctrl+r").Sweep().Type("descdrop").Press("enter").See("group by 1", "drop table")
	open(t, e).Press("Q", "up").See("select * from this").Press("up").See("drop table")
}

func TestAChangeFromOutsideShowsOnReload(t *testing.T) {
	e := workspace(t)
	d := open(t, e).Press("enter", "l", "@")
	load(t, e, "more.csv", "Gift Id,Donor\n6,Ana\n")
	d.Press("ctrl+l").See("has changed", "4 of 6 rows")
}

func TestLooseFilesOpenWithoutAWorkspace(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("2025", 0o777); err != nil {
		t.Fatal(err)
	}
	save(t, filepath.Join("2025", "a.csv"), "code,day\n0042,03/04/2025\n")
	save(t, "notes.txt", "not data")
	d := open(t, &engine.Engine{}).See("2025/").NotSee("notes.txt").Sweep()
	d.Press("enter", "O").Sweep().Click("date-order").Type("dmy").Press("enter").SeeRow("0042", "2025-04-03")
	d.Press("i").See("needs a workspace").Press("esc", "backspace").See("2025/")
	d.Press("1").See("No workspace here").Sweep()

	d = tuitest.Start(t, tui.New(t.Context(), tui.Options{Path: filepath.Join(workspace(t).Workspace.Root, "lake", "default", "Gifts")}))
	if d.SeeRow("3", "Ana", "1200").Press("q"); !d.Quit {
		t.Error("q does not quit from the table that tarn was started on")
	}
}

func TestTheMouseReachesTabsCellsAndKeys(t *testing.T) {
	d := open(t, workspace(t)).Click("Files").See("gifts.csv").Click("Objects").Click("Gifts").Click("700").See("Amount: 700")
	d.Deliver(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	d.See("row 5 of 5").Click("sort").SeeRow("1", "4", "Cy").Click("Cy").Click("Cy").See("Row 1 of 5")
	d.Click("Gifts").Click("Schema").See("4 fields").Click("Objects").See("Last write")
}

func TestCopyingReachesTheTerminalInsideTmuxToo(t *testing.T) {
	d := open(t, workspace(t))
	d.Deliver(tea.EnvMsg{"TMUX=inside"})
	d.Sent = nil
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	d.Press("enter", "l", "y").See("Copied")
	if got, want := fmt.Sprint(d.Sent), "[Ana {\x1bPtmux;\x1b\x1b]52;c;QW5h\a\x1b\\}]"; got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
	if err := os.WriteFile(filepath.Join(bin, "tmux"), []byte("#!/bin/sh\nread text; echo \"$* $text\" > asked"), 0o777); err != nil {
		t.Fatal(err)
	}
	d.Press("j", "y")
	if asked, _ := os.ReadFile("asked"); string(asked) != "load-buffer -w - Bo\n" {
		t.Errorf("tmux was asked %q", asked)
	}
}

func TestHelpAndThePaletteRunActionsAndExplainRefusals(t *testing.T) {
	d := open(t, workspace(t)).Press("enter", "?").See("rows like this").Sweep().Press("esc")
	d.Press(":").Type("edit fil").See("there is no filter yet").Sweep().Press("enter").See("Cannot edit filter")
	d.Press("ctrl+p").Type("frequency").Press("enter").See("Frequency of Gift Id")
}
