package transforms

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/engine/migrate"
	"tarn/lake"
	"tarn/tui/browse"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// review shows what a file's definitions need and what was assumed, before anything is written.
type review struct {
	*dialog.Pager
	tab  *Tab
	path string
	plan *migrate.Import
	task ui.Task
}

var reviewKeys = ui.NewTable("Salesforce definition", []ui.Row[*review]{
	{Keys: "enter i", Label: "import", Help: "Name the transform, choose whether to create its missing objects, and import it", Place: ui.Footer, Writes: true, Run: (*review).ask},
})

func (t *Tab) askImport() {
	(&dialog.Prompt{
		Heading: "Import the Salesforce definition", Complete: browse.CompletePath,
		Help: "A Data Processing Engine definition, a Data 360 batch transform or a CRM Analytics recipe, in JSON or XML.",
		Submit: func(text string) error {
			path, err := browse.TypedPath(text)
			if err != nil {
				return err
			} else if _, err := os.Stat(path); err != nil {
				return errors.Unwrap(err)
			}
			t.Review(path)
			return nil
		},
	}).Open(t.sh)
}

// Review translates a file of Salesforce's, and shows what importing it would take.
func (t *Tab) Review(path string) {
	ui.Start(t.sh, &t.migrating, "Reading "+filepath.Base(path), func(context.Context, *ui.Progress) (*migrate.Import, error) {
		return migrate.Plan(t.engine, migrate.Request{Paths: []string{path}})
	}, func(plan *migrate.Import, err error) {
		if t.sh.Fail(err) {
			return
		}
		const copied = 110
		r := &review{tab: t, path: path, plan: plan}
		r.Pager = dialog.NewPager(t.sh, filepath.Base(path), draw.Lines(r.lines(copied, style.Plain, style.Plain)...))
		r.Render = func(width int) []string { return r.lines(width, style.Strong, style.Warning) }
		t.sh.Push(r)
	})
}

func (r *review) lines(width int, strong, warning lipgloss.Style) (lines []string) {
	for _, d := range r.plan.Definitions {
		lines = append(lines, draw.Styled(strong, draw.WrapData(d.Summary(), width))...)
		for _, section := range d.Report() {
			title := strong
			if section.Warns {
				title = warning
			}
			lines = slices.Concat(lines, []string{""}, draw.Styled(title, draw.WrapData(section.Title, width)), section.Lines(width))
		}
		lines = append(lines, "")
	}
	return lines
}

func (r *review) Actions() []ui.Action { return append(reviewKeys.Bind(r), r.Pager.Actions()...) }

func (r *review) Close() { r.task.Cancel() }

func (r *review) ask() {
	all, sh, e := r.plan.Definitions, r.tab.sh, r.tab.engine
	taken, err := e.Workspace.TransformNames()
	if sh.Fail(err) {
		return
	}
	name := dialog.Text("Transform", all[0].Transform.Name)
	name.Hidden = func() bool { return len(all) > 1 }
	stub := dialog.Toggle("Create missing objects", true).WithHelp("They are made empty, so that the transform runs at once; import your exports into them.")
	stub.Hidden = func() bool { return len(all) == 1 && !all[0].Incomplete() }
	replace := dialog.Toggle("Replace", false).WithHelp("Replace the transform of this name, and any edits to it.")
	replace.Hidden = func() bool { return len(all) == 1 && !lake.HasName(taken, strings.TrimSpace(name.Value())) }
	form := &dialog.Form{Heading: "Import " + filepath.Base(r.path), Verb: "import", Fields: []*dialog.Field{name, stub, replace}}
	form.Submit = func() error {
		request := migrate.Request{Paths: []string{r.path}, Stub: stub.On(), Replace: replace.On() && !replace.Hidden()}
		if !name.Hidden() {
			request.Name = strings.TrimSpace(name.Value())
		}
		if r.task.Running() {
			return dialog.ErrPending
		}
		ui.Start(sh, &r.task, "Importing", func(ctx context.Context, progress *ui.Progress) (*migrate.Import, error) {
			im, err := migrate.Plan(e, request)
			if err != nil {
				return nil, err
			}
			return im, im.Apply(ctx, e, progress.Observe)
		}, func(im *migrate.Import, err error) {
			if errors.Is(err, migrate.ErrNameTaken) {
				err = errors.New(err.Error() + "; choose another name, or Replace")
			}
			if form.Fail(err); err == nil {
				sh.Dismiss(form)
				r.imported(im.Definitions[0])
			}
		})
		return dialog.ErrPending
	}
	form.Open(sh)
}

func (r *review) imported(d *migrate.Definition) {
	sh, done := r.tab.sh, "Imported "+d.Transform.Name
	sh.Changed()
	r.tab.Open(d.Transform.Name)
	switch {
	case d.Incomplete():
		sh.Warn(done + "; some of its objects or fields are missing")
	case d.VendorOnly != nil:
		sh.Warn(done + "; only Salesforce can run " + d.VendorOnly[0].Node)
	default:
		sh.Done(done + ". On the Objects tab, i loads your exports")
	}
}
