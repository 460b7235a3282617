package transforms

import (
	"context"
	"os"

	"tarn/catalog"
	"tarn/catalog/salesforce"
	"tarn/engine/migrate"
	"tarn/tui/browse"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/ui"
)

func (t *Tab) askExport() {
	transform := t.Current()
	if transform == nil {
		return
	}
	if family := salesforce.FamilyOf(transform); family != "" {
		t.askExportPath(transform, family)
		return
	}
	var options []dialog.Option
	for _, family := range salesforce.Families {
		options = append(options, dialog.Option{Value: string(family), Note: family.String()})
	}
	(&dialog.Picker{Heading: "Export " + transform.Name + " as", Options: options, Pick: func(family string) {
		t.askExportPath(transform, salesforce.Family(family))
	}}).Open(t.sh)
}

func (t *Tab) askExportPath(transform *catalog.Transform, family salesforce.Family) {
	(&dialog.Prompt{
		Heading: "Export the " + family.String() + " to", Value: transform.Name + ".json", Complete: browse.CompletePath,
		Help: "The ending picks JSON or XML. What you have not edited goes back as it came.",
		Submit: func(text string) error {
			path, err := browse.TypedPath(text)
			if err != nil {
				return err
			}
			export := func() { t.export(transform, family, path) }
			if _, err := os.Stat(path); err == nil {
				(&dialog.Confirm{Heading: "Replace the file?", Text: path + " exists already.", Verb: "replace", Yes: export}).Open(t.sh)
			} else {
				export()
			}
			return nil
		},
	}).Open(t.sh)
}

func (t *Tab) export(transform *catalog.Transform, family salesforce.Family, path string) {
	ui.Start(t.sh, &t.migrating, "Exporting", func(ctx context.Context, _ *ui.Progress) (salesforce.Exported, error) {
		return migrate.Export(ctx, t.engine, transform, family, path)
	}, func(exported salesforce.Exported, err error) {
		if err != nil { // there may be a line for each node
			t.sh.Push(dialog.NewPager(t.sh, "Nothing was written", err.Error()))
			return
		}
		var notes []string
		for _, assumed := range exported.Assumptions {
			notes = append(notes, "- "+assumed.String())
		}
		if t.sh.Done("Wrote " + path); notes != nil {
			t.sh.Push(dialog.NewPager(t.sh, "Before you upload it", draw.Lines(notes...)))
		}
	})
}
