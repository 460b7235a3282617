package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
)

// largeWrite fills two objects; another salt changes a tenth of the rows and shifts the keys.
func largeWrite(salt int) engine.Job {
	return enginetest.Run(fmt.Sprintf(`
nodes:
  - name: Rows
    sql:
      query: select 'key-' || (range + %[1]d) as Id, 'phone ' || (range + %[1]d) || if(range %% 10 = 0, 'x%[1]d', '') as Phone from range(250000)
  - name: Clean
    formula:
      from: Rows
      steps:
        - set:
            Phone: regexp_replace(Phone, '[^0-9]', '')
  - {name: Upsert, output: {from: Clean, object: Phones, key: [Id], missing: delete}}
  - {name: Append, output: {from: Rows, object: Log, mode: append}}`, salt))
}

// everyFile lists the lake and the staging area, with sizes.
func everyFile(t *testing.T, e *engine.Engine) (files []string) {
	t.Helper()
	for _, dir := range []string{"lake", ".tarn/staging"} {
		err := filepath.WalkDir(e.Workspace.Path(dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				files = append(files, fmt.Sprint(path, info.Size()))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestCancellingALargeWriteAtAnyMomentChangesNothing(t *testing.T) {
	e := enginetest.New(t)
	enginetest.Do(t, e, largeWrite(0))
	whole := enginetest.Do(t, e, largeWrite(1)).Duration()
	before := everyFile(t, e)

	const moments = 50
	reached := map[string]bool{}
	for moment := range moments {
		ctx, cancel := context.WithCancel(t.Context())
		timer := time.AfterFunc(whole*time.Duration(moment)/moments, cancel)
		doing := "starting"
		run, err := e.Do(ctx, largeWrite(2), func(p engine.Progress) {
			if ctx.Err() == nil {
				doing = p.Doing
			}
			if p.Doing == "committing" { // a run that beats its timer is cancelled at the last moment
				cancel()
			}
		})
		timer.Stop()
		cancel()
		if reached[doing] = true; !errors.Is(err, context.Canceled) || run != nil && run.Status != catalog.Cancelled {
			t.Fatalf("cancelled while %q, the run gave %+v, %v", doing, run, err)
		}
		if diff := cmp.Diff(before, everyFile(t, e)); diff != "" {
			t.Fatalf("cancelling while %q changed the files:\n%s", doing, diff)
		}
	}
	if len(reached) < 3 {
		t.Errorf("the moments fell only in %v", reached)
	}
	if counts := enginetest.Do(t, e, largeWrite(2)).Outputs[0].Counts; counts.Inserted != 1 || counts.Deleted != 1 {
		t.Errorf("afterwards, shifting the keys by one gave %+v", counts)
	}
}

func TestAStagedRunCommitsAsItStandsUnlessItsObjectsMove(t *testing.T) {
	e := enginetest.New(t)
	load := func(object, csv string) engine.Job {
		return enginetest.Import(t, csv, plan.Load{Object: object, Key: []string{"Id"}})
	}
	copyIt := enginetest.Run("nodes:\n- {name: In, source: {object: In}}\n- {name: Out, output: {from: In, object: Out, key: [Id]}}")
	enginetest.Do(t, e, load("In", "Id\n1\n"))
	for _, c := range []struct {
		meanwhile engine.Job
		want      error
	}{{load("In", "Id\n2\n"), engine.ErrStale}, {load("Out", "Id\n3\n"), engine.ErrStale}, {load("Unrelated", "Id\n4\n"), nil}} {
		staged, err := e.Stage(t.Context(), copyIt, nil)
		if err != nil {
			t.Fatal(err)
		}
		enginetest.Do(t, e, c.meanwhile)
		if _, err := staged.Commit(t.Context(), nil); !errors.Is(err, c.want) {
			t.Errorf("the commit gave %v, want %v", err, c.want)
		}
		if err := staged.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff([]string{"1", "2", "3"}, enginetest.Query(t, e, "from Out")); diff != "" {
		t.Error(diff)
	}
}
