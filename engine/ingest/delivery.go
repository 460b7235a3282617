package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tarn/catalog"
)

// Request names a delivery, and says what to do with it.
type Request struct {
	// Path is the manifest's.
	Path string
	// Root is the folder that the manifest's paths start from; "" is the manifest's own.
	Root string
	// FeedName, if not "", takes the place of the manifest's process type.
	FeedName string
	// Keep leaves the files where they are, whatever happens.
	Keep bool
	// Again loads the delivery even if it has been loaded before.
	Again bool
}

// Delivery is a manifest and its files, as they were when it was opened.
type Delivery struct {
	// Path and Root are absolute, and pass through no link.
	Path, Root string
	// Manifest and Feed are nil if a Fault stands in their way.
	Manifest *Manifest
	Feed     *catalog.Feed
	// Fault is why the delivery cannot be loaded, however long one waits.
	Fault error
	// Parts are the files that are there: the manifest, then data files and tokens.
	Parts []Part

	lacks, short []string
}

// Part is one file of a delivery, as it was seen.
type Part struct {
	// Name is its path in the archive.
	Name, Path string
	Size       int64
	Modified   int64
}

func partOf(name, path string, info fs.FileInfo) Part {
	return Part{Name: name, Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// unchanged reports whether the file is still as it was seen.
func (p Part) unchanged() bool {
	info, err := plainFile(p.Path)
	return err == nil && partOf(p.Name, p.Path, info) == p
}

// Open looks at a delivery, reading only its manifest. An error means that there is no manifest to speak of.
func Open(w *catalog.Workspace, request Request) (*Delivery, error) {
	folder, err := realPath(filepath.Dir(request.Path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	}
	d := &Delivery{Path: filepath.Join(folder, filepath.Base(request.Path))}
	if d.Root, err = realPath(cmp.Or(request.Root, folder)); err != nil {
		return nil, fmt.Errorf("the root %s: %w", request.Root, err)
	}
	info, err := plainFile(d.Path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	}
	file, err := os.Open(d.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d.Parts = []Part{partOf(filepath.Base(d.Path), d.Path, info)}
	if d.Manifest, err = readManifest(file); errors.Is(err, ErrNotManifest) {
		return nil, fmt.Errorf("%s: %w", request.Path, err)
	} else if err != nil {
		d.Fault = fmt.Errorf("%s: %w", d.Name(), err)
		return d, nil
	}
	if processType := cmp.Or(request.FeedName, d.Manifest.ProcessType); processType == "" {
		d.Fault = fmt.Errorf("%s has no <processType>; add one, or name the feed with --feed", d.Name())
	} else {
		d.Feed, d.Fault = w.Feed(processType)
	}
	for _, f := range d.Manifest.Files {
		d.Fault = cmp.Or(d.Fault, d.find(w, f))
	}
	return d, nil
}

// Name is the manifest's, without its folder.
func (d *Delivery) Name() string { return d.Parts[0].Name }

// Sent is when the manifest was last written.
func (d *Delivery) Sent() time.Time { return time.Unix(0, d.Parts[0].Modified) }

// Awaited says what has yet to arrive, or returns "".
func (d *Delivery) Awaited() string {
	if errors.Is(d.Fault, errCutShort) {
		return "the rest of the manifest"
	} else if d.Fault != nil {
		return ""
	}
	return some(slices.Concat(d.lacks, d.short))
}

func some(items []string) string {
	const shown = 5
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

func (d *Delivery) pathOf(f File) string { return filepath.Join(d.Root, f.Name) }

// find notes a data file and its tokens, or that they are lacking.
func (d *Delivery) find(w *catalog.Workspace, f File) error {
	at := d.pathOf(f)
	info, err := plainFile(at)
	switch {
	case at == d.Path || f.Name == d.Name():
		return fmt.Errorf("the manifest lists its own name, %s", f.Name)
	case belongsTo(w, at) || d.Root == w.Root && strings.HasPrefix(f.Name, deliveriesDir+"/"):
		return fmt.Errorf("%s is one of the workspace's own files, so it cannot be delivered", f.Name)
	case errors.Is(err, fs.ErrNotExist):
		d.lacks = append(d.lacks, f.Name)
	case err != nil:
		return fmt.Errorf("%s: %w", f.Name, err)
	default:
		if d.Parts = append(d.Parts, partOf(f.Name, at, info)); f.Size != nil && info.Size() < *f.Size {
			d.short = append(d.short, "the rest of "+f.Name)
		}
	}
	found := false
	// a.csv.gz.tok, a.csv.tok or a.tok
	for stem, dots := f.Name, 0; dots <= 2; stem, dots = strings.TrimSuffix(stem, path.Ext(stem)), dots+1 {
		token := filepath.Join(d.Root, stem+".tok")
		if info, err := plainFile(token); err == nil {
			d.Parts, found = append(d.Parts, partOf(stem+".tok", token, info)), true
			break
		}
		if dots == 1 && !slices.Contains([]string{".gz", ".gzip", ".zip"}, strings.ToLower(path.Ext(f.Name))) {
			break
		}
	}
	if !found && d.Feed != nil && d.Feed.Tokens {
		d.lacks = append(d.lacks, f.Name+".tok")
	}
	return nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	path, err = filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return path, err
}

// plainFile refuses a path with a link anywhere in it: that could lead out of
// the root, and the archive would get the link instead of the data.
func plainFile(path string) (fs.FileInfo, error) {
	actual, err := realPath(path)
	if err != nil {
		return nil, err
	} else if actual != path {
		return nil, errors.New("it is reached through a symbolic link, which could lead outside the delivery's root; deliver the file itself")
	}
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a plain file")
	}
	return info, err
}

// belongsTo reports whether moving a file would take something from the workspace.
func belongsTo(w *catalog.Workspace, path string) bool {
	below, _ := filepath.Rel(w.Root, path) // both are absolute
	top, _, _ := strings.Cut(strings.ToLower(filepath.ToSlash(below)), "/")
	return slices.Contains([]string{"tarn.yaml", "lake", "transforms", "feeds", ".tarn", ".git"}, top)
}

// digest tells one delivery from another by its feed and its data files. The
// manifest's own name and layout, and the order of its list, do not count.
func (d *Delivery) digest(ctx context.Context) (string, error) {
	whole := sha256.New()
	fmt.Fprintf(whole, "%q", strings.ToLower(d.Feed.Name))
	for _, f := range slices.SortedFunc(slices.Values(d.Manifest.Files), func(a, b File) int { return strings.Compare(a.Name, b.Name) }) {
		sum, err := sumOf(ctx, d.pathOf(f))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(whole, "%q%x", f.Name, sum)
	}
	return hex.EncodeToString(whole.Sum(nil)), nil
}

func sumOf(ctx context.Context, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	for err == nil {
		_, err = io.CopyN(sum, file, 16<<20)
		err = cmp.Or(ctx.Err(), err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return sum.Sum(nil), err
}
