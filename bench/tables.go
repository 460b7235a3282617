package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/rogpeppe/go-internal/txtar"

	"tarn/kits/sample"
)

var mentionsTable = regexp.MustCompile(`\bdata/(\w+\.\w+)`)

// makeTables makes the files in data/ that a script mentions, unless they are
// there. tables.txtar holds the query for each. DuckDB writes them with its
// defaults, so the peers read nothing that was laid out to suit tarn.
func makeTables(ctx context.Context, dir, script string) error {
	text, err := scripts.ReadFile("tables.txtar")
	if err != nil {
		return err
	}
	tables := txtar.Parse(text)
	for _, mention := range mentionsTable.FindAllStringSubmatch(script, -1) {
		if _, err := os.Stat(filepath.Join(dir, mention[0])); err == nil {
			continue
		}
		i := slices.IndexFunc(tables.Files, func(f txtar.File) bool { return f.Name == mention[1] })
		if i < 0 {
			return fmt.Errorf("tables.txtar lacks %s", mention[1])
		}
		query := string(tables.Files[i].Data)
		if err := makeTables(ctx, dir, query); err != nil {
			return err
		}
		// Inventing is a process of its own, since a child's peak memory starts from its parent's.
		_, _, err := shell(ctx, dir, `mkdir -p data
			case $2 in *invented.parquet*) "$BENCH" -rows "$ROWS" -invent "$1" >invented.parquet;; esac
			duckdb -c "SET VARIABLE rows = $ROWS; $3 COPY ($2) TO 'new.$1'"; mv "new.$1" "data/$1"; rm -f invented.parquet`, mention[1], query, string(tables.Comment))
		if err != nil {
			return fmt.Errorf("making %s: %w", mention[1], err)
		}
	}
	return nil
}

// seed is not that of the bundled samples.
const seed = 8

// invent writes a table of a bundled kit as Parquet, mostly as text.
func invent(w io.Writer, table string, rows int64) error {
	switch table {
	case "guests.parquet":
		return write(w, rows, func(n int64) sample.Guest { return sample.NewGuest(seed, n) })
	case "changed_guests.parquet": // one in a hundred, drawn again
		return write(w, rows/100, func(n int64) sample.Guest { return sample.NewGuest(seed+1, n*100-n*37%100) })
	case "gifts.parquet":
		return write(w, 2*rows, func(n int64) sample.Gift { return sample.NewGift(seed, n, rows/5) })
	case "summaries.parquet":
		return write(w, rows/5, func(n int64) sample.Summary { return sample.NewSummary(seed, n) })
	case "journals.parquet":
		return write(w, rows, func(n int64) sample.Journal { return sample.NewJournal(seed, n) })
	case "ledger.parquet":
		return write(w, rows, func(n int64) sample.LedgerEntry { return sample.NewLedgerEntry(seed, n) })
	case "partners.parquet":
		return parquet.Write(w, sample.Partners)
	case "programs.parquet":
		return parquet.Write(w, sample.Programs)
	case "journal_types.parquet":
		return parquet.Write(w, sample.JournalTypes)
	}
	return fmt.Errorf("no kit has the table %s", table)
}

func write[Row any](w io.Writer, rows int64, row func(n int64) Row) error {
	out := parquet.NewGenericWriter[Row](w, parquet.MaxRowsPerRowGroup(100_000))
	var err error
	batch := make([]Row, 0, 1000)
	for n := int64(1); n <= rows && err == nil; n++ {
		if batch = append(batch, row(n)); len(batch) == cap(batch) || n == rows {
			_, err = out.Write(batch)
			batch = batch[:0]
		}
	}
	return errors.Join(err, out.Close())
}
