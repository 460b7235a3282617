package browse

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/explore"
	"tarn/engine/files"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// objects is the tab that lists the workspace's objects.
type objects struct {
	list.Page[*lake.Object]
	*Browser
	task ui.Task
	hint string
	uses uses
	// preview shows the first rows of previewed, where the terminal is tall enough.
	preview   *grid.Grid
	previewed *lake.Object
}

var objectKeys = ui.NewTable("Objects", []ui.Row[*objects]{
	{Keys: "enter", Label: "open", Help: "Show the object's rows", Place: ui.Footer, Unavailable: (*objects).NoSelection, Run: (*objects).open},
	{Keys: "i", Label: "import", Help: "Load a file into a new object or an existing one", Place: ui.Footer, Writes: true, Run: (*objects).askImport},
	{Keys: "n", Label: "new", Help: "Define a new, empty object", Place: ui.Footer, Writes: true, Run: func(s *objects) { s.openEditor(nil) }},
	{Keys: "A e", Label: "alter", Help: "Change the object's fields, key and settings", Writes: true, Unavailable: (*objects).NoSelection, Run: func(s *objects) { s.openEditor(s.selected()) }},
	{Keys: "D", Label: "drop", Help: "Drop the object; it can be brought back until it is vacuumed", Writes: true, Unavailable: (*objects).NoSelection, Run: (*objects).drop},
	{Keys: "Q", Label: "SQL", Help: "Open the SQL console on the workspace's objects", Place: ui.Footer, Run: func(s *objects) { s.openConsole(nil, "") }},
})

// Objects returns the Objects tab, with a hint above it if there is one.
func (b *Browser) Objects(hint string) ui.Screen {
	s := &objects{Browser: b, hint: hint}
	s.Heading, s.Hint, s.Detail, s.Activate = "Objects", hint, s.describe, s.open
	s.Columns = []list.Column[*lake.Object]{
		{Title: "Name", Text: func(o *lake.Object) string { return o.Name.String() }},
		{Text: s.staleMark, Style: func(*lake.Object) lipgloss.Style { return style.Warning }},
		{Title: "Rows", Right: true, Text: func(o *lake.Object) string { return draw.Count(o.Files.Rows()) }},
		{Title: "Size", Right: true, Text: func(o *lake.Object) string { return draw.Bytes(o.Files.Size()) }},
		{Title: "Key", Least: 7, Text: func(o *lake.Object) string { return strings.Join(o.Key, ", ") }},
		{Title: "Category", Text: func(o *lake.Object) string { return string(o.Category) }},
		{Title: "Last write", Text: func(o *lake.Object) string { return draw.Day(o.Written) }, Style: list.Muted[*lake.Object]},
		{Title: "Label", Least: 30, Text: func(o *lake.Object) string { return o.Label }, Style: list.Muted[*lake.Object], Find: true},
	}
	s.Empty, s.Advice = "No objects yet", "Press i to import a file, or 4 to install a kit."
	if b.engine.Workspace == nil {
		s.Empty, s.Advice = "No workspace here", "Make one with tarn init, or try tarn demo. Press 2 to browse files."
	}
	return s
}

func (s *objects) Title() string { return "Objects" }
func (s *objects) Actions() []ui.Action {
	own := objectKeys.Bind(s)
	if s.ObjectActions != nil {
		own = append(own, s.ObjectActions(s.selected())...)
	}
	return s.Page.Actions(own...)
}

func (s *objects) Refresh() {
	if s.engine.Workspace == nil {
		s.SetItems(nil)
		return
	}
	ui.Start(s.sh, &s.task, "Reading objects", func(context.Context, *ui.Progress) ([]*lake.Object, error) {
		snapshot, err := s.engine.Snapshot()
		if err != nil {
			return nil, err
		}
		return snapshot.Objects()
	}, func(all []*lake.Object, err error) {
		// The objects that can be read are listed all the same, so word of the others must stay in view.
		if s.Hint = cmp.Or(s.draftHint(all), s.hint); s.sh.Fail(err) && !errors.Is(err, context.Canceled) {
			s.Hint = "Not every object is listed. Ctrl+L says why."
		}
		s.SetItems(all)
		s.readUses(all)
	})
}

