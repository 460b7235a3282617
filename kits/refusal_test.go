package kits

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
)

const soundManifest = "label: Shop\nversion: 1.0.0\nobjects:\n  Sale: {key: [Id], fields: {Id: integer}, sample: data/sales.csv}\n"

func reading(path string) string { return "nodes: [{name: In, source: {file: '" + path + "'}}]\n" }

// shop returns a sound kit with some files added or replaced.
func shop(changes map[string]string) map[string]string {
	files := map[string]string{"kit.yaml": soundManifest, "data/sales.csv": "Id\n1\n", "transforms/Read.yaml": "nodes: [{name: In, source: {object: Sale}}]\n"}
	maps.Copy(files, changes)
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// zipOf writes an archive; more, if not nil, adds what a map cannot hold.
func zipOf(t *testing.T, files map[string]string, more func(*zip.Writer)) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		must(t, err)
		_, err = member.Write([]byte(files[name]))
		must(t, err)
	}
	if more != nil {
		more(archive)
	}
	must(t, archive.Close())
	path := filepath.Join(t.TempDir(), "shop.zip")
	must(t, os.WriteFile(path, data.Bytes(), 0o666))
	return path
}

func newEngine(t *testing.T) *engine.Engine {
	t.Helper()
	w, err := catalog.Init(filepath.Join(t.TempDir(), "workspace"))
	must(t, err)
	return &engine.Engine{Workspace: w}
}

// contents returns the files in and beside a workspace, but for its locks and run records.
func contents(t *testing.T, e *engine.Engine) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(filepath.Dir(e.Workspace.Root), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(name, "/.tarn/") && !strings.HasSuffix(name, "lock") {
			var data []byte
			data, err = os.ReadFile(name)
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func install(t *testing.T, e *engine.Engine, source string) error {
	t.Helper()
	kit, err := Open(t.Context(), source)
	if err != nil {
		return err
	}
	p, err := kit.Plan(t.Context(), e, Request{SampleData: true})
	if err == nil {
		_, err = p.Apply(t.Context(), e, nil)
	}
	return err
}

func refused(t *testing.T, e *engine.Engine, source, cause string) {
	t.Helper()
	before := contents(t, e)
	if err := install(t, e, source); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("the error is %v; want %q", err, cause)
	}
	if diff := cmp.Diff(before, contents(t, e)); diff != "" {
		t.Errorf("something was written:\n%s", diff)
	}
}

func TestAMalformedKitIsRefusedWithNothingWritten(t *testing.T) {
	aliases := "a: &a [x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'p'; c++ {
		aliases += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 8) + "x]\n"
	}
	for name, c := range map[string]struct{ path, text, cause string }{
		"an entry above the archive":  {"../outside.txt", "x", "leads out of the archive"},
		"an entry that climbs out":    {"files/../../outside.txt", "x", "leads out of the archive"},
		"an absolute entry":           {"/outside.txt", "x", "leads out of the archive"},
		"backslashes that climb":      {`files\..\..\outside.txt`, "x", "leads out of the archive"},
		"an escape in a name":         {"files/\x1b[2J.csv", "x", "is not plain text"},
		"names that differ by case":   {"transforms/read.yaml", reading("files/a.csv"), "twice"},
		"a Delta log":                 {"files/t/_delta_log/0.json", "{}", "can name files anywhere"},
		"a manifest that is no YAML":  {"kit.yaml", "label: [", "kit.yaml:1"},
		"an empty manifest":           {"kit.yaml", "", "kit.yaml"},
		"aliases that multiply":       {"kit.yaml", aliases, "kit.yaml"},
		"a misspelt key":              {"kit.yaml", soundManifest + "require: [a]\n", `did you mean "requires"`},
		"a name that is a path":       {"kit.yaml", soundManifest + "name: ../outside\n", "../outside"},
		"an object that is a path":    {"kit.yaml", strings.Replace(soundManifest, "Sale", "a/b", 1), "a/b"},
		"no version":                  {"kit.yaml", strings.Replace(soundManifest, "1.0.0", "latest", 1), "is no version"},
		"a sample from outside":       {"kit.yaml", strings.Replace(soundManifest, "data/", "data/../../", 1), "not a file in the kit's data folder"},
		"a sample with a bad row":     {"data/sales.csv", "Id\n1\nseven\n", "seven"},
		"a sample with a key twice":   {"data/sales.csv", "Id\n1\n1\n", "key"},
		"a definition in a subfolder": {"transforms/old/Read.yaml", "", "would not be read"},
		"a source above":              {"transforms/Read.yaml", reading("files/../../outside.csv"), "reads only under"},
		"an absolute source":          {"transforms/Read.yaml", reading("/outside.csv"), "reads only under"},
		"a source by a variable":      {"transforms/Read.yaml", "variables: {Path: {type: text, default: ../outside.csv}}\n" + reading("$Path"), "reads only under"},
		"a source by a formula":       {"transforms/Read.yaml", "variables: {Path: {type: text, default_formula: \"concat('..', '/x.csv')\"}}\n" + reading("$Path"), "reads only under"},
		"a transform with a fault":    {"transforms/Read.yaml", "nodes: [{name: In, source: {object: Sale, fields: [Amount]}}]\n", "Amount"},
		"cases of no transform":       {"tests/Gone.yaml", "transform: Gone\ncases: {one: {fails: x}}\n", `no transform "Gone"`},
	} {
		t.Run(name, func(t *testing.T) {
			refused(t, newEngine(t), zipOf(t, shop(map[string]string{c.path: c.text}), nil), c.cause)
		})
	}
	if err := install(t, newEngine(t), zipOf(t, shop(nil), nil)); err != nil {
		t.Errorf("the kit that they start from is refused too: %v", err)
	}
}

