package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```$")
	// unsteady is what differs from one run to the next: durations, and where the folder is.
	unsteady = regexp.MustCompile(`\b[\d.]+m?s\b|\S*/bikes\b`)
)

// TestTutorial runs the page in one shell. An sh block must succeed, and a console block must print what it shows.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script, want strings.Builder
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" {
			script.WriteString("set -e\n{\n" + block[2] + "} >/dev/null 2>&1\nset +e\n")
			continue
		}
		want.WriteString(block[2])
		for line := range strings.Lines(block[2]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				script.WriteString("cat <<'SHOWN'\n" + line + "SHOWN\n" + command)
			}
		}
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	shell.Dir = t.TempDir()
	got, err := shell.CombinedOutput()
	steady := func(text string) []string { return strings.Split(unsteady.ReplaceAllString(text, "…"), "\n") }
	if diff := cmp.Diff(steady(want.String()), steady(string(got))); err != nil || diff != "" || want.Len() == 0 {
		t.Errorf("the tutorial (-) and what its commands print (+) differ (%v):\n%s", err, diff)
	}
}
