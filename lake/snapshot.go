package lake

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Lake is the objects of one workspace.
type Lake struct {
	// Root is the workspace's folder, as an absolute path.
	Root string
	Disk Disk

	pins pins
}

// Open returns the lake of the workspace at root. It touches no file.
func Open(root string) *Lake { return &Lake{Root: root, Disk: OSDisk{}} }

func (l *Lake) dir() string { return filepath.Join(l.Root, "lake") }

// Snapshot is every object as of one commit. Objects are read when first asked
// for, yet commits made meanwhile stay out of sight. It is safe for concurrent use.
type Snapshot struct {
	// Seq numbers the last commit that the snapshot holds; it is -1 before the first.
	Seq int64

	lake     *Lake
	versions map[string]int64
	recent   []record // those whose entries may be unpublished
	folders  []Name
	past     bool

	mu     sync.Mutex
	loaded map[Name]*Object
}

// Snapshot returns the lake as it is now. It never waits for a writer.
func (l *Lake) Snapshot() (*Snapshot, error) {
	s := &Snapshot{lake: l, loaded: map[Name]*Object{}}
	var err error
	l.pinFound(func() int64 {
		var x index
		x, s.recent, err = l.head()
		s.Seq, s.versions = x.Seq, x.Versions
		return s.Seq
	})
	if err != nil {
		return nil, err
	}
	spaces, err := subfolders(l.dir())
	if err != nil {
		return nil, err
	}
	for _, space := range spaces {
		if strings.HasPrefix(space, "_") {
			continue
		}
		objects, err := subfolders(filepath.Join(l.dir(), space))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			s.folders = append(s.folders, Name{Space: space, Object: object})
		}
	}
	slices.SortFunc(s.folders, func(a, b Name) int {
		return cmp.Compare(strings.ToLower(a.String()), strings.ToLower(b.String()))
	})
	return s, nil
}

func subfolders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names, err
}

// Objects returns every object by name. One that cannot be read is left out
// and reported in the error, so that it does not hide the others.
func (s *Snapshot) Objects() ([]*Object, error) {
	var objects []*Object
	var errs []error
	for _, folder := range s.folders {
		o, err := s.load(folder)
		if err != nil {
			errs = append(errs, err)
		} else if o != nil && !o.Dropped {
			objects = append(objects, o)
		}
	}
	return objects, errors.Join(errs...)
}

// Object returns the object that a user calls text: Object or space.Object,
// where an exact name wins over a dotted path. A label that is just the name
// with spaces does too, and Object@3 is its version 3. If there is none, the error is an *UnknownError.
func (s *Snapshot) Object(text string) (*Object, error) {
	names := []Name{{Space: DefaultSpace, Object: text}}
	if space, object, ok := strings.Cut(text, "."); ok {
		names = append(names, Name{Space: space, Object: object})
	}
	for _, name := range names {
		if o, err := s.Find(name); o != nil || err != nil {
			return o, err
		}
	}
	if o, err := s.versioned(text); o != nil || err != nil {
		return o, err
	}
	for _, name := range names {
		name.Object = strings.ReplaceAll(name.Object, " ", "")
		if o, _ := s.Find(name); o != nil && strings.HasSuffix(strings.ToLower(text), strings.ToLower(o.Label)) && o.LabelSpells(o.Name.Object) {
			return o, nil
		}
	}
	objects, _ := s.Objects() // only for the suggestion
	known := make([]string, len(objects))
	for i, o := range objects {
		known[i] = o.Name.String()
	}
	return nil, Unknown("object", text, known)
}

var versionSuffix = regexp.MustCompile(`^(.+)@(\d{1,18})$`)

// versioned returns the version that Object@3 names, even of an object that has been dropped since.
func (s *Snapshot) versioned(text string) (*Object, error) {
	m := versionSuffix.FindStringSubmatch(text)
	if m == nil {
		return nil, nil
	}
	latest, err := s.Object(m[1])
	if name, invalid := ParseName(m[1]); latest == nil && invalid == nil {
		if dropped, _ := s.load(s.folderOf(name)); dropped != nil {
			latest, err = dropped, nil
		}
	}
	if err != nil {
		return nil, err
	}
	version, _ := strconv.ParseInt(m[2], 10, 64)
	past, err := latest.At(version)
	if err == nil && past.Dropped {
		return nil, fmt.Errorf("version %d of %s is the one that dropped it", version, past.Name)
	}
	return past, err
}

// Find returns the object of that name, or nil if there is none.
func (s *Snapshot) Find(name Name) (*Object, error) {
	o, err := s.load(s.folderOf(name))
	if err != nil || o == nil || o.Dropped {
		return nil, err
	}
	return o, nil
}

// folderOf returns name as the folders that already exist spell it.
func (s *Snapshot) folderOf(name Name) Name {
	if SameName(name.Space, DefaultSpace) {
		name.Space = DefaultSpace
	}
	for _, folder := range s.folders {
		if folder.Same(name) {
			return folder
		}
		if SameName(folder.Space, name.Space) {
			name.Space = folder.Space
		}
	}
	return name
}

func (n Name) table() string { return n.Space + "/" + n.Object }

// load returns the table in a folder, dropped or not, or nil if it has no log.
func (s *Snapshot) load(folder Name) (*Object, error) {
	if !slices.Contains(s.folders, folder) {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if o, ok := s.loaded[folder]; ok {
		return o, nil
	}
	o, err := s.replay(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", folder, err)
	}
	s.loaded[folder] = o
	return o, nil
}

func (s *Snapshot) replay(folder Name) (*Object, error) {
	log := &tableLog{dir: filepath.Join(s.lake.dir(), folder.table()), overlay: map[int64]string{}}
	for _, r := range s.recent {
		for _, e := range r.Entries {
			if e.Table == folder.table() {
				log.overlay[e.Version] = e.Log
			}
		}
	}
	version, err := s.versionOf(folder, log)
	if err != nil || version < 0 {
		return nil, err
	}
	return log.object(folder, version)
}

// versionOf returns the table's version as of the snapshot, or -1. The journal
// knows it, unless the table or its last entries came from somewhere else.
func (s *Snapshot) versionOf(folder Name, log *tableLog) (int64, error) {
	version, known := s.versions[folder.table()]
	if known && (s.past || !log.has(version+1)) {
		return version, nil
	}
	// The log is listed before the journal is read on: an entry is published
	// only after its record, so whatever is too new in the listing is caught below.
	version, err := log.list()
	if err != nil {
		return -1, err
	}
	for seq := s.Seq + 1; ; seq++ {
		later, err := s.lake.readRecord(seq)
		if errors.Is(err, os.ErrNotExist) {
			return version, nil
		} else if err != nil {
			return -1, err
		}
		if i := slices.IndexFunc(later.Entries, func(e entry) bool { return e.Table == folder.table() }); i >= 0 {
			return later.Entries[i].Version - 1, nil
		}
	}
}
