// Package browse holds the screens for looking at data: objects, files and their rows.
package browse

import (
	"context"
	"path/filepath"

	"tarn/catalog"
	"tarn/lake"
	"tarn/lake/window"
	"tarn/tui/grid"
	"tarn/tui/ui"
)

// Browser opens the browsing screens of one workbench.
type Browser struct {
	sh        *ui.Shell
	workspace *catalog.Workspace // nil outside one
	opening   ui.Task
}

// New returns a browser. workspace may be nil.
func New(sh *ui.Shell, workspace *catalog.Workspace) *Browser {
	return &Browser{sh: sh, workspace: workspace}
}

// OpenObject shows the rows of an object, as it is now, above the current screen.
func (b *Browser) OpenObject(name string) {
	ui.Start(b.sh, &b.opening, "Opening "+name, func(context.Context, *ui.Progress) (*lake.Object, error) {
		snapshot, err := b.workspace.Lake.Snapshot()
		if err != nil {
			return nil, err
		}
		return snapshot.Object(name)
	}, func(o *lake.Object, err error) {
		if !b.sh.Fail(err) {
			b.show(o.Name.String(), o.Key, window.OpenFiles(o.Fields, o.Files))
		}
	})
}

// OpenPath shows the rows of a file.
func (b *Browser) OpenPath(path string) {
	ui.Start(b.sh, &b.opening, "Opening "+path, func(context.Context, *ui.Progress) (*window.Table, error) {
		return window.Open(path)
	}, func(t *window.Table, err error) {
		if !b.sh.Fail(err) {
			b.show(filepath.Base(path), nil, t)
		}
	})
}

type table struct {
	*grid.Grid
	title string
}

func (b *Browser) show(title string, key []string, source grid.Source) {
	t := &table{grid.New(b.sh), title}
	t.Key = key
	t.SetSource(source)
	b.sh.Push(t)
}

func (t *table) Title() string                { return t.title }
func (t *table) Status() (left, right string) { return "", t.Position() }
