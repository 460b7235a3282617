package cli

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md and docs/schemas")

const regenerate = "go test ./cli -update"

func newRoot(out io.Writer) *cobra.Command {
	return (&app{format: tableFormat, out: out, messages: io.Discard}).rootCommand()
}

func printed(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRoot(&out)
	root.SetOut(&out)
	root.SetArgs(args)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("tarn %q: %v", args, err)
	}
	return out.String()
}

func commandReference() string {
	root := newRoot(io.Discard)
	page := "# Commands\n\n`tarn COMMAND --help` and `tarn man` say the same as this page, which is generated from the commands: `" + regenerate + "`.\n\n" +
		"| Command | What it does |\n|---|---|\n"
	for _, c := range commandTree(root) {
		if !c.HasSubCommands() {
			page += fmt.Sprintf("| [%s](#%s) | %s |\n", strings.TrimPrefix(c.CommandPath(), "tarn "), strings.ReplaceAll(c.CommandPath(), " ", "-"), c.Short)
		}
	}
	return page + "\n" + manual(root, func(rows []flagRow) string {
		table, cell := "| Flag | Meaning |\n|---|---|\n", strings.NewReplacer("|", `\|`).Replace
		for _, row := range rows {
			table += fmt.Sprintf("| `%s` | %s |\n", cell(row.usage), cell(plainMarkdown(row.meaning)))
		}
		return table + "\n"
	})
}

func TestReferencePagesAreCurrent(t *testing.T) {
	t.Setenv("TARN_ENGINE", "") // it sets a default that the page shows
	for path, want := range map[string]string{
		"../docs/commands.md":                   commandReference(),
		"../docs/schemas/transform.schema.json": printed(t, "schema", "transform"),
		"../docs/schemas/feed.schema.json":      printed(t, "schema", "feed"),
	} {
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

func TestEveryHelpHasExamplesOfItsCommand(t *testing.T) {
	for _, c := range commandTree(newRoot(io.Discard)) {
		help := printed(t, append(strings.Fields(c.CommandPath())[1:], "--help")...)
		_, examples, _ := strings.Cut(help, "Examples:\n")
		if examples, _, _ = strings.Cut(examples, "\n\n"); !strings.Contains(examples, c.CommandPath()) {
			t.Errorf("%s --help has no example of it:\n%s", c.CommandPath(), help)
		}
	}
}

func TestHelpFitsEightyColumnsApartFromExamples(t *testing.T) {
	for _, c := range commandTree(newRoot(io.Discard)) {
		for line := range strings.Lines(helpText(c, 80)) {
			if line = strings.TrimSuffix(line, "\n"); ansi.StringWidth(line) > 80 && !strings.Contains(c.Example, line) {
				t.Errorf("%s --help overflows: %s", c.CommandPath(), line)
			}
		}
	}
}

func TestVersionIsTheNewestInTheChangelog(t *testing.T) {
	changelog, err := os.ReadFile("../CHANGELOG.md")
	_, newest, _ := strings.Cut(string(changelog), "\n## ")
	if got := printed(t, "--version"); err != nil || !strings.HasPrefix(got, "tarn "+strings.Fields(newest)[0]+" (") {
		t.Errorf("--version prints %q, and the changelog starts with %.20q (%v)", got, newest, err)
	}
}
