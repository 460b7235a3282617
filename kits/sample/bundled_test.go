package sample_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gocarina/gocsv"
	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/kits"
	"tarn/kits/sample"
)

func numbered[T any](count int64, invent func(seed uint64, n int64) T) []T {
	rows := make([]T, count)
	for i := range count {
		rows[i] = invent(7, i+1)
	}
	return rows
}

func TestTheOtherKitsFollowFromTheirSeed(t *testing.T) {
	bundledAs(t, "loyalty/data/programs.csv", sample.Programs)
	bundledAs(t, "loyalty/data/journal-types.csv", sample.JournalTypes)
	bundledAs(t, "loyalty/data/partners.csv", sample.Partners)
	bundledAs(t, "loyalty/data/journals.csv", numbered(400, sample.NewJournal))
	bundledAs(t, "loyalty/data/ledger.csv", numbered(400, sample.NewLedgerEntry))

	const donors = 120
	bundledAs(t, "fundraising/data/households.csv", numbered(1+donors/sample.DonorsPerHousehold, sample.NewHousehold))
	bundledAs(t, "fundraising/data/donors.csv", numbered(donors, sample.NewDonor))
	bundledAs(t, "fundraising/data/summaries.csv", numbered(donors, sample.NewSummary))
	bundledAs(t, "fundraising/data/gifts.csv", numbered(600, func(seed uint64, n int64) sample.Gift { return sample.NewGift(seed, n, donors) }))

	bundledAs(t, "data-quality/data/invoice-entries.csv", numbered(300, sample.NewInvoiceEntry))
}

// read returns the rows of a bundled file, without the engine.
func read[T any](t *testing.T, path string) (rows []T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "bundled", path))
	if err == nil {
		err = gocsv.UnmarshalBytes(data, &rows)
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// scaled reads a number as a count of its smallest units: cents, for two places.
func scaled(t *testing.T, text string, places int) int64 {
	t.Helper()
	whole, fraction, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func money(cents int64) string {
	if cents < 0 {
		return "-" + money(-cents)
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

func says(text, word string) bool { return strings.EqualFold(strings.TrimSpace(text), word) }

// installed is a workspace with one kit and its sample data.
type installed struct {
	t *testing.T
	*engine.Engine
}

func install(t *testing.T, name string) installed {
	t.Helper()
	workspace, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := installed{t, &engine.Engine{Workspace: workspace}}
	kit, err := kits.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := kit.Plan(t.Context(), w.Engine, kits.Request{SampleData: true})
	if err == nil {
		_, err = p.Apply(t.Context(), w.Engine, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func (w installed) run(name string, values map[string]string) {
	w.t.Helper()
	transform, err := w.Workspace.Transform(name)
	if err == nil {
		_, err = w.Do(w.t.Context(), engine.RunJob(transform, values), nil)
	}
	if err != nil {
		w.t.Fatal(err)
	}
}

// holds checks the rows of a query, in which a null is a blank.
func (w installed) holds(query string, want [][]string) {
	w.t.Helper()
	var rows duck.Collector
	if err := w.Query(w.t.Context(), query, &rows); err != nil {
		w.t.Fatal(err)
	}
	var got [][]string
	for _, cells := range rows.Cells {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.Text
		}
		got = append(got, row)
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		w.t.Errorf("%s (-want %d rows, +got):\n%s", query, len(want), diff)
	}
}
