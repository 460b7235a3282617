package browse

import (
	"context"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/engine/explore"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// importer previews a file with the types and the key that an import would give it.
type importer struct {
	*rows
	key  []string
	task ui.Task
}

var importKeys = ui.NewTable("Import", []ui.Row[*importer]{
	{Keys: "enter i", Label: "import", Help: "Choose the object and the mode, see what would change, and import", Place: ui.Footer, Writes: true, Run: (*importer).askTarget},
	{Keys: "t", Label: "type", Help: "Read the column as another type", Place: ui.Footer, Run: (*importer).askType},
	{Keys: "K", Label: "key", Help: "Put the column in the key, or take it out", Place: ui.Footer, Run: func(s *importer) { s.setKey(explore.Toggled(s.key, s.grid.Field().Name)) }},
	{Keys: "O", Label: "options", Help: "Say how to read the file: separator, encoding, sheet and so on", Place: ui.Footer, Run: func(s *importer) { s.askOptions(s.base.Options, s.reread) }},
})

func (b *Browser) openImport(path string, options files.Options) {
	b.openPath(path, options, func(base *explore.Table) {
		s := &importer{rows: b.newRows(base)}
		b.sh.Push(s)
		start(b, &s.task, "Looking for a key", base.SuggestKey, s.setKey)
	})
}

func (s *importer) setKey(key []string) {
	s.task.Cancel()
	if _, err := lake.CheckKey(s.base.Fields(), key); !s.sh.Fail(err) {
		s.key, s.grid.Key = key, key
	}
}

func (s *importer) askType() {
	f := s.grid.Field()
	(&dialog.Prompt{Heading: "Read " + f.Name + " (" + f.Type.String() + ") as", Complete: completeType, Submit: func(text string) (err error) {
		if f.Type, err = lake.ParseType(text); err == nil {
			options := s.base.Options
			options.Types = append(options.Types.Without(f.Name), f)
			s.reread(options)
		}
		return err
	}}).Open(s.sh)
}

func (s *importer) reread(options files.Options) { s.rereadThen(options, func() {}) }

func (s *importer) rereadThen(options files.Options, then func()) {
	s.openPath(s.base.Path, options, func(base *explore.Table) {
		s.Close()
		s.base, s.view, s.earlier = base, base, nil
		s.setView(explore.Query{}, base)
		s.setKey(slices.DeleteFunc(s.key, func(name string) bool { return base.Fields().Index(name) < 0 }))
		then()
	})
}

// askTarget reads the objects first, since what it asks depends on whether the one named exists.
func (s *importer) askTarget() {
	start(s.Browser, &s.opening, "Reading objects", func(context.Context) ([]*lake.Object, error) {
		snapshot, err := s.engine.Snapshot()
		if err != nil {
			return nil, err
		}
		objects, _ := snapshot.Objects() // the import itself reports one that cannot be read
		return objects, nil
	}, s.openForm)
}

func (s *importer) openForm(objects []*lake.Object) {
	const usual = "automatic"
	into := dialog.Text("Into object", s.likelyTarget(objects)).WithHelp("A new name creates the object; space.Object puts it in a data space.")
	exists := func() bool {
		return slices.ContainsFunc(objects, func(o *lake.Object) bool { return lake.SameName(o.Name.String(), into.Value()) })
	}
	isNew := func() bool { return !exists() }
	var names []dialog.Option
	for _, o := range objects {
		names = append(names, dialog.Option{Value: o.Name.String(), Note: o.Label})
	}
	existing := dialog.Choice("or an existing one", names, "")
	existing.Changed, existing.Hidden = func() { into.Set(existing.Value()) }, func() bool { return names == nil }
	key := dialog.Choices("Key", grid.FieldOptions(s.base.Fields()), s.key).WithHelp("The fields that identify a row. With a key, importing twice never doubles rows.")
	category := dialog.Choice("Category", dialog.Options(lake.CategoryNames...), string(lake.Other))
	mode := dialog.Choice("Mode", dialog.Options(append([]string{usual}, plan.Modes...)...), usual).WithHelp("Automatic is upsert if the object has a key.")
	missing := dialog.Toggle("Delete missing", false).WithHelp("In an upsert, delete the stored rows that the file does not hold.")
	add := dialog.Toggle("Add new fields", false).WithHelp("Give the object the file's other fields.")
	places := []dialog.Option{{Value: plan.LastRow, Note: "the last in the file"}, {Value: plan.FirstRow, Note: "the first in the file"}}
	winner := dialog.Choices("Winner", append(places, dialog.Orders(grid.FieldOptions(s.base.Fields()))...), nil).WithHelp("If the file repeats a key, the row that comes first in this order is written.")
	key.Hidden, category.Hidden, mode.Hidden, missing.Hidden, add.Hidden = exists, exists, isNew, isNew, isNew
	key.Placeholder, existing.Placeholder, winner.Placeholder = "none", "pick", "none: a repeated key is an error"

	form := &dialog.Form{Heading: "Import " + s.base.Name, Verb: "check", Fields: []*dialog.Field{into, existing, key, category, mode, missing, add, winner}}
	form.Submit = func() error {
		load := plan.Load{Object: into.Value(), Types: s.base.Options.Types, Winner: winner.Values(), Spell: formSetting}
		var explain func(*catalog.Run) string
		if isNew() {
			load.Key, load.Category, explain = key.Values(), lake.Category(category.Value()), effects
		} else {
			load.Mode, load.DeleteMissing, load.AddFields = plan.Mode(unless(mode.Value() == usual, mode.Value())), missing.On(), add.On()
		}
		s.write(&write{
			settle: func(err error) bool { // the object's types can leave a value in doubt that the preview took as text
				return s.askToSettle(err, s.base.Options, func(o files.Options) { s.rereadThen(o, func() { s.sh.Press("enter") }) })
			},
			job:     engine.ImportJob(engine.Import{Paths: []string{s.base.Path}, Read: s.base.Options, Load: load}),
			heading: "Import into " + load.Object + unless(exists(), ", a new object") + "?", verb: "import", explain: explain, form: form,
			done: "Imported " + s.base.Name + " into " + load.Object, then: func() { s.sh.ShowTab("Objects"); s.OpenObject(load.Object) },
		})
		return dialog.ErrPending
	}
	form.Open(s.sh)
}

// formSetting is how an error points to a line of the form.
func formSetting(setting, value string) string {
	if setting == "add_fields" {
		return "Add new fields"
	}
	return edit.Title(setting) + ": " + value
}

// likelyTarget is the object named as the file is, or else the one keyed object with just its fields, or else a new one.
func (s *importer) likelyTarget(objects []*lake.Object) string {
	stem, _, _ := strings.Cut(s.base.Name, ".")
	fields := s.base.Fields()
	var alike []string
	for _, o := range objects {
		if lake.SameName(o.Name.String(), stem) {
			return stem
		} else if len(o.Key) > 0 && len(o.Fields) == len(fields) && len(o.Fields.Without(fields.Names()...)) == 0 {
			alike = append(alike, o.Name.String())
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return stem
}

// effects words the import of a new object, whose rows have just been previewed.
func effects(run *catalog.Run) string {
	return draw.Lines(append([]string{lake.Counted(run.Totals().Inserted, "row") + " will be inserted."}, run.Warnings...)...)
}

func (s *importer) Title() string        { return "Import " + s.base.Name }
func (s *importer) Actions() []ui.Action { return append(importKeys.Bind(s), s.rows.Actions()...) }
func (s *importer) Click(x, y int)       { s.rows.Click(x, y-1) }

func (s *importer) View(width, height int) string {
	key := style.Muted.Render("no key; K puts a column in it")
	if len(s.key) > 0 {
		key = "key " + style.Key.Render(draw.Data(strings.Join(s.key, ", "), width))
	}
	about := "  " + lake.Counted(s.base.Len(), "row") + " to import · " + key
	for _, f := range s.base.Options.Types { // a Parquet column is previewed as it is stored
		about += " · " + draw.Data(f.Name, width) + " as " + f.Type.String()
	}
	return draw.Lines(draw.Cut(about, width), s.rows.View(width, height-1))
}

func (s *importer) Close() {
	s.task.Cancel()
	s.rows.Close()
	s.sh.Release(s.base)
}
