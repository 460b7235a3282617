package browse

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/input"
)

func (r *rows) askExport() {
	view, fields := r.view, r.grid.VisibleFields()
	name := view.Name
	if r.base.Path != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name)) + "-view"
	}
	export := func(path string) {
		start(r.Browser, &r.exporting, "Exporting", func(ctx context.Context) (int64, error) { return view.Export(ctx, path, fields) }, func(n int64) {
			r.sh.Done("Wrote " + lake.Counted(n, "row") + " to " + path)
		})
	}
	(&dialog.Prompt{
		Heading: "Export " + lake.Counted(view.Len(), "row") + " of " + lake.Counted(len(fields), "column") + " to", Value: name + ".csv",
		Help: "The ending picks the format: .csv, .tsv, .json, .jsonl, .parquet or .xlsx.", Complete: CompletePath,
		Submit: func(text string) error {
			path, err := TypedPath(text)
			if err != nil {
				return err
			}
			existing, err := os.Stat(path)
			source, _ := os.Stat(r.base.Path)
			switch {
			case err != nil:
				export(path)
			case os.SameFile(existing, source):
				return errors.New("these rows are read from that file; choose another name")
			default:
				(&dialog.Confirm{Heading: "Replace the file?", Text: path + " exists already.", Verb: "replace", Yes: func() { export(path) }}).Open(r.sh)
			}
			return nil
		},
	}).Open(r.sh)
}

// TypedPath returns the absolute path that a user means, with ~ for the home folder.
func TypedPath(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("give the name of a file")
	}
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(text)
}

// CompletePath offers the folders and data files whose names start as the text's last part does.
func CompletePath(text string, cursor int) (items []input.Suggestion) {
	dir, typed := filepath.Split(text[:cursor])
	folder, _ := TypedPath(dir + ".")
	entries, _ := explore.List(folder) // a folder that cannot be listed offers nothing
	for _, e := range entries {
		s := input.Suggestion{Text: filepath.Base(e.Path), Start: len(dir), Note: draw.Bytes(e.Size)}
		if e.Folder {
			s.Text, s.Note = s.Text+string(filepath.Separator), ""
		}
		if s.Text != typed && strings.HasPrefix(strings.ToLower(s.Text), strings.ToLower(typed)) {
			items = append(items, s)
		}
	}
	return items
}