func TestAnArchiveIsHeldToItsLimit(t *testing.T) {
	// A member of a megabyte of zeros, under a header that gives another size.
	source, err := zip.OpenReader(zipOf(t, map[string]string{"files/zeros": string(make([]byte, 1<<20))}, nil))
	must(t, err)
	defer source.Close() //nolint:errcheck // it was only read
	for size, cause := range map[uint64]string{maxBytes + 1: "larger than the limit", 1 << 63: "larger than the limit", 10: "files/zeros"} {
		refused(t, newEngine(t), zipOf(t, shop(nil), func(archive *zip.Writer) {
			member := *source.File[0]
			member.UncompressedSize64 = size
			must(t, archive.Copy(&member))
		}), cause)
	}
}

func TestADamagedArchiveIsRefused(t *testing.T) {
	path := zipOf(t, shop(nil), nil)
	must(t, os.Truncate(path, 100))
	refused(t, newEngine(t), path, "not a zip file, or is damaged")
	refused(t, newEngine(t), zipOf(t, map[string]string{"README.md": ""}, nil), "it has no kit.yaml")
}

func TestNoLinkIsFollowed(t *testing.T) {
	refused(t, newEngine(t), zipOf(t, shop(nil), func(archive *zip.Writer) {
		header := &zip.FileHeader{Name: "files/link"}
		header.SetMode(fs.ModeSymlink | 0o777)
		_, err := archive.CreateHeader(header)
		must(t, err)
	}), "is a link")

	e := newEngine(t)
	must(t, os.Symlink(filepath.Dir(e.Workspace.Root), e.Workspace.Path("files")))
	refused(t, e, zipOf(t, shop(map[string]string{"files/a.csv": "Id\n"}), nil), "a kit cannot write files/a.csv")
	refused(t, e, zipOf(t, shop(map[string]string{"transforms/Read.yaml": reading("files/*.csv")}), nil), "leads out of the workspace")
}

func TestAKitAsPeopleZipItInstalls(t *testing.T) {
	files := map[string]string{"__MACOSX/shop-main/._kit.yaml": "\x00", "shop-main/transforms/.DS_Store": "\x00", "shop-main/README.md": ""}
	for name, text := range shop(nil) {
		files["shop-main/"+name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	e := newEngine(t)
	must(t, install(t, e, zipOf(t, files, nil)))
	snapshot, err := e.Snapshot()
	must(t, err)
	if o, err := snapshot.Object("Sale"); err != nil || o.Files.Rows() != 1 {
		t.Errorf("Sale is %v, %v", o, err)
	}
}

func TestAKilledInstallIsTakenBack(t *testing.T) {
	e := newEngine(t)
	must(t, os.WriteFile(e.Workspace.Path("transforms/Read.yaml"), []byte("mine"), 0o666))
	before := contents(t, e)
	kit, err := Open(t.Context(), zipOf(t, shop(map[string]string{"files/a.csv": "Id\n"}), nil))
	must(t, err)
	p, err := kit.Plan(t.Context(), e, Request{Replace: true})
	must(t, err)
	// It dies with its files written, before the lake's commit.
	j, err := openJournal(e.Workspace)
	must(t, err)
	must(t, j.begin(&catalog.Run{ID: "1"}, p.writes))
	must(t, j.close())
	if cmp.Equal(before, contents(t, e)) {
		t.Fatal("nothing was written")
	}
	must(t, Recover(e))
	if diff := cmp.Diff(before, contents(t, e)); diff != "" {
		t.Error(diff)
	}
}

func TestAnEditAfterThePlanIsNotOverwritten(t *testing.T) {
	e := newEngine(t)
	kit, err := Open(t.Context(), zipOf(t, shop(nil), nil))
	must(t, err)
	p, err := kit.Plan(t.Context(), e, Request{})
	must(t, err)
	must(t, os.WriteFile(e.Workspace.Path("transforms/Read.yaml"), []byte("mine"), 0o666))
	before := contents(t, e)
	if _, err := p.Apply(t.Context(), e, nil); err == nil || !strings.Contains(err.Error(), "changed since the plan") || !cmp.Equal(before, contents(t, e)) {
		t.Errorf("the error is %v", err)
	}
}

func TestAPasswordIsNeitherShownNorRecorded(t *testing.T) {
	r, _ := parseRemote("https://user:secret@example.com/kits.git#v1:shop")
	if got := r.String(); got != "https://example.com/kits.git#v1:shop" {
		t.Error(got)
	}
}
