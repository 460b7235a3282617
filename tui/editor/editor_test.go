package editor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/tui"
	"tarn/tui/tuitest"
)

// analyst is a user at the Transforms tab of a workspace of gifts.
type analyst struct {
	*tuitest.Driver
	t      *testing.T
	engine *engine.Engine
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fundraising(t *testing.T) *engine.Engine {
	t.Helper()
	w, err := catalog.Init(t.TempDir())
	check(t, err)
	e := &engine.Engine{Workspace: w}
	for object, csv := range map[string]string{
		"GiftTransaction": "Id,DonorId,Amount,IsPaid,Gift Date\n" +
			"g1,d1,1000.00,true,2025-01-05\ng2,d1,2500.50,true,2025-02-01\ng3,d1,5000.00,false,2025-02-11\ng4,d2,999.99,true,2025-03-01\ng5,d3,1200.00,true,2025-04-09\n",
		"DonorGiftSummary": "Id,DonorId,Name,BigGiftCount\ns1,d1,Ada,0\ns2,d2,Bo,4\ns3,d3,Cy,1\n",
	} {
		path := w.Path(object + ".csv")
		check(t, os.WriteFile(path, []byte(csv), 0o666))
		_, err := e.Do(t.Context(), engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: object, Key: []string{"Id"}}}), nil)
		check(t, err)
	}
	return e
}

func start(t *testing.T, e *engine.Engine) analyst {
	t.Helper()
	a := analyst{tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: e})), t, e}
	a.Press("3")
	return a
}

const totals = `# Kept by the gifts team
nodes:
  - name: Gifts
    source: {object: GiftTransaction}

  - name: Paid # not pledges
    filter:
      from: Gifts
      where: IsPaid
  - name: Totals
    aggregate:
      from: Paid
      by: [DonorId]
      fields:
        Total: sum(Amount)
  - name: Large
    filter: {from: Totals, where: Total > 1000}
  - name: Save
    output: {from: Large, object: Totals}
`

// opened returns an analyst looking at the first node of a transform called T.
func opened(t *testing.T, text string) analyst {
	t.Helper()
	e := fundraising(t)
	check(t, e.Workspace.CreateTransform("T", []byte(text)))
	a := start(t, e)
	a.Press("enter")
	return a
}

// answer types each text and presses Enter after it.
func (a analyst) answer(texts ...string) analyst {
	a.t.Helper()
	for _, text := range texts {
		a.Type(text).Press("enter")
	}
	return a
}

// set opens the line of a form that has a label, and answers what it asks.
func (a analyst) set(label string, answers ...string) analyst {
	a.t.Helper()
	a.goTo(label).Press("enter")
	return a.answer(answers...)
}

func (a analyst) goTo(text string) analyst {
	a.t.Helper()
	a.Press("g")
	for range 40 {
		if _, line, _ := strings.Cut(a.Screen(), "▌ "); strings.Contains(strings.SplitN(line, "\n", 2)[0], text) {
			return a
		}
		a.Press("j")
	}
	a.t.Fatalf("no line has %q:\n%s", text, a.Screen())
	return a
}

func (a analyst) node(name string) analyst {
	a.Press("/")
	return a.answer(name)
}

func (a analyst) file() string {
	text, _ := os.ReadFile(a.engine.Workspace.Path("transforms/T.yaml"))
	return string(text)
}

// saves presses Ctrl+S, and expects the file to be totals with some replacements.
func (a analyst) saves(replacements ...string) {
	a.t.Helper()
	a.Press("ctrl+s").See("Saved")
	if diff := cmp.Diff(strings.NewReplacer(replacements...).Replace(totals), a.file()); diff != "" {
		a.t.Fatal(diff)
	}
}

