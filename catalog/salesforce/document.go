package salesforce

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tarn/catalog"
	"tarn/catalog/salesforce/data360"
	"tarn/catalog/salesforce/dpe"
	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/tree"
)

// ErrOtherKind reports a sound file of Salesforce's that holds no batch definition.
var ErrOtherKind = errors.New("tarn imports Data Processing Engine definitions, Data 360 batch transforms and CRM Analytics recipes")

// The root of a data kit's template, and its element that holds JSON.
const (
	templateRoot = "DataKitObjectTemplate"
	payloadKey   = "entityPayload"
)

// document is a file, in one form whether it was JSON or XML. A Data Processing Engine
// definition is under Metadata, and a template, with its payload parsed, under templateRoot.
type document struct{ *tree.Value }

func parse(data []byte) (document, error) {
	if len(data) > catalog.MaxDefinitionBytes {
		return document{}, fmt.Errorf("it is larger than %d MB, which no definition is", catalog.MaxDefinitionBytes>>20)
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad bytes pass through, for the parsers to report
	switch start := bytes.TrimSpace(data); {
	case len(start) == 0:
		return document{}, errors.New("it is empty")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return document{}, errors.New("it is a zip archive; unpack it and import the definitions inside, or give a data kit to `tarn kit install`")
	case start[0] == '<':
		return parseXML(data)
	case start[0] != '{' && start[0] != '[':
		return document{}, fmt.Errorf("it is neither JSON nor XML; %w", ErrOtherKind)
	}
	v, err := tree.ParseJSON(data)
	if err != nil {
		return document{}, err
	}
	if records := cmp.Or(v.Get("result", "records"), v.Get("records")); records.Len() == 1 { // as a Tooling API query gives it
		v = records.Items[0]
	}
	if dpe.Is(v) {
		v = tree.Object().Set("Metadata", v)
	}
	return document{v}, nil
}

func parseXML(data []byte) (document, error) {
	root, v, err := tree.ParseXML(data)
	switch {
	case err != nil:
		return document{}, err
	case root == dpe.Root:
		return document{tree.Object().Set("Metadata", v.Copy())}, nil
	case root != templateRoot:
		return document{}, fmt.Errorf("its root element is %s; %w", root, ErrOtherKind)
	}
	if kind := v.Get("sourceObjectType").String(); kind != "" && kind != "MktDataTransform" {
		return document{}, fmt.Errorf("it is the template of a %s; %w", kind, ErrOtherKind)
	}
	payload, err := tree.ParseJSON([]byte(v.Get(payloadKey).String()))
	if err != nil {
		return document{}, fmt.Errorf("in %s: %w", payloadKey, err)
	}
	return document{tree.Object().Set(templateRoot, v.Sorted().Set(payloadKey, payload))}, nil
}

// place is one definition of a document.
type place struct {
	family     Family
	name       string
	definition *tree.Value
	// titled is the object that has its label and description, or would.
	titled *tree.Value
}

func (p place) header() *tree.Value {
	return tree.Object("label", p.titled.Get("label").String(), "description", p.titled.Get("description").String())
}

// body returns the document less a template's XML.
func (doc document) body() *tree.Value { return cmp.Or(doc.Get(templateRoot, payloadKey), doc.Value) }

func (doc document) places() (places []place, err error) {
	if v := doc.Get("Metadata"); v.Is(tree.ObjectKind) {
		name := cmp.Or(doc.TakeText("FullName"), doc.Get("DeveloperName").String()) // an export writes the transform's
		doc.Set("Metadata", dpe.Normal(v))
		return []place{{family: DPE, name: name, definition: doc.Get("Metadata")}}, nil
	}
	body := doc.body()
	definitions := body.Get("definitions").All()
	if one := cmp.Or(body.Get("recipeDefinition"), body.Get("definition")); len(definitions) == 0 && one.Is(tree.ObjectKind) {
		definitions = one.All()
	} else if len(definitions) == 0 {
		definitions = []*tree.Value{body}
	}
	for _, v := range definitions {
		if kind := draft.Choose(v.Get("type").String(), "SQL", "DCSQL"); kind != "" {
			return nil, fmt.Errorf("it is a transform of the type %s, whose query can go in an sql node; %w", kind, ErrOtherKind)
		} else if !data360.Is(v) {
			return nil, fmt.Errorf("it has no nodes; %w", ErrOtherKind)
		}
		p := place{family: Data360, definition: v, titled: body}
		if data360.IsRecipe(v) {
			p.family = Recipe
		}
		if len(definitions) > 1 || body.Get("label").String() == "" && v.Get("label").String() != "" {
			p.titled = v
		}
		if p.name = cmp.Or(p.titled.Get("name").String(), doc.Get(templateRoot, "sourceObject").String(), v.Get("name").String()); strings.Contains(p.name, "${") {
			p.name = ""
		}
		places = append(places, p)
	}
	return places, nil
}
