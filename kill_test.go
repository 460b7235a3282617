package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
)

// stampYAML writes one number to every row of two objects, so that a torn run shows as two numbers.
const stampYAML = `
variables:
  Stamp: {type: integer}
nodes:
  - name: Rows
    sql:
      query: select range as Id, $Stamp as Stamp, md5((range + $Stamp)::varchar) as Filler from range(500)
  - {name: A, output: {from: Rows, object: A, key: [Id]}}
  - {name: B, output: {from: Rows, object: B}}
`

func stampedWorkspace(t *testing.T) *engine.Engine {
	e := enginetest.New(t)
	if err := e.Workspace.CreateTransform("Stamp", []byte(stampYAML)); err != nil {
		t.Fatal(err)
	}
	mustRun(t, e.Workspace.Root, "run", "Stamp", "--set", "Stamp=0")
	return e
}

// stampOf returns the one number that both objects hold, and checks that the history agrees.
func stampOf(t *testing.T, e *engine.Engine) string {
	t.Helper()
	stamps := enginetest.Query(t, e, "select Stamp from (from A union all from B) group by 1 having count(*) = 1000")
	if len(stamps) != 1 {
		t.Fatalf("the objects are torn: %v", enginetest.Query(t, e, "select Stamp, count(*) from (from A union all from B) group by 1"))
	}
	for run, err := range e.Workspace.EachRun() {
		if err != nil || run.Status == catalog.Running {
			t.Fatalf("the history has %+v, %v", run, err)
		}
		if run.Status == catalog.Completed {
			if run.Variables["Stamp"] != stamps[0] {
				t.Fatalf("the objects hold %s, but the last completed run is %+v", stamps[0], run)
			}
			break
		}
	}
	return stamps[0]
}

func TestASignalAtAnyMomentLeavesTheOldStateOrTheNew(t *testing.T) {
	e := stampedWorkspace(t)
	random, current, stamp := rand.New(rand.NewPCG(5, 5)), "0", 0
	for signal, moments := range map[syscall.Signal]int{syscall.SIGKILL: 200, syscall.SIGINT: 20, syscall.SIGHUP: 20} {
		// The span follows the length of a run, so that the moments keep falling on both sides of its commit.
		span, stopped := 100*time.Millisecond, 0
		for range moments {
			stamp++
			c := tarn(t, e.Workspace.Root, "run", "Stamp", "--set", "Stamp="+strconv.Itoa(stamp))
			if err := c.Start(); err != nil {
				t.Fatal(err)
			}
			timer := time.AfterFunc(time.Duration((0.3+0.7*random.Float64())*float64(span)), func() { _ = c.Process.Signal(signal) })
			err := c.Wait()
			timer.Stop()
			switch now := stampOf(t, e); {
			case now == strconv.Itoa(stamp) && c.ProcessState.ExitCode() != 1:
				current, span = now, span*85/100
			case now == current && err != nil:
				stopped, span = stopped+1, span*105/100
			default:
				t.Fatalf("after %v the run ended with %v, and the objects went from %s to %s", signal, err, current, now)
			}
		}
		if stopped == 0 || signal == syscall.SIGKILL && stopped == moments {
			t.Errorf("%v stopped %d of %d runs, so it did not fall on both sides of the commit", signal, stopped, moments)
		}
	}
	mustRun(t, e.Workspace.Root, "run", "Stamp", "--set", "Stamp=-1")
	if left, _ := filepath.Glob(e.Workspace.Path(".tarn/staging/*/*")); stampOf(t, e) != "-1" || len(left) > 0 {
		t.Errorf("the next run left this staging behind: %v", left)
	}
}

// The limit on a file's size stands in for a full disk under every write of a run, DuckDB's too.
func TestARunThatCannotWriteItsFilesChangesNothing(t *testing.T) {
	e := stampedWorkspace(t)
	for _, blocks := range []int{0, 1, 2, 8, 32} {
		c := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("trap '' XFSZ; ulimit -f %d; exec tarn run Stamp --set Stamp=1", blocks))
		c.Dir = e.Workspace.Root
		if out, _ := c.CombinedOutput(); c.ProcessState.ExitCode() != 1 || stampOf(t, e) != "0" {
			t.Errorf("with %d blocks the run ended as %v: %s", blocks, c.ProcessState, out)
		}
	}
	if mustRun(t, e.Workspace.Root, "run", "Stamp", "--set", "Stamp=2"); stampOf(t, e) != "2" {
		t.Error("the workspace cannot be written afterwards")
	}
}