func TestBuildBigGiftCountFromAnEmptyCanvasAndRunIt(t *testing.T) {
	a := start(t, fundraising(t))
	a.See("Press n to build one").Press("n").Type("Big gift count").SeeRow("Name", "BigGiftCount").Sweep().Press("enter")
	a.See("No nodes yet").Press("a")
	a.answer("GiftTr").Sweep().Press("a")

	a.answer("filter", "Paid big gifts").Press("enter")
	a.answer("paid", "is true").Press("enter")
	a.answer("amount", ">=", "1000").SeeRow("and", "Amount >= 1000").See("3 rows · ", " dropped").Sweep().Press("a")

	a.answer("aggregate", "By donor").set("By  ", "donor").set("Fields", "Gifts").Type("count(*)").SeeRow("2", "d1").Press("enter", "a")

	a.answer("join", "Every donor").set("Right ", "DonorGiftSummary").set("Keys", "DonorId", "").set("Type", "right")
	a.SeeRow("Keys", "DonorId = DonorId").Sweep().Press("a")

	a.answer("formula", "Or zero").Press("enter")
	a.answer("set", "Count", "coalesce(Gifts, 0)").Press("a")

	a.answer("output", "Save").set("Object", "DonorGiftSummary").set("Mode", "update")
	a.set("Fields", "Id", "").Press("enter")
	a.answer("BigGiftCount", "Count").SeeRow("BigGiftCount ← Count").NotSee("✗").Sweep()
	a.Press("R").See("Write these changes?").Press("n")
	a.Press("ctrl+s").See("Saved transforms/BigGiftCount.yaml").NotSee("unsaved").Sweep().Press("R", "y")

	snapshot, err := a.engine.Snapshot()
	check(t, err)
	object, err := snapshot.Object("DonorGiftSummary")
	check(t, err)
	rows, err := a.engine.Head(t.Context(), object.Name.String(), files.Options{}, 0, 10)
	check(t, err)
	got := map[string]string{}
	for _, row := range rows.Cells {
		got[row[2].Text] = row[3].Text
	}
	if diff := cmp.Diff(map[string]string{"Ada": "2", "Bo": "0", "Cy": "1"}, got); diff != "" {
		t.Fatalf("%s\n%s", diff, a.Screen())
	}
}

func TestEverySettingOfEveryKindOpensAndFits(t *testing.T) {
	a := opened(t, totals)
	for _, kind := range plan.Kinds[1:] {
		a.Press("g", "a")
		a.answer(kind.Name, "New").Sweep().Press("g")
		for range len(kind.Settings()) + 2 {
			before, depth := a.Screen(), a.Shell.Depth()
			if a.Press("enter"); a.Screen() == before {
				t.Errorf("Enter did nothing in a form for %s:\n%s", kind.Name, before)
			}
			for a.Shell.Dialog() != nil || a.Shell.Depth() > depth {
				a.Press("esc")
			}
			a.Press("j")
		}
		a.Press("esc", "d").See("Deleted New")
	}
}

func TestInsertCopyRewireDeleteAndUndo(t *testing.T) {
	a := opened(t, totals)
	a.Press("i")
	a.answer("dedup", "Once").Press("esc")
	a.saves("from: Gifts", "from: Once", "GiftTransaction}\n", "GiftTransaction}\n  - name: Once\n    deduplicate:\n      from: Gifts\n")
	a.Press("d")
	a.saves()

	a.node("Large").Press("c").See("Copied as Large2")
	a.node("Save").Press("w")
	a.answer("Large2").saves("from: Large,", "from: Large2,", "1000}\n", "1000}\n  - name: Large2\n    filter: {from: Totals, where: Total > 1000}\n")
	a.Press("u").See("Undone: rewire Save").Press("u", "u", "ctrl+r")
	a.saves()

	a.node("Gifts").Press("d").See("That breaks Paid")
}

func TestKeysTypedAheadActOnTheGraphAsItWillBe(t *testing.T) {
	e := fundraising(t)
	check(t, e.Workspace.CreateTransform("T", []byte(totals)))
	a := start(t, e)
	a.Burst("enter", "G", "{", "d", "d").Settle().See("Deleted Totals").NotSee("Large")
}

func TestRenamesCarryDownstream(t *testing.T) {
	a := opened(t, totals)
	a.node("Paid").Press("n")
	a.answer("Paid gifts").node("Totals").Press("e")
	a.goTo("Total =").Press("n", "ctrl+u")
	a.answer("Given").SeeRow("Given = sum(Amount)").Press("esc", "N")
	a.answer("DonorId").Press("ctrl+u")
	a.answer("Donor").saves(
		"GiftTransaction}", "GiftTransaction, fields: [Id, DonorId as Donor, Amount, IsPaid, Gift Date]}",
		"Paid # not pledges\n", "PaidGifts # not pledges\n    label: Paid gifts\n", "from: Paid", "from: PaidGifts",
		"[DonorId]", "[Donor]", "Total:", "Given:", "Total >", "Given >", "object: Totals}", "object: Totals, fields: {DonorId: Donor, Total: Given}}")
}

