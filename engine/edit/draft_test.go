package edit_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/lake"
)

func TestARecoveredDraftStillWillNotOverwriteAChangedFile(t *testing.T) {
	w := must(catalog.Init(t.TempDir()))
	d := must(edit.New(w, "T", "First"))
	if err := errors.Join(d.Save(), d.Edit("", func(d *edit.Document) error { return d.Set(at("label"), "Mine") }), d.Keep()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(w.Path("transforms/T.yaml"), []byte("label: Theirs\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	d = must(edit.Recover(w, edit.Kept(w)[0]))
	if err := d.Save(); !errors.Is(err, catalog.ErrChangedOnDisk) || must(w.Transform("T")).Label != "Theirs" {
		t.Fatalf("Save gave %v", err)
	}
	if err := d.Overwrite(); err != nil || must(w.Transform("T")).Label != "Mine" || edit.Kept(w) != nil {
		t.Fatalf("Overwrite gave %v, and left %v", err, edit.Kept(w))
	}
}

func TestANewDraftWillNotReplaceAFileMadeMeanwhile(t *testing.T) {
	w := must(catalog.Init(t.TempDir()))
	d := must(edit.New(w, "T", "Mine"))
	if err := w.CreateTransform("T", []byte("label: Theirs\n")); err != nil {
		t.Fatal(err)
	}
	if err := d.Save(); !errors.Is(err, catalog.ErrChangedOnDisk) {
		t.Fatalf("Save gave %v", err)
	}
}

func TestConditionsComeApartAtTheirTop(t *testing.T) {
	for text, want := range map[string][]string{
		"a between 1 and 2 AND (b or c)":           {"a between 1 and 2", "(b or c)"},
		"a and b or c":                             {"a and b", "c"},
		"case when a and b then c end and 'and'>d": {"case when a and b then c end", "'and'>d"},
		"a -- why\nand b":                          {"a -- why\nand b"},
	} {
		if got := edit.ReadCondition(text).Tests; !slices.Equal(got, want) {
			t.Errorf("%s: %q", text, got)
		}
	}
	if got := (edit.Condition{Tests: []string{"a or b", "c -- why", "d = '--'", "e /* x */ or f"}}).String(); got != "(a or b) and (c -- why\n) and d = '--' and (e /* x */ or f\n)" {
		t.Errorf("joined as %q", got)
	}
}

func TestTypedValuesBecomeFormulasAndBack(t *testing.T) {
	fields := lake.Fields{{Name: "Last Name", Type: lake.Text.Type()}, {Name: "N", Type: lake.Integer.Type()}, {Name: "Day", Type: lake.Date.Type()}}
	for text, want := range map[string][2]string{
		`"Last Name" = 'O''Neil'`: {"=", "O'Neil"},
		"N >= $Least":             {">=", "$Least"},
		"N not in (1, 2.5)":       {"is none of", "1, 2.5"},
		"Day < '2025-01-31'":      {"<", "2025-01-31"},
		"Day is null":             {"is null", ""},
		"N > 1 + 2":               {},
	} {
		if test, _ := edit.ReadTest(text, fields); [2]string{test.Name, test.Value} != want {
			t.Errorf("%s: %q %q", text, test.Name, test.Value)
		}
	}
	if _, err := (edit.Test{Field: fields[1], Comparison: edit.Comparisons(fields[1].Type)[0], Value: "1 or true"}).Formula(); err == nil {
		t.Error("words were taken for a number")
	}
}
