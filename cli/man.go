package cli

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
)

// conventions is the part of the manual that holds for every command.
//
//go:embed conventions.md
var conventions string

func (a *app) manCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Long:    "Prints the manual page, tarn(1), for man to read.",
		Example: "  tarn man > tarn.1 && man ./tarn.1",
		Args:    arguments(0, 0),
	}
	c.RunE = a.do(func(context.Context, []string) error {
		root := c.Root()
		page := fmt.Sprintf("TARN 1 \"\" \"tarn %s\"\n===\n\n# NAME\ntarn - %s\n\n", release, strings.ToLower(root.Short[:1])+root.Short[1:])
		_, err := a.out.Write(md2man.Render([]byte(page + manual(root, flagList))))
		return err
	})
	return c
}

func flagList(rows []flagRow) (text string) {
	for _, row := range rows {
		text += fmt.Sprintf("`%s`\n: %s\n\n", row.usage, plainMarkdown(row.meaning))
	}
	return text
}

// manual returns the manual page and docs/commands.md, in Markdown. They differ in how they lay flags out.
func manual(root *cobra.Command, layOut func([]flagRow) string) string {
	var page strings.Builder
	for _, c := range commandTree(root) {
		if c.HasSubCommands() && c != root {
			continue
		}
		fmt.Fprintf(&page, "## %s\n\n```\n%s\n```\n\n%s\n\n```sh\n%s\n```\n\n", c.CommandPath(), dedent(synopsis(c)), plainMarkdown(about(c)), dedent(c.Example))
		if rows := ownFlagRows(c); len(rows) > 0 {
			page.WriteString(layOut(rows))
		}
		if c == root {
			page.WriteString("## Flags of every command\n\n" + layOut(flagRows(c.PersistentFlags())) + conventions + "\n")
		}
	}
	return strings.TrimSuffix(page.String(), "\n")
}

func dedent(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n  ", "\n") }

// plainMarkdown keeps Markdown from reading help text as markup.
func plainMarkdown(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "~", `\~`).Replace(text)
}
