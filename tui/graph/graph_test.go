package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
)

const tidy = `nodes:
  - {name: Orders, source: {object: Orders}}
  - {name: Large, filter: {from: Orders, where: Amount >= 20}}
  - name: Tidy
    formula:
      from: Large
      steps:
        - set: {Shop: upper(Shop)}
        - set: {Tax: Amount * 2}
        - drop: [Amount]
  - {name: Staff, source: {object: Staff}}
  - {name: Served, join: {left: Tidy, right: Staff, keys: [Shop]}}
  - {name: Save, output: {from: Served, object: Served}}
`

func shops(t *testing.T) *tuitest.Workspace {
	t.Helper()
	return tuitest.NewWorkspace(t).
		Load("Orders", "Id,Shop,Amount\n1,north,5\n2,north,20\n3,SOUTH,30\n4,east,40\n", "Id").
		Load("Staff", "Name,Shop\nAna,NORTH\nBo,NORTH\nCy,SOUTH\nDi,WEST\n", "Name")
}

// open shows a transform's graph.
func open(t *testing.T, w *tuitest.Workspace, source string) *tuitest.Driver {
	t.Helper()
	w.Define("T", source)
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3", "enter")
}

func TestStepsMarkWhatTheyChangeWithoutColour(t *testing.T) {
	d := open(t, shops(t), tidy).See("┃ Orders", "4 rows", "3 rows", "exactly 4 rows").Sweep()
	d.Press("]", "]").See("set Shop = upper(Shop)", "~Shop", "(~1 changed)").SeeRow("2", "→NORTH").SeeRow("3", "SOUTH").Sweep()
	d.Press("tab", "l").See("Shop: north → NORTH").Sweep()
	d.Press("]").See("+Tax", "(+1 added)").NotSee("~", "→NORTH").SeeRow("4", "40", "80", "EAST")
	d.Press("O").SeeRow("4", "EAST", "40", "80")
	d.Press("]").See("−Amount", "3 columns (−1 dropped)").SeeRow("4", "EAST", "80", "40")
	d.Press("enter").SeeRow("Tax", "40").Press("esc", "esc", "esc").See("1 Objects")
}

func TestViewsShowTheRowsThatWentAstray(t *testing.T) {
	d := open(t, shops(t), tidy).Press("v").See("a source node has no other rows")
	d.Press("]").See("[result 3]", "dropped 1").Press("v").See("[dropped 1]").SeeRow("1", "5", "north").Sweep()
	d.Press("P").See("join !", "! rows of Tidy that match several of Staff, and so multiply: 1").Sweep()
	d.Press("v").See("rows of Tidy that match nothing").SeeRow("4", "EAST")
	d.Press("v").SeeRow("Di", "WEST").Press("v").See("[! multiplied 1]").SeeRow("2", "NORTH")
	d.Press("v").SeeRow("2", "Bo", "NORTH")
}

func TestTheCursorStaysOnItsRecord(t *testing.T) {
	d := open(t, shops(t), tidy).Press("tab", "j", "j").See("Id: 3", "row 3 of 4")
	d.Press("]").See("Id: 3", "row 2 of 3").Burst("]", "]", "]").Settle().See("Id: 3", "row 2 of 3")
	d.Press("{", "{").See("Id: 3", "row 3 of 4")
}

func TestRowsNeverShowAtAnotherNode(t *testing.T) {
	d := open(t, shops(t), tidy).Burst("}", "}", "G", "{", "{")
	for d.Shell.Pending() { // every frame is checked, while the replies for the nodes passed come in
		d.See("─ Staff ─").NotSee("north", "EAST").Await()
	}
	d.SeeRow("Di", "WEST")
	// What has been read shows in the very frame of the key.
	d.Burst("g").SeeRow("1", "north", "5")
}

func numbers(n int) string {
	var csv strings.Builder
	csv.WriteString("Id,Word\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&csv, "%d,w%d\n", i, i)
	}
	return csv.String()
}

