package kits

import (
	"archive/zip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tarn/lake"
)

//go:embed bundled
var bundled embed.FS

// Limits on a kit, which is held in memory. An archive may have other files beside it.
const (
	maxBytes   = 256 << 20
	maxFiles   = 10_000
	maxEntries = 100_000
	// maxSearch is how many folders down a kit is looked for.
	maxSearch = 5
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MB for a kit", maxBytes>>20)

func bundledNames() []string {
	entries, _ := bundled.ReadDir("bundled") // it is compiled in
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names
}

// Bundled returns the kits that come with tarn.
func Bundled(ctx context.Context) ([]*Kit, error) {
	var all []*Kit
	for _, name := range bundledNames() {
		kit, err := Open(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, kit)
	}
	return all, nil
}

// Open reads a kit from a bundled name, a git URL, a folder or a zip. All but the first may hold a Salesforce data kit.
func Open(ctx context.Context, source string) (k *Kit, err error) {
	again := source
	if name := strings.ToLower(source); slices.Contains(bundledNames(), name) {
		folder, _ := fs.Sub(bundled, "bundled/"+name) // the name is a sound one
		k, err = load(ctx, folder, name)
	} else if remote, ok := parseRemote(source); ok {
		source, again = remote.String(), remote.String()
		k, err = remote.open(ctx)
	} else if _, err = os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		if strings.ContainsAny(source, "/.") {
			return nil, fmt.Errorf("there is no folder or zip file %s", source)
		}
		return nil, lake.Unknown("kit", source, bundledNames())
	} else if again, err = filepath.Abs(source); err == nil {
		k, err = openPath(ctx, again)
	}
	if err != nil {
		return nil, fmt.Errorf("kit %s: %w", source, err)
	}
	k.Source = again
	return k, nil
}

func openPath(ctx context.Context, name string) (*Kit, error) {
	if filepath.Base(name) == manifestFile {
		name = filepath.Dir(name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		root, err := os.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		defer root.Close() //nolint:errcheck // it was only read
		return load(ctx, root.FS(), filepath.Base(name))
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is neither a folder nor a zip file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return openZip(ctx, file, info.Size(), strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
}

func openZip(ctx context.Context, from io.ReaderAt, size int64, name string) (*Kit, error) {
	archive, err := zip.NewReader(from, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("it is not a zip file, or is damaged: %w", err)
	}
	if len(archive.File) > maxEntries {
		return nil, fmt.Errorf("it has more than the limit of %d entries", maxEntries)
	}
	for _, f := range archive.File {
		if !filepath.IsLocal(strings.ReplaceAll(f.Name, `\`, "/")) {
			return nil, fmt.Errorf("its entry %q leads out of the archive", f.Name)
		}
		if f.Flags&1 != 0 {
			return nil, errors.New("it has a password; unpack it first")
		}
	}
	return load(ctx, archive, name)
}

// litter reports a name that a tool, not an author, has put in a folder.
func litter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "node_modules" || name == "Thumbs.db"
}

// load finds the one kit in a file system, and reads it. name is that of the file system.
func load(ctx context.Context, from fs.FS, name string) (*Kit, error) {
	root, err := findRoot(ctx, from)
	if err != nil {
		return nil, err
	}
	if root != "." {
		name = path.Base(root)
	}
	wanted, reader := within(kitParts...), read
	if _, err := fs.Lstat(from, path.Join(root, manifestFile)); err != nil {
		wanted, reader = inDataKit, readDataKit
	}
	files, err := readTree(ctx, from, root, wanted)
	if err != nil {
		return nil, err
	}
	return reader(name, files)
}

// within returns a test for the paths that start with one of some names.
func within(names ...string) func(string) bool {
	return func(path string) bool { return slices.Contains(names, strings.Split(path, "/")[0]) }
}

// findRoot returns the highest folder that is a kit, as archives and repositories wrap one in others.
func findRoot(ctx context.Context, from fs.FS) (string, error) {
	level, seen := []string{"."}, 0
	for range maxSearch + 1 {
		var roots, below []string
		for _, folder := range level {
			entries, err := fs.ReadDir(from, folder)
			if seen += len(entries); err != nil || ctx.Err() != nil {
				return "", errors.Join(err, ctx.Err())
			} else if seen > maxEntries {
				return "", fmt.Errorf("there is no kit among its first %d files; name the kit's own folder", maxEntries)
			}
			for _, entry := range entries {
				if name := entry.Name(); name == manifestFile || name == lakeObjectsDir || name == templatesDir {
					roots = append(roots, folder)
				} else if entry.IsDir() && !litter(name) {
					below = append(below, path.Join(folder, name))
				}
			}
		}
		if roots, level = slices.Compact(roots), below; len(roots) == 1 {
			return roots[0], nil
		} else if len(roots) > 1 {
			return "", fmt.Errorf("it holds several kits (%s); name the folder of one", strings.Join(roots, ", "))
		}
	}
	return "", fmt.Errorf("it has no %s, and no %s folder as a Salesforce data kit has", manifestFile, lakeObjectsDir)
}

// readTree reads some of the files and folders under root. It follows no link.
func readTree(ctx context.Context, from fs.FS, root string, wanted func(path string) bool) (tree, error) {
	files, folded, left := tree{}, map[string]bool{}, int64(maxBytes)
	err := fs.WalkDir(from, root, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || full == root || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		name := strings.TrimPrefix(full, root+"/")
		skipped := !wanted(name) || litter(entry.Name())
		switch {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
			return fmt.Errorf("the name %q is not plain text", name)
		case folded[strings.ToLower(name)]:
			return fmt.Errorf("it has %s twice; names match whatever their case", name)
		case len(folded) == maxFiles:
			return fmt.Errorf("it has more than the limit of %d files", maxFiles)
		case strings.EqualFold(entry.Name(), "_delta_log"):
			return fmt.Errorf("%s is the log of a Delta table, which can name files anywhere; a kit holds plain files", name)
		case !entry.IsDir() && !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a device; a kit holds plain files", name)
		}
		if folded[strings.ToLower(name)] = true; entry.IsDir() {
			return nil
		}
		if files[name], err = readWithin(from, full, left); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		left -= int64(len(files[name]))
		return nil
	})
	return files, err
}

// readWithin reads a file, unless it has more than limit bytes. An archive's member is held to the size that it declares.
func readWithin(from fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(from, name)
	if err != nil {
		return nil, err
	} else if info.Size() > limit || info.Size() < 0 {
		return nil, errTooLarge
	}
	return fs.ReadFile(from, name)
}
