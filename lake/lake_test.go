package lake_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tarn/lake"
)

// The lake never looks inside a data file, so here each holds one word and counts as one row.

var words = lake.Definition{Fields: lake.Fields{{Name: "Word", Type: lake.Text.Type()}}}

func named(object string) lake.Name { return lake.Name{Space: lake.DefaultSpace, Object: object} }

func stage(t testing.TB, word string) lake.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "staged")
	if err := os.WriteFile(path, []byte(word), 0o666); err != nil {
		t.Fatal(err)
	}
	return lake.File{Path: path, Size: int64(len(word)), Rows: 1, Fields: 1}
}

// commit commits the changes that plan makes of the latest snapshot.
func commit(t testing.TB, l *lake.Lake, plan func(*lake.Snapshot) ([]lake.Change, error)) error {
	t.Helper()
	w, err := l.Write(t.Context(), "test", nil)
	if err != nil {
		return err
	}
	changes, err := plan(w.Snapshot)
	if err == nil {
		_, err = w.Commit(lake.Commit{ID: fmt.Sprint(w.Snapshot.Seq + 1), Operation: "test", Changes: changes})
	}
	return errors.Join(err, w.Close())
}

// set gives objects new contents in one commit, each written as "Object=word word".
func set(t testing.TB, l *lake.Lake, contents ...string) error {
	t.Helper()
	return commit(t, l, func(*lake.Snapshot) (changes []lake.Change, _ error) {
		for _, content := range contents {
			object, list, _ := strings.Cut(content, "=")
			change := lake.Change{Name: named(object), Definition: words}
			for word := range strings.FieldsSeq(list) {
				change.Files = append(change.Files, stage(t, word))
			}
			changes = append(changes, change)
		}
		return changes, nil
	})
}

func undo(t testing.TB, l *lake.Lake, seq int64) error {
	t.Helper()
	return commit(t, l, func(s *lake.Snapshot) ([]lake.Change, error) {
		transitions, err := s.Transitions(seq)
		if err != nil {
			return nil, err
		}
		return lake.Reverse(transitions)
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func content(o *lake.Object) (string, error) {
	var list []string
	err := o.Files.Verify()
	for _, f := range o.Files {
		word, _ := os.ReadFile(f.Path)
		if deleted, err := f.Deleted.Read(); err == nil && !deleted.IsEmpty() {
			word = fmt.Append(word, deleted)
		}
		list = append(list, string(word))
	}
	return o.Name.String() + "=" + strings.Join(list, " "), err
}

// contents returns every object in the form that set takes.
func contents(t testing.TB, s *lake.Snapshot) []string {
	t.Helper()
	objects, err := s.Objects()
	must(t, err)
	var all []string
	for _, o := range objects {
		text, err := content(o)
		must(t, err)
		all = append(all, text)
	}
	return all
}

func snapshot(t testing.TB, l *lake.Lake) *lake.Snapshot {
	t.Helper()
	s, err := l.Snapshot()
	must(t, err)
	return s
}

func expect(t testing.TB, s *lake.Snapshot, want ...string) {
	t.Helper()
	if got := contents(t, s); !slices.Equal(got, want) {
		t.Errorf("the lake holds %q, want %q", got, want)
	}
}

func TestASnapshotNeverSeesLaterCommits(t *testing.T) {
	l := lake.Open(t.TempDir())
	must(t, set(t, l, "A=one", "B=one"))
	early := snapshot(t, l) // it has read neither object yet
	for i := range 40 {
		must(t, set(t, l, fmt.Sprint("A=", i), fmt.Sprint("B=", i), "C=new"))
	}
	expect(t, early, "A=one", "B=one")
	expect(t, snapshot(t, l), "A=39", "B=39", "C=new")
	for seq, want := range map[int64][]string{-1: nil, 0: {"A=one", "B=one"}, 16: {"A=15", "B=15", "C=new"}, 20: {"A=19", "B=19", "C=new"}} {
		past, err := l.SnapshotAt(seq)
		must(t, err)
		expect(t, past, want...)
	}
}

func TestUndoRefusesToLoseLaterWritesUntilTheyAreUndone(t *testing.T) {
	l := lake.Open(t.TempDir())
	must(t, set(t, l, "A=first"))            // 0
	must(t, set(t, l, "A=second", "B=made")) // 1
	must(t, set(t, l, "A=third"))            // 2
	must(t, set(t, l, "Other=kept"))         // 3
	if err := undo(t, l, 1); err == nil || !strings.Contains(err.Error(), "run 2 (test) wrote version 2 of A") {
		t.Fatalf("undoing past a later write gave: %v", err)
	}
	must(t, undo(t, l, 2)) // 4
	must(t, undo(t, l, 1)) // 5
	expect(t, snapshot(t, l), "A=first", "Other=kept")
	if err := undo(t, l, 1); !errors.Is(err, lake.ErrUndone) {
		t.Errorf("undoing twice gave: %v", err)
	}
	must(t, undo(t, l, 5))
	expect(t, snapshot(t, l), "A=second", "B=made", "Other=kept")
}

func TestTheIndexAndCheckpointsAreOnlyShortcuts(t *testing.T) {
	l := lake.Open(t.TempDir())
	for i := range 35 {
		must(t, set(t, l, fmt.Sprint("A=", i)))
	}
	for _, shortcut := range []string{"_journal/_index.json", "default/A/_delta_log/00000000000000000032.checkpoint.parquet", "default/A/_delta_log/00000000000000000016.checkpoint.parquet"} {
		must(t, os.Truncate(filepath.Join(l.Root, "lake", shortcut), 9))
		expect(t, snapshot(t, l), "A=34")
	}
	must(t, os.RemoveAll(filepath.Join(l.Root, "lake", "_journal")))
	expect(t, snapshot(t, l), "A=34")
	must(t, set(t, l, "A=again"))
	expect(t, snapshot(t, l), "A=again")
}

func TestAFolderCanBeCopiedInOrDeletedByHand(t *testing.T) {
	from, to := lake.Open(t.TempDir()), lake.Open(t.TempDir())
	for _, word := range []string{"one", "two", "three"} {
		must(t, set(t, from, "A="+word))
	}
	must(t, set(t, to, "B=own"))
	must(t, os.CopyFS(filepath.Join(to.Root, "lake/default/A"), os.DirFS(filepath.Join(from.Root, "lake/default/A"))))
	expect(t, snapshot(t, to), "A=three", "B=own")
	must(t, set(t, to, "A=four"))
	must(t, os.RemoveAll(filepath.Join(to.Root, "lake/default/A")))
	expect(t, snapshot(t, to), "B=own")
	must(t, set(t, to, "A=anew"))
	expect(t, snapshot(t, to), "A=anew", "B=own")
}
