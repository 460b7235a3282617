package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tarn/engine/files/values"
	"tarn/lake"
)

// input is one plain file to read.
type input struct {
	name       string // for messages
	path       string
	origin     string // the path of the file, or of the archive that it came from
	format     string
	size       int64
	temporary  bool // it is in the scratch folder
	unpacked   bool // it came out of an archive
	partitions []partition
}

func (in input) isJSON() bool { return in.format == "json" || in.format == "jsonl" }

// partition is a field that a Hive folder such as year=2025 gives to the files under it.
type partition struct {
	name  string
	value values.Value
}

var formats = map[string]string{
	".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".psv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
	".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx", ".xlsm": "xlsx", ".zip": "zip",
}

// formatOf returns the format that a name says, if any, looking through .gz or .gzip.
func formatOf(path string) string {
	return formats[filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gzip"), ".gz"))]
}

// Known reports whether a name looks like that of a file that Open reads.
func Known(path string) bool { return formatOf(path) != "" }

// hidden reports whether a name is one that tools give to their own files: markers, checksums and locks.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// gatherer turns what a user named into plain files.
type gatherer struct {
	format, scratch string
	inputs          []input
	seen            map[string]bool
	found           int
	// list, if not nil, is shown each file, which is then not opened.
	list func(abs, below string, info fs.FileInfo) error
}

func gather(ctx context.Context, paths []string, format, scratch string) ([]input, error) {
	if len(paths) == 0 {
		return nil, errors.New("no file was given")
	}
	g := gatherer{format: format, scratch: scratch, seen: map[string]bool{}}
	for _, path := range paths {
		before := g.found
		if err := g.add(ctx, path); err != nil {
			return nil, err
		}
		if g.found == before {
			return nil, fmt.Errorf("%s holds no CSV, JSON, Parquet or xlsx file", path)
		}
	}
	return g.inputs, nil
}

func (g *gatherer) add(ctx context.Context, path string) error {
	if path == "-" && g.list == nil {
		g.found++
		return g.addStream(ctx, input{name: "standard input"}, os.Stdin)
	}
	_, err := os.Stat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return g.addTree(ctx, path, path)
	}
	if !strings.ContainsAny(path, "*?[{") {
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	matches, err := doublestar.FilepathGlob(path, doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
	if err != nil || len(matches) == 0 {
		return errors.Join(fmt.Errorf("no file matches %s", path), err)
	}
	slices.Sort(matches)
	root, _ := doublestar.SplitPattern(filepath.ToSlash(path))
	for _, match := range matches {
		if err := g.addTree(ctx, root, match); err != nil {
			return err
		}
	}
	return nil
}

// addTree adds a file, or the data files under a folder. Only folders below root can be partitions.
func (g *gatherer) addTree(ctx context.Context, root, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return g.addPath(ctx, root, path, info)
	}
	if lake.IsTable(path) {
		return fmt.Errorf("%s is a Delta table, whose folder also holds old rows; name it alone", path)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !hidden(entry.Name()) && (entry.IsDir() || Known(entry.Name())) {
			err = g.addTree(ctx, root, filepath.Join(path, entry.Name()))
		}
	}
	return err
}

func (g *gatherer) addPath(ctx context.Context, root, path string, info fs.FileInfo) error {
	g.found++
	abs, err := filepath.Abs(path)
	if err != nil || g.seen[abs] {
		return err
	}
	g.seen[abs] = true
	below, _ := filepath.Rel(root, path) // path was found under root
	if g.list != nil {
		return g.list(abs, below, info)
	}
	in := input{name: path, path: abs, origin: abs, size: info.Size(), partitions: partitionsOf(below)}
	if info.Mode().IsRegular() {
		return g.addFile(ctx, in)
	}
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return g.addStream(ctx, in, pipe)
}

func partitionsOf(path string) (partitions []partition) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		name, text, ok := strings.Cut(folder, "=")
		if !ok || name == "" {
			continue
		}
		p := partition{name: unescape(name)}
		if text != "__HIVE_DEFAULT_PARTITION__" && text != "NULL" {
			p.value = values.Value{Form: values.Bare, Text: unescape(text)}
		}
		partitions = append(partitions, p)
	}
	return partitions
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// addFile settles a file's format and unpacks it if need be. A binary format's
// signature counts for more than the file's name.
func (g *gatherer) addFile(ctx context.Context, in input) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	if err != nil {
		return err
	}
	starts := func(signature string) bool { return bytes.HasPrefix(start, []byte(signature)) }
	switch in.format = formatOf(in.name); {
	case starts("\x1f\x8b"):
		return g.addGzip(ctx, in, file)
	case starts("PK\x03\x04") || starts("PK\x05\x06"):
		return g.addZip(ctx, in, file)
	case starts("\xd0\xcf\x11\xe0"):
		return fmt.Errorf("%s is an old .xls workbook or has a password; save it as xlsx without one, or as CSV", in.name)
	case in.size == 0:
		in.format = "csv" // whose reader says that it is empty
	case g.format != "":
		in.format = g.format
	case starts("PAR1\x15"):
		in.format = "parquet"
	case in.format == "" || in.format == "zip":
		in.format = "csv"
		if first := bytes.TrimLeft(start, "\ufeff \t\r\n["); bytes.HasPrefix(first, []byte("{")) {
			in.format = "json"
		}
	}
	g.inputs = append(g.inputs, in)
	return nil
}

// outside returns the paths of the inputs that are not in the scratch folder.
func outside(inputs []input) (paths []string) {
	for _, in := range inputs {
		if !in.temporary {
			paths = append(paths, in.path)
		}
	}
	return paths
}
