package migrate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/engine/edit"
	"tarn/engine/migrate"
)

const tally = `{"FullName": "Tally", "urls": null, "Metadata": {"label": "Tally", "activities": [{"odd": [1, "1"]}],
 "parameters": [{"name": "Least", "label": "Least", "dataType": "Numeric", "defaultValue": "1", "hint": "of a variable"}],
 "datasources": [{"name": "Gifts", "label": "Gifts", "sourceName": "Gift", "type": "StandardObject", "displaySequence": 4, "fields": [
  {"name": "Donor", "alias": "Donor", "dataType": "Text", "hint": "of a field"}, {"name": "Amount", "alias": "Amount", "dataType": "Numeric"}, {"name": "Paid", "alias": "Paid", "dataType": "Text"}]}],
 "transforms": [{"name": "Flagged", "label": "Flagged", "sourceName": "Gifts", "transformationType": "Expression", "expressionFields": [
  {"alias": "Counts", "dataType": "Text", "length": 5, "expression": "IF( {Paid}==true, \"y\",\"n\" )"}]}],
 "filters": [{"name": "Big", "label": "Big", "sourceName": "Flagged", "hint": "of a filter", "filterCondition": "1 AND 2", "criteria": [
  {"sequence": 1, "sourceFieldName": "Amount", "operator": "GreaterThan", "inputVariable": "Least", "hint": "of a criterion"},
  {"sequence": 2, "sourceFieldName": "Counts", "operator": "Equals", "value": "y"}]}],
 "writebacks": [{"name": "Save", "label": "Save", "sourceName": "Big", "targetObjectName": "Tally", "operationType": "Insert", "writebackUser": "005X", "fields": [
  {"sourceFieldName": "Donor", "targetFieldName": "Donor"}, {"sourceFieldName": "Amount", "targetFieldName": "Amount"}]}]}}`

const tallyRecipe = `{"version": "59.0", "runMode": "full", "nodes": {
 "LOAD0": {"action": "load", "sources": [], "parameters": {"fields": ["Donor", "Amount", "Paid"], "dataset": {"type": "connectedDataset", "connectionName": "SFDC_LOCAL", "sourceObjectName": "Gift"}}},
 "F0": {"action": "formula", "sources": ["LOAD0"], "parameters": {"expressionType": "SQL", "fields": [{"type": "TEXT", "name": "Counts", "formulaExpression": "CASE  WHEN Paid='true' THEN 'y' END"}]}},
 "F1": {"action": "formula", "sources": ["F0"], "hint": "of a step", "parameters": {"expressionType": "SQL", "fields": [{"type": "NUMBER", "scale": 2, "precision": 9, "name": "Twice", "label": "Two times", "formulaExpression": "Amount*2"}]}},
 "FILTER0": {"action": "filter", "sources": ["F1"], "hint": "of a filter", "parameters": {"filterExpressions": [{"type": "NUMBER", "field": "Amount", "operator": "GREATER_THAN", "operands": ["1"]}]}},
 "OUT0": {"action": "save", "sources": ["FILTER0"], "parameters": {"fields": [], "dataset": {"type": "analyticsDataset", "name": "Tally", "rowLevelSecurityFilter": "'Donor' == 1"}}}},
 "ui": {"hiddenColumns": [{"name": "Paid"}], "nodes": {
  "LOAD0": {"label": "Gifts", "type": "LOAD_DATASET", "top": 112, "left": 112},
  "T0": {"label": "Flagged", "type": "TRANSFORM", "top": 112.5, "left": 252, "graph": {"F0": null, "F1": {"label": "Double"}}, "connectors": [{"source": "F0", "target": "F1"}]},
  "FILTER0": {"label": "Big", "type": "FILTER", "top": 112, "left": 392}, "OUT0": {"label": "Save", "type": "OUTPUT", "top": 112, "left": 532}},
  "connectors": [{"source": "LOAD0", "target": "T0"}, {"source": "T0", "target": "FILTER0"}, {"source": "FILTER0", "target": "OUT0"}]}}`

func tallyDesk(t *testing.T, definition string) *desk {
	d := newDesk(t)
	d.take(d.write("tally.json", []byte(definition)))
	d.load("Gift", "Donor,Amount,Paid\nana,5,true\nbo,50,true\ncy,70,false\n,90,true\n")
	return d
}

