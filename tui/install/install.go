// Package install holds the Kits tab, and the screens that install, upgrade and pack kits.
package install

import (
	"context"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/engine"
	"tarn/kits"
	"tarn/tui/browse"
	"tarn/tui/dialog"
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
	list.Page[kits.Listed]
	*Installer
	listing, opening, packing ui.Task
}

var shelfKeys = ui.NewTable("Kits", []ui.Row[*shelf]{
	{Keys: "enter", Label: "open", Help: "Show the kit's objects and transforms", Place: ui.Footer, Unavailable: (*shelf).NoSelection, Run: (*shelf).open},
	{Keys: "o", Label: "open another", Help: "Open a kit from a folder, a zip, a git URL or a Salesforce data kit", Place: ui.Footer, Run: func(s *shelf) {
		s.askSource("Open the kit at", "", s.show)
	}},
	{Keys: "u", Label: "upgrade", Help: "Move to another version of the kit, keeping your edits", Place: ui.Footer, Writes: true, Unavailable: (*shelf).notInstalled, Run: func(s *shelf) {
		k, _ := s.Selected()
		s.askSource("Upgrade "+k.Name+" from", k.Source, s.upgrade)
	}},
	{Keys: "p", Label: "pack", Help: "Make a kit of this workspace, as a folder or a zip", Place: ui.Footer, Unavailable: (*shelf).noWorkspace, Run: (*shelf).askPack},
})

// Tab returns the Kits tab.
func (in *Installer) Tab() ui.Screen {
	s := &shelf{Installer: in}
	s.Heading, s.Activate, s.Detail, s.DetailHeight = "Kits", s.open, describeKit, 9
	s.Hint = "A kit is objects and transforms that work together. Enter opens one."
	s.Columns = []list.Column[kits.Listed]{
		{Title: "Name", Text: func(k kits.Listed) string { return k.Name }},
		{Title: "Label", Text: func(k kits.Listed) string { return k.Label }, Find: true},
		{Title: "Version", Text: func(k kits.Listed) string { return k.Version }, Style: list.Muted[kits.Listed]},
		{Title: "Installed", Text: func(k kits.Listed) string { return k.Installed }, Style: func(k kits.Listed) lipgloss.Style {
			if k.Installed != k.Version {
				return style.Warning
			}
			return style.Success
		}},
		{Title: "Objects", Right: true, Text: func(k kits.Listed) string { return draw.Count(int64(k.Objects)) }},
		{Title: "Transforms", Right: true, Text: func(k kits.Listed) string { return draw.Count(int64(k.Transforms)) }},
	}
	return s
}

func describeKit(k kits.Listed, width, _ int) (string, []string) {
	lines := append(draw.WrapData(k.Description, width), "")
	line := func(kind, text string) {
		lines = append(lines, style.Muted.Render(draw.Fit(kind, 11))+draw.Data(text, width))
	}
	if k.From() == k.Source {
		line("from", k.Source)
	}
	for i, name := range k.Items {
		switch {
		case i < k.Objects:
			line("object", name)
		case i < k.Objects+k.Transforms:
			line("transform", name)
		default:
			line("feed", name)
		}
	}
	return k.Label, lines
}

func (s *shelf) Title() string        { return "Kits" }
func (s *shelf) Actions() []ui.Action { return s.Page.Actions(shelfKeys.Bind(s)...) }

func (s *shelf) Refresh() {
	ui.Start(s.Shell, &s.listing, "Reading kits", func(ctx context.Context, _ *ui.Progress) ([]kits.Listed, error) {
		return kits.List(ctx, s.Engine.Workspace)
	}, func(all []kits.Listed, err error) {
		s.Shell.Fail(err)
		first := s.Len() == 0
		if s.SetItems(all); first {
			s.Select(func(k kits.Listed) bool { return k.Name == kits.DemoKit })
		}
	})
}

func (s *shelf) notInstalled() string {
	if k, _ := s.Selected(); k.Installed == "" {
		return "this kit is not installed"
	}
	return ""
}

func (s *shelf) noWorkspace() string {
	if s.Engine.Workspace == nil {
		return "there is no workspace here"
	}
	return ""
}

func (s *shelf) show(kit *kits.Kit) { s.Shell.Push(s.newContents(kit)) }

func (s *shelf) open() {
	if k, _ := s.Selected(); k.Bundled != nil {
		s.show(k.Bundled)
	} else {
		s.fetch(k.Source, s.show)
	}
}

func (s *shelf) askSource(heading, source string, then func(*kits.Kit)) {
	(&dialog.Prompt{
		Heading: heading, Value: source, Complete: browse.CompletePath,
		Help: "A folder, a zip, a git URL (URL#REF:FOLDER), or the metadata folder of a Salesforce data kit.",
		Submit: func(text string) error {
			path, err := browse.TypedPath(text)
			if !strings.HasPrefix(text, "~/") {
				path = strings.TrimSpace(text)
			}
			if err == nil {
				s.fetch(path, then)
			}
			return err
		},
	}).Open(s.Shell)
}

// fetch reads a kit. That can be slow, so it is shown only if the user has not moved on.
func (s *shelf) fetch(source string, then func(*kits.Kit)) {
	ui.Start(s.Shell, &s.opening, "Reading the kit", func(ctx context.Context, _ *ui.Progress) (*kits.Kit, error) {
		return kits.Open(ctx, source)
	}, func(kit *kits.Kit, err error) {
		if !s.Shell.Fail(err) && s.Shell.Top() == ui.Screen(s) && s.Shell.Dialog() == nil {
			then(kit)
		}
	})
}