func TestAClashInAJoinIsMendedInItsForm(t *testing.T) {
	a := opened(t, totals)
	a.Press("a")
	a.answer("join", "J").set("Right ", "DonorGiftSummary").set("Keys", "DonorId", "").See(`two fields called "Id"; rename one with Right fields`)
	a.goTo("Right fields").Press("n")
	a.answer("Id", "Summary").See("Id as Summary", "Rows of J").NotSee("✗")
}

func TestTheFormulaEditorAnswersAsYouType(t *testing.T) {
	a := opened(t, totals)
	a.node("Totals").Press("e")
	a.set("Total =").Press("ctrl+u").See("as in count(*)").Type("ma").See("max(").Sweep()
	a.Type("x(").See("max(value").Type("da").See(`"Gift Date"`).Press("tab").Type(")")
	a.See(`max("Gift Date")`, "✓ date", "This breaks Large").Sweep()
	a.Press("ctrl+u").Type("min(Amont)").See(`did you mean "Amount"`, "│ min(Amont)", "│     ^ ").Sweep()
	a.Press("esc").See("not in the draft").Press("n", "ctrl+u").Type("min(Amount)").SeeRow("999.99", "d2").Press("enter")
	a.saves("sum(Amount)", "min(Amount)")
}

func TestConditionsAndVariables(t *testing.T) {
	a := opened(t, totals)
	a.Press("T", "enter").Type("Start day").Press("tab", "tab", "space")
	a.answer("date").Press("tab")
	a.answer("soon").See(`"soon" is not a date`).Press("ctrl+u")
	a.answer("2025-03-01").See("StartDay").Sweep().Press("esc")

	a.node("Paid").Press("e")
	a.set("add a condition", "gift date", ">=").Type("$st").Press("tab", "enter").See("2 rows")
	a.set("Match").SeeRow("or", `"Gift Date" >= $StartDay`).See("4 rows")
	a.goTo("Where").Press("d", "tab", "n", "ctrl+u")
	a.answer("Since").saves("where: IsPaid", `where: '"Gift Date" >= $Since'`,
		"nodes:", "variables:\n  Since:\n    type: date\n    default: 2025-03-01\n    label: Start day\nnodes:")
}

func TestStepsAreAddedMovedAndRemoved(t *testing.T) {
	a := opened(t, totals)
	a.Press("a")
	a.answer("formula", "F").set("add a step", "drop", "Amount").set("add a step", "set", "Twice", "Amount * 2").See(`unknown field "Amount"`)
	a.goTo("Twice").Press("K").SeeRow("1 Set", "Twice = Amount * 2").NotSee("✗")
	a.set("add a step", "split").set("Field", "Id").set("On", "g").set("Into", "A, B").Sweep().Press("esc").See("field: Id, on: g, into: A, B")
	a.goTo("Drop").Press("d").See("2 Split").NotSee("Drop")
}

func TestPickersOfferValuesAndTakeWhatIsNotListed(t *testing.T) {
	a := opened(t, totals)
	a.node("Paid").Press("e")
	a.set("add a condition", "DonorId", "=").See("▌ d1", "d2", "d3").Sweep().Press("tab", "enter").See("DonorId = 'd1'", "2 rows")
	a.set("add a condition").Type("Amount * 2 > 4000").See("Enter takes it as a formula").Sweep().Press("enter").See("1 row").Press("enter", "esc")
	a.node("Save").Press("e")
	a.set("Object", "Quiz", "").saves("where: IsPaid", "where: IsPaid and DonorId = 'd1' and Amount * 2 > 4000", "object: Totals", "object: Quiz")
}

func TestAnAppendTakesANewSource(t *testing.T) {
	a := opened(t, totals)
	a.Press("a")
	a.answer("append", "Both").Press("enter")
	a.answer("+ GiftTransaction").SeeRow("From", "Gifts, GiftTransaction").See("10 rows")
}

func TestAPivotOffersTheValuesThatOccur(t *testing.T) {
	a := opened(t, totals)
	a.Press("a")
	a.answer("pivot", "Wide").set("values seen").See("Choose the field to pivot on first")
	a.set("On  ", "DonorId").set("values seen").Sweep().Press("tab").Type("d3").Press("enter")
	a.set("Fields", "Total", "sum(Amount)").Resize(80, 40).SeeRow("8500.50", "1200.00")
}

func TestAStepOffersTheFieldsThatItCanChange(t *testing.T) {
	a := opened(t, totals)
	a.Press("a")
	a.answer("formula", "F").set("add a step", "set").Type("don").Press("tab", "enter")
	a.answer("upper(DonorId)").SeeRow("1 Set", "DonorId = upper(DonorId)").See("D1")
}
