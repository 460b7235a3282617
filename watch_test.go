package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/ingest"
	"tarn/engine/watch"
)

// site is a workspace that deliveries are sent to.
type site struct {
	*engine.Engine
	t *testing.T
}

// newSite has a feed that appends, so that a delivery that is loaded twice shows.
func newSite(t *testing.T, feed string) site {
	s := site{enginetest.New(t), t}
	s.write("feeds/Log.yaml", "object: Log\nmode: append\n"+feed)
	return s
}

// write makes a file appear whole.
func (s site) write(name, content string) {
	s.t.Helper()
	path, draft := s.Workspace.Path(name), s.Workspace.Path("draft")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(draft, []byte(content), 0o666), os.Rename(draft, path)); err != nil {
		s.t.Fatal(err)
	}
}

func manifest(file, facts string) string {
	return "<manifest><processType>Log</processType><files><file><name>" + file + "</name>" + facts + "</file></files></manifest>"
}

func (s site) send(n int) {
	name := fmt.Sprintf("d%03d", n)
	s.write("inbox/"+name+".csv", fmt.Sprintf("n\n%d\n", n))
	s.write("inbox/"+name+".xml", manifest(name+".csv", "<recordCount>1</recordCount>"))
}

func (s site) holds(query string, want ...string) {
	s.t.Helper()
	if got := enginetest.Query(s.t, s.Engine, query); !slices.Equal(got, want) {
		s.t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func (s site) count(pattern string) int {
	found, _ := filepath.Glob(s.Workspace.Path(pattern))
	return len(found)
}

// watcher is a running tarn watch.
type watcher struct {
	*exec.Cmd
	t     *testing.T
	log   *json.Decoder
	lines []string
}

func (s site) watch(flags ...string) *watcher {
	s.t.Helper()
	w := &watcher{t: s.t, Cmd: tarn(s.t, s.Workspace.Root, append([]string{"watch", "--format=json", "--every=10ms", "--settle=0s"}, flags...)...)}
	out, err := w.StdoutPipe()
	if err == nil {
		err = w.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	// A line that never comes ends the log, and so the test.
	patience := time.AfterFunc(time.Minute, func() { _ = w.Process.Kill() })
	s.t.Cleanup(func() { patience.Stop(); _ = w.Wait() })
	w.log = json.NewDecoder(out)
	w.await("started")
	return w
}

func (w *watcher) next() (e watch.Event, ok bool) {
	if ok = w.log.Decode(&e) == nil; ok {
		w.lines = append(w.lines, fmt.Sprintf("%s %s: %s", e.Kind, e.Subject, e.Detail))
	}
	return e, ok
}

// await reads the log up to a line that starts with start, and holds each of parts.
func (w *watcher) await(start string, parts ...string) watch.Event {
	w.t.Helper()
	for {
		e, ok := w.next()
		if !ok {
			w.t.Fatalf("the log ended without %q %q:\n%s", start, parts, strings.Join(w.lines, "\n"))
		}
		if line := w.lines[len(w.lines)-1]; strings.HasPrefix(line, start) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
			return e
		}
	}
}

func (w *watcher) stop() {
	w.t.Helper()
	_ = w.Process.Signal(syscall.SIGTERM)
	w.await("stopped")
	if err := w.Wait(); err != nil {
		w.t.Errorf("a stopped watch ended with %v", err)
	}
}

// logged fails the test unless that many lines so far start with start.
func (w *watcher) logged(want int, start string) {
	w.t.Helper()
	if got := strings.Count("\n"+strings.Join(w.lines, "\n"), "\n"+start); got != want {
		w.t.Errorf("%d lines start with %q, want %d:\n%s", got, start, want, strings.Join(w.lines, "\n"))
	}
}

func copyOf(source, target, header string) string {
	return header + "nodes:\n  - {name: Read, source: {" + source + "}}\n  - {name: Save, output: {from: Read, object: " + target + "}}\n"
}

func TestWatchWaitsUntilADeliveryIsWholeAndKeepsTheOrder(t *testing.T) {
	s := newSite(t, "tokens: true")
	w := s.watch()
	whole := manifest("a.csv", "<size>6</size>")
	s.write("inbox/a.xml", whole[:40])
	w.await("waiting a.xml: for the rest of the manifest")
	s.write("inbox/a.xml", whole)
	w.await("waiting a.xml: for a.csv, a.csv.tok")

	s.write("inbox/later/b.tok", "")
	s.write("inbox/later/b.csv", "n\n3\n")
	s.write("inbox/later/b.xml", manifest("b.csv", ""))
	w.await("waiting later/b.xml: for its turn after a.xml")

	s.write("inbox/a.csv", "n\n1\n")
	s.write("inbox/a.csv.tok", "")
	w.await("waiting a.xml: for the rest of a.csv")
	s.write("inbox/a.csv", "n\n1\n2\n")
	w.await("completed a.xml", "2 records processed", "Archived in")
	w.await("completed later/b.xml")

	s.write("inbox/other.xml", "<html/>")
	w.await("ignored other.xml")
	if out, _ := tarn(t, s.Workspace.Root, "watch").CombinedOutput(); !strings.Contains(string(out), "already running") {
		t.Errorf("a second watch said %s", out)
	}
	w.stop()
	w.logged(1, "ignored")
	s.holds("select n from Log order by 1", "1", "2", "3")
	if n := s.count("deliveries/archived/*/*"); n != 6 {
		t.Errorf("the archive has %d files, not two manifests, data files and tokens", n)
	}
}

func TestWatchGivesUpOnAMissingFileAndGoesOn(t *testing.T) {
	s := newSite(t, "")
	s.write("inbox/a.xml", manifest("a.csv", ""))
	s.send(1)
	w := s.watch("--timeout=100ms")
	w.await("timed out a.xml: waiting 100ms for a.csv")
	w.await("failed a.xml", "the delivery lacks a.csv", "Set aside in deliveries/failed/")
	w.await("completed d001.xml")
	s.send(1)
	w.await("already loaded d001.xml")
	w.stop()
	s.holds("select n from Log", "1")
	if s.count("inbox/*") > 0 || s.count("deliveries/failed/*/a.xml") != 1 {
		t.Error("the deliveries were not moved")
	}
}

// With no size and no token to go by, only stillness shows that a file is whole.
func TestWatchLeavesAFileThatKeepsGrowing(t *testing.T) {
	s := newSite(t, "")
	now, text := time.Now(), "n\n"
	w := &watch.Watcher{Engine: s.Engine, Inbox: s.Workspace.Path("inbox"), Settle: 5 * time.Second, Timeout: time.Hour,
		Now: func() time.Time { return now }, Log: func(watch.Event) {}}
	s.write("inbox/a.xml", manifest("a.csv", ""))
	for n := range 4 {
		text += fmt.Sprintln(n)
		s.write("inbox/a.csv", text)
		w.Round(t.Context())
		now = now.Add(4 * time.Second)
		w.Round(t.Context())
	}
	now = now.Add(time.Second)
	w.Round(t.Context())
	s.holds("select n from Log order by 1", "0", "1", "2", "3")
}

func TestWatchRunsTransformsWhenTheirInputsChange(t *testing.T) {
	s := newSite(t, "")
	s.write("transforms/A Second.yaml", copyOf("object: First", "Second", ""))
	s.write("transforms/First.yaml", copyOf("object: Log", "First", ""))
	s.write("transforms/Off.yaml", copyOf("object: Log", "Off", "active: false\n"))
	s.write("transforms/Broken.yaml", copyOf("object: Log, fields: [absent]", "Broken", ""))
	s.write("transforms/Rates.yaml", copyOf("file: rates/*.csv", "Rates", ""))
	w := s.watch()
	for n := range 2 {
		s.send(n)
		w.await("due First: Log changed")
		w.await("completed A Second")
	}
	s.holds("select n from Second order by 1", "0", "1")
	s.write("rates/a.csv", "rate\n1\n")
	w.await("completed Rates", "1 inserted")
	s.write("rates/b.csv", "rate\n2\n")
	w.await("completed Rates", "1 inserted, 1 unchanged")
	if err := os.Remove(s.Workspace.Path("rates/a.csv")); err != nil {
		t.Fatal(err)
	}
	w.await("completed Rates", "1 deleted")
	w.stop()
	w.logged(2, "completed First")
	w.logged(2, "failed Broken")
	w.logged(0, "due Off")

	// What changed while nothing was watching is made up for, and nothing else.
	s.write("more.csv", "n\n7\n")
	mustRun(t, s.Workspace.Root, "import", "more.csv", "--into", "First", "--mode", "append")
	w = s.watch()
	w.await("completed A Second", "1 inserted")
	s.write("inbox/last.xml", "<html/>")
	w.await("ignored")
	w.stop()
	w.logged(1, "due")
}

func TestWatchKeepsACronScheduleAndMakesUpAMissedRunOnce(t *testing.T) {
	s := newSite(t, "")
	s.write("a.csv", "n\n1\n")
	s.write("transforms/Nightly.yaml", copyOf("file: a.csv", "Copy", "schedule: CRON_TZ=Asia/Tokyo 30 2 * * mon-fri\n"))
	now := time.Date(2100, 1, 1, 12, 0, 0, 0, time.UTC) // a Friday, 21:00 in Tokyo
	if err := os.Chtimes(s.Workspace.Path("transforms/Nightly.yaml"), now, now); err != nil {
		t.Fatal(err)
	}
	var due []string
	w := &watch.Watcher{Engine: s.Engine, Inbox: t.TempDir(), Now: func() time.Time { return now }, Log: func(e watch.Event) {
		if e.Kind == "completed" {
			due = append(due, now.Format("Mon 2 15:04"))
		}
	}}
	for range 4 * 48 {
		w.Round(t.Context())
		now = now.Add(30 * time.Minute)
	}
	now = now.AddDate(0, 0, 7)
	w.Round(t.Context())
	w.Round(t.Context())
	if want := []string{"Sun 3 17:30", "Mon 4 17:30", "Tue 12 12:00"}; !slices.Equal(due, want) {
		t.Errorf("it ran at %q UTC, want %q", due, want)
	}
}

func TestWatchNeverOverlapsAnotherWriterAndStopsWhileWaiting(t *testing.T) {
	s := newSite(t, "")
	s.write("a.csv", "n\n1\n")
	s.write("transforms/Often.yaml", copyOf("file: a.csv", "Copy", "schedule: '@every 1s'\n"))
	hold := func() func() error {
		writer, err := s.Workspace.Lake.Write(t.Context(), "a long run", func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		return writer.Close
	}
	release := hold()
	w := s.watch()
	w.await("waiting Often", "a long run")
	w.logged(0, "completed")
	_ = release()
	w.await("completed Often")
	release = hold()
	w.await("waiting Often")
	w.stop()

	s.send(1)
	w = s.watch()
	w.await("waiting d001.xml", "a long run")
	w.stop()
	_ = release()
	w.logged(0, "error")
	if s.count("inbox/*") != 2 {
		t.Error("a stop moved the delivery")
	}
}

func TestWatchLoadsEachDeliveryOnceHoweverOftenItIsKilled(t *testing.T) {
	const kills = 60
	s := newSite(t, "then: [Follow]")
	s.write("transforms/Follow.yaml", copyOf("object: Log", "Copy", "active: false\n"))
	random, span, sent, repeats := rand.New(rand.NewPCG(6, 6)), 100*time.Millisecond, 0, 0
	for kill := range kills {
		if s.count("inbox/*.xml") < 2 {
			s.send(sent)
			sent++
		}
		w := s.watch()
		// The span follows the length of an ingestion, so that the moments keep falling on all of its stages.
		time.AfterFunc(time.Duration(random.Float64()*float64(span)), func() {
			_ = w.Process.Signal([]syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}[kill%4])
		})
		span = span * 115 / 100
		for e, ok := w.next(); ok; e, ok = w.next() {
			if e.Kind == "already loaded" {
				repeats++
			}
			if strings.Contains(e.Detail, "Archived") {
				span = span * 75 / 100
			}
		}
		_ = w.Wait()
		w.logged(0, "failed")
		w.logged(0, "error")
	}
	s.send(sent)
	w := s.watch()
	w.await(fmt.Sprintf("completed d%03d.xml", sent))
	w.stop()
	sent++
	for _, object := range []string{"Log", "Copy"} {
		s.holds("select count(*) || ' of ' || count(distinct n) from "+object, fmt.Sprintf("%d of %[1]d", sent))
	}
	if inbox, archived := s.count("inbox/*"), s.count("deliveries/archived/*/*"); inbox > 0 || archived != 2*sent {
		t.Errorf("of %d deliveries, %d files are in the inbox and %d archived", sent, inbox, archived)
	}
	if repeats == 0 {
		t.Error("no kill fell between a commit and its archiving")
	}
}

// Moving takes too short a time for a kill at random to fall in it.
func TestWatchFinishesAMoveThatWasCutShort(t *testing.T) {
	s := newSite(t, "")
	s.send(1)
	d, err := ingest.Open(s.Workspace, ingest.Request{Path: s.Workspace.Path("inbox/d001.xml")})
	if err != nil {
		t.Fatal(err)
	}
	move, _ := json.Marshal(map[string]any{"Folder": "deliveries/archived/first", "Parts": d.Parts})
	s.write(".tarn/moving.json", string(move))
	s.write("deliveries/archived/first/d001.xml", "")
	if err := os.Rename(d.Path, s.Workspace.Path("deliveries/archived/first/d001.xml")); err != nil {
		t.Fatal(err)
	}
	s.send(2)
	w := s.watch()
	w.await("completed d002.xml")
	w.stop()
	if s.count("inbox/*") > 0 || s.count("deliveries/archived/first/*") != 2 {
		t.Error("half of the delivery is still in the inbox")
	}
}
