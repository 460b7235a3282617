package salesforce

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/data360"
	"tarn/catalog/salesforce/dpe"
	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// Exported is a transform as a file of Salesforce's.
type Exported struct {
	Family      Family
	Data        []byte
	Assumptions []Assumption
}

// ErrNoFamily refuses to export a transform that was not imported, unless a family is given.
var ErrNoFamily = errors.New("it was not imported from Salesforce")

// Export translates a transform that has passed its check. An empty family is the one that it was
// imported from. The path's ending chooses JSON or XML. stored gives an object's fields, or nil.
func Export(t *catalog.Transform, family Family, path string, stored func(object string) lake.Fields) (Exported, error) {
	d, err := draft.Read(t.Source)
	if err != nil {
		return Exported{}, err
	}
	doc, p, err := origin(d.Kept)
	if err != nil {
		return Exported{}, fmt.Errorf("what it keeps of its definition cannot be read: %w; import the definition again, or remove kept", err)
	}
	imported := &draft.Draft{}
	if family = cmp.Or(family, p.family); family == "" {
		return Exported{}, ErrNoFamily
	} else if family != p.family {
		doc, p = blank(family)
		d.Kept = tree.Object()
	} else if imported, err = p.draft(); err != nil {
		return Exported{}, err
	} else if err := d.Descend(imported); err != nil {
		return Exported{}, err
	}
	if imported.Header == nil || !d.Unedited(imported) {
		p.rewrite(t, d, imported.Header, stored)
	}
	if d.Err() != nil {
		return Exported{}, d.Err()
	}
	data, err := doc.encode(t.Name, family, strings.ToLower(filepath.Ext(path)))
	return Exported{Family: family, Data: data, Assumptions: d.Assumptions}, err
}

// FamilyOf returns the family that a transform was imported from, or "".
func FamilyOf(t *catalog.Transform) Family {
	file, err := tree.ParseYAML(t.Source)
	if err != nil {
		return ""
	}
	_, p, _ := origin(file.Get(catalog.KeptKey)) // Export reports a fault
	return p.family
}

// origin returns the file and the definition that a transform keeps, which are zero if it keeps none.
func origin(kept *tree.Value) (document, place, error) {
	if kept.Get(originalKey) == nil {
		return document{}, place{}, nil
	}
	v, err := tree.ParseJSON([]byte(kept.Get(originalKey).String()))
	if err != nil {
		return document{}, place{}, err
	}
	doc, number := document{v}, kept.Get(definitionKey).Int(1)
	places, err := doc.places()
	if err != nil {
		return doc, place{}, err
	} else if number < 1 || number > len(places) {
		return doc, place{}, fmt.Errorf("there is no definition %d", number)
	}
	return doc, places[number-1], nil
}

// blank returns a file with an empty definition.
func blank(family Family) (document, place) {
	p := place{family: family, definition: tree.Object()}
	if family == DPE {
		return document{tree.Object().Set("Metadata", p.definition)}, p
	}
	p.titled = p.definition
	return document{p.definition}, p
}

// rewrite puts the transform in the place of the definition.
func (p place) rewrite(t *catalog.Transform, d *draft.Draft, header *tree.Value, stored draft.Stored) {
	if d.Header.Take("schedule") != nil {
		d.Assume("the schedule is left out, since the org keeps its own")
	}
	if p.family == DPE {
		*p.definition = *dpe.Export(d, p.definition, header, stored).Fill(tree.Object("label", t.Name))
		return
	}
	bare := p.titled == p.definition && p.definition.Get("label") == nil && p.definition.Get("description") == nil
	title := tree.Object("label", d.Header.TakeText("label"), "description", d.Header.TakeText("description"))
	*p.definition = *data360.Export(d, p.definition, p.family == Recipe, stored)
	if bare && title.Len() > 0 {
		d.Assume("the label and description are left out, since the file has no place for them")
		return
	}
	for _, key := range []string{"label", "description"} {
		if title.Get(key) == nil && p.titled.Get(key).String() != "" {
			title.Set(key, tree.Text(""))
		}
		p.titled.Set(key, title.Get(key))
	}
}

func (doc document) encode(name string, family Family, ending string) ([]byte, error) {
	isXML := lake.HasName([]string{".xml", ".batchCalcJobDefinition", ".dataKitObjectTemplate"}, ending)
	switch template := doc.Get(templateRoot); {
	case !isXML && ending != ".json" && ending != ".wdpr":
		return nil, errors.New("the file's name must end in .json, .wdpr or .xml")
	case family == DPE && isXML:
		return doc.Get("Metadata").XML(dpe.Root)
	case family == DPE:
		return tree.Object("FullName", draft.APIName(name)).Fill(doc.Value).IndentedJSON()
	case !isXML:
		return doc.body().IndentedJSON()
	case template == nil:
		return nil, fmt.Errorf("a %s is XML only if it came from a data kit; export it to a .json file", family)
	default:
		return template.Copy().SetText(payloadKey, doc.body().JSON()).XML(templateRoot)
	}
}
