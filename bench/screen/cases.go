package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// scenario is something to open, a key that steps through it and one that jumps to its end.
// Data is made from row numbers by a fixed hash, so it is the same every time.
type scenario struct {
	name, file string
	make       func(ctx context.Context, path string) error
	// before, if set, is keys to press first, each with what it brings on screen. First rows then count from open.
	before    [][2]string
	open      string
	key, jump string
	steps     int
	// after returns what the screen shows once n keys have been drawn, and end what it shows after the jump.
	after func(n int) string
	end   string
}

func parquet(query string) func(context.Context, string) error {
	return func(ctx context.Context, path string) error {
		db := duck.New(duck.Options{})
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), db.Exec(ctx, "COPY ("+query+") TO "+sqltext.String(path)+" (FORMAT parquet)"), db.Close())
	}
}

// The status line shows the cell under the cursor only once it has been read, so it proves that rows are drawn.
func code(n int) string { return fmt.Sprintf("Code: G%d ", n) }

func guests(rows int, note string) string {
	return fmt.Sprintf(`SELECT 'G' || i AS Code, i AS Id, 'guest' || hash(i, 1) %% 1000000 || '@example.com' AS Email,
		(hash(i, 2) %% 10000000000)::VARCHAR AS Phone, (hash(i, 3) %% 100000 / 100)::DECIMAL(18,2) AS Spent,
		DATE '2020-01-01' + (hash(i, 4) %% 2000)::INTEGER AS Joined, %s AS Note FROM range(%d) t(i)`, note, rows)
}

func tall(rows int) scenario {
	return scenario{
		name: humanize.Comma(int64(rows)) + " rows", file: fmt.Sprintf("tall-%d.parquet", rows),
		make: parquet(guests(rows, "['new', 'regular', 'away', NULL][(hash(i, 5) % 4)::INTEGER + 1]")),
		key:  "j", steps: rows, after: code, jump: "G", end: code(rows - 1),
	}
}

func largeCell() scenario {
	const rows = 10_000
	return scenario{
		name: "a 1 MB cell", file: "large-cell.parquet", make: parquet(guests(rows, "repeat('long text ', if(i % 9999 = 0, 100000, 1))")),
		key: "j", steps: rows, after: code, jump: "G", end: code(rows - 1),
	}
}

const wideRows = 100_000

func wide(columns int) scenario {
	items := make([]string, columns)
	for c := range items {
		items[c] = fmt.Sprintf("i * (hash(i, %d) %% 10)::INTEGER + %[1]d AS c%[1]d", c)
	}
	items[0] = "i AS c0"
	cell := func(c int) string { return fmt.Sprintf("c%d: %[1]d ", c) }
	return scenario{
		name: humanize.Comma(int64(columns)) + " columns", file: fmt.Sprintf("wide-%d.parquet", columns),
		make: parquet(fmt.Sprintf("SELECT %s FROM range(%d) t(i)", strings.Join(items, ", "), wideRows)),
		key:  "l", steps: columns - 1, after: cell, jump: "$", end: cell(columns - 1),
	}
}

// wideDown goes down the wide file, whose first column is the row's number.
func wideDown(columns int) scenario {
	s, cell := wide(columns), func(n int) string { return fmt.Sprintf("c0: %d ", n) }
	s.name, s.key, s.steps, s.after, s.jump, s.end = s.name+", going down", "j", wideRows, cell, "G", cell(wideRows-1)
	return s
}

// busy types while a query that would take hours keeps every core at work.
// Its first rows are the progress indicator, and its jump is Esc, which shows that the query was still running.
func busy(s scenario) scenario {
	s.before = [][2]string{{"", s.after(0)}, {"Q", "from this"}, {" where hash(Id) = (select max(hash(i)) from range(10000000000000) t(i)) --", ") --"}}
	s.name, s.open, s.key, s.steps, s.jump, s.end = "keys during a slow query", "\r", "0", 40, "\x1b", "Cancelled"
	s.after = func(n int) string {
		if n == 0 {
			return "Esc cancels"
		}
		return "--" + strings.Repeat("0", n)
	}
	return s
}

func manyObjects(count int) scenario {
	position := func(n int) string {
		return " " + humanize.Comma(int64(n+1)) + " of " + humanize.Comma(int64(count)) + " "
	}
	return scenario{
		name: humanize.Comma(int64(count)) + " objects", file: fmt.Sprintf("workspace-%d", count),
		make: func(ctx context.Context, path string) error { return fillWorkspace(ctx, path, count) },
		key:  "j", steps: count - 1, after: position, jump: "G", end: position(count - 1),
	}
}

// stepping goes through a chain of formula nodes over another scenario's file, each seen for the first time.
// The source's rows show first.
func stepping(source scenario, key, first string) scenario {
	const nodes = 20
	text := "nodes:\n  - name: N0\n    source: {object: Guests}\n"
	for n := 1; n <= nodes; n++ {
		text += fmt.Sprintf("  - name: N%d\n    formula:\n      from: N%d\n      steps:\n        - set:\n            Mark: concat('node', '%[1]d', '.')\n", n, n-1)
	}
	shown := func(n int) string {
		if n == 0 {
			return first
		}
		return fmt.Sprintf("node%d.", n)
	}
	return scenario{
		name: "stepping on " + source.name, file: "stepping-" + strings.TrimSuffix(source.file, ".parquet"),
		make: func(ctx context.Context, path string) error {
			workspace, err := catalog.Init(path)
			if err != nil {
				return err
			}
			load := engine.Import{Paths: []string{filepath.Join(filepath.Dir(path), source.file)}, Load: plan.Load{Object: "Guests", Key: []string{key}}}
			_, err = (&engine.Engine{Workspace: workspace}).Do(ctx, engine.ImportJob(load), nil)
			return errors.Join(err, workspace.CreateTransform("Chain", []byte(text)))
		},
		before: [][2]string{{"", "Guests"}, {"3", "never run"}}, open: "\r",
		key: "}", steps: nodes - 1, after: shown, jump: "G", end: shown(nodes),
	}
}

func fillWorkspace(ctx context.Context, path string, count int) (err error) {
	workspace, err := catalog.Init(path)
	if err != nil {
		return err
	}
	staging, err := workspace.Lake.Stage()
	if err != nil {
		return err
	}
	db := duck.New(duck.Options{Scratch: staging.Dir})
	defer func() { err = errors.Join(err, db.Close(), staging.Close()) }()
	definition := lake.Definition{Fields: lake.Fields{{Name: "Id", Type: lake.Integer.Type()}}, Key: []string{"Id"}}
	files, err := db.WriteInOrder(ctx, "SELECT i AS Id FROM range(100) t(i)", definition.Fields)
	if err != nil {
		return err
	}
	commit := lake.Commit{ID: "1", Operation: "import"}
	for i := range count {
		commit.Changes = append(commit.Changes, lake.Change{Name: lake.Name{Space: lake.DefaultSpace, Object: fmt.Sprintf("Object %04d", i)}, Definition: definition, Files: files})
	}
	writer, err := workspace.Lake.Write(ctx, "benchmark", nil)
	if err != nil {
		return err
	}
	_, err = writer.Commit(commit)
	return errors.Join(err, writer.Close())
}
