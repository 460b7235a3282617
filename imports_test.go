package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	layers := []string{"lake", "catalog", "engine", "kits", "tui", "cli", "bench"}
	layer := func(path string) int { return slices.Index(layers, append(strings.Split(path, "/"), "")[1]) }
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "tarn/") && paths[0] != "tarn" && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
			if strings.HasPrefix(imported, "github.com/duckdb/") && paths[0] != "tarn/engine/duck" {
				t.Errorf("%s imports the DuckDB driver; go through engine/duck", paths[0])
			}
		}
	}
}
