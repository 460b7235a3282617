package tracing_test

import (
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
)

func open(t *testing.T) *tuitest.Driver {
	t.Helper()
	w := tuitest.NewWorkspace(t).Load("Orders", "Id,Shop,Amount\n1,north,5\n2,north,20\n3,south,30\n", "Id").
		Load("Staff", "Name,Shop\nAna,north\nBo,north\n", "Name").Define("T", `nodes:
  - {name: Orders, source: {object: Orders}}
  - {name: Large, filter: {from: Orders, where: Id > 0 and Amount >= 20}}
  - {name: Staff, source: {object: Staff}}
  - {name: Served, join: {left: Large, right: Staff, keys: {Shop: Shop}}}
  - {name: Paid, formula: {from: Served, steps: [{set: {Bonus: Amount * 2}}]}}
  - {name: Save, output: {from: Paid, object: Bonuses, key: [Id, Name]}}
`)
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3", "enter")
}

func TestATraceGoesToWhatDroppedOrMultipliedTheRow(t *testing.T) {
	d := open(t).Press("t").Type("x").Press("enter").See("not an integer").Press("backspace").Type("1").Press("enter")
	d.See("Trace of Id=1 at Large", "Amount >= 20 is false").NotSee("Id > 0 is").SeeRow("1", "north", "5").Sweep()
	d.Press("t").Type("3").Press("enter").See("at Served", "no row of Staff matches Shop='south'")
	d.Press("esc").NotSee("Trace of")

	d.Press("g", "tab", "j", "t").See("Trace of Id=2 at Served", "matches 2 rows of Staff", "Ana", "Bo")
	d.Press("]", "]").See("2 rows would be inserted").Press("m").See("multiplied").Sweep()
}

func TestAFieldLeadsBackToItsSources(t *testing.T) {
	d := open(t).Press("G", "f").Type("bon").Press("enter").See("Bonus = Amount * 2", "Amount, read from Orders").Sweep()
	d.Press("j", "enter").See("┃ Paid")
	d.Press("R", "y", "enter", "$", "W").See("What feeds Bonus", "Amount, read from Orders")
}