// draftHint points to a definition that was left unsaved, if there is one.
func (s *objects) draftHint(all []*lake.Object) string {
	for _, name := range explore.Kept(s.engine.Workspace) {
		if name == explore.NewObject {
			return "There is unsaved work on a new object. n brings it back."
		} else if slices.ContainsFunc(all, func(o *lake.Object) bool { return o.Name.String() == name }) {
			return "There is unsaved work on " + name + ". Select it, and A brings it back."
		}
	}
	return ""
}

func (s *objects) View(width, height int) string {
	const tall, leastList = 32, 14
	o := s.selected()
	if height < tall || o == nil {
		return s.Page.View(width, height)
	}
	if o != s.previewed {
		s.Close()
		s.preview, s.previewed = grid.New(s.sh), o
		s.preview.Key, s.preview.Blurred = o.Key, true
		s.preview.SetSource(s.explorer.Object(o))
	}
	top := min(max(s.Len()+5, leastList), height*3/5)
	box := draw.Box{Title: "First rows", Note: "Enter opens"}
	return draw.Lines(s.Page.View(width, top), box.Around(s.preview.View(width-2, height-top-2), width, height-top))
}

func (s *objects) Close() {
	if s.preview != nil {
		s.preview.Close()
	}
}

func (s *objects) selected() *lake.Object {
	o, _ := s.Selected()
	return o
}

// open needs no background work, so keys typed ahead reach the rows.
func (s *objects) open() { s.show(s.explorer.Object(s.selected())) }

func (s *objects) askImport() {
	(&dialog.Prompt{Heading: "Import the file", Help: "CSV, JSON, Parquet or xlsx, or a folder of them.", Complete: CompletePath, Submit: func(text string) error {
		path, err := TypedPath(text)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err == nil {
			s.openImport(path, files.Options{})
		}
		return err
	}}).Open(s.sh)
}

func (s *objects) drop() {
	name := s.selected().Name.String()
	s.write(&write{job: engine.DropJob(name), heading: "Drop " + name + "?", verb: "drop", done: "Dropped " + name, explain: func(run *catalog.Run) string {
		return "It holds " + lake.Counted(run.Totals().Deleted, "row") + ". Transforms that read it will fail. U brings it back, until it is vacuumed."
	}})
}

// Describe lists an object's fields, in as many columns as it takes and as fit.
func Describe(o *lake.Object, width, height int) (string, []string) {
	var lines []string
	if about := strings.Trim(o.Label+". "+o.Description, ". "); about != "" && about != o.Name.Object {
		lines = draw.Styled(style.Muted, draw.WrapData(about, width))
		lines = lines[:min(len(lines), 2)]
	}
	room := max(height-len(lines), 1)
	var columns []string
	for rest := o.Fields; len(rest) > 0 && width > 0; rest = rest[min(room, len(rest)):] {
		column := fieldLines(rest[:min(room, len(rest))], o.Key)
		used, _ := draw.Size(column)
		if width -= used; width >= -3 || columns == nil {
			columns = append(columns, column)
		}
	}
	return o.Name.String() + " · " + lake.Counted(len(o.Fields), "field"), append(lines, draw.Beside(columns...))
}

func fieldLines(fields lake.Fields, key []string) string {
	const widest = 28
	var names, types []string
	for _, f := range fields {
		kind := style.Muted.Render(draw.Cut(draw.Data(f.Type.String(), widest), widest))
		if lake.HasName(key, f.Name) {
			kind += style.Key.Render(" key")
		}
		names, types = append(names, draw.Cut(draw.Data(f.Name, widest), widest)+"  "), append(types, kind+"   ")
	}
	return draw.Beside(draw.Lines(names...), draw.Lines(types...))
}
