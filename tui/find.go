package tui

import (
	"context"

	"tarn/catalog"
	"tarn/engine"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

// finder goes to an object, a transform or a run by name, from whichever tab is in front.
type finder struct {
	sh                        *ui.Shell
	engine                    *engine.Engine
	openObject, openTransform func(name string)
	openRun                   func(*catalog.Run)
	task                      ui.Task
}

// place is one thing to go to.
type place struct {
	dialog.Option
	open func()
}

var finderKeys = ui.NewTable("Everywhere", []ui.Row[*finder]{
	{Keys: "ctrl+g", Label: "go to", Help: "From any tab, find an object, a transform or a recent run by name", When: func(f *finder) bool { return atTabs(f.sh) && f.engine.Workspace != nil }, Run: (*finder).ask},
})

func (f *finder) ask() {
	var all []place
	picker := &dialog.Picker{Heading: "Go to", Pick: func(value string) {
		for _, p := range all {
			if p.Value == value {
				p.open()
			}
		}
	}}
	picker.Open(f.sh) // at once, so that what is typed next is a name and not commands
	ui.Start(f.sh, &f.task, "Reading the workspace", f.places, func(places []place, err error) {
		f.sh.Fail(err)
		all = places
		for _, p := range places {
			picker.Options = append(picker.Options, p.Option)
		}
		picker.SetItems(picker.Options)
	})
}

// places leaves out what cannot be read, which its own tab explains.
func (f *finder) places(context.Context, *ui.Progress) (all []place, err error) {
	const recentRuns = 200
	snapshot, err := f.engine.Snapshot()
	if err != nil {
		return nil, err
	}
	add := func(name, note string, open func()) {
		all = append(all, place{dialog.Option{Value: name, Note: note}, open})
	}
	objects, _ := snapshot.Objects()
	for _, o := range objects {
		add("object "+o.Name.String(), o.Label, func() { f.sh.ShowTab("Objects"); f.openObject(o.Name.String()) })
	}
	transforms, _ := f.engine.Workspace.Transforms()
	for _, t := range transforms {
		add("transform "+t.Name, t.Label, func() { f.openTransform(t.Name) })
	}
	runs, _ := f.engine.Workspace.Runs(recentRuns)
	for _, run := range runs {
		add("run "+run.ID, run.Operation+" "+run.Subject, func() { f.sh.ShowTab("Runs"); f.openRun(run) })
	}
	return all, nil
}
