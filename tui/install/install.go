// Package install holds the Kits tab, and the screens that install a kit's objects and transforms.
package install

import (
	"context"

	"tarn/engine"
	"tarn/kits"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Installer opens the screens about kits.
type Installer struct {
	Shell  *ui.Shell
	Engine *engine.Engine
	// OpenObject and OpenTransform show what has been installed.
	OpenObject, OpenTransform func(name string)
}

// shelf is the tab that lists the kits.
type shelf struct {
	list.Page[*kits.Kit]
	*Installer
	task ui.Task
}

var shelfKeys = ui.NewTable("Kits", []ui.Row[*shelf]{
	{Keys: "enter", Label: "open", Help: "Show the kit's objects and transforms", Place: ui.Footer, Unavailable: (*shelf).NoSelection, Run: (*shelf).open},
})

// Tab returns the Kits tab.
func (in *Installer) Tab() ui.Screen {
	s := &shelf{Installer: in}
	s.Heading, s.Activate, s.Detail, s.DetailHeight = "Kits", s.open, describeKit, 9
	s.Hint = "A kit is objects and transforms that work together. Enter opens one."
	s.Columns = []list.Column[*kits.Kit]{
		{Title: "Name", Text: func(k *kits.Kit) string { return k.Name }},
		{Title: "Label", Text: func(k *kits.Kit) string { return k.Label }, Find: true},
		{Title: "Objects", Right: true, Text: func(k *kits.Kit) string { return draw.Count(int64(len(k.Objects))) }},
		{Title: "Transforms", Right: true, Text: func(k *kits.Kit) string { return draw.Count(int64(len(k.Transforms))) }},
		{Title: "Version", Text: func(k *kits.Kit) string { return k.Version }, Style: list.Muted[*kits.Kit]},
	}
	return s
}

func describeKit(k *kits.Kit, width, _ int) (string, []string) {
	lines := append(draw.WrapData(k.Description, width), "")
	for i, name := range k.Items() {
		kind := "object     "
		if i >= len(k.Objects) {
			kind = "transform  "
		}
		lines = append(lines, style.Muted.Render(kind)+draw.Data(name, width))
	}
	for _, f := range k.Feeds {
		lines = append(lines, style.Muted.Render("feed       ")+draw.Data(f.Name, width))
	}
	return k.Label, lines
}

func (s *shelf) Title() string        { return "Kits" }
func (s *shelf) Actions() []ui.Action { return s.Page.Actions(shelfKeys.Bind(s)...) }

func (s *shelf) Refresh() {
	ui.Start(s.Shell, &s.task, "Reading kits", func(context.Context, *ui.Progress) ([]*kits.Kit, error) { return kits.Bundled() }, func(all []*kits.Kit, err error) {
		s.Shell.Fail(err)
		first := s.Len() == 0
		if s.SetItems(all); first {
			s.Select(func(k *kits.Kit) bool { return k.Name == kits.DemoKit })
		}
	})
}

func (s *shelf) open() {
	kit, _ := s.Selected()
	s.Shell.Push(s.newContents(kit))
}
