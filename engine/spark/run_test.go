package spark_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
	"tarn/engine/spark"
	"tarn/engine/spark/sparktest"
)

// oddWorkspace lies where patterns, URLs, partitions, variables and quotes could all be misread.
func oddWorkspace(t *testing.T) *engine.Engine {
	workspace, err := catalog.Init(filepath.Join(t.TempDir(), "Id=9", "a b+%20é [1]{x,y}*?'`${z}#"))
	if err != nil {
		t.Fatal(err)
	}
	return &engine.Engine{Workspace: workspace, SmallObject: -1}
}

func numbered(t *testing.T, from, to int, note string, load plan.Load) engine.Job {
	csv := "Id,_metadata,file_row_number,Odd `Name`.x\n"
	for id := from; id < to; id++ {
		csv += fmt.Sprintf("%d,%s,%d,${x}\\'%[1]d\n", id*7%101, note, id%3)
	}
	return enginetest.Import(t, csv, load)
}

// Both engines take the same steps, over objects of several files that have deletion vectors and lack later fields.
func TestAWorkspaceEndsTheSameOnSpark(t *testing.T) {
	transform := enginetest.Run(`
nodes:
  - {name: Keyed, source: {object: Keyed}}
  - {name: Log, source: {object: Log}}
  - {name: Some, filter: {from: Log, where: "Id % 4 <> 1"}}
  - {name: Twice, append: {from: [Some, Log, Some]}}
  - {name: Parts, formula: {from: Twice, steps: [{set: {Part: "explode(sequence(3, 1))"}}]}}
  - {name: Save Parts, output: {from: Parts, object: Parts}}
  - {name: Save Copy, output: {from: Keyed, object: Copy, key: [Id], missing: delete, add_fields: true}}
  - {name: Back, formula: {from: Keyed, steps: [{set: {file_row_number: "if(Id % 10 = 3, file_row_number + 1, file_row_number)"}}]}}
  - {name: Save Back, output: {from: Back, object: Keyed, mode: update}}
  - {name: Numbered, formula: {from: Keyed, steps: [{set: {Number: "if(Id = 7, 500, null)"}}]}}
  - {name: Save Ids, output: {from: Numbered, object: Ids, match: [Id], key: [Number], generate_ids: true, fields: [Id, Number]}}`)
	var histories [2][]string
	for i, server := range []*spark.Server{nil, sparktest.Server(t)} {
		e := oddWorkspace(t)
		e.Spark = server
		run := func() {
			for _, o := range enginetest.Do(t, e, transform).Outputs {
				histories[i] = append(histories[i], fmt.Sprintf("%s %+v", o.Object, o.Counts))
			}
			histories[i] = slices.Concat(histories[i], enginetest.Query(t, e, "from Parts"),
				enginetest.Query(t, e, "from Copy order by Id"), enginetest.Query(t, e, "from Keyed order by Id"), enginetest.Query(t, e, "from Ids order by Id"))
		}
		for part, size := range []int{5, 40, 15} { // Spark reads the largest file first
			enginetest.Do(t, e, numbered(t, part*40, part*40+size, "logged", plan.Load{Object: "Log", Mode: plan.Append}))
			enginetest.Do(t, e, numbered(t, part*30, part*30+30, "old", plan.Load{Object: "Keyed", Key: []string{"Id"}}))
		}
		run()
		enginetest.Do(t, e, numbered(t, 28, 33, "new", plan.Load{Object: "Keyed"}))
		enginetest.Do(t, e, numbered(t, 70, 72, "", plan.Load{Object: "Keyed", Mode: plan.Delete}))
		enginetest.Do(t, e, enginetest.Import(t, "Id,Later\n7,yes\n", plan.Load{Object: "Keyed", AddFields: true}))
		run()
		snapshot, err := e.Snapshot()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"Keyed", "Copy"} {
			object, err := snapshot.Object(name)
			if err != nil || len(object.Files) < 2 || object.Files[0].Deleted.Count+object.Files[1].Deleted.Count == 0 {
				t.Fatalf("%s has no deletion vector to test (%v)", name, err)
			}
		}
	}
	if diff := cmp.Diff(histories[0], histories[1]); diff != "" {
		t.Errorf("counts and rows (-DuckDB +Spark):\n%s", diff)
	}
}

