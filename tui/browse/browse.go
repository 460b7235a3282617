// Package browse holds the screens for looking at data: objects, files, their rows and SQL over them.
package browse

import (
	"context"
	"path/filepath"

	"tarn/catalog/salesforce"
	"tarn/engine"
	"tarn/engine/explore"
	"tarn/engine/files"
	"tarn/engine/ingest"
	"tarn/lake"
	"tarn/tui/input"
	"tarn/tui/ui"
)

// Browser opens the browsing screens of one workbench.
type Browser struct {
	// OpenTransform, if not nil, shows a transform that was made from a table's filters.
	OpenTransform func(name string)
	// Review shows the rows of a staged write, and asks; see runs.Runner.Review.
	Review func(job engine.Job, staged *engine.Staged, question, verb string, done, declined func())
	// OpenManifest shows a delivery.
	OpenManifest func(path string)
	// OpenDefinition shows a definition of Salesforce's.
	OpenDefinition func(path string)
	// ObjectActions, if not nil, returns more keys for the list of objects, given the selected one or nil.
	ObjectActions func(selected *lake.Object) []ui.Action

	sh       *ui.Shell
	engine   *engine.Engine
	explorer *explore.Explorer
	queries  []string // the SQL history, newest first

	opening, staging ui.Task
}

// New returns a browser.
func New(sh *ui.Shell, e *engine.Engine) *Browser {
	b := &Browser{sh: sh, engine: e, explorer: explore.New(e)}
	sh.Ending = func() { _ = b.explorer.Close() } // nothing more can be done about a leftover
	return b
}

// start is ui.Start for the explorer's work: it shows the engine's progress, and an error instead of calling done.
func start[T any](b *Browser, task *ui.Task, label string, work func(context.Context) (T, error), done func(T)) {
	attempt(b, task, label, work, func(result T, err error) {
		if !b.sh.Fail(err) {
			done(result)
		}
	})
}

// attempt is start for a caller that shows errors itself.
func attempt[T any](b *Browser, task *ui.Task, label string, work func(context.Context) (T, error), done func(T, error)) {
	ui.Start(b.sh, task, label, func(ctx context.Context, progress *ui.Progress) (T, error) {
		progress.Watch(b.explorer.Progress)
		return work(ctx)
	}, done)
}

// OpenObject shows the rows of an object, as it is now, above the current screen.
func (b *Browser) OpenObject(name string) {
	b.open(name, func(context.Context) (*explore.Table, error) { return b.explorer.OpenObject(name) }, b.show, b.sh.Fail)
}

func (b *Browser) openPath(path string, options files.Options, done func(*explore.Table)) {
	if salesforce.IsDefinitionName(path) {
		b.OpenDefinition(path)
		return
	} else if ingest.IsManifestName(path) {
		b.OpenManifest(path)
		return
	}
	b.open(filepath.Base(path), func(ctx context.Context) (*explore.Table, error) { return b.explorer.Open(ctx, path, options) }, done, func(err error) bool {
		return b.askToSettle(err, options, func(o files.Options) { b.openPath(path, o, done) }) || b.sh.Fail(err)
	})
}

// open drops the table if the user has gone elsewhere by the time that it is ready.
func (b *Browser) open(name string, work func(context.Context) (*explore.Table, error), done func(*explore.Table), fail func(error) bool) {
	from := b.sh.Top()
	attempt(b, &b.opening, "Opening "+name, work, func(t *explore.Table, err error) {
		switch here := b.sh.Top() == from; {
		case err != nil && here:
			fail(err)
		case b.sh.Fail(err):
		case here:
			done(t)
		default:
			b.sh.Release(t)
		}
	})
}

func (b *Browser) show(t *explore.Table) { b.sh.Push(b.newTable(t)) }

func suggestions(completions []explore.Completion) []input.Suggestion {
	items := make([]input.Suggestion, len(completions))
	for i, c := range completions {
		items[i] = input.Suggestion(c)
	}
	return items
}
