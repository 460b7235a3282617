package kits

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"tarn/catalog"
	"tarn/lake"
)

// receiptsDir is beside the transforms, not under .tarn, so that it is shared and versioned with them.
const receiptsDir = "kits"

// Receipt records an install, for an upgrade to tell the user's changes from the kit's.
type Receipt struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	// Space is the data space that was asked for.
	Space    string `json:"space,omitempty"`
	Manifest string `json:"manifest"`
	// Paths are all that this version has, installed or not.
	Paths []string `json:"paths"`
	// Own are the user's objects that stand for the kit's, by the kit's names.
	Own map[string]binding `json:"own"`
	// Made are the files that the install wrote, by their paths in the workspace.
	Made map[string]made `json:"made"`

	source []byte
}

// binding says which object stands for one of a kit's.
type binding struct {
	Object string `json:"object"`
	// Fields are the kit's fields that have another name there, or with "" none.
	Fields map[string]string `json:"fields,omitempty"`
}

// made is a file as it was installed.
type made struct {
	// From is its path in the kit.
	From   string `json:"from"`
	SHA256 string `json:"sha256"`
	// Text is left out for a file that cannot be merged.
	Text    string             `json:"text,omitempty"`
	Objects map[string]binding `json:"objects,omitempty"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func mergeable(data []byte) bool {
	const largest = 1 << 20
	return len(data) <= largest && utf8.Valid(data) && !slices.Contains(data, 0)
}

func receiptPath(name string) string { return receiptsDir + "/" + name + ".json" }

// Receipts returns the record of each kit that a workspace, which may be nil, has had installed.
func Receipts(w *catalog.Workspace) (all []*Receipt, err error) {
	if w == nil {
		return nil, nil
	}
	entries, err := os.ReadDir(w.Path(receiptsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || litter(name) {
			continue
		}
		r := newReceipt(name)
		if r.source, err = os.ReadFile(w.Path(receiptPath(name))); err == nil {
			err = json.Unmarshal(r.source, r)
		}
		if err = cmp.Or(err, r.check(name)); err != nil {
			return nil, fmt.Errorf("%s is damaged; restore or remove it: %w", receiptPath(name), err)
		}
		all = append(all, r)
	}
	return all, err
}

func newReceipt(name string) *Receipt {
	return &Receipt{Name: name, Own: map[string]binding{}, Made: map[string]made{}}
}

func (r *Receipt) check(name string) error {
	if r.Name != name || r.Own == nil || r.Made == nil {
		return errors.New("it is not the record of this kit")
	}
	for path := range r.Made {
		if folder, _, _ := strings.Cut(path, "/"); !fs.ValidPath(path) || kinds[folder] == "" {
			return fmt.Errorf("a kit does not write %s", path)
		}
	}
	return nil
}

// FindReceipt returns the record of a kit, or nil.
func FindReceipt(w *catalog.Workspace, name string) (*Receipt, error) {
	all, err := Receipts(w)
	if i := slices.IndexFunc(all, func(r *Receipt) bool { return lake.SameName(r.Name, name) }); i >= 0 {
		return all[i], nil
	}
	return nil, err
}

// Outline returns the installed version of the kit, with its objects and none of its definitions.
func (r *Receipt) Outline() (*Kit, error) {
	k, err := readManifest(r.Name, []byte(r.Manifest))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged; restore or remove it: %w", receiptPath(r.Name), err)
	}
	k.Source = r.Source
	return k, nil
}

// Copies returns the workspace's names for one of the kit's transforms. The user may have deleted some.
func (r *Receipt) Copies(transform string) (names []string) {
	for path, m := range r.Made {
		if m.From == definitionPath(transformsDir, transform) {
			names = append(names, definitionName(path))
		}
	}
	slices.Sort(names)
	return names
}

// StandIn returns the name of the user's own object that stands for one of the kit's, or "".
func (r *Receipt) StandIn(object string) string { return r.Own[object].Object }

// OpenIn is Open, except that the name of a kit that a workspace has installed stands for where it came from.
func OpenIn(ctx context.Context, w *catalog.Workspace, source string) (*Kit, error) {
	r, err := FindReceipt(w, source)
	if err != nil {
		return nil, err
	} else if r != nil {
		source = r.Source
	}
	return Open(ctx, source)
}
