package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"tarn/lake"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Describe a command",
		Example: "  tarn help import\n  tarn help kit install",
		RunE: func(c *cobra.Command, args []string) error {
			topic, rest, err := c.Root().Find(args)
			if err != nil {
				return err
			} else if len(rest) > 0 && topic.HasSubCommands() {
				return unknownCommand(topic, rest[0])
			}
			return topic.Help()
		},
	}
}

func (a *app) helpWidth() int {
	const narrowest, widest = 60, 110
	if f, ok := a.out.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil {
			return min(max(width, narrowest), widest)
		}
	}
	return widest
}

// helpText is what --help prints. Unlike cobra's own, it fits the terminal.
func helpText(c *cobra.Command, width int) string {
	sections := []string{wrap(about(c), width) + "\n", "Usage:\n  " + synopsis(c) + "\n", "Examples:\n" + c.Example + "\n"}
	title := ""
	for _, sub := range visibleCommands(c) {
		if next := cmp.Or(sub.GroupID, "Commands"); next != title {
			sections, title = append(sections, next+":\n"), next
		}
		sections[len(sections)-1] += hanging(sub.Name(), sub.Short, 14, width)
	}
	flagSection := func(title string, rows []flagRow) {
		for i, row := range rows {
			if i == 0 {
				sections = append(sections, title+":\n")
			}
			sections[len(sections)-1] += hanging(row.usage, row.meaning, 28, width)
		}
	}
	flagSection("Flags", ownFlagRows(c))
	flagSection("Flags of every command", flagRows(c.Root().PersistentFlags()))
	return strings.Join(sections, "\n")
}

// hanging returns a name, with its meaning wrapped in a column to its right.
func hanging(name, meaning string, indent, width int) string {
	newLine := "\n" + strings.Repeat(" ", indent)
	if name = fmt.Sprintf("  %-*s  ", indent-4, name); len(name) > indent {
		name = strings.TrimRight(name, " ") + newLine
	}
	return name + strings.ReplaceAll(wrap(meaning, width-indent), "\n", newLine) + "\n"
}

// wrap breaks lines only at spaces, so that a flag is never cut at its hyphens.
func wrap(text string, width int) string {
	const unbreakable = "\u2011"
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(text, "-", unbreakable), width, ""), unbreakable, "-")
}

// flagRow is a flag as it is typed, and what it means.
type flagRow struct{ usage, meaning string }

func ownFlagRows(c *cobra.Command) []flagRow {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.SortFlags, c.Flags().SortFlags = false, false // they are declared with the commonest first
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if c.Root().PersistentFlags().Lookup(f.Name) != f {
			own.AddFlag(f)
		}
	})
	return flagRows(own)
}

func flagRows(flags *pflag.FlagSet) (rows []flagRow) {
	flags.VisitAll(func(f *pflag.Flag) {
		placeholder, meaning := pflag.UnquoteUsage(f)
		placeholder = cmp.Or(map[string]string{"int": "N", "value": "VALUE", "duration": "TIME"}[placeholder], placeholder)
		row := flagRow{strings.TrimSpace("--" + f.Name + " " + placeholder), meaning}
		if f.Shorthand != "" {
			row.usage = "-" + f.Shorthand + ", " + row.usage
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			row.meaning += " (default " + f.DefValue + ")"
		}
		if f.Name != "help" && !f.Hidden {
			rows = append(rows, row)
		}
	})
	return rows
}

// about returns what a command does, as one paragraph.
func about(c *cobra.Command) string {
	return strings.ReplaceAll(cmp.Or(c.Long, c.Short+"."), "\n", " ")
}

func synopsis(c *cobra.Command) string {
	switch {
	case !c.HasParent():
		return c.Use + "\n  tarn COMMAND"
	case c.HasSubCommands():
		return c.CommandPath() + " COMMAND"
	}
	return c.Parent().CommandPath() + " " + c.Use
}

func visibleCommands(c *cobra.Command) (commands []*cobra.Command) {
	for _, sub := range c.Commands() {
		if !sub.Hidden {
			commands = append(commands, sub)
		}
	}
	return commands
}

// commandTree returns c and every command under it, in the order of the help.
func commandTree(c *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{c}
	for _, sub := range visibleCommands(c) {
		all = append(all, commandTree(sub)...)
	}
	return all
}

// likelyMeant is what to do instead of a command that other tools have.
var likelyMeant = map[string]string{
	"tarn version":       "`tarn --version` prints it",
	"tarn list":          "`tarn ls` lists the objects, and `tarn transform list` the transforms",
	"tarn status":        "`tarn transform list` says what is stale, and `tarn runs` what has run",
	"tarn show":          "`tarn head` shows rows, and `tarn describe` fields",
	"tarn query":         "`tarn sql` runs a query",
	"tarn load":          "`tarn import` loads files",
	"tarn new":           "`tarn init` makes a workspace, and `tarn transform new` a transform",
	"tarn rm":            "`tarn object drop` drops an object",
	"tarn drop":          "`tarn object drop` drops an object",
	"tarn install":       "`tarn kit install` installs a kit",
	"tarn object list":   "`tarn ls` lists the objects",
	"tarn transform run": "`tarn run` runs transforms",
	"tarn kit uninstall": "delete the kit's files in transforms, feeds, tests and kits, and drop its objects with `tarn object drop`",
}

func unknownCommand(parent *cobra.Command, name string) error {
	if advice, ok := likelyMeant[parent.CommandPath()+" "+name]; ok {
		return fmt.Errorf("unknown command %q; %s", name, advice)
	}
	return lake.Unknown("command", name, commandNames(parent))
}

func commandNames(c *cobra.Command) (names []string) {
	for _, sub := range visibleCommands(c) {
		names = append(names, sub.Name())
	}
	return names
}
