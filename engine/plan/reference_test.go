package plan_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/plan"
)

var update = flag.Bool("update", false, "rewrite docs/nodes.md and docs/functions.md")

const regenerate = "go test ./engine/plan -run ReferencePages -update"

func TestReferencePagesAreCurrent(t *testing.T) {
	for path, want := range map[string]string{"../../docs/nodes.md": nodeReference(), "../../docs/functions.md": functionReference()} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		page, err := os.ReadFile(path)
		if diff := cmp.Diff(string(page), want); err != nil || diff != "" {
			t.Errorf("%s is stale; run %s (%v):\n%s", path, regenerate, err, diff)
		}
	}
}

// prose keeps Markdown from reading help text as markup.
var prose = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`, `\`, `\\`).Replace

func code(text string) string { return "`" + strings.ReplaceAll(text, "|", `\|`) + "`" }

func nodeReference() string {
	page := "# Nodes\n\nA node has a `name`, perhaps a `label` and a `description`, and one of these kinds. [Transforms](transforms.md) describes the file.\n" +
		"Keys in bold are required. This page is generated from the kinds' declarations: `" + regenerate + "`.\n\n| Kind | What it does |\n|---|---|\n"
	for _, kind := range plan.Kinds {
		first, _, _ := strings.Cut(kind.Help, ". ")
		page += fmt.Sprintf("| [%s](#%[1]s) | %s. |\n", kind.Name, prose(strings.TrimSuffix(first, ".")))
	}
	for _, kind := range plan.Kinds {
		page += fmt.Sprintf("\n## %s\n\n%s\n\n```yaml\n- name: Example\n  %[1]s:\n    %[3]s\n```\n\n| Key | Takes | Meaning |\n|---|---|---|\n",
			kind.Name, prose(kind.Help), strings.ReplaceAll(kind.Example, "\n", "\n    "))
		page += settingRows("", kind.Settings())
	}
	return page
}

func settingRows(path string, settings []catalog.Setting) (rows string) {
	for _, s := range settings {
		key, help := code(path+s.Name), prose(s.Help)
		if s.Required {
			key = "**" + key + "**"
		}
		for i, meaning := range s.Meanings {
			help += "<br>" + code(s.Choices[i]) + ": " + meaning
		}
		rows += fmt.Sprintf("| %s | %s | %s |\n", key, takes(s), help)
		switch s.Shape {
		case catalog.MapShape:
			rows += settingRows(path+s.Name+".NAME.", s.Item.Members)
		case catalog.ListShape:
			rows += settingRows(path+s.Name+"[].", s.Item.Members)
		default:
			rows += settingRows(path+s.Name+".", s.Members)
		}
	}
	return rows
}

func takes(s catalog.Setting) string {
	switch {
	case len(s.Choices) > 0:
		return "`" + strings.Join(s.Choices, "`, `") + "`"
	case s.Shape == catalog.MapShape && s.Item.Shape == catalog.FormulaShape:
		return "mapping to formulas"
	case s.Shape == catalog.GroupShape:
		return "the keys below"
	}
	return string(s.Shape)
}

// familyNotes say what the examples of a family are worked out over.
var familyNotes = map[string]string{
	"Aggregates": "For `aggregate`, `pivot`, `window` and a hierarchy's `rollup`. In the examples, `x` is 1, 2, 2 and 7.\n\n",
	"Windows":    "For the `window` node. In the examples, `x` is 1, 2, 2 and 7, in that order, and a result is shown for each row.\n\n",
}

func functionReference() string {
	all := formula.Functions()
	page := fmt.Sprintf("# Functions\n\nThe %d functions of [formulas](formulas.md). A null argument gives null, unless the entry says otherwise.\n", len(all)) +
		"This page is generated from the function table, whose examples are tests: `" + regenerate + "`.\n\n" +
		"A signature gives each parameter's name and type, then the result's type. `?` or `= default` marks an optional parameter, and `...` one that repeats.\n" +
		"A `fixed` one is written out or is a variable. `number` is any number, `time` is a date, datetime or instant, and `printable` is any value, taken as text.\n" +
		"A result of `same` has the first argument's type, and `item` that of the list's items. The clock in the examples stands at 2026-05-20 08:30 UTC.\n"
	for i, f := range all {
		if i == 0 || f.Family != all[i-1].Family {
			page += "\n## " + f.Family + "\n\n" + familyNotes[f.Family] + "| Function | Meaning | Example |\n|---|---|---|\n"
		}
		help := prose(f.Help)
		if aliases := f.Names()[1:]; len(aliases) > 0 {
			help += " Also `" + strings.Join(aliases, "`, `") + "`."
		}
		page += fmt.Sprintf("| %s | %s | %s → %s |\n", code(f.Signature), help, code(f.Example), code(f.Gives))
	}
	return page
}
