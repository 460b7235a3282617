package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine/enginetest"
)

// countYAML adds one to a span of counters, and notes in a second object that it did.
const countYAML = `
variables:
  First: {type: integer}
nodes:
  - {name: Span, sql: {query: select range + $First as Id from range(4)}}
  - {name: Counters, source: {object: Counters}}
  - {name: Joined, join: {type: left, left: Span, right: Counters, keys: [Id]}}
  - {name: Next, formula: {from: Joined, steps: [set: {N: "coalesce(N, 0) + 1"}]}}
  - {name: Save, output: {from: Next, object: Counters}}
  - {name: Note, output: {from: Span, object: Notes, mode: append}}
`

func TestEightWritersAndSomeReadersShareAWorkspace(t *testing.T) {
	const writers, rounds = 8, 4
	e := enginetest.New(t)
	root := e.Workspace.Root
	mustRun(t, root, "object", "create", "Counters", "--field", "Id=integer", "--field", "N=integer", "--key", "Id")
	mustRun(t, root, "object", "create", "Notes", "--field", "Id=integer")
	if err := e.Workspace.CreateTransform("Count", []byte(countYAML)); err != nil {
		t.Fatal(err)
	}
	writing, finished := context.WithCancel(t.Context())
	repeat := func(check func(out string) bool, args ...string) {
		for writing.Err() == nil {
			if out, err := tarn(t, root, args...).CombinedOutput(); err != nil || !check(string(out)) {
				t.Errorf("tarn %s beside the writers: %v\n%s", args[0], err, out)
			}
		}
	}
	var readers, all sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			repeat(func(out string) bool { return out == "whole\ntrue\n" }, "sql", "--format", "csv",
				"select coalesce(sum(N), 0) = (select count(Id) from Notes) and count(*) = count(distinct Id) as whole from Counters")
		})
	}
	readers.Go(func() { repeat(func(string) bool { return true }, "vacuum", "--keep", "0") })
	counters := make([]int, writers+3)
	for first := range writers {
		for id := first; id < first+4; id++ {
			counters[id] += rounds
		}
		all.Go(func() {
			for range rounds {
				if out, err := tarn(t, root, "run", "Count", "--set", fmt.Sprint("First=", first)).CombinedOutput(); err != nil {
					t.Errorf("a writer failed: %v\n%s", err, out)
				}
			}
		})
	}
	all.Wait()
	finished()
	readers.Wait()

	var want []string
	for id, n := range counters {
		want = append(want, fmt.Sprintf("%d,%d", id, n))
	}
	if diff := cmp.Diff(want, enginetest.Query(t, e, "from Counters")); diff != "" {
		t.Errorf("writes were lost (-want +got):\n%s", diff)
	}
}

func TestAWriterSaysWhomItWaitsForAndReadersDoNotWait(t *testing.T) {
	e := stampedWorkspace(t)
	holder, err := e.Workspace.Lake.Write(t.Context(), "import big.csv", nil)
	if err != nil {
		t.Fatal(err)
	}
	waiter := tarn(t, e.Workspace.Root, "run", "Stamp", "--set", "Stamp=1")
	messages, _ := waiter.StderrPipe()
	if err := waiter.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(messages).ReadString('\n'); line != fmt.Sprintf("waiting for import big.csv (process %d)\n", os.Getpid()) {
		t.Errorf("the waiting writer said %q", line)
	}
	mustRun(t, e.Workspace.Root, "head", "A")
	if err := errors.Join(holder.Close(), waiter.Wait()); err != nil || stampOf(t, e) != "1" {
		t.Errorf("once the lock was free, the run gave %v", err)
	}
}

func TestVacuumKeepsWhatALiveReaderNeeds(t *testing.T) {
	e := stampedWorkspace(t)
	root := e.Workspace.Root
	mustRun(t, root, "run", "Stamp", "--set", "Stamp=1")
	snapshot, err := e.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	mustRun(t, root, "run", "Stamp", "--set", "Stamp=2")
	// Only the first run's files are older than this process's snapshot.
	if removed := mustRun(t, root, "vacuum", "--keep", "0", "--format", "csv"); !strings.Contains(removed, "\nA,1,") || !strings.Contains(removed, "\nB,1,") {
		t.Errorf("the vacuum removed:\n%s", removed)
	}
	objects, err := snapshot.Objects()
	for _, o := range objects {
		err = errors.Join(err, o.Files.Verify())
	}
	if err != nil || len(objects) != 2 {
		t.Errorf("the reader has %d objects: %v", len(objects), err)
	}
}

func TestAWorkspaceThatCannotBeWrittenStillOpens(t *testing.T) {
	// The folders of t.TempDir are closed to other users, and root ignores permissions.
	root, err := os.MkdirTemp("/tmp", "tarn-read-only-") //nolint:usetesting
	if err != nil {
		t.Fatal(err)
	}
	setModes := func(mode fs.FileMode) error {
		return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, os.Chmod(path, mode)) })
	}
	t.Cleanup(func() { _ = errors.Join(setModes(0o755), os.RemoveAll(root)) })
	binary, err := exec.LookPath("tarn")
	if err != nil {
		t.Fatal(err)
	}
	source := stampedWorkspace(t).Workspace.Root
	if err := errors.Join(os.RemoveAll(filepath.Join(source, ".tarn")), os.CopyFS(root, os.DirFS(source)), exec.Command("cp", binary, root).Run(), setModes(0o555)); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"ls": "500", "head A": "Filler", "preview Stamp Rows --set Stamp=1": "Filler", "run Stamp --set Stamp=1 --dry-run": "0 → 1", "run Stamp --set Stamp=1": "cannot be written",
	} {
		c := exec.CommandContext(t.Context(), filepath.Join(root, "tarn"), strings.Fields(line)...)
		if c.Dir, c.Env = root, []string{"TMPDIR=/tmp"}; os.Getuid() == 0 {
			c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, err := c.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("tarn %s: %v\n%s", line, err, out)
		}
	}
}
