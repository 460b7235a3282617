package install

import (
	"context"
	"path/filepath"
	"strings"

	"tarn/kits"
	"tarn/lake"
	"tarn/tui/browse"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

func (s *shelf) askPack() {
	ui.Start(s.Shell, &s.packing, "Reading the workspace", func(context.Context, *ui.Progress) ([]kits.Step, error) { return kits.Packable(s.Engine) }, func(items []kits.Step, err error) {
		if !s.Shell.Fail(err) {
			s.openPackForm(items)
		}
	})
}

func (s *shelf) openPackForm(packable []kits.Step) {
	var options []dialog.Option
	for _, it := range packable {
		options = append(options, dialog.Option{Value: it.Name, Note: it.Kind})
	}
	target := dialog.Text("Write to", filepath.Base(s.Engine.Workspace.Root)+".zip").WithHelp("A zip file, or a folder, as for git. The kit takes its name.")
	items := dialog.Choices("Items", options, nil).WithHelp("The objects, files and test cases that they need come too.")
	label, version := dialog.Text("Label", ""), dialog.Text("Version", "").WithHelp("As in 1.2.0. Left empty, a kit that is replaced keeps its own.")
	description := dialog.Text("Description", "")
	items.Placeholder, version.Placeholder = "everything", "1.0.0"
	samples := dialog.Toggle("Sample rows", false).WithHelp("Pack the objects' rows too. Anyone who gets the kit will see them.")
	replace := dialog.Toggle("Replace", false).WithHelp("Overwrite a kit that is already there.")
	form := &dialog.Form{Heading: "Pack a kit", Verb: "pack", Fields: []*dialog.Field{target, items, label, version, description, samples, replace}, Closed: s.packing.Cancel}
	form.Submit = func() error {
		path, err := browse.TypedPath(target.Value())
		if err != nil {
			return err
		} else if s.packing.Running() {
			return dialog.ErrPending
		}
		request := kits.Packing{
			Target: path, Items: items.Values(), Label: strings.TrimSpace(label.Value()), Version: strings.TrimSpace(version.Value()),
			Description: description.Value(), SampleData: samples.On(), Replace: replace.On(),
		}
		ui.Start(s.Shell, &s.packing, "Packing", func(ctx context.Context, progress *ui.Progress) (*kits.Kit, error) {
			return kits.Pack(ctx, s.Engine, request, progress.Observe)
		}, func(kit *kits.Kit, err error) {
			if err != nil {
				form.Fail(unflagged(err))
				return
			}
			s.Shell.Dismiss(form)
			s.Shell.Done("Packed " + lake.Counted(len(kit.Items()), "item") + " into " + path)
		})
		return dialog.ErrPending
	}
	form.Open(s.Shell)
}
