package tui_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/tui/ui"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

func keyReference() string {
	actions := ui.Reference()
	general := []string{"Moving", "Everywhere"}
	slices.SortStableFunc(actions, func(a, b ui.Action) int {
		if rank := slices.Index(general, b.Section) - slices.Index(general, a.Section); rank != 0 {
			return rank
		}
		return strings.Compare(a.Section, b.Section)
	})
	page := "# Keys\n\nIn the workbench, `?` lists the keys that apply and `:` finds a command by name. In a text field, use F1 and Ctrl+P.\n" +
		"This page is generated from the action table: `go test ./tui -run KeyReference -update`.\n"
	for i, a := range actions {
		if i == 0 || a.Section != actions[i-1].Section {
			page += "\n## " + a.Section + "\n\n| Keys | Command | What it does |\n|---|---|---|\n"
		}
		keys := ""
		for _, name := range a.KeyNames() {
			keys += "`" + strings.ReplaceAll(name, "|", `\|`) + "` "
		}
		page += fmt.Sprintf("| %s| %s | %s |\n", keys, a.Label, a.Help)
	}
	return page
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(keyReference()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if diff := cmp.Diff(string(page), keyReference()); err != nil || diff != "" {
		t.Fatalf("run go test ./tui -run KeyReference -update (%v):\n%s", err, diff)
	}
}
