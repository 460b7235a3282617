package sample_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/gocarina/gocsv"

	"tarn/kits/sample"
)

var update = flag.Bool("update", false, "write the bundled sample files again")

// bundledAs checks that a bundled file is what its seed gives.
func bundledAs[T any](t *testing.T, path string, rows []T) {
	t.Helper()
	want, err := gocsv.MarshalBytes(rows)
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join("..", "bundled", path)
	if *update {
		if err := os.WriteFile(path, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != string(want) {
		t.Errorf("%s is not what its seed gives (%v); run go test ./kits/sample -update", path, err)
	}
}

func TestTheBundledGuestsFollowFromTheirSeed(t *testing.T) {
	var guests []sample.Guest
	for id := int64(1001); id <= 1250; id++ {
		guests = append(guests, sample.NewGuest(7, id))
	}
	bundledAs(t, "resort-guests/data/guests.csv", guests)
}
