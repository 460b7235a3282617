package files_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/engine/files"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func zipped(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(namesAndTexts); i += 2 {
		w, err := archive.Create(namesAndTexts[i])
		if err == nil {
			_, err = io.WriteString(w, namesAndTexts[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestArchives(t *testing.T) {
	const text, want = "id\n1\n2\n", "id:integer | 1 | 2"
	expectAll(t, "a.csv.gz", []example{
		{"gzip", gzipped(t, text), "", want},
		{"cut short", gzipped(t, text)[:20], "", "!a.csv.gz cannot be read to its end"},
		{"twice", gzipped(t, gzipped(t, text)), "", "!archive inside an archive"},
		{"past the limit", strings.Repeat(gzipped(t, strings.Repeat("0", 1<<20)), 257), "", "!more than 256 MB"},
	})
	expectAll(t, "a.zip", []example{
		{"zip", zipped(t, "../b.csv", "id\n2\n", "../a.csv", "id\n1\n", "__MACOSX/._a.csv", "junk", "README", "words"), "", want},
		{"a fault names the member", zipped(t, "in/a.csv", "id\nx\n"), "id:integer", "!a.zip/in/a.csv: line 2"},
		{"no data", zipped(t, "a.png", "", "b.png", ""), "", "!holds no CSV"},
	})
}

func TestFoldersAndPatterns(t *testing.T) {
	db, dir := newDB(t), filepath.Join(t.TempDir(), "id=9", "gifts [old]")
	first := save(t, dir, "year=2024/city=S%C3%A3o/a.csv", "id,n\n1,2\n")
	save(t, dir, "year=2025/city=__HIVE_DEFAULT_PARTITION__/b.csv", "N;ID\n2.5;007\n")
	save(t, dir, "_SUCCESS", "")
	save(t, dir, ".a.csv", "junk")
	const want = "id:text n:decimal(18,2) year:integer city:text | 1;2.00;2024;São | 007;2.50;2025;∅"
	expect(t, db, "", want, dir)
	expect(t, db, "", "id:integer n:integer | 1;2", first, first)
	t.Chdir(dir)
	expect(t, db, "", want, "**/*.csv")
	expect(t, db, "", "!no file matches *.tsv", "*.tsv")
	expect(t, db, "", "!gone.csv: file does not exist", "gone.csv")
	expect(t, db, "", `!other.csv: its fields differ…"x"`, first, save(t, dir, "other.csv", "id,x\n1,2\n"))
	save(t, dir, "_delta_log/0.json", "{}")
	expect(t, db, "", "!is a Delta table", dir, first)
}

func TestStandardInput(t *testing.T) {
	db, before := newDB(t), os.Stdin
	defer func() { os.Stdin = before }()
	for _, content := range []string{"id\n1\n", `[{"id": 1}]`, gzipped(t, `{"id": 1}`)} {
		var err error
		if os.Stdin, err = os.Open(save(t, t.TempDir(), "piped", content)); err != nil {
			t.Fatal(err)
		}
		expect(t, db, "", "id:integer | 1", "-")
		os.Stdin.Close()
	}
}

func TestReadingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := files.Open(ctx, newDB(t), []string{save(t, t.TempDir(), "a.csv", "id\n1\n")}, files.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALargeFileIsReadInOrderByAConfinedInstance(t *testing.T) {
	const count = 40_000
	pad := strings.Repeat("x", 900)
	path := save(t, t.TempDir(), "a[1].csv", "id,note\n1,first\n"+strings.Repeat("2,"+pad+"\n", count))
	db := newDB(t)
	source, err := files.Open(t.Context(), db, []string{path}, files.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Confine(t.Context(), source.Paths); err != nil {
		t.Fatal(err)
	}
	rows, err := db.Rows(t.Context(), "FROM ("+source.SQL+") LIMIT 1")
	if got := show(rows); err != nil || got != "id:integer note:text | 1;first" || source.Staged.Rows() != count+1 {
		t.Errorf("got %.50s, %v, with %d rows staged", got, err, source.Staged.Rows())
	}
}
