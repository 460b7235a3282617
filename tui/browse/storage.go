package browse

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// storage is the file inspector: how the Parquet files of a table are laid out, a file at a time.
type storage struct {
	*Browser
	grid   *grid.Grid
	paths  []string
	file   int
	layout *explore.Storage
	level  int
	empty  string // why there is no layout
	task   ui.Task
}

var levelNames = []string{"columns", "row groups", "properties"}

var storageKeys = ui.NewTable("Storage", []ui.Row[*storage]{
	{Keys: "v", Label: "view", Help: "Go round the columns' totals, each row group with its statistics, and the writer's properties", Place: ui.Footer, Run: func(s *storage) {
		s.level = (s.level + 1) % len(levelNames)
		s.fill()
	}},
	{Keys: "f", Label: "file", Help: "Inspect another of the table's files", Place: ui.Footer, Run: (*storage).pickFile,
		Unavailable: func(s *storage) string { return unless(len(s.paths) > 1, "there is no other file") }},
})

func (t *table) newStorage() *storage {
	s, base := &storage{Browser: t.Browser, grid: grid.New(t.sh)}, t.rows.base
	start(s.Browser, &s.task, "Listing files", func(context.Context) ([]string, error) { return base.Stored(), nil }, func(paths []string) {
		if s.paths = paths; len(paths) > 0 {
			s.inspect(0)
		} else {
			s.empty = "These rows are not stored as Parquet, so there are no row groups to show."
		}
	})
	return s
}

func (s *storage) inspect(file int) {
	path := s.paths[file]
	attempt(s.Browser, &s.task, "Reading the footer", func(context.Context) (*explore.Storage, error) { return explore.Inspect(path) }, func(layout *explore.Storage, err error) {
		if s.file, s.layout = file, layout; err != nil {
			s.empty = err.Error()
		}
		s.fill()
	})
}

func (s *storage) fill() {
	if s.grid = grid.New(s.sh); s.layout != nil {
		s.grid.Pinned = []string{"Group", "Column"}
		s.grid.SetRows([]lake.Rows{s.layout.Columns, s.layout.Chunks, s.layout.Properties}[s.level])
	}
}

func (s *storage) pickFile() {
	(&dialog.Picker{Heading: "Inspect", Options: dialog.Options(s.names()...), Pick: func(name string) { s.inspect(slices.Index(s.names(), name)) }}).Open(s.sh)
}

// names are numbered, since files in different folders may share a name.
func (s *storage) names() []string {
	names := make([]string, len(s.paths))
	for i, path := range s.paths {
		names[i] = strconv.Itoa(i+1) + " " + filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
	}
	return names
}

const storageHeader = 2

func (s *storage) View(width, height int) string {
	if s.layout == nil {
		return draw.Empty(unless(s.empty == "", "Nothing to inspect"), s.empty, width, height)
	}
	l, levels := s.layout, ""
	for i, name := range levelNames {
		if i == s.level {
			levels += style.Cursor.Render(" " + name + " ")
		} else {
			levels += style.Muted.Render(" " + name + " ")
		}
	}
	file := "  " + style.Strong.Render(draw.Data(filepath.Base(s.paths[s.file]), width))
	figures := "  " + draw.Bytes(l.Size) + " · " + lake.Counted(l.Rows, "row") + " in " + lake.Counted(len(l.Groups), "group")
	return draw.Lines(
		draw.Spread(file, style.Muted.Render("file "+strconv.Itoa(s.file+1)+" of "+draw.Count(int64(len(s.paths)))+" "), width),
		draw.Spread(figures, levels+" ", width),
		s.grid.View(width, height-storageHeader))
}

func (s *storage) Actions() []ui.Action         { return append(storageKeys.Bind(s), s.grid.Actions()...) }
func (s *storage) Click(x, y int)               { s.grid.Click(x, y-storageHeader) }
func (s *storage) Status() (left, right string) { return s.grid.Status() }
func (s *storage) Close()                       { s.task.Cancel() }
