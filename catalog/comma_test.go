package catalog_test

import (
	"testing"

	"tarn/catalog"
)

func TestAnApostropheBeforeAListIsNoSplitFormula(t *testing.T) {
	read := catalog.ParseTransform("T", []byte("variables:\n  V: {label: Donor's, default: [a], type: text}\n"))
	if len(read.Problems) > 0 || read.Variables[0].Value.Label != "Donor's" {
		t.Fatal(read.Problems)
	}
}