// Rows that differ only inside nested values tie on all else, so every choice of a row turns on how those sort.
func TestEveryTypeIsCarriedAndOrderedTheSameOnSpark(t *testing.T) {
	seed := enginetest.Run(`
nodes:
  - name: Rows
    sql:
      query: |
        select range % 2 as Half, [1, nullif(range % 3, 0)] as List, {a: nullif(range % 5, 1), "b c": [range::text]} as Struct, map {'k': range % 7} as Map,
          if(range = 3, null, range) as Id, unhex('ff00') as Bytes, [0e0, -0e0, 'nan'::double, 1e300][range % 4 + 1] as Float, range % 3 = 0 as Flag,
          date '1582-10-10' - range::int as Day, timestamp '0001-01-01 00:00:00.000001' + to_days(range::int) as Time, timestamptz '1500-03-01 12:00:00+00' as Instant,
          (range * 1e20)::decimal(38,8) as Wide, 'é' || chr(0) || chr(65535 + range::int % 2) as Text
        from range(30)
  - {name: Save, output: {from: Rows, object: Rows}}`)
	transform := enginetest.Run(`
nodes:
  - {name: Rows, source: {object: Rows}}
  - {name: Copy, output: {from: Rows, object: Copy}}
  - name: Ranked
    window:
      from: Rows
      partition_by: [Half]
      order_by: [List desc]
      fields: {N: row_number(), Most: max(Struct), Before: lag(Map), Kinds: count(distinct Float), Of: "max_by(Id, Text)", Total: sum(distinct Wide), Shown: "concat(Struct, Map, Instant, Time)"}
  - {name: Known, filter: {from: Ranked, where: Id is not null}}
  - {name: Save Ranked, output: {from: Known, object: Ranked, key: [Id]}}
  - name: Groups
    aggregate:
      from: Rows
      by: [Flag]
      fields: {Least: min(List), Lists: collect_set(List), Maps: collect_list(Map), Last: last(Struct order by Text desc), Middle: median(Wide), Mean: avg(Id)}
  - {name: Save Groups, output: {from: Groups, object: Groups, key: [Flag]}}`)
	var histories [2][]string
	for i, server := range []*spark.Server{nil, sparktest.Server(t)} {
		e := enginetest.New(t)
		enginetest.Do(t, e, seed)
		e.Spark = server
		for range 2 {
			histories[i] = append(histories[i], fmt.Sprintf("%+v", enginetest.Do(t, e, transform).Totals()))
		}
		for _, name := range []string{"Copy", "Ranked", "Groups"} {
			histories[i] = append(histories[i], enginetest.Query(t, e, "from "+name)...)
		}
	}
	if diff := cmp.Diff(histories[0], histories[1]); diff != "" {
		t.Errorf("counts and rows (-DuckDB +Spark):\n%s", diff)
	}
}

// endless has hours of work left after its first output has been staged.
const endless = `
nodes:
  - {name: One, source: {object: One}}
  - {name: First, output: {from: One, object: First}}
  - {name: Many, formula: {from: One, steps: [{set: {A: "explode(sequence(Id, 100000))"}}]}}
  - {name: Numbered, window: {from: Many, order_by: [A], fields: {N: row_number()}}}
  - {name: Slow, formula: {from: Numbered, steps: [{set: {Edits: "levenshtein(repeat(string(N), 3000), repeat('x', 3000))"}}]}}
  - {name: Save, output: {from: Slow, object: Most}}`

// interrupted runs endless, calls stop once Spark has been at the endless part for a moment, and checks that nothing was written.
func interrupted(ctx context.Context, t *testing.T, server *spark.Server, stop func()) (*catalog.Run, error) {
	e := enginetest.New(t)
	e.Spark = server
	enginetest.Do(t, e, enginetest.Import(t, "Id\n1\n", plan.Load{Object: "One"}))
	var once sync.Once
	run, err := e.Do(ctx, enginetest.Run(endless), func(p engine.Progress) {
		if strings.HasPrefix(p.Doing, "Most") {
			once.Do(func() { time.AfterFunc(2*time.Second, stop) })
		}
	})
	if _, absent := os.Stat(e.Workspace.Path("lake/default/First")); absent == nil {
		t.Error("the first output was written")
	}
	return run, err
}

// Each endless job would hold one of the test server's two cores for good, so a third run that starts shows that they stopped.
func TestCancellingStopsTheJobOnSpark(t *testing.T) {
	server := sparktest.Server(t)
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		if run, err := interrupted(ctx, t, server, cancel); !errors.Is(err, context.Canceled) || run.Status != catalog.Cancelled {
			t.Fatalf("a cancelled run gave %v", err)
		}
	}
}

// relay passes connections on to an address, and cut closes those that are open.
func relay(t *testing.T, to string) (address string, cut func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	open, cut := context.WithCancel(t.Context())
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", to)
			if err != nil {
				return
			}
			until := open
			if open.Err() != nil { // the client is back to stop its job
				until = t.Context()
			}
			context.AfterFunc(until, func() { _, _ = near.Close(), far.Close() })
			go func() { _, _ = io.Copy(far, near) }()
			go func() { _, _ = io.Copy(near, far) }()
		}
	}()
	return listener.Addr().String(), cut
}

func TestARunOnSparkThatLosesItsServerWritesNothing(t *testing.T) {
	address, cut := relay(t, strings.TrimPrefix(sparktest.Server(t).String(), "sc://"))
	server, err := spark.ParseServer("sc://"+address, os.Getenv(spark.TokenVariable))
	if err != nil {
		t.Fatal(err)
	}
	run, err := interrupted(t.Context(), t, server, cut)
	if want := "lost the Spark server at sc://" + address + ", so nothing was written"; err == nil || !strings.Contains(err.Error(), want) || run.Status != catalog.Failed {
		t.Errorf("got %v, want %s", err, want)
	}
}
