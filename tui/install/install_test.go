package install_test

import (
	"path/filepath"
	"slices"
	"testing"

	"tarn/catalog"
	"tarn/engine"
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

func TestAKitIsMatchedToHerOwnObject(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("People", "Ref,Cell,Home_Phone__c\n7,555 0101,555 0202\n", "Ref")
	d := open(t, w).Press("G", "enter", "tab", "tab").Sweep().Press("right", "enter").See("In your People").SeeRow("Home Phone", "Home_Phone__c").Sweep()
	d.Press("space").Type("Ref").Press("enter", "tab", "space").Type("Cell").Press("enter", "enter").See("! use object People").Sweep().Press("y")
	if _, err := w.Do(t.Context(), engine.RunJob(transform(t, w, "Format Guest Phone Numbers"), nil), nil); err != nil {
		t.Fatal(err)
	}
	w.Holds(`select "Guest Phone Number Id" from GuestMobilePhoneNumbers`, "7-5550101")
	w.Holds(`select "Guest Phone Number Id" from GuestHomePhoneNumbers`, "7-5550202")
}

func transform(t *testing.T, w *tuitest.Workspace, name string) *catalog.Transform {
	t.Helper()
	found, err := w.Workspace.Transform(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestATransformThatDoesNotFitIsNotInstalled(t *testing.T) {
	w := tuitest.NewWorkspace(t).Load("Guests", "Guest Id,Mobile,Home Phone\n1,true,true\n", "Guest Id")
	d := open(t, w).Press("enter", "enter").See("already an object called Guests").NotSee("--as")
	d.Press("esc", "G", "enter", "enter").See("boolean").NotSee("y install").Sweep()
	d.Press("esc").NotSee("✓")
}

func TestAKitIsPackedSharedAndUpgraded(t *testing.T) {
	const big = "nodes:\n  - {name: Sales, source: {object: Sale}}\n  - name: Large\n    filter:\n      from: Sales\n      where: Amount > "
	zip := filepath.Join(t.TempDir(), "shop.zip")
	author := tuitest.NewWorkspace(t).Load("Sale", "Id,Amount\n1,15\n", "Id").Define("Big", big+"10\n")
	packs := open(t, author).Press("esc", "p").Sweep().Press("ctrl+u").Type(zip).Press("enter").See("Packed 2 items")

	user := tuitest.NewWorkspace(t)
	d := open(t, user).Press("esc", "u").See("not installed").Press("o").Type(zip).Press("enter").See("shop 1.0.0").Press("I", "enter").See("+ create transform Big").Press("y")
	user.Define("Big", big+"25\n")

	author.Define("Big", "label: Big sales\n"+big+"20\n")
	packs.Press("p", "ctrl+u").Type(zip).Press("tab", "tab", "tab").Type("1.1.0").Press("enter").See("Replace on").NotSee("--replace")
	packs.Press("tab", "tab", "tab", "space", "enter").See("Packed")

	d.Press("esc", "4", "G").SeeRow("shop", "1.0.0").Press("u", "enter").See("Amount > 25", "Amount > 20", "not settled").Sweep()
	d.Press("enter").See("settle each item").Press("m", "enter").See("merge transform Big").Press("y").SeeRow("shop", "1.1.0")
	if got, want := string(transform(t, user, "Big").Source), "label: Big sales\n"+big+"25\n"; got != want {
		t.Errorf("it is\n%s", got)
	}
}

func TestKitsCanBeReadWithoutAWorkspace(t *testing.T) {
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{})).Press("3").See("No transforms").Press("5").See("No runs")
	d.Press("4", "enter", "enter").See("Cannot install").Press("G", "t").See("regexp_like")
}