const odd = `nodes:
  - {name: All, source: {object: Numbers}}
  - {name: Odd, filter: {from: All, where: Id % 2 = 1}}
  - {name: Loud, formula: {from: Odd, steps: [{set: {Word: upper(Word)}}]}}
`

func TestACountSaysWhetherItIsExactAndAllRowsCanBeReached(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Numbers", numbers(3000), "Id").Define("T", odd)
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3").Burst("enter").Await().Burst("G")
	for !strings.Contains(d.Screen(), "counting…") {
		d.NotSee("exactly").Await()
	}
	d.Burst("#").Settle().See("more than 200 rows", ">200").NotSee("counting…")
	d.Press("tab", "G").See("more than 400 rows").Press("j").SeeRow("201", "401", "→W401").See("row 201 of >400")
	d.Press("#").See("exactly 1,500 rows").Press("G").SeeRow("1500", "2999", "→W2999")
	d.Press("[").SeeRow("1500", "2999", "w2999").Press("g").Burst("ctrl+f", "G", "k", "y").Settle().See("Copied")
}

func TestASlowPreviewCanBeCancelled(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Numbers", numbers(3000), "Id").Define("T", `nodes:
  - {name: A, source: {object: Numbers, fields: [Id]}}
  - {name: B, source: {object: Numbers, fields: [Word]}}
  - {name: AB, join: {type: cross, left: A, right: B}}
  - {name: C, source: {object: Numbers, fields: [Id as C]}}
  - {name: ABC, join: {type: cross, left: AB, right: C}}
  - {name: Few, filter: {from: ABC, where: "length(concat(Id, Word, C)) = 2"}}
`)
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3").Burst("enter").Await().Burst("G")
	for !d.Shell.Busy() {
		d.Tick()
	}
	d.See("Reading Few", "Esc cancels").Press("esc").See("Cancelled", "─ Few ─")
}

func TestFaultsShowAtTheirNodeAndSoundNodesStillHaveRows(t *testing.T) {
	w := shops(t)
	d := open(t, w, strings.Replace(tidy, "Amount >= 20", "Id > 0 and Amont >= 20", 1)).See("✗ 1 fault", "filter ✗", "P goes to").SeeRow("1", "north")
	d.Press("P").See("did you mean", "Id > 0 and Amont >= 20", "│              ^", "T.yaml:3").Sweep()
	d.Press("]").See("mended further up", "in Large").Press("R").See("nothing was written", "Amont").Sweep().Press("esc")
	w.Define("T", tidy)
	d.Press("ctrl+l").NotSee("✗").SeeRow("2", "→NORTH")
	w.Define("T", "nodes: [")
	d.Press("ctrl+l").See("Problems", "T.yaml").Sweep().Press("]", "tab", "R")
	w.Define("T", "label: Empty\n")
	d.Press("ctrl+l").See("No nodes yet").Sweep()
}

func TestRowsFollowVariablesAndWrites(t *testing.T) {
	w := shops(t)
	d := open(t, w, "variables: {Least: {type: integer}}\n"+strings.Replace(tidy, ">= 20", ">= $Least", 1))
	d.Press("]").See("Press V").Sweep().Press("V").Type("35").Press("enter").See("exactly 1 row ·")
	w.Load("Orders", "Id,Shop,Amount\n5,west,50\n")
	d.Press("ctrl+l").See("exactly 2 rows").SeeRow("5", "50", "west")
}

func TestADraftIsCheckedAgainAndKeepsThePlace(t *testing.T) {
	d := open(t, shops(t), tidy).Press("]", "]", "]")
	d.Press("e", "enter", "backspace").Type("3").Press("enter", "esc").See("step 2 of 3").SeeRow("4", "40", "120")
	d.Press("G", "{", "n").Type("Sold").Press("enter", "ctrl+l").See("┃ Sold", "─ Sold ─")
}

func TestTheMouseChoosesNodesStepsViewsAndRows(t *testing.T) {
	d := open(t, shops(t), tidy).Click("Tidy").See("step 3 of 3").Click("1 set").See("step 1 of 3")
	d.Click("EAST").See("east → EAST").Click("Large").Click("dropped").SeeRow("1", "5", "north")
	d.Press("o").Click("Staff").SeeRow("Di", "WEST")
}

// wide is 30 branches of four nodes, joined one after another: 150 nodes.
func wide() string {
	source, last := "nodes:\n", "Cut1"
	for i := 1; i <= 30; i++ {
		source += strings.ReplaceAll(`  - {name: In#, source: {object: Orders, fields: [Id, Amount as A#]}}
  - {name: Keep#, filter: {from: In#, where: A# > 5}}
  - {name: Twice#, formula: {from: Keep#, steps: [{set: {B#: A# * 2}}]}}
  - {name: Cut#, formula: {from: Twice#, steps: [{drop: [A#]}]}}
`, "#", fmt.Sprint(i))
		if i > 1 {
			source += fmt.Sprintf("  - {name: Join%d, join: {left: %s, right: Cut%[1]d, keys: [Id]}}\n", i, last)
			last = fmt.Sprint("Join", i)
		}
	}
	return source + "  - {name: Save, output: {from: Join30, object: Wide}}\n"
}

func TestAGraphOf150NodesScrollsFoldsAndIsListed(t *testing.T) {
	w := shops(t).Define("T", wide())
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3").Burst("enter").Await()
	d.Burst("#").Settle().See("node 1 of 150 · more ↓→")
	d.Press("/").Type("Cut17").Press("enter").See("┃ Cut17", "Join17").SeeRow("4", "80").Sweep()
	d.Press("z").See("formula +3", "3 folded").NotSee("Twice17").Press("right").See("┃ Join17").Press("left").See("┃ Join16")
	d.Press("Z", "Z").See("output +149", "node 1 of 1").Press("z").See("node 63 of 63", "formula +3").Sweep()
	d.Press("o").SeeRow("Cut30 +3", "formula").SeeRow("Save", "output").Sweep().Press("k").See("─ Join30 ─")
	d.Press("/").Type("Keep9").Press("enter").SeeRow("Keep9", "filter").Press("+").NotSee("exactly").Sweep().Press("tab").NotSee("Outline").Sweep()
}

func TestNamesAndValuesAreOnlyText(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Orders", "Id,Note\n1,\x1b[2J東京\n", "Id")
	d := open(t, w, `nodes:
  - {name: 注文の一覧とその長い長い名前です, source: {object: Orders}}
  - {name: F, filter: {from: 注文の一覧とその長い長い名前です, where: "Note <> 'x'"}}
`)
	for _, key := range []string{"]", "[", "o", "tab"} {
		if d.Press(key).See("␛[2J東京").Sweep(); strings.Contains(d.Shell.View().Content, "\x1b[2J") {
			t.Fatalf("after %s, an escape reached the terminal", key)
		}
	}
}

func TestAWideNodeIsReadAFewColumnsAtATime(t *testing.T) {
	var names, values []string
	for c := range 150 {
		names, values = append(names, fmt.Sprint("c", c)), append(values, fmt.Sprint("v", c))
	}
	w := tuitest.NewWorkspace(t).Load("Wide", strings.Join(names, ",")+"\n"+strings.Join(values, ",")+"\n", "c0")
	d := open(t, w, `nodes:
  - {name: Wide, source: {object: Wide}}
  - {name: Loud, formula: {from: Wide, steps: [{set: {c90: upper(c90)}}, {drop: [c149]}]}}
`)
	d.Press("]").See("(~1 changed)").SeeRow("v0", "→V90", "v1").Press("O", "tab", "c").Type("c90").Press("enter").SeeRow("v89", "→V90")
	d.Press("$").SeeRow("v148", "v149").See("(~1 changed)").Press("]", "$").See("−c149").SeeRow("v148", "v149").NotSee("→v")
	d.Press("enter", "/").Type("c60").SeeRow("c60", "v60")
}
