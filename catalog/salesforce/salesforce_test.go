package salesforce_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"tarn/catalog/salesforce"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

const (
	load   = `"A": {"action": "load", "sources": [], "parameters": {"dataset": {"name": "Bike__dll"}, "fields": ["Id__c"]}}`
	stl    = `{"type": "STL", "nodes": {` + load + `}}`
	source = `{"name": "A", "sourceName": "Bike", "fields": [{"name": "Id"}]}`
)

func dpeXML(inside string) string {
	return `<BatchCalcJobDefinition xmlns="http://soap.sforce.com/2006/04/metadata">` + inside +
		`<datasources><name>A</name><sourceName>Bike</sourceName><fields><name>Id</name></fields></datasources></BatchCalcJobDefinition>`
}

func TestEachWrapperIsRecognised(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + dpeXML("<label>Vélo</label>"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{"FullName": "Own", "Metadata": {"datasources": [` + source + `]}}`:                                                                                                                    "dpe Own",
		`{"attributes": {}, "DeveloperName": "Dev", "Metadata": {"joins": null, "datasources": [` + source + `]}}`:                                                                              "dpe Dev",
		`{"result": {"records": [{"FullName": "Queried", "Metadata": {"datasources": [` + source + `]}}]}}`:                                                                                     "dpe Queried",
		"\ufeff" + `{"label": "Bare", "datasources": [` + source + "]}\r\n":                                                                                                                     "dpe File Bare",
		`{"FullName": "../../Out", "Metadata": {"datasources": [` + source + `]}}`:                                                                                                              "dpe ______Out",
		`<?xml version="1.0" encoding="ISO-8859-1"?>` + dpeXML("<label>V\xe9lo &amp; co</label>"):                                                                                               "dpe File Vélo & co",
		`{"name": "Api", "label": "One", "definition": ` + stl + `}`:                                                                                                                            "data360 Api One",
		`{"name": "Api", "definition": null, "definitions": [` + stl + `, ` + stl + `]}`:                                                                                                        "data360 File; data360 File_2",
		`{"recipeDefinition": ` + strings.Replace(stl, `"name"`, `"type": "analyticsDataset", "name"`, 1) + `}`:                                                                                 "recipe File",
		`<DataKitObjectTemplate><sourceObject>Kit</sourceObject><entityPayload>` + strings.ReplaceAll(`{"definitions": [`+stl+`]}`, `"`, "&quot;") + `</entityPayload></DataKitObjectTemplate>`: "data360 Kit",
		utf16: "dpe File Vélo",
		stl:   "data360 File",
	} {
		all, err := salesforce.Import("some/File.batchCalcJobDefinition-meta.xml", []byte(text))
		var got []string
		for _, imported := range all {
			got = append(got, strings.TrimSpace(string(imported.Family)+" "+imported.Transform.Name+" "+imported.Transform.Label))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\ngave %q (%v), not %q", text, got, err, want)
		}
	}
}

func TestMalformedFilesAreRefusedByTheirCause(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("hidden"), 0o666); err != nil {
		t.Fatal(err)
	}
	nodes := func(more string) string { return `{"nodes": {` + load + `, ` + more + `}}` }
	dpe := func(more string) string { return `{"datasources": [` + source + `], ` + more + `}` }
	doubling := load
	for i, from := 0, "A"; i < 40; i, from = i+1, fmt.Sprint("J", i) {
		doubling += fmt.Sprintf(`, "J%d": {"action": "join", "sources": [%q, %[2]q], "parameters": {"joinType": "CROSS", "rightQualifier": "R%[1]d"}}`, i, from)
	}
	for _, c := range [][2]string{
		{" \n", "it is empty"},
		{"Id,Name\n1,Ana", "neither JSON nor XML"},
		{"PK\x03\x04...", "zip archive"},
		{`[1]`, "it has no nodes"},
		{`{"nodes": {}}`, "has no nodes"},
		{stl[:40], "cut short"},
		{stl + stl, "more after the end"},
		{nodes(load), `duplicate object member name`},
		{`{"label": "` + "\xff" + `"}`, "invalid UTF-8"},
		{strings.Repeat("[", 100_000), "nests more than 100 deep"},
		{strings.Repeat("<a>", 100_000), "nests more than 100 deep"},
		{`{"a": "` + strings.Repeat("x", 9<<20) + `"}`, "larger than 8 MB"},
		{`{"nodes": {` + doubling + `}}`, "more than 16384 fields"},
		{dpeXML("")[:90], "cut short"},
		{`<Flow/>`, "its root element is Flow"},
		{`<!DOCTYPE a [<!ENTITY e SYSTEM "file://` + secret + `">]>` + dpeXML("<label>&e;</label>"), "DOCTYPE or an entity declaration"},
		{`<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;"><!ENTITY c "&b;&b;&b;">]>` + dpeXML("<label>&c;</label>"), "DOCTYPE or an entity declaration"},
		{dpeXML(`<!ENTITY e "x">`), "DOCTYPE or an entity declaration"},
		{dpeXML("<label>&e;</label>"), "invalid character entity &e;"},
		{`<DataKitObjectTemplate><entityPayload>{</entityPayload></DataKitObjectTemplate>`, "in entityPayload"},
		{`{"definition": {"type": "SQL", "expression": "select 1"}}`, "of the type SQL"},
		{nodes(`"B": {"action": "filter", "sources": ["C"]}`), `node B: it reads "C", which is not a node`},
		{nodes(`"B": {"action": "filter", "sources": ["C"]}, "C": {"action": "filter", "sources": ["B"]}`), "makes a cycle"},
		{nodes(`"B": {"action": "join", "sources": ["A"]}`), "reads 2 of the others, but its sources name 1"},
		{nodes(`"B": {"action": "join", "sources": ["A", "A"], "parameters": {"joinType": "SIDEWAYS"}}`), `unknown type of join "SIDEWAYS"`},
		{nodes(`"B": {"sources": ["A"]}`), `"action" is missing`},
		{dpe(`"filters": [{"name": "a", "sourceName": "A"}]`), "two nodes are called a"},
		{dpe(`"filters": [{"name": "B", "sourceName": "B"}]`), "makes a cycle"},
		{dpe(`"filters": [{"name": "B", "sourceName": "A", "criteria": [{"sourceFieldName": "Id", "operator": "Near"}]}]`), `unknown operator "Near"`},
		{dpe(`"filters": [{"name": "B", "sourceName": "A", "filterCondition": "1 AND 2", "criteria": [{"sourceFieldName": "Id", "operator": "IsNull"}]}]`), "2 is not one of the criteria"},
	} {
		if _, err := salesforce.Import("x", []byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.150s\ngave %v, not %q", c[0], err, c[1])
		}
	}
	stub := `<DataKitObjectTemplate><sourceObjectType>DataSpaceMember</sourceObjectType></DataKitObjectTemplate>`
	if _, err := salesforce.Import("x", []byte(stub)); !errors.Is(err, salesforce.ErrOtherKind) {
		t.Errorf("a template that holds no transform gave %v", err)
	}
}

// Each kind of value of each definition is made null, or of another shape. That must be refused, or else import and go back unchanged.
func TestDamagedDefinitionsAreRefusedOrGoBack(t *testing.T) {
	paths, _ := filepath.Glob("../../engine/migrate/testdata/own/*.txtar")
	var refused, imported int
	seen := map[string]bool{}
	for _, path := range paths {
		c, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		root, _ := tree.ParseJSON(c.Files[0].Data) // those in XML are passed over
		var damage func(v *tree.Value, place string)
		damage = func(v *tree.Value, place string) {
			for i := range v.Len() {
				was, at := v.Items[i], place
				if v.Is(tree.ObjectKind) {
					at += "." + cmp.Or(was.Get("action").String(), v.Keys[i])
				}
				if damage(was, at); seen[at] || strings.HasSuffix(at, ".label") {
					continue
				}
				seen[at] = true
				v.Items[i] = []*tree.Value{tree.Null(), tree.List(tree.Object())}[len(seen)%2]
				if all, err := salesforce.Import("x", []byte(root.JSON())); err != nil {
					refused++
				} else if imported++; imported%4 == 0 {
					goesBack(t, all[0], at)
				}
				v.Items[i] = was
			}
		}
		damage(root, "")
	}
	if refused < 50 || imported < 50 {
		t.Errorf("only %d were refused and %d imported", refused, imported)
	}
}

func goesBack(t *testing.T, imported salesforce.Imported, at string) {
	exported, err := salesforce.Export(imported.Transform, "", "x.json", func(string) lake.Fields { return nil })
	if err != nil {
		t.Errorf("damaged at %s: %v", at, err)
		return
	}
	if again, err := salesforce.Import("x", exported.Data); err != nil || string(again[0].Transform.Source) != string(imported.Transform.Source) {
		t.Errorf("damaged at %s, it came back changed (%v)", at, err)
	}
}