func TestEditsAreExportedAndTheRestIsKept(t *testing.T) {
	const addedNode = "  - name: Named\n    filter:\n      from: Big\n      where: Donor is not null\n  - name: Save\n"
	for _, c := range []struct {
		name, definition string
		edits            []string
		// same is true if importing the export must give the edited nodes, to the letter.
		same         bool
		fields, rows string
		// holds are in the export, whatever its white space.
		holds []string
	}{
		{"a criterion and a default", tally, []string{"Amount > $Least", "Amount >= $Least", `default: "1"`, `default: "50"`}, true, "Donor", "bo ∅", []string{
			`"operator":"GreaterThanOrEquals"`, `"defaultValue":"50"`, `"ofacriterion"`, `"ofafilter"`, `"ofafield"`, `"ofavariable"`, `"odd":[1,"1"]`, `"urls":null`, `IF({Paid}==true,`,
		}},
		{"a new node, and new names", tally, []string{"from: Big", "from: Named", "  - name: Save\n", addedNode, "Big", "Large", "name: Gifts", "name: All", "from: Gifts", "from: All"}, true, "Donor", "ana bo", []string{
			`"ofacriterion"`, `"displaySequence":4`, `"writebackUser":"005X"`, `"sourceName":"Large"`,
		}},
		{"a test that drops nulls", tally, []string{"Amount > $Least", "Donor != 'ana'"}, false, "Donor", "bo", []string{`"NotEquals"`, `"IsNotNull"`}},
		{"a test of two fields", tally, []string{"Amount > $Least", "Amount > 20 * length(Donor)"}, false, "Donor", "bo", []string{`LENGTH({Donor})`}},
		{"a field replaced", tally, []string{"        - set:\n", "        - set:\n            Amount: coalesce(Amount, 0) + 1\n"}, false, "Amount", "6 51 91", []string{`IF(ISNULL({Amount}),0,{Amount})+1`}},
		{"one step of a box", tallyRecipe, []string{"Amount * 2", "Amount * 3"}, true, "Twice", "15 150 210 270", []string{
			`Amount*3`, `CASEWHENPaid='true'`, `"ofastep"`, `"label":"Twotimes"`, `"precision":9`, `"graph":{"F0":null,"F1":{"label":"Double"}}`, `"top":112.5`, `"hiddenColumns":[{"name":"Paid"}]`,
		}},
		{"a new step, node and name", tallyRecipe, []string{"from: Big", "from: Named", "  - name: Save\n", addedNode, "  - name: Big\n", "        - drop: [Paid]\n  - name: Big\n", "Big", "Large"}, true, "Donor,!Paid", "ana bo cy", []string{
			`"ofafilter"`, `"FILTER0":{"label":"Large"`, `{"source":"FILTER0","target":"FILTER1"}`, `{"source":"F1","target":"EDIT_ATTRIBUTES0"}`, `"rowLevelSecurityFilter"`, `"runMode":"full"`,
		}},
		{"a recipe's test of two fields", tallyRecipe, []string{"Amount > 1", "Twice > Amount + 60"}, false, "Donor,!Big_Keep", "cy ∅", []string{`"ofafilter"`}},
		{"a recipe's field replaced", tallyRecipe, []string{"Twice: round(Amount * 2, 2)", "Amount: round(Amount / 3, 1)"}, true, "Amount", "1.7 16.7 23.3 30", []string{`"Amount_replace"`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := tallyDesk(t, c.definition).edit(c.edits...)
			fields, rows, edited := strings.Split(c.fields, ","), strings.Fields(c.rows), d.nodes()
			d.want("as edited", d.rows("Save", fields...), rows...)
			path := d.exported("edited.json")
			text := strings.Join(strings.Fields(string(d.read(path))), "")
			for _, held := range c.holds {
				if !strings.Contains(text, held) {
					t.Errorf("there is no %s in %s", held, text)
				}
			}
			d.want("as imported again", d.take(path).rows("Save", fields...), rows...)
			if c.same && d.nodes() != edited {
				t.Errorf("this\n%s\ncame back as\n%s", edited, d.nodes())
			}
			d.roundTrip(path)
		})
	}
}

func TestAnExportRefusesByNameWhatItCannotExpress(t *testing.T) {
	before := func(node string) []string {
		return []string{"  - name: Save\n", "  - {name: Odd, " + node + "}\n  - name: Save\n"}
	}
	for _, c := range []struct {
		definition string
		edits      []string
		want       string
	}{
		{tally, before("deduplicate: {from: Big}"), "node Odd: the format cannot express a node of the kind deduplicate"},
		{tally, before("join: {type: anti, left: Big, right: Gifts, keys: [Donor]}"), "anti join"},
		{tally, before("aggregate: {from: Big, by: [Donor], fields: {M: median(Amount)}}"), "median(Amount)"},
		{tally, before("formula: {from: Big, steps: [set: {S: sha1(Donor)}]}"), "the formula of S: it has nothing like sha1"},
		{tally, before("formula: {from: Big, steps: [set: {Two words: Donor}]}"), `the field name "Two words"`},
		{tally, []string{"mode: insert", "mode: upsert\n      missing: delete"}, "node Save: the format cannot express missing: delete"},
		{tally, []string{"from: Flagged", "from: Gone"}, `"Gone"`},
		{tallyRecipe, []string{"nodes:\n", "variables: {N: {type: integer, default: 1}}\nnodes:\n", "Amount > 1", "Amount > $N"}, "the variable N"},
		{tallyRecipe, before("sql: {inputs: [Big], query: from Big}"), "a node of the kind sql"},
		{tallyRecipe, before("join: {type: lookup, left: Big, right: Gifts, keys: [Donor], right_prefix: G., order_by: [Amount]}"), "node Odd: the format cannot express order_by"},
		{tallyRecipe, before("window: {from: Big, preceding: 2, order_by: [Amount], fields: {S: sum(Amount)}}"), "preceding: 2"},
		{tallyRecipe, []string{"mode: overwrite", "mode: append"}, "does not replace its dataset"},
	} {
		t.Run(c.want, func(t *testing.T) {
			d := tallyDesk(t, c.definition).edit(c.edits...)
			path, err := d.export("refused.json")
			d.refused(err, c.want)
			if _, err := os.Stat(path); err == nil {
				t.Error("the file was written all the same")
			}
		})
	}
}

