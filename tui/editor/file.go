package editor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/fsnotify/fsnotify"

	"tarn/catalog"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

func (e *Editor) path() string { return e.engine.Workspace.Path(e.draft.Transform().File) }

// save writes the draft and calls then, unless the file has changed and the user would rather not replace it.
func (e *Editor) save(then func()) {
	file := e.draft.Transform().File
	finish := func(err error) {
		if !e.sh.Fail(err) {
			e.sh.Done("Saved " + file)
			then()
		}
	}
	if err := e.draft.Save(); !errors.Is(err, catalog.ErrChangedOnDisk) {
		finish(err)
		return
	}
	dialog.Ask(e.sh, "The file has changed", file+" has changed on disk since this draft began.",
		dialog.Answer{Key: "o", Label: "overwrite", Help: "Replace the file with the draft", Run: func() { finish(e.draft.Overwrite()) }},
		dialog.Answer{Key: "r", Label: "reload", Help: "Take the file; u brings the draft back", Run: e.reload})
}

// Leave implements ui.Leaver.
func (e *Editor) Leave(proceed func()) {
	if !e.draft.Unsaved() {
		proceed()
		return
	}
	after := func(do func() error) func() {
		return func() {
			if !e.sh.Fail(do()) {
				proceed()
			}
		}
	}
	dialog.Ask(e.sh, "Unsaved changes", e.Title()+" has changes that are not in its file.",
		dialog.Answer{Key: "s", Label: "save", Help: "Write them to the file", Run: func() { e.save(proceed) }},
		dialog.Answer{Key: "k", Label: "keep", Help: "Keep them as a draft, to go on with later", Run: after(e.draft.Keep)},
		dialog.Answer{Key: "d", Label: "discard", Help: "Throw them away", Run: after(e.draft.Discard)})
}

// watch has the kernel report changes to the file, so that nothing need poll. Without that, Ctrl+L finds them.
func (e *Editor) watch() {
	e.stopWatching = func() {}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return
	}
	path, closed := e.path(), false
	e.stopWatching = func() {
		closed = true
		_ = watcher.Close() // it holds nothing that could be lost
	}
	_ = watcher.Add(filepath.Dir(path)) // the folder, since editors save by replacing the file
	go func() {
		for range watcher.Errors {
			continue // a lost event only delays a reload
		}
	}()
	go func() {
		for event := range watcher.Events {
			if event.Name == path {
				e.sh.Post(func() { _ = closed || e.followFile() })
			}
		}
	}()
}

// followFile reloads a file that has changed, unless that would disturb work in hand. It reports whether it did.
func (e *Editor) followFile() bool {
	switch {
	case !e.draft.ChangedOnDisk():
	case e.draft.Unsaved() || e.busyTyping || e.sh.Dialog() != nil:
		e.sh.Warn("The file has changed on disk; saving will ask which to keep")
	default:
		e.reload()
		return true
	}
	return false
}

func (e *Editor) reload() {
	if !e.sh.Fail(e.draft.Reload()) {
		e.sh.Info("Reloaded " + e.draft.Transform().File + ", which changed on disk")
		e.checked.plan = nil
		e.changed()
	}
}

// handOff opens the user's own editor on the file or, if there are unsaved changes, on a copy of the draft.
func (e *Editor) handOff() {
	line := 1
	if n, _ := e.Selection(); n != nil {
		line = n.Line
	}
	if !e.draft.Unsaved() {
		e.runEditor(e.path(), line, func(err error) {
			e.sh.Fail(err)
			e.followFile()
		})
		return
	}
	folder, err := os.MkdirTemp("", "tarn-")
	path := filepath.Join(folder, filepath.Base(e.path()))
	if e.sh.Fail(err) || e.sh.Fail(os.WriteFile(path, e.draft.Transform().Source, 0o600)) {
		return
	}
	e.runEditor(path, line, func(failure error) {
		text, err := catalog.ReadDefinition(path)
		if e.sh.Fail(err) {
			return
		}
		// Whatever the editor saved is taken, even if it then failed.
		e.draft.Replace("edit as text", text)
		e.sh.Info("The draft has your changes; Ctrl+S saves it")
		e.sh.Fail(errors.Join(failure, os.RemoveAll(folder)))
		e.edited = ""
		e.changed()
	})
}

func (e *Editor) runEditor(path string, line int, done func(error)) {
	program := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	args := []string{"-c", program + ` "$@"`, "sh"} // the variable may hold options and quotes
	if slices.Contains([]string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx"}, filepath.Base(strings.Fields(program)[0])) {
		args = append(args, fmt.Sprintf("+%d", line))
	}
	e.sh.Do(tea.ExecProcess(exec.Command("sh", append(args, path)...), func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("%s failed (%w); set $EDITOR to your editor", program, err)
		}
		return ui.Call(func() { done(err) })
	}))
}
