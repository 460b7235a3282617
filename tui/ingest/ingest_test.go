package ingest_test

import (
	"os"
	"strings"
	"testing"

	"tarn/kits"
	"tarn/tui"
	"tarn/tui/tuitest"
)

func workbench(t *testing.T) (*tuitest.Workspace, *tuitest.Driver) {
	w := tuitest.NewWorkspace(t)
	t.Chdir(w.Workspace.Root)
	if _, err := kits.InstallAll(t.Context(), w.Engine, nil); err != nil {
		t.Fatal(err)
	}
	return w, tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine}))
}

func open(d *tuitest.Driver, delivery string) *tuitest.Driver {
	return d.Press(":").Type("ingest a manifest").Press("enter").Type("files/deliveries/" + delivery + "/manifest.xml").Press("enter")
}

func TestAnAnalystIngestsTheKitsDeliveries(t *testing.T) {
	w, d := workbench(t)
	open(d, "wrong-count").See("· check files", "Ingest it?", "CustomerLoad: upsert Customers", "east.csv  3 records  159 bytes").Sweep()
	d.Press("y").See("✓ validate", "✗ stage", "· load", "! error", "east.csv has 2 records, but the manifest says 3", "Set aside").Sweep()
	w.Holds("select count(*) from Customers", "0")

	// Another writer holds the load up, so it can be seen under way, and stopped.
	writer, err := w.Workspace.Lake.Write(t.Context(), "a long run", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	open(d.Press("esc"), "good").Burst("y")
	for !strings.Contains(d.Screen(), "waiting for a long run") {
		d.Tick()
	}
	d.Tick().See("▶ check files").Press("esc").See("stopped; nothing was written")
	if _, err := os.Stat("files/deliveries/good/north.csv"); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}

	open(d.Press("esc"), "good").Press("y").See("✓ load", "✓ transforms", "✓ clean up", "5 records processed", "Customers: 5 inserted", "Archived in").Sweep()
	d.Press("enter").SeeRow("00101", "Asha Verma")
}
