package browse

import (
	"context"
	"strings"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// objects is the tab that lists the workspace's objects.
type objects struct {
	list.Page[*lake.Object]
	*Browser
	task ui.Task
}

var objectKeys = ui.NewTable("Objects", []ui.Row[*objects]{
	{Keys: "enter", Label: "open", Help: "Show the object's rows", Place: ui.Footer, Unavailable: (*objects).NoSelection, Run: (*objects).open},
})

// Objects returns the Objects tab, with a hint above it if there is one.
func (b *Browser) Objects(hint string) ui.Screen {
	s := &objects{Browser: b}
	s.Heading, s.Hint, s.Detail, s.Activate = "Objects", hint, describe, s.open
	s.Columns = []list.Column[*lake.Object]{
		{Title: "Name", Text: func(o *lake.Object) string { return o.Name.String() }},
		{Title: "Rows", Right: true, Text: func(o *lake.Object) string { return draw.Count(o.Files.Rows()) }},
		{Title: "Size", Right: true, Text: func(o *lake.Object) string { return draw.Bytes(o.Files.Size()) }},
		{Title: "Key", Text: func(o *lake.Object) string { return strings.Join(o.Key, ", ") }},
		{Title: "Category", Text: func(o *lake.Object) string { return string(o.Category) }},
		{Title: "Last write", Text: func(o *lake.Object) string { return draw.When(o.Written) }, Style: list.Muted[*lake.Object]},
		{Title: "Label", Text: func(o *lake.Object) string { return o.Label }, Style: list.Muted[*lake.Object], Find: true},
	}
	s.Empty, s.Advice = "No objects yet", "Press i to import a file, or 4 to install a kit."
	if b.workspace == nil {
		s.Empty, s.Advice = "No workspace here", "Make one with tarn init, or try tarn demo. Press 2 to browse files."
	}
	return s
}

func (s *objects) Title() string        { return "Objects" }
func (s *objects) Actions() []ui.Action { return s.Page.Actions(objectKeys.Bind(s)...) }

func (s *objects) Refresh() {
	if s.workspace == nil {
		s.SetItems(nil)
		return
	}
	ui.Start(s.sh, &s.task, "Reading objects", func(context.Context, *ui.Progress) ([]*lake.Object, error) {
		snapshot, err := s.workspace.Lake.Snapshot()
		if err != nil {
			return nil, err
		}
		return snapshot.Objects()
	}, func(all []*lake.Object, err error) {
		s.sh.Fail(err) // the objects that can be read are listed all the same
		s.SetItems(all)
	})
}

func (s *objects) open() {
	o, _ := s.Selected()
	s.OpenObject(o.Name.String())
}

// describe lists an object's fields, in as many columns as it takes and as fit.
func describe(o *lake.Object, width, height int) (string, []string) {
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
	return o.Name.String() + " · " + draw.Plural(len(o.Fields), "field"), append(lines, draw.Beside(columns...))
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
