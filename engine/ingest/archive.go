package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"tarn/catalog"
	"tarn/lake"
)

const (
	deliveriesDir = "deliveries"
	// moveFile holds the move that is under way. Without it, a kill would leave half a delivery in the inbox.
	moveFile = ".tarn/moving.json"
)

// move takes the parts of a delivery to a folder of the workspace.
type move struct {
	Folder string
	Parts  []Part
}

func folderName(r *catalog.Run) string { return r.Started.Format("20060102-150405") + "-run" + r.ID }

// setAside moves a failed delivery out of the way, with a report beside it.
func (in *ingestion) setAside() error {
	if in.request.Keep {
		return nil
	}
	report := filepath.Join(deliveriesDir, "failed", folderName(in.Run)+".txt")
	file, err := create(in.engine.Workspace.Path(report))
	if err != nil {
		return err
	}
	lines := []string{
		fmt.Sprintf("Run %s failed at %s, and loaded nothing.", in.Run.ID, in.Run.Started.Format(time.RFC3339)),
		"Manifest: " + in.Path, "",
	}
	lines = append(append(lines, strings.Split(in.Run.Error, "\n")...), in.Run.Warnings...)
	quoted := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	command := "  tarn ingest " + quoted(filepath.Join(strings.TrimSuffix(report, ".txt"), in.Name()))
	if in.request.FeedName != "" {
		command += " --feed " + quoted(in.request.FeedName)
	}
	lines = append(lines, "", "Once it is mended, run this in the workspace:", command, "")
	for i, line := range lines {
		lines[i] = lake.Printable(line)
	}
	_, err = file.WriteString(strings.Join(lines, "\n"))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	in.Report = report
	return in.moveTo("failed")
}

func (in *ingestion) moveTo(shelf string) error {
	w := in.engine.Workspace
	if in.request.Keep || strings.HasPrefix(in.Path, w.Path(filepath.Join(deliveriesDir, "archived"))+"/") {
		return nil // a replay leaves the archive as it is
	}
	m := move{Folder: filepath.Join(deliveriesDir, shelf, folderName(in.Run)), Parts: in.Parts}
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := catalog.WriteFile(w.Path(moveFile), text); err != nil {
		return err
	}
	if err = finishMove(w); err == nil {
		in.Folder = m.Folder
	}
	return err
}

// finishMove carries out the move that is under way, if any. A file that is no
// longer as it was seen has been sent anew, and stays.
func finishMove(w *catalog.Workspace) error {
	text, err := os.ReadFile(w.Path(moveFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var m move
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	for _, part := range m.Parts {
		if err == nil && part.unchanged() {
			err = moveOne(part.Path, w.Path(filepath.Join(m.Folder, part.Name)))
		}
	}
	if err != nil {
		err = fmt.Errorf("the delivery could not be moved to %s: %w", m.Folder, err)
	}
	// A move that fails is given up, or it would stand in the way of every later delivery.
	return errors.Join(err, os.Remove(w.Path(moveFile)))
}

func moveOne(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.Rename(from, to); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// From another disk, the original goes only once the copy is durable.
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	copied, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(to)), renameio.WithPermissions(info.Mode().Perm()))
	if err != nil {
		return err
	}
	defer copied.Cleanup() //nolint:errcheck // it only removes a temporary file
	if _, err := io.Copy(copied, original); err != nil {
		return err
	}
	if err := errors.Join(copied.CloseAtomicallyReplace(), lake.OSDisk{}.Sync(filepath.Dir(to))); err != nil {
		return err
	}
	return os.Remove(from)
}

// create makes a new file and its folder, and never replaces one.
func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
