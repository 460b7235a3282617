package transforms_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
)

func TestADefinitionIsReviewedImportedRunAndExported(t *testing.T) {
	path, err := filepath.Abs("../../testdata/salesforce/Format_Guest_Phone_Numbers.json")
	if err != nil {
		t.Fatal(err)
	}
	w := tuitest.NewWorkspace(t)
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine})).Press("3", "i").Type(path + "x").Press("enter").See("no such file")
	d.Press("backspace", "enter").See("Data 360 batch transform of 7 nodes", "Guests: read; missing", "Home Phone", "Assumptions").Sweep()
	d.Press("enter").See("Create missing objects").Press("ctrl+u").Type("Phones").Press("enter").See("Imported Phones", "Has Mobile", "Format Mobile")
	w.Load("Guests", "Guest Id,Mobile\ng1,(555) 0101\n")
	d.Press("esc", "R", "y", "esc").SeeRow("Phones", "✓ completed")
	w.Holds(`select "Guest Phone Number Id" from GuestMobilePhoneNumbers`, "g1-5550101")

	d.Press("i").Type(path).Press("enter").See("Guests: read; present").Press("enter", "ctrl+u").Type("phones").Press("enter").See("already a transform")
	out := filepath.Join(t.TempDir(), "phones.json")
	d.Press("esc", "esc", "x", "ctrl+u").Type(out).Press("enter").See("Wrote")
	if data, err := os.ReadFile(out); err != nil || !strings.Contains(string(data), `"action": "sqlFilter"`) {
		t.Errorf("the export is %s (%v)", data, err)
	}
	w.Define("Best", "nodes: [{name: In, source: {object: Guests}}, {name: One, top: {from: In, rows: 1, order_by: [Mobile]}}]")
	d.Press("ctrl+l", "g", "x", "enter", "ctrl+u").Type(out).Press("enter", "y").See("Nothing was written", "node One: the format cannot express")
}
