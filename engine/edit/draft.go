package edit

import (
	"bytes"
	"errors"
	"os"

	"tarn/catalog"
)

// Draft is a transform being edited: its text, the way back and forth through
// its changes, and the file that it started from.
type Draft struct {
	workspace *catalog.Workspace
	name      string
	// base is the file as last read or written, and nil if there was none.
	base         []byte
	transform    *catalog.Transform
	document     *Document
	undos, redos []revision
}

// revision is a text, and the change that leads from the earlier of two texts to the later.
type revision struct {
	text   []byte
	change string
}

// maxUndos bounds the history of a draft.
const maxUndos = 500

// Open starts a draft of a saved transform.
func Open(w *catalog.Workspace, t *catalog.Transform) *Draft {
	d := &Draft{workspace: w, name: t.Name, base: append([]byte{}, t.Source...)}
	d.set(t.Source)
	return d
}

// New starts a draft of a transform that has no file yet.
func New(w *catalog.Workspace, name, label string) (*Draft, error) {
	if err := w.CheckNewTransform(name); err != nil {
		return nil, err
	}
	d := &Draft{workspace: w, name: name}
	d.set([]byte("label: " + inBlock.spellings(label)[0] + "\nnodes: []\n"))
	if label == "" {
		d.set([]byte("nodes: []\n"))
	}
	return d, nil
}

func (d *Draft) set(text []byte) {
	d.transform = catalog.ParseTransform(d.name, text)
	d.document, _ = Parse(text) // Document reports the fault
}

// Transform returns the draft as the engine reads it. Each change makes a new one.
func (d *Draft) Transform() *catalog.Transform { return d.transform }

// Document returns the draft's tree, to read and not to change.
func (d *Draft) Document() (*Document, error) {
	if d.document == nil {
		return nil, ErrUnreadable
	}
	return d.document, nil
}

// Unsaved reports whether the draft differs from its file.
func (d *Draft) Unsaved() bool { return d.base == nil || !bytes.Equal(d.base, d.transform.Source) }

// Try returns the transform that an edit would give, and changes nothing.
func (d *Draft) Try(edit func(*Document) error) (*catalog.Transform, error) {
	document, err := Parse(d.transform.Source)
	if err != nil {
		return nil, err
	}
	if err := edit(document); err != nil {
		return nil, err
	}
	text, err := document.Bytes()
	if err != nil {
		return nil, err
	}
	return catalog.ParseTransform(d.name, text), nil
}

// Edit makes one change, whole or not at all. change says what it is, for Undo.
func (d *Draft) Edit(change string, edit func(*Document) error) error {
	t, err := d.Try(edit)
	if err == nil {
		d.Replace(change, t.Source)
	}
	return err
}

// Replace makes one change that gives the draft another text.
func (d *Draft) Replace(change string, text []byte) {
	if !bytes.Equal(text, d.transform.Source) {
		d.undos, d.redos = append(d.undos[max(len(d.undos)+1-maxUndos, 0):], revision{d.transform.Source, change}), nil
		d.set(text)
	}
}

// CanUndo reports whether there is a change to take back.
func (d *Draft) CanUndo() bool { return len(d.undos) > 0 }

// CanRedo reports whether there is a change to make again.
func (d *Draft) CanRedo() bool { return len(d.redos) > 0 }

// Undo takes back the last change, and says what it was.
func (d *Draft) Undo() string { return d.travel(&d.undos, &d.redos) }

// Redo makes the last change that was taken back, and says what it was.
func (d *Draft) Redo() string { return d.travel(&d.redos, &d.undos) }

func (d *Draft) travel(from, to *[]revision) string {
	if len(*from) == 0 {
		return ""
	}
	last := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, revision{d.transform.Source, last.change})
	d.set(last.text)
	return last.change
}

func (d *Draft) onDisk() ([]byte, error) {
	text, err := catalog.ReadDefinition(d.workspace.Path(d.transform.File))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Save writes the draft to its file. If that has changed since it was read, the error is catalog.ErrChangedOnDisk.
func (d *Draft) Save() error { return d.saveOver(d.base) }

// Overwrite writes the draft to its file, whatever is there.
func (d *Draft) Overwrite() error {
	text, err := d.onDisk()
	if err != nil {
		return err
	}
	return d.saveOver(text)
}

func (d *Draft) saveOver(expected []byte) error {
	if err := d.workspace.SaveTransform(&catalog.Transform{File: d.transform.File, Source: expected}, d.transform.Source); err != nil {
		return err
	}
	d.base = d.transform.Source
	return d.Keep()
}

// ChangedOnDisk reports whether the file is there, and not as it was when last read or written.
func (d *Draft) ChangedOnDisk() bool {
	text, err := d.onDisk()
	// An editor that saves in place empties the file first.
	return err == nil && len(text) > 0 && !bytes.Equal(text, d.base)
}

// Reload takes the file's text. Undo brings back the draft as it was.
func (d *Draft) Reload() error {
	text, err := catalog.ReadDefinition(d.workspace.Path(d.transform.File))
	if err == nil {
		d.base = text
		d.Replace("reload the file", text)
	}
	return err
}
