package files

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

const (
	minCachedBytes = 128 << 10
	// A file that is written twice within its disk's tick shows one time, and the coarsest tick is two seconds.
	tick = 2 * time.Second
	// An entry goes once it has lain unused this long. One for an older state of a file may still be in a preview.
	keepCurrent, keepOlder = 7 * 24 * time.Hour, 10 * time.Minute

	entryFile = "entry.json"
)

// Cache keeps the rows of text files and workbooks as Parquet, so that they are
// read once however often they are previewed. The zero Cache keeps nothing.
//
// An entry is a folder that appears whole and never changes. Its name stands for
// the request, and then for the state of the files and of this program. Whatever
// goes wrong with it, the files themselves are read.
type Cache struct {
	Dir      string
	ReadOnly bool
}

type entry struct {
	Fields    lake.Fields
	Files     lake.Files
	Checksums []uint32
	Records   map[string]int64
}

// Open is the package's Open, for one absolute path.
func (c Cache) Open(ctx context.Context, db *duck.DB, path string, o Options) (*Source, error) {
	var before Listing
	if c.Dir != "" {
		before, _ = List(ctx, path) // Open says what is wrong
	}
	if before.size < minCachedBytes {
		return Open(ctx, db, []string{path}, o)
	}
	self, _ := os.Executable()
	program, _ := List(ctx, self)
	request := fmt.Sprintf("%.12x-", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", path,
		sqltext.Each(o.Types, ",", func(f lake.Field) string { return strconv.Quote(f.Name) + f.Type.String() }),
		sqltext.Each(Settings, ",", func(s Setting) string { return strconv.Quote(s.Value(o)) }))))
	dir := filepath.Join(c.Dir, fmt.Sprintf("%s%.12x", request, sha256.Sum256([]byte(before.identity+program.identity))))
	if source, err := c.load(dir); err == nil {
		return source, nil
	}
	settled := time.Since(before.written) > tick
	source, err := Open(ctx, db, []string{path}, o)
	if err == nil && settled && !c.ReadOnly && len(source.Staged) > 0 {
		if after, _ := List(ctx, path); after.identity == before.identity {
			c.sweep(request)
			_ = c.store(dir, source) // a full disk only costs time
		}
	}
	return source, err
}

func (c Cache) load(dir string) (*Source, error) {
	text, err := os.ReadFile(filepath.Join(dir, entryFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var e entry
	if err == nil {
		err = json.Unmarshal(text, &e)
	}
	for i := range e.Files {
		e.Files[i].Path = filepath.Join(dir, strconv.Itoa(i))
		if sum, failed := copySum(io.Discard, e.Files[i].Path); failed != nil || i >= len(e.Checksums) || sum != e.Checksums[i] {
			err = errors.New("the entry is damaged")
		}
	}
	if !c.ReadOnly && err != nil {
		_ = os.RemoveAll(dir)
	} else if !c.ReadOnly {
		_ = os.Chtimes(dir, time.Time{}, time.Now())
	}
	return &Source{SQL: sqltext.Scan(e.Fields, e.Files), Fields: e.Fields, Paths: e.Files.Paths(), Rows: e.Files.Rows(), Records: e.Records}, err
}

func (c Cache) store(dir string, source *Source) error {
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return err
	}
	// Only its owner can read it, since others may not be allowed to read the file.
	draft, err := os.MkdirTemp(c.Dir, "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // sweep gets it later
	e := entry{Fields: source.Fields, Files: source.Staged, Records: source.Records}
	for i, f := range source.Staged {
		copied, err := os.Create(filepath.Join(draft, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		sum, err := copySum(copied, f.Path)
		if err := errors.Join(err, copied.Close()); err != nil {
			return err
		}
		e.Checksums = append(e.Checksums, sum)
	}
	text, err := json.Marshal(e)
	if err == nil {
		err = os.WriteFile(filepath.Join(draft, entryFile), text, 0o666)
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, dir)
}

func copySum(to io.Writer, path string) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(io.MultiWriter(sum, to), file)
	return sum.Sum32(), err
}

// sweep makes room for a new entry for the request.
func (c Cache) sweep(request string) {
	entries, _ := os.ReadDir(c.Dir)
	for _, e := range entries {
		keep := keepCurrent
		if strings.HasPrefix(e.Name(), request) || strings.HasPrefix(e.Name(), "draft-") {
			keep = keepOlder
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(c.Dir, e.Name()))
		}
	}
}
