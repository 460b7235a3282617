package edit_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/engine/plan"
)

func everything(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func draftOf(text string) *edit.Draft {
	return edit.Open(nil, catalog.ParseTransform("T", []byte(text)))
}

func textOf(d *edit.Draft) string { return string(d.Transform().Source) }

func kind(name string) plan.Kind {
	k, _ := plan.KindNamed(name)
	return k
}

func at(path string) edit.Path { return strings.Split(path, "/") }

const small = `# Gifts
nodes:
- name: A   # the source
  source: {object: Gift}

# Only the paid ones
- name: B
  filter:
      from: A
      where: IsPaid  # so far
      # where: true
- name: C
  output: {from: B, object: Paid}
`

func TestAnEditTouchesOnlyItsOwnLines(t *testing.T) {
	for name, c := range map[string]struct {
		edit   func(*edit.Document) error
		change []string
	}{
		"set": {func(d *edit.Document) error { return d.Set(at("nodes/B/filter/where"), `"Is Paid" or x`) },
			[]string{"IsPaid  #", `'"Is Paid" or x'  #`}},
		"several lines": {func(d *edit.Document) error { return d.Set(at("nodes/B/filter/where"), "a -- why\nor b") },
			[]string{"IsPaid  # so far", "|-  # so far\n        a -- why\n        or b"}},
		"declared order": {func(d *edit.Document) error { return d.Set(at("nodes/B/label"), "Paid: yes") },
			[]string{"name: B\n", "name: B\n  label: 'Paid: yes'\n"}},
		"in brackets": {func(d *edit.Document) error {
			return d.SetList(at("nodes/A/source/fields"), []string{"a, b", "NULL", "007"})
		},
			[]string{"Gift}", "Gift, fields: ['a, b', 'NULL', 007]}"}},
		"rename": {func(d *edit.Document) error { return d.RenameNode("A", "Z") },
			[]string{"name: A ", "name: Z ", "from: A", "from: Z"}},
		"insert": {func(d *edit.Document) error { return d.InsertNode(kind("top"), "N", "A") },
			[]string{"from: A", "from: N", "Gift}\n", "Gift}\n- name: N\n  top:\n    from: A\n"}},
		"copy": {func(d *edit.Document) error { return d.CopyNode("C", "D") },
			[]string{"Paid}\n", "Paid}\n- name: D\n  output: {from: B, object: Paid}\n"}},
		"delete": {func(d *edit.Document) error { return d.DeleteNode("B") },
			[]string{"\n# Only the paid ones\n- name: B\n  filter:\n      from: A\n      where: IsPaid  # so far\n", "", "from: B", "from: A"}},
		"variable": {func(d *edit.Document) error { return d.Set(at("variables/X/type"), "date") },
			[]string{"nodes:", "variables:\n  X:\n    type: date\nnodes:"}},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			d := draftOf(strings.ReplaceAll(small, "\n", newline))
			err := d.Edit(name, c.edit)
			want := strings.ReplaceAll(strings.NewReplacer(c.change...).Replace(small), "\n", newline)
			if diff := cmp.Diff(want, textOf(d)); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", name, err, diff)
			}
		}
	}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	for want, change := range map[string]func(*edit.Document) error{
		"already a node called c": func(d *edit.Document) error { return d.RenameNode("A", "c") },
		"form a cycle":            func(d *edit.Document) error { return d.Set(at("nodes/B/filter/from"), "B") },
		"B cannot read C":         func(d *edit.Document) error { return d.Rewire("B", 0, "C") },
		"cannot go between":       func(d *edit.Document) error { return d.InsertNode(kind("output"), "N", "A") },
		`unknown node "Gone"`:     func(d *edit.Document) error { return d.Set(at("nodes/Gone/label"), "x") },
	} {
		d := draftOf(small)
		if err := d.Edit("", change); err == nil || !strings.Contains(err.Error(), want) || textOf(d) != small || d.CanUndo() {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

var awkward = rapid.OneOf(
	rapid.SampledFrom([]string{"'Major'", "O'Neil", `"Odd Name"`, "a: b", "x # y", "round(a, 2)", "- 1", "!a", "*", "`a` > 1", `'\d' || "x"`, "null", "NULL", "~", "007", "a\n-- b\nc", "{a}", "<<", "'it''s'", "? x", "---"}),
	rapid.StringMatching(`[a-c '"#:,\\\n\t{}\[\]&*!|>%@é\x01\x{2028}-]{1,8}`),
)

// The reader of transforms is the judge of what a spelling means.
func TestAnyTextReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		d := draftOf(rapid.SampledFrom([]string{"variables: {V: {type: text}}\n", "variables:\n  V:\n    type: text # c\n", ""}).Draw(t, "file"))
		for _, change := range []func(*edit.Document) error{
			func(d *edit.Document) error { return d.Set(at("variables/V/default_formula"), text) },
			func(d *edit.Document) error { return d.SetList(at("variables/V/default"), []string{text, "x"}) },
			func(d *edit.Document) error { return d.Set(at("variables/V/type"), text) },
			func(d *edit.Document) error { return d.SetKey(at("variables/V"), text) },
		} {
			if strings.TrimSpace(text) == "" || strings.Contains(text, "\x01") || strings.Contains(text, "\u2028") {
				change = func(d *edit.Document) error { return d.Set(at("label"), text) } // no formula can be that
			}
			if err := d.Edit("", change); err != nil {
				t.Fatalf("%v:\n%s", err, textOf(d))
			}
		}
		read := d.Transform()
		if read.Label == text {
			return
		}
		v := read.Variables[0]
		got := []string{v.Key.Text, v.Value.Type.Text, v.Value.Default[0].Text, v.Value.DefaultFormula.Text}
		if !slices.Equal(got, []string{text, text, text, strings.TrimSpace(text)}) || len(read.Problems) > 0 {
			t.Fatalf("read %q, %v:\n%s", got, read.Problems, textOf(d))
		}
	})
}

