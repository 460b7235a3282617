package browse

import (
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

var manifestKeys = ui.NewTable("Deliveries", []ui.Row[*Browser]{
	{Label: "ingest a manifest", Help: "Type the path of a delivery's manifest, see what it lists, and load it", Writes: true, Run: (*Browser).askManifest},
})

// ManifestActions returns the command that opens a manifest from any tab.
func (b *Browser) ManifestActions() []ui.Action {
	if b.sh.Dialog() != nil || b.sh.Depth() > 0 {
		return nil
	}
	return manifestKeys.Bind(b)
}

func (b *Browser) askManifest() {
	(&dialog.Prompt{Heading: "Ingest the manifest", Complete: CompletePath, Submit: func(text string) error {
		path, err := TypedPath(text)
		if err == nil {
			b.OpenManifest(path)
		}
		return err
	}}).Open(b.sh)
}
