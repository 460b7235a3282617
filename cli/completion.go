package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tarn/lake"
)

// bashSpaces follows cobra's script, which escapes one match but not the start that several share.
const bashSpaces = `
__tarn_escape_spaces() {
    __start_tarn "$@"
    if [[ $COMP_TYPE == 9 && ${#COMPREPLY[@]} -gt 1 ]]; then
        COMPREPLY=("${COMPREPLY[@]// /\\ }")
    fi
}
[[ $(type -t compopt) != builtin ]] || complete -o default -F __tarn_escape_spaces tarn
`

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script that makes Tab complete commands and names",
		Long: "Prints a script for your shell. Tab then completes commands, flags, objects, fields, transforms, nodes, variables, feeds, kits and runs.\n" +
			"For bash it needs the bash-completion package, and for zsh, compinit.",
		Example: "  source <(tarn completion bash)\n  source <(tarn completion zsh)\n  tarn completion fish > ~/.config/fish/completions/tarn.fish",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				err := c.Root().GenBashCompletionV2(a.out, true)
				fmt.Fprint(a.out, bashSpaces)
				return err
			case "zsh":
				return c.Root().GenZshCompletion(a.out)
			case "fish":
				return c.Root().GenFishCompletion(a.out, true)
			}
			return lake.Unknown("shell", args[0], []string{"bash", "zsh", "fish"})
		},
	}
}

// addCompletion makes each argument and flag complete as its placeholder in the
// help says: OBJECT as an object, FILE as a file, and table|csv as those words.
func (a *app) addCompletion(root *cobra.Command) {
	for _, c := range commandTree(root) {
		if !c.HasSubCommands() || c == root {
			c.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
				return a.complete(c, placeholderAt(c, len(args)), args, args, typed)
			}
		}
		for _, flags := range []*pflag.FlagSet{c.Flags(), c.PersistentFlags()} {
			flags.VisitAll(func(f *pflag.Flag) {
				// The only error is for a flag that is met twice.
				_ = c.RegisterFlagCompletionFunc(f.Name, func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
					placeholder, _ := pflag.UnquoteUsage(f)
					if _, isChoice := f.Value.(choiceFlag); !isChoice {
						placeholder = strings.ToUpper(placeholder) // or a type's name would pass for a choice
					}
					return a.complete(c, placeholder, args, nil, typed)
				})
			})
		}
	}
}

// placeholderAt returns what a command's usage line calls its argument at an index, or "" if it takes none there.
func placeholderAt(c *cobra.Command, index int) string {
	positional, _, _ := strings.Cut(c.Use, " --")
	placeholders := strings.Fields(strings.ReplaceAll(positional, " | ", "|"))[1:]
	if last := len(placeholders) - 1; index <= last || last >= 0 && strings.Contains(placeholders[last], "...") {
		return placeholders[min(index, last)]
	}
	return ""
}

// leadingWord finds OBJECT in [OBJECT[@VERSION]], and FIELD and = in FIELD=TYPE.
var leadingWord = regexp.MustCompile(`^\[?(\w+)(=?)`)

// complete offers what a placeholder stands for, less the names that are already taken.
func (a *app) complete(c *cobra.Command, placeholder string, args, taken []string, typed string) (offers []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	for alternative := range strings.SplitSeq(placeholder, "|") {
		match := leadingWord.FindStringSubmatch(alternative)
		if match == nil {
			continue
		}
		word, equals := match[1], match[2]
		switch {
		case word == "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case slices.Contains([]string{"PATH", "FILE", "FOLDER", "MANIFEST", "CSV", "KIT"}, word):
			directive &^= cobra.ShellCompDirectiveNoFileComp
		case equals != "":
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		for _, s := range a.suggest(c, word, args) {
			// A name with a control character is left out, as the shell would print it.
			if strings.HasPrefix(strings.ToLower(s.name), strings.ToLower(typed)) && !lake.HasName(taken, s.name) && lake.Printable(s.name) == s.name {
				offers = append(offers, strings.TrimSuffix(cobra.CompletionWithDesc(s.name+equals, lake.Printable(s.about)), "\t"))
			}
		}
	}
	return offers, directive
}
