package migrate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tarn/catalog"
	"tarn/catalog/salesforce"
	"tarn/catalog/salesforce/tree"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/migrate"
	"tarn/engine/plan"
	"tarn/lake"
)

// desk is a workspace, and a transform that was imported into it.
type desk struct {
	*testing.T
	*engine.Engine
	*migrate.Definition
	values map[string]string
}

func newDesk(t *testing.T) *desk {
	return &desk{T: t, Engine: enginetest.New(t), values: map[string]string{}}
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(name string, data []byte) string {
	path := d.Workspace.Path(name)
	d.must(os.WriteFile(path, data, 0o666))
	return path
}

// take imports a file, with stubs, and requires it to pass its check.
func (d *desk) take(path string) *desk {
	d.Helper()
	im, err := migrate.Plan(d.Engine, migrate.Request{Paths: []string{path}, Name: "Imported", Stub: true, Replace: true})
	d.must(err)
	d.must(im.Apply(d.Context(), d.Engine, nil))
	if d.Definition = im.Definitions[0]; d.Incomplete() || d.Faults != nil {
		d.Fatalf("incomplete: %t; %v", d.Incomplete(), d.Faults.Err())
	}
	return d
}

// nodes returns the transform's file less what it keeps.
func (d *desk) nodes() string {
	text, _, _ := strings.Cut(string(d.Transform.Source), "\nkept:\n")
	return text + "\n"
}

// edit replaces texts in turn, each of which must be there.
func (d *desk) edit(oldAndNew ...string) *desk {
	d.Helper()
	text := d.nodes()
	kept := string(d.Transform.Source[min(len(text), len(d.Transform.Source)):])
	for pair := range slices.Chunk(oldAndNew, 2) {
		if !strings.Contains(text, pair[0]) {
			d.Fatalf("there is no %q in\n%s", pair[0], text)
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	d.Transform = catalog.ParseTransform("Imported", []byte(text+kept))
	return d
}

func (d *desk) export(name string) (path string, err error) {
	path = filepath.Join(d.TempDir(), name)
	_, err = migrate.Export(d.Context(), d.Engine, d.Transform, d.Family, path)
	return path, err
}

func (d *desk) exported(name string) string {
	d.Helper()
	path, err := d.export(name)
	d.must(err)
	return path
}

// forget removes what the transform keeps, so that an export must translate every node.
func (d *desk) forget() *desk {
	d.Transform = catalog.ParseTransform("Imported", []byte(d.nodes()))
	return d
}

// exportTouched exports the transform as if every node had been edited.
func (d *desk) exportTouched() (path string, err error) {
	file, err := tree.ParseYAML(d.Transform.Source)
	d.must(err)
	for _, node := range file.Get("nodes").All() {
		if settings := node.Items[node.Len()-1]; settings.Get("steps") == nil {
			settings.Set("touched", tree.Null())
		}
		for _, step := range node.Get("formula", "steps").All() {
			if step.Get("set") != nil {
				step.Set("cast", tree.Object())
			}
		}
	}
	exported, err := salesforce.Export(&catalog.Transform{Name: "Touched", Source: []byte(file.JSON())}, "", "touched.json", func(string) lake.Fields { return nil })
	return d.write("touched.json", exported.Data), err
}

func (d *desk) load(object, csv string) {
	d.Helper()
	enginetest.Do(d, d.Engine, enginetest.Import(d, csv, plan.Load{Object: object, AddFields: true}))
}

func (d *desk) tryRun() error {
	_, err := d.Do(d.Context(), engine.RunJob(d.Transform, d.values), nil)
	return err
}

func (d *desk) run() {
	d.Helper()
	d.must(d.tryRun())
}

var needlessZeros = regexp.MustCompile(`(\.\d*[1-9])0+$|\.0+$`)

// rows returns some fields of a node or an object as sorted lines.
func (d *desk) rows(of string, fields ...string) []string {
	d.Helper()
	return slices.Sorted(slices.Values(enginetest.Lines(d.look(of, fields))))
}

// cells returns some fields of a node's first row.
func (d *desk) cells(node string, fields []string) (texts []string) {
	d.Helper()
	for _, cell := range d.look(node, fields).Cells[0] {
		texts = append(texts, enginetest.Lines(lake.Rows{Cells: [][]lake.Cell{{cell}}})...)
	}
	return texts
}

// look returns some fields of a node, or of an object if it is written as "object NAME", with numbers in their shortest form.
func (d *desk) look(of string, fields []string) lake.Rows {
	d.Helper()
	spot := engine.Spot{Transform: d.Transform, Node: strings.TrimPrefix(of, "node "), Values: d.values}
	if object, ok := strings.CutPrefix(of, "object "); ok {
		spot = engine.Spot{Transform: catalog.ParseTransform("Look", []byte("nodes: [{name: All, source: {object: "+object+"}}]")), Node: "All"}
	}
	preview, err := d.Preview(d.Context(), spot, 0, 1000)
	d.must(err)
	picked := lake.Rows{Cells: make([][]lake.Cell, len(preview.Cells))}
	for _, name := range fields {
		name, absent := strings.CutPrefix(name, "!")
		at := preview.Fields.Index(name)
		if absent != (at < 0) {
			d.Fatalf("%s has the fields %q, which is wrong as to %s", of, preview.Fields.Names(), name)
		} else if absent {
			continue
		}
		for i, row := range preview.Cells {
			if number, err := strconv.ParseFloat(row[at].Text, 64); err == nil && preview.Fields[at].Type.Kind == lake.Float {
				row[at].Text = strconv.FormatFloat(number, 'g', 12, 64)
			} else if preview.Fields[at].Type.Numeric() {
				row[at].Text = needlessZeros.ReplaceAllString(row[at].Text, "$1")
			}
			picked.Cells[i] = append(picked.Cells[i], row[at])
		}
	}
	return picked
}

func (d *desk) want(what string, got []string, want ...string) {
	d.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		d.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func lines(data []byte) []string {
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// play does what the sections of a case say, in order:
//
//	load OBJECT    rows for a stub
//	file NAME      a file in the workspace
//	set            NAME=VALUE lines
//	run
//	node NAME      field names, then the rows that the node gives; a name after ! is of a field that it must lack
//	object NAME    the same, of an object
func (d *desk) play(c *txtar.Archive) {
	for _, f := range c.Files {
		switch verb, name, _ := strings.Cut(f.Name, " "); verb {
		case "load":
			d.load(name, string(f.Data))
		case "file":
			d.write(name, f.Data)
		case "set":
			for _, line := range lines(f.Data) {
				name, value, _ := strings.Cut(line, "=")
				d.values[name] = value
			}
		case "run":
			d.run()
		case "node", "object":
			want := lines(f.Data)
			d.want(f.Name, d.rows(f.Name, strings.Split(want[0], ",")...), want[1:]...)
		}
	}
}

func section(c *txtar.Archive, name string) []byte {
	for _, f := range c.Files {
		if f.Name == name {
			return f.Data
		}
	}
	return nil
}

func samples(t *testing.T) string {
	if os.Getenv("TARN_SAMPLES") == "" {
		t.Skip("TARN_SAMPLES is not set")
	}
	return os.Getenv("TARN_SAMPLES")
}

// A case is a definition, or the path of a sample, and rows whose results were worked out from its text.
// It must give them as imported, and again after every node has been translated back and imported afresh.
func TestDefinitionsGiveTheRowsWorkedOutForThem(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			d := newDesk(t)
			c, err := txtar.ParseFile(path)
			d.must(err)
			file := d.write(c.Files[0].Name, c.Files[0].Data)
			if c.Files[0].Name == "sample" {
				file = filepath.Join(samples(t), lines(c.Files[0].Data)[0])
			}
			d.take(file).play(c)
			for _, text := range lines(section(c, "assumes")) {
				if !slices.ContainsFunc(d.Assumptions, func(a salesforce.Assumption) bool { return strings.Contains(a.Text, text) }) {
					t.Errorf("no assumption says %q", text)
				}
			}
			d.roundTrip(file)

			anew, err := d.exportTouched()
			if refusals := lines(section(c, "translating back refuses")); refusals != nil {
				d.refused(err, refusals...)
				return
			}
			d.must(err)
			again := newDesk(t)
			again.take(file).take(anew).play(c)
		})
	}
}

func (d *desk) refused(err error, texts ...string) {
	d.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			d.Errorf("got %v, want an error with %q", err, text)
		}
	}
}