func TestWhatCannotRunIsMarkedAndGoesBack(t *testing.T) {
	const dpe = `{"datasources": [{"name": "In", "sourceName": "Gift", "fields": [{"name": "Donor", "dataType": "Text"}]}], %s,
		"writebacks": [{"name": "Save", "sourceName": "Odd", "targetObjectName": "T", "operationType": "Insert", "fields": [{"sourceFieldName": "New", "targetFieldName": "X"}]}]}`
	const data360 = `{"nodes": {"In": {"action": "load", "sources": [], "parameters": {"dataset": {"name": "Gift"}, "fields": ["Donor"]}}, "Odd": {"sources": ["In"], %s},
		"Save": {"action": "outputD360", "sources": ["Odd"], "parameters": {"name": "T", "fieldsMappings": [{"sourceField": "New", "targetField": "X"}]}}}}`
	for what, definition := range map[string]string{
		"custom node a/b": fmt.Sprintf(dpe, `"customNodes": [{"name": "Odd", "sources": ["In"], "extensionNamespace": "a", "extensionName": "b"}]`),
		"a forecast":      fmt.Sprintf(dpe, `"forecasts": [{"name": "Odd", "sourceName": "In", "aggregationFields": [{"aggregationResultLabel": "New"}], "groupFields": [{"fieldName": "Donor", "groupBy": "Year"}]}]`),
		"calls eval":      fmt.Sprintf(dpe, `"transforms": [{"name": "Odd", "sourceName": "In", "transformationType": "Expression", "expressionFields": [{"alias": "New", "dataType": "Text", "expression": "eval({Donor})"}]}]`),
		"cdpPredict":      fmt.Sprintf(data360, `"action": "cdpPredict", "parameters": {"model": "m"}`),
		"jsonAggregate":   fmt.Sprintf(data360, `"action": "jsonAggregate", "parameters": {}`),
		"LEGACY":          fmt.Sprintf(data360, `"action": "formula", "parameters": {"expressionType": "LEGACY", "fields": [{"name": "New", "formulaExpression": "x"}]}`),
		"calls soundex":   fmt.Sprintf(data360, `"action": "computeRelative", "parameters": {"fields": [{"name": "New", "formulaExpression": "soundex(Donor)"}]}`),
		"SOUNDS_LIKE":     fmt.Sprintf(data360, `"action": "filter", "parameters": {"filterExpressions": [{"field": "Donor", "operator": "SOUNDS_LIKE", "operands": ["a"]}]}`),
		"algorithm FUZZY": fmt.Sprintf(data360, `"action": "bucket", "parameters": {"fields": [{"name": "New", "bucketsSetup": {"algorithm": "FUZZY", "sourceField": {"name": "Donor"}}}]}`),
	} {
		t.Run(what, func(t *testing.T) {
			d := tallyDesk(t, definition)
			if len(d.VendorOnly) != 1 || d.VendorOnly[0].Node != "Odd" || !strings.Contains(d.VendorOnly[0].What, what) {
				t.Fatalf("marked: %v", d.VendorOnly)
			}
			d.want("the node before it", d.rows("In", "Donor"), "ana", "bo", "cy", "∅")
			d.refused(d.tryRun(), "node Odd", what)
			d.roundTrip(d.Workspace.Path("tally.json"))
		})
	}
}

func TestTheEditorKeepsTheDefinition(t *testing.T) {
	d := tallyDesk(t, tallyRecipe)
	draft := edit.Open(d.Workspace, d.Transform)
	d.must(draft.Edit("rename", func(doc *edit.Document) error { return doc.RenameNode("Save", "Store") }))
	d.must(draft.Edit("delete", func(doc *edit.Document) error { return doc.DeleteNode("Big") }))
	d.Transform = draft.Transform()
	path := filepath.Join(t.TempDir(), "edited.json")
	exported, err := migrate.Export(t.Context(), d.Engine, d.Transform, "", path)
	d.must(err)
	if text := string(exported.Data); !strings.Contains(text, "rowLevelSecurityFilter") || strings.Contains(text, "FILTER0") {
		t.Errorf("the export is %s", text)
	}
	if got := fmt.Sprint(exported.Assumptions); !strings.Contains(got, "are left out, with all that the definition said of them (Big)") {
		t.Errorf("the notes are %s", got)
	}
	d.want("the rows", d.take(path).rows("Store", "Amount"), "5", "50", "70", "90")
}
