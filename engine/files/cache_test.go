package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tarn/engine/files"
)

func TestACachedFileIsReadAgainWheneverItMayDiffer(t *testing.T) {
	dir, yesterday := t.TempDir(), time.Now().Add(-24*time.Hour)
	cache := files.Cache{Dir: filepath.Join(t.TempDir(), "cache")}
	write := func(name, value string, at time.Time) {
		path := save(t, dir, name, "n,tags\n"+strings.Repeat(value+",\"a,b\"\n", 20_000))
		if err := os.Chtimes(path, at, at); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(why, settings, want string, cached bool) *files.Source {
		t.Helper()
		db := newDB(t)
		source, err := cache.Open(t.Context(), db, dir, options(t, settings))
		if err == nil {
			err = db.Confine(t.Context(), source.Paths)
		}
		if err != nil {
			t.Fatalf("%s: %v", why, err)
		}
		rows, err := db.Rows(t.Context(), "SELECT DISTINCT * FROM ("+source.SQL+") ORDER BY 1")
		if rows.Fields = source.Fields; err != nil || show(rows) != want || cached != (len(source.Paths) > 0) {
			t.Errorf("%s: got %s, %v, from %q", why, show(rows), err, source.Paths)
		}
		return source
	}

	write("a.csv", "1", yesterday)
	expect("at first", "", "n:integer tags:text | 1;a,b", false)
	expect("again", "", "n:integer tags:text | 1;a,b", true)
	for _, cached := range []bool{false, true} {
		expect("other types", "n:decimal(4,1) tags:list<text>", `n:decimal(4,1) tags:list<text> | 1.0;["a","b"]`, cached)
	}
	expect("other options", "null=1", "n:text tags:text | ∅;a,b", false)

	write("a.csv", "2", yesterday)
	expect("the same size and time", "", "n:integer tags:text | 2;a,b", false)
	write("b.csv", "3", yesterday)
	const both = "n:integer tags:text | 2;a,b | 3;a,b"
	expect("one more file", "", both, false)

	kept := expect("again", "", both, true).Paths[0]
	text, _ := os.ReadFile(kept)
	text[10]++
	save(t, filepath.Dir(kept), filepath.Base(kept), string(text))
	expect("damaged", "", both, false)
	expect("mended", "", both, true)

	// An older state goes when the next is stored, once nothing can still be using it.
	if err := os.Chtimes(filepath.Dir(kept), yesterday, yesterday); err != nil {
		t.Fatal(err)
	}
	write("b.csv", "3", yesterday.Add(time.Hour))
	expect("touched", "", both, false)
	if _, err := os.Stat(kept); err == nil {
		t.Error("the older entry is still there")
	}

	write("b.csv", "3", yesterday)
	cache.ReadOnly = true
	expect("read-only", "", both, false)
	expect("read-only again", "", both, false)
	cache.ReadOnly = false
	write("b.csv", "3", time.Now().Add(time.Hour))
	expect("still being written", "", both, false)
	expect("still being written", "", both, false)
}
