package browse

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/engine/explore"
	"tarn/engine/files"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// folder is the tab that lists loose data files, a folder at a time.
type folder struct {
	list.Page[explore.Entry]
	*Browser
	dir  string
	task ui.Task
}

var folderKeys = ui.NewTable("Files", []ui.Row[*folder]{
	{Keys: "enter l right", Label: "open", Help: "Show a file's rows or a manifest's delivery, or go into a folder", Place: ui.Footer, Unavailable: (*folder).NoSelection, Run: (*folder).enter},
	{Keys: "backspace h left -", Label: "up", Help: "Go to the folder above", Place: ui.Footer, Run: func(s *folder) { s.list(filepath.Dir(s.dir)) }},
	{Keys: "o", Label: "open as table", Help: "Show all the files under a folder as one table, Hive partitions too", Place: ui.Footer, Unavailable: (*folder).notFolder, Run: func(s *folder) {
		s.openPath(s.selected(), files.Options{}, s.show)
	}},
	{Keys: "O", Label: "open with options", Help: "Say how to read the file: separator, encoding, sheet and so on", Unavailable: (*folder).NoSelection, Run: func(s *folder) {
		path := s.selected()
		s.askOptions(files.Options{}, func(o files.Options) { s.openPath(path, o, s.show) })
	}},
	{Keys: "i", Label: "import", Help: "Load the file, or all those under the folder, into an object", Place: ui.Footer, Writes: true, Unavailable: (*folder).NoSelection, Run: func(s *folder) {
		s.openImport(s.selected(), files.Options{})
	}},
	{Keys: "c", Label: "go to path", Help: "Type the path of a folder or a file", Run: (*folder).askPath},
	{Keys: "y", Label: "copy path", Help: "Copy the path", Unavailable: (*folder).NoSelection, Run: func(s *folder) { s.sh.Copy(s.selected(), "the path") }},
})

// Files returns the Files tab, and a function that opens a path in it.
func (b *Browser) Files() (tab ui.Screen, open func(path string)) {
	s := &folder{Browser: b}
	s.dir, _ = os.Getwd() // if it is gone, listing says so
	s.Columns = []list.Column[explore.Entry]{
		{
			Title: "Name",
			Text:  func(e explore.Entry) string { return filepath.Base(e.Path) + unless(!e.Folder, "/") },
			Style: func(e explore.Entry) lipgloss.Style {
				if e.Folder {
					return style.Key
				}
				return style.Plain
			},
		},
		{Title: "Size", Right: true, Text: func(e explore.Entry) string { return unless(e.Folder, draw.Bytes(e.Size)) }},
		{Title: "Modified", Text: func(e explore.Entry) string { return draw.When(e.Modified) }, Style: list.Muted[explore.Entry]},
	}
	s.Empty, s.Advice = "No data files here", "Parquet, CSV, JSON and xlsx files and XML manifests are listed. Press Backspace to go up, or c to type a path."
	s.Activate = s.enter
	return s, func(path string) {
		b.sh.ShowTab(s.Title())
		b.sh.Fail(s.goTo(path, func(t *table) { t.first = true }))
	}
}

// goTo lists a folder, or opens a file from the folder that holds it.
func (s *folder) goTo(text string, opened func(*table)) error {
	path, err := TypedPath(text)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if s.dir = path; !info.IsDir() || lake.IsTable(path) {
		s.dir = filepath.Dir(path)
		s.openPath(path, files.Options{}, func(base *explore.Table) {
			t := s.newTable(base)
			opened(t)
			s.sh.Push(t)
		})
	}
	s.sh.Changed()
	return nil
}

func (s *folder) askPath() {
	(&dialog.Prompt{Heading: "Go to", Value: s.dir + string(filepath.Separator), Complete: CompletePath, Submit: func(text string) error {
		return s.goTo(text, func(*table) {})
	}}).Open(s.sh)
}

func (s *folder) Title() string        { return "Files" }
func (s *folder) Actions() []ui.Action { return s.Page.Actions(folderKeys.Bind(s)...) }
func (s *folder) Refresh()             { s.list(s.dir) }

func (s *folder) list(dir string) {
	start(s.Browser, &s.task, "Listing "+dir, func(context.Context) ([]explore.Entry, error) { return explore.List(dir) }, func(entries []explore.Entry) {
		left := s.dir
		if s.dir, s.Heading = dir, dir; left != dir {
			s.SetItems(nil)
		}
		s.SetItems(entries)
		s.Select(func(e explore.Entry) bool { return e.Path == left })
	})
}

func (s *folder) selected() string {
	e, _ := s.Selected()
	return e.Path
}

func (s *folder) notFolder() string {
	e, _ := s.Selected()
	return unless(e.Folder, "no folder is selected")
}

func (s *folder) enter() {
	if e, _ := s.Selected(); e.Folder && !lake.IsTable(e.Path) {
		s.list(e.Path)
	} else {
		s.openPath(e.Path, files.Options{}, s.show)
	}
}

// askOptions asks how to read a file. What is left empty is worked out from the file.
func (b *Browser) askOptions(options files.Options, use func(files.Options)) *dialog.Form {
	form := &dialog.Form{Heading: "How to read the file", Verb: "read"}
	for _, setting := range files.Settings {
		field := dialog.Text("--"+setting.Name, setting.Value(options)).WithHelp(setting.Help)
		field.Placeholder = "automatic"
		form.Fields = append(form.Fields, field)
	}
	form.Submit = func() error {
		chosen := files.Options{Types: options.Types}
		for i, field := range form.Fields {
			if err := files.Settings[i].Set(&chosen, field.Value()); err != nil {
				form.Focus(field)
				return err
			}
		}
		use(chosen)
		return nil
	}
	form.Open(b.sh)
	return form
}

// askToSettle asks for the option that an error about a file names, and reports whether it names one.
func (b *Browser) askToSettle(err error, options files.Options, use func(files.Options)) bool {
	at := slices.IndexFunc(files.Settings, func(s files.Setting) bool { return strings.Contains(err.Error(), " --"+s.Name+" ") })
	if at >= 0 {
		form := b.askOptions(options, use)
		form.Focus(form.Fields[at])
		form.Fail(err)
	}
	return at >= 0
}
