package schema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"tarn/engine/plan"
	"tarn/engine/schema"
)

// validate reads both the schema and the file as an editor would, through JSON.
func validate(t *testing.T, s *jsonschema.Schema, source string) error {
	t.Helper()
	var published jsonschema.Schema
	var written, document any
	if err := yaml.Unmarshal([]byte(source), &written); err != nil {
		t.Fatal(err)
	}
	for from, to := range map[any]any{s: &published, &written: &document} {
		text, err := json.Marshal(from)
		if err == nil {
			err = json.Unmarshal(text, to)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	resolved, err := published.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(document)
}

func TestBundledFilesAreValid(t *testing.T) {
	for pattern, s := range map[string]*jsonschema.Schema{
		"../../kits/bundled/*/transforms/*.yaml": schema.Transform(),
		"../../kits/bundled/*/feeds/*.yaml":      schema.Feed(),
		"../edit/testdata/everything.yaml":       schema.Transform(),
	} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err == nil {
				err = validate(t, s, string(source))
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestEveryKindsExampleIsValid(t *testing.T) {
	for _, kind := range plan.Kinds {
		source := "nodes:\n- name: Example\n  " + kind.Name + ":\n    " + strings.ReplaceAll(kind.Example, "\n", "\n    ")
		if err := validate(t, schema.Transform(), source); err != nil {
			t.Errorf("%s: %v", kind.Name, err)
		}
	}
}

func TestOneSlipMakesAFileInvalid(t *testing.T) {
	for _, c := range []struct {
		schema *jsonschema.Schema
		sound  string
		// slips pair a part of the sound file with what is written instead.
		slips [][2]string
	}{
		{schema.Transform(), `
label: Big orders
active: true
variables:
  Least: {type: integer, default: 007}
nodes:
  - name: Orders
    source: {file: orders.csv, fields: Id, read: {date_order: dmy}}
  - name: Parts
    formula:
      from: Orders
      steps:
        - split: {field: Id, on: "-", into: [A, B]}
  - name: Save
    output: {from: Parts, object: Big, mode: upsert, category: Profile, sequence: 1}
`, [][2]string{
			{"label:", "lable:"}, {"active: true", "active: often"}, {"default:", "deflt:"}, {"type: integer, ", ""}, {"nodes:", "node:"},
			{"source:", "sorce:"}, {"fields:", "feilds:"}, {"date_order", "date_ordr"}, {"split:", "splitt:"}, {"into:", "to:"},
			{"upsert", "upsret"}, {"sequence: 1", "sequence: last"}, {"from: Parts, ", ""}, {"name: Save", "label: Save"},
			{"name: Save", "name: Save\n    filter: {from: Parts, where: A}"},
		}},
		{schema.Feed(), "object: Customers\nkey: Id\nthen: [Count]\nread: {separator: tab}\non_mismatch: warn\n", [][2]string{
			{"object:", "label:"}, {"key:", "keys:"}, {"separator", "delimiter"}, {"warn", "ignore"}, {"[Count]", "{Count: now}"},
		}},
	} {
		if err := validate(t, c.schema, c.sound); err != nil {
			t.Fatal(err)
		}
		for _, slip := range c.slips {
			if validate(t, c.schema, strings.Replace(c.sound, slip[0], slip[1], 1)) == nil {
				t.Errorf("%q for %q is accepted", slip[1], slip[0])
			}
		}
	}
}
