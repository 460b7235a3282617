package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/lake"
)

func newDB(t *testing.T) *duck.DB {
	t.Helper()
	db := duck.New(duck.Options{Scratch: t.TempDir()})
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// save writes a file under dir, making its folders.
func save(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// options reads settings such as "date-order=dmy id:text".
func options(t *testing.T, text string) (o files.Options) {
	t.Helper()
	for setting := range strings.FieldsSeq(text) {
		if name, value, ok := strings.Cut(setting, "="); ok {
			if err := o.Set(name, value); err != nil {
				t.Fatal(err)
			}
			continue
		}
		name, spelt, _ := strings.Cut(setting, ":")
		typ, err := lake.ParseType(spelt)
		if err != nil {
			t.Fatal(err)
		}
		o.Types = append(o.Types, lake.Field{Name: name, Type: typ})
	}
	return o
}

// read opens files, and checks that the source keeps its promises.
func read(t *testing.T, db *duck.DB, o files.Options, paths ...string) (lake.Rows, error) {
	t.Helper()
	source, err := files.Open(t.Context(), db, paths, o)
	if err != nil {
		return lake.Rows{}, err
	}
	rows, err := db.Rows(t.Context(), "FROM ("+source.SQL+")")
	if err != nil {
		return rows, err
	}
	if diff := cmp.Diff(source.Fields, rows.Fields); diff != "" {
		t.Errorf("the query's fields are not the declared ones:\n%s", diff)
	}
	if source.Rows != int64(len(rows.Cells)) {
		t.Errorf("%d rows were declared and %d read", source.Rows, len(rows.Cells))
	}
	return rows, nil
}

// show spells rows as "id:integer note:text | 1;a | 2;∅".
func show(rows lake.Rows) string {
	var fields []string
	for _, f := range rows.Fields {
		fields = append(fields, f.Name+":"+f.Type.String())
	}
	lines := []string{strings.Join(fields, " ")}
	for _, row := range rows.Cells {
		var texts []string
		for _, cell := range row {
			if cell.Null {
				cell.Text = "∅"
			}
			texts = append(texts, cell.Text)
		}
		lines = append(lines, strings.Join(texts, ";"))
	}
	return strings.Join(lines, " | ")
}

// expect checks the rows of files or, if want starts with "!", the parts of the message, which stand between "…".
func expect(t *testing.T, db *duck.DB, settings, want string, paths ...string) {
	t.Helper()
	rows, err := read(t, db, options(t, settings), paths...)
	if parts, fails := strings.CutPrefix(want, "!"); fails {
		for part := range strings.SplitSeq(parts, "…") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("got %.300s, %v; want an error with %q", show(rows), err, part)
			}
		}
	} else if got := show(rows); err != nil || got != want {
		t.Errorf("error %v\n got %.400q\nwant %.400q", err, got, want)
	}
}

type example struct{ name, content, settings, want string }

func expectAll(t *testing.T, file string, examples []example) {
	t.Helper()
	db := newDB(t)
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			path := save(t, t.TempDir(), file, e.content)
			expect(t, db, e.settings, e.want, path)
			files.TreatAsLarge(t, 1, 1000)
			expect(t, db, e.settings, e.want, path)
		})
	}
}
