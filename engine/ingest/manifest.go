package ingest

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tarn/lake"
)

// Limits on one manifest.
const (
	maxManifestBytes = 4 << 20
	maxFiles         = 10_000
)

// Errors in reading a manifest that callers treat apart.
var (
	ErrNotManifest = errors.New("it is not a manifest, which is XML that starts with <manifest>")
	errCutShort    = errors.New("the manifest stops short of its end")
)

// Manifest lists the files of one delivery. A count or a size is nil if it is not given.
type Manifest struct {
	ProcessType string
	Total       *int64
	Files       []File
	// Warnings name the elements that were passed over, but look like slips.
	Warnings []string
}

// File is one entry of a manifest.
type File struct {
	// Name is a clean path below the delivery's root.
	Name          string
	Size, Records *int64
}

// IsManifestName reports whether a file's name is that of a manifest.
func IsManifestName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xml") }

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// readManifest reads Pega's XML manifest. Names of elements match in any case,
// so that a count is never passed over for its spelling.
func readManifest(from io.Reader) (*Manifest, error) {
	source, err := io.ReadAll(io.LimitReader(from, maxManifestBytes+1))
	if err != nil {
		return nil, err
	}
	root, err := parseXML(source)
	if len(source) > maxManifestBytes && !errors.Is(err, ErrNotManifest) {
		return nil, fmt.Errorf("it is larger than %d MB, the limit for a manifest", maxManifestBytes>>20)
	} else if err != nil {
		return nil, err
	}
	r := manifestReader{Manifest: &Manifest{}}
	r.noteSlips(root, "processType", "totalRecordCount", "files")
	r.ProcessType, r.Total = r.text(root, "processType"), r.number(root, "totalRecordCount")
	var entries []element
	for _, list := range root.named("files") {
		r.noteSlips(list, "file")
		entries = append(entries, list.named("file")...)
	}
	if len(entries) > maxFiles {
		return nil, fmt.Errorf("it lists more than the limit of %d files", maxFiles)
	} else if len(entries) == 0 && (r.Total == nil || *r.Total > 0) {
		r.fail("it lists no files; each goes in <files><file><name>")
	}
	seen := map[string]bool{}
	for _, entry := range entries {
		f := r.file(entry)
		if seen[f.Name] {
			r.fail("it lists %s twice", f.Name)
		}
		r.Files, seen[f.Name] = append(r.Files, f), true
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.Manifest, nil
}

func parseXML(source []byte) (root element, err error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), source) // bad bytes pass through, for the decoder to report
	if start := bytes.TrimSpace(text); len(start) > 0 && start[0] != '<' {
		return root, ErrNotManifest
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(name string, from io.Reader) (io.Reader, error) {
		// Either a byte order mark has settled it, or the declaration could not have been read.
		if len(text) != len(source) || strings.HasPrefix(strings.ToLower(name), "utf-16") {
			return from, nil
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(from), nil
	}
	var declares bool
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		_, directive := token.(xml.Directive)
		declares = declares || directive
		switch start, isElement := token.(xml.StartElement); {
		case isElement && root.XMLName.Local == "" && !strings.EqualFold(start.Name.Local, "manifest"):
			return root, ErrNotManifest
		case isElement && declares:
			return root, errors.New("it has a DOCTYPE, which could define entities; a manifest needs none, so remove it")
		case isElement && root.XMLName.Local != "":
			return root, fmt.Errorf("<%s> follows </manifest>; a file holds one manifest", start.Name.Local)
		case isElement:
			err = decoder.DecodeElement(&root, &start)
		}
	}
	switch syntax, _ := errors.AsType[*xml.SyntaxError](err); {
	case errors.Is(err, io.EOF) && root.XMLName.Local != "":
		return root, nil
	case errors.Is(err, io.EOF) || syntax != nil && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return root, errCutShort
	case syntax != nil && strings.Contains(syntax.Msg, "UTF-8"):
		return root, fmt.Errorf(`line %d is not UTF-8 text; name its encoding, as in <?xml version="1.0" encoding="windows-1252"?>`, syntax.Line)
	}
	return root, err
}

func (e element) named(name string) []element {
	return slices.DeleteFunc(slices.Clone(e.Children), func(child element) bool { return !strings.EqualFold(child.XMLName.Local, name) })
}

// manifestReader keeps the first fault.
type manifestReader struct {
	*Manifest
	err error
}

func (r *manifestReader) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

func (r *manifestReader) noteSlips(parent element, known ...string) {
	for _, child := range parent.Children {
		if name := child.XMLName.Local; !lake.HasName(known, name) && lake.Nearest(name, known) != "" {
			if warning := fmt.Sprintf("the manifest's <%s> was passed over; is it <%s>?", name, lake.Nearest(name, known)); !slices.Contains(r.Warnings, warning) {
				r.Warnings = append(r.Warnings, warning)
			}
		}
	}
}

func (r *manifestReader) text(parent element, name string) string {
	found := parent.named(name)
	if len(found) == 0 {
		return ""
	} else if len(found) > 1 || len(found[0].Children) > 0 {
		r.fail("<%s> takes one <%s>, which holds only text", parent.XMLName.Local, name)
	}
	return strings.TrimSpace(found[0].Text)
}

func (r *manifestReader) number(parent element, name string) *int64 {
	text := r.text(parent, name)
	if text == "" {
		return nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		r.fail("<%s> is %.40q; write a whole number in digits alone", name, text)
	}
	return &n
}

func (r *manifestReader) file(entry element) File {
	r.noteSlips(entry, "name", "size", "recordCount")
	written := r.text(entry, "name")
	name := path.Clean(strings.ReplaceAll(written, `\`, "/")) // as a sender on Windows writes it
	if written == "" {
		r.fail("a <file> has no <name>")
	} else if !filepath.IsLocal(name) || strings.Index(name, ":/") == 1 {
		r.fail("the file %s is outside the delivery's root; give a path from the root, with no leading / or ..", written)
	}
	return File{Name: name, Size: r.number(entry, "size"), Records: r.number(entry, "recordCount")}
}
