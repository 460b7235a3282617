package main

import (
	"os/exec"
	"strings"
	"testing"
)

// tarn returns the real command, to be run in dir.
func tarn(t *testing.T, dir string, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), "tarn", args...)
	c.Dir = dir
	return c
}

func mustRun(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var messages strings.Builder
	c := tarn(t, dir, args...)
	c.Stderr = &messages
	out, err := c.Output()
	if err != nil {
		t.Fatalf("tarn %s: %v\n%s", strings.Join(args, " "), err, messages.String())
	}
	return string(out)
}

func TestExitCodesTellFailureFromWrongUsage(t *testing.T) {
	dir := t.TempDir()
	mustRun(t, dir, "init")
	for line, want := range map[string]int{
		"ls": 0, "--help": 0,
		"describe Nothing": 1, "run Nothing": 1, "import nothing.csv --into T": 1, "nothing.parquet": 1, "sql selec": 1,
		"improt": 2, "describe": 2, "ls extra": 2, "ls --format xml": 2, "import a.csv": 2, "import a.csv --into T --mode merge": 2,
		"run": 2, "run A --all": 2, "run A --set X": 2, "head T -n -1": 2, "kit": 2, "kit instal": 2, "object alter T": 2, "ls --memory-limit lots": 2,
	} {
		c := tarn(t, dir, strings.Fields(line)...)
		out, _ := c.CombinedOutput()
		if got := c.ProcessState.ExitCode(); got != want {
			t.Errorf("tarn %s exits with %d, want %d:\n%s", line, got, want, out)
		}
	}
}