// values returns the path of everything under a path.
func values(d *edit.Document, path edit.Path) (paths []edit.Path) {
	for i, item := range d.At(path).All() {
		next := path.To(item.Key)
		if item.Key == "" {
			next = path.Item(i)
		}
		paths = append(append(paths, next), values(d, next)...)
	}
	return paths
}

// anEdit draws an edit, and says whether it takes anything out.
func anEdit(t *rapid.T, d *edit.Document) (change func(*edit.Document) error, removes bool) {
	node, other := rapid.SampledFrom(d.Nodes()).Draw(t, "node"), rapid.SampledFrom(d.Nodes()).Draw(t, "other")
	text, k := awkward.Draw(t, "text"), rapid.SampledFrom(plan.Kinds).Draw(t, "kind")
	name, settings := edit.FreeName("N"+text, d.Nodes()), edit.NodePath(node).To(d.Kind(node))
	path := rapid.SampledFrom(slices.Concat(values(d, settings), values(d, edit.Variables), []edit.Path{edit.NodePath(node).To("label")})).Draw(t, "path")
	which := rapid.IntRange(0, 9).Draw(t, "edit")
	return []func(*edit.Document) error{
		func(d *edit.Document) error { return d.DeleteNode(node) },
		func(d *edit.Document) error { return d.Remove(path) },
		func(d *edit.Document) error { return d.AddNode(k, name, node) },
		func(d *edit.Document) error { return d.InsertNode(kind("append"), name, node) },
		func(d *edit.Document) error { return d.CopyNode(node, name) },
		func(d *edit.Document) error { return d.RenameNode(node, name) },
		func(d *edit.Document) error { return d.Move(path, 1-2*(len(text)%2)) },
		func(d *edit.Document) error { return d.Move(edit.NodePath(node), len(text)-4) },
		func(d *edit.Document) error {
			if len(d.Inputs(node)) == 0 || !slices.Contains(d.Readable(node), other) {
				return nil
			}
			return d.Rewire(node, 0, other)
		},
		func(d *edit.Document) error {
			switch s := edit.SettingAt(path); {
			case s.Pick == "node":
			case s.Shape == catalog.TextShape || s.Shape == catalog.FormulaShape:
				return d.Set(path, text)
			case s.Shape == catalog.ListShape && s.Item.Shape == catalog.TextShape:
				return d.SetList(path, append(d.At(path).Texts(), text))
			case s.Shape == catalog.MapShape && len(d.At(path).All()) > 0:
				return d.SetKey(path.To(d.At(path).Keys()[0]), edit.FreeName(text, d.At(path).Keys()))
			}
			return nil
		},
	}[which], which < 2
}

func TestAnyEditsKeepCommentsAndCanBeUndone(t *testing.T) {
	original, notes := everything(t), regexp.MustCompile(`# note: [a-z ]+`)
	rapid.Check(t, func(t *rapid.T) {
		d, texts := draftOf(original), []string{original}
		for range rapid.IntRange(1, 12).Draw(t, "edits") {
			before := textOf(d)
			document, err := d.Document()
			if err != nil {
				t.Fatalf("%v:\n%s", err, before)
			}
			change, removes := anEdit(t, document)
			if err := d.Edit("", change); err != nil {
				t.Fatalf("%v:\n%s", err, before)
			}
			kept := notes.FindAllString(before, -1)
			if removes {
				kept = []string{"the opening comment", "a heading", "on the label", "the closing comment"}
			}
			for _, note := range kept {
				if !strings.Contains(textOf(d), note) {
					t.Fatalf("lost %q:\n%s", note, cmp.Diff(before, textOf(d)))
				}
			}
			if textOf(d) != before {
				texts = append(texts, textOf(d))
			}
		}
		for _, want := range slices.Backward(texts[:len(texts)-1]) {
			if d.Undo(); textOf(d) != want {
				t.Fatalf("undo:\n%s", cmp.Diff(want, textOf(d)))
			}
		}
		for _, want := range texts[1:] {
			if d.Redo(); textOf(d) != want {
				t.Fatalf("redo:\n%s", cmp.Diff(want, textOf(d)))
			}
		}
	})
}
