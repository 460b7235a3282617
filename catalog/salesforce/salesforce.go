// Package salesforce turns Salesforce's definitions into transforms, and
// transforms back into them. It reads and writes bytes, and no workspace.
package salesforce

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/data360"
	"tarn/catalog/salesforce/dpe"
	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/tree"
)

// Family is a format of definition.
type Family string

// The families.
const (
	DPE     Family = "dpe"
	Data360 Family = "data360"
	Recipe  Family = "recipe"
)

// Families lists them.
var Families = []Family{DPE, Data360, Recipe}

// String names the family for a person.
func (f Family) String() string {
	return map[Family]string{DPE: "Data Processing Engine definition", Data360: "Data 360 batch transform", Recipe: "CRM Analytics recipe"}[f]
}

type (
	// Need is an object that a definition reads or writes.
	Need = draft.Need
	// Assumption is something that a translation took to be so.
	Assumption = draft.Assumption
)

// Imported is one definition, translated.
type Imported struct {
	// Transform has the name that the definition, or else its file, gives.
	Transform   *catalog.Transform
	Family      Family
	Needs       []Need
	Assumptions []Assumption
	VendorOnly  []Marked
	// Files gives, for each variable that names a CSV file, the columns that the file needs.
	Files map[string][]string
}

// Marked is a node that cannot run here, and what it is.
type Marked struct{ Node, What string }

// Import translates the definitions in a file, of which there is nearly always one. The file's path only suggests a name.
// A data kit's template of anything but a batch transform gives an error that is ErrOtherKind.
func Import(path string, data []byte) ([]Imported, error) {
	doc, err := parse(data)
	if err != nil {
		return nil, err
	}
	places, err := doc.places()
	if err != nil {
		return nil, err
	}
	var all []Imported
	for i, p := range places {
		name := cmp.Or(p.name, fileStem(path))
		if i > 0 && slices.ContainsFunc(all, func(other Imported) bool { return strings.EqualFold(other.Transform.Name, name) }) {
			name = fmt.Sprintf("%s_%d", name, i+1)
		}
		imported, err := doc.translate(p, i, cmp.Or(draft.ObjectName(name), "Imported"))
		if err != nil {
			return nil, err
		}
		all = append(all, imported)
	}
	return all, nil
}

var suffixes = regexp.MustCompile(`(?i)(\.(json|xml|wdpr|batchCalcJobDefinition|dataKitObjectTemplate)(-meta)?)+$`)

// IsDefinitionName reports whether a file's name alone says that it holds a definition.
var IsDefinitionName = regexp.MustCompile(`(?i)\.(wdpr|batchCalcJobDefinition|dataKitObjectTemplate)(-meta\.xml)?$`).MatchString

func fileStem(path string) string { return suffixes.ReplaceAllString(filepath.Base(path), "") }

func (p place) draft() (*draft.Draft, error) {
	if p.family == DPE {
		return dpe.Import(p.definition)
	}
	return data360.Import(p.definition, p.header())
}

// The keys of what a transform keeps: the whole file that it came from, and which of its definitions it is, from 1.
const (
	originalKey   = "original"
	definitionKey = "definition"
)

func (doc document) translate(p place, index int, name string) (Imported, error) {
	d, err := p.draft()
	if err != nil {
		return Imported{}, err
	}
	kept := tree.Object()
	if index > 0 {
		kept.Set(definitionKey, tree.Int(index+1))
	}
	source, err := d.YAML(kept.Set(originalKey, doc.Block()))
	if err != nil {
		return Imported{}, err
	}
	imported := Imported{Transform: catalog.ParseTransform(name, source), Family: p.family, Needs: d.Needs(), Assumptions: d.Assumptions}
	imported.Files = map[string][]string{}
	for _, variable := range imported.Transform.VariableNames() {
		if columns := d.Columns(variable); columns != nil {
			imported.Files[variable] = columns
		}
	}
	for _, n := range d.Nodes {
		if n.Kind == "vendor" {
			imported.VendorOnly = append(imported.VendorOnly, Marked{n.Name, n.Settings.Get("what").String()})
		}
	}
	if err := imported.Transform.Problems.Err(); err != nil {
		return Imported{}, fmt.Errorf("it does not make a transform: %w", err)
	}
	return imported, nil
}
