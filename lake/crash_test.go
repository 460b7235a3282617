package lake_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"tarn/lake"
)

// quickDisk leaves out the syncs, where no fault is being tested.
func quickDisk() lake.Disk { return &faultyDisk{failAt: 1 << 30, synced: map[string]bool{}} }

func vacuum(t *testing.T, l *lake.Lake) error {
	w, err := l.Write(t.Context(), "vacuum", nil)
	if err != nil {
		return err
	}
	v, err := w.PlanVacuum(time.Now().Add(time.Hour))
	return errors.Join(err, w.Remove(t.Context(), v), w.Close())
}

func TestFailingAnyFileOperationLeavesTheOldStateOrTheNew(t *testing.T) {
	// A is at version 15, so that the next commit to it also writes a checkpoint.
	start := lake.Open(t.TempDir())
	start.Disk = quickDisk()
	for i := range 15 {
		must(t, set(t, start, fmt.Sprint("A=", i)))
	}
	must(t, set(t, start, "A=a b", "B=c"))
	old := []string{"A=a b", "B=c"}

	for name, c := range map[string]struct {
		do  func(*testing.T, *lake.Lake) error
		new []string
	}{
		"run":  {func(t *testing.T, l *lake.Lake) error { return set(t, l, "A=d e", "C=f") }, []string{"A=d e", "B=c", "C=f"}},
		"undo": {func(t *testing.T, l *lake.Lake) error { return undo(t, l, 15) }, []string{"A=14"}},
		"compact": {func(t *testing.T, l *lake.Lake) error {
			return commit(t, l, func(s *lake.Snapshot) ([]lake.Change, error) {
				a, err := s.Object("A")
				return []lake.Change{a.Rearranged(lake.Files{stage(t, "a+b")})}, err
			})
		}, []string{"A=a+b", "B=c"}},
		"deletion vectors": {func(t *testing.T, l *lake.Lake) error {
			return commit(t, l, func(s *lake.Snapshot) ([]lake.Change, error) {
				a, err := s.Object("A")
				must(t, err)
				files := slices.Clone(a.Files)
				vectors, err := lake.StageVectors(t.TempDir(), roaring64.BitmapOf(1), roaring64.BitmapOf(0, 2))
				files[0].Deleted, files[1].Deleted = vectors[0], vectors[1]
				return []lake.Change{{Name: a.Name, Definition: words, Files: append(files, stage(t, "g"))}}, err
			})
		}, []string{"A=a{1} b{0,2} g", "B=c"}},
		"vacuum": {vacuum, old},
	} {
		for _, fault := range []fault{oneError, diskFull, powerCut} {
			t.Run(name+"/"+string(fault), func(t *testing.T) {
				failAt := 0
				for ; failOnce(t, start.Root, &faultyDisk{fault: fault, failAt: failAt, synced: map[string]bool{}}, c.do, old, c.new); failAt++ {
				}
				if failAt < 10 {
					t.Errorf("only %d operations were failed", failAt)
				}
			})
		}
	}
}

// failOnce does a job on a copy of a lake, and reports whether it got as far as the fault.
func failOnce(t *testing.T, root string, disk *faultyDisk, do func(*testing.T, *lake.Lake) error, old, fresh []string) bool {
	l := lake.Open(t.TempDir())
	must(t, os.CopyFS(l.Root, os.DirFS(root)))
	l.Disk = disk
	err := do(t, l)
	if disk.fault == powerCut {
		random := rand.New(rand.NewPCG(1, uint64(disk.failAt)))
		disk.lose(func() bool { return disk.failAt%2 == 0 || random.IntN(2) == 0 })
	}

	l.Disk = quickDisk()
	got := contents(t, snapshot(t, l))
	_, unsure := errors.AsType[*lake.UnsyncedError](err)
	if isOld, isNew := slices.Equal(got, old), slices.Equal(got, fresh); err == nil && !isNew || err != nil && !isOld && (!isNew || !unsure) {
		t.Fatalf("failing operation %d gave the error %v, and left %q", disk.failAt, err, got)
	}
	// The next writer goes on from there, and leaves each table's own log whole for other tools.
	must(t, set(t, l, "Z=later"))
	must(t, vacuum(t, l))
	expect(t, snapshot(t, l), append(slices.Clone(got), "Z=later")...)
	for _, want := range got {
		table, err := lake.OpenTable(filepath.Join(l.Root, "lake", "default", want[:1]))
		must(t, err)
		if published, err := content(table); published != want || err != nil {
			t.Fatalf("after failing operation %d, other tools see %s (%v), want %s", disk.failAt, published, err, want)
		}
	}
	return disk.reached()
}
