package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tarn/engine/files"
	"tarn/lake"
)

// choiceFlag is a flag that takes one of a few words, in any case.
type choiceFlag struct {
	value   *string
	choices []string
}

func choice(value *string, choices ...string) pflag.Value { return choiceFlag{value, choices} }

func (f choiceFlag) String() string { return *f.value }

func (f choiceFlag) Type() string { return strings.Join(f.choices, "|") }

func (f choiceFlag) Set(text string) error {
	for _, c := range f.choices {
		if lake.SameName(c, text) {
			*f.value = c
			return nil
		}
	}
	return lake.Unknown("value", text, f.choices)
}

// namesFlag adds a flag that takes names between commas, and may be repeated. Given as "", it is an empty list, not nil.
func namesFlag(c *cobra.Command, names *[]string, name, help string) {
	c.Flags().Func(name, help, func(text string) error {
		items, err := lake.SplitList(text)
		*names = append(append([]string{}, *names...), items...)
		return err
	})
}

// pairFlag adds a flag that takes LEFT=RIGHT, and may be repeated.
func pairFlag(c *cobra.Command, name, help string, take func(left, right string) error) {
	c.Flags().Func(name, help, func(text string) error {
		left, right, ok := strings.Cut(text, "=")
		if !ok || left == "" {
			return errors.New("it needs a name, an = and a value")
		}
		return take(left, right)
	})
}

// fieldsFlag adds a flag that takes FIELD=TYPE.
func fieldsFlag(c *cobra.Command, fields *lake.Fields, name, help string) {
	pairFlag(c, name, help, func(field, typeName string) error {
		t, err := lake.ParseType(typeName)
		*fields = append(*fields, lake.Field{Name: field, Type: t})
		return err
	})
}

func categoryFlag(c *cobra.Command, category *lake.Category, help string) {
	c.Flags().Var(choice((*string)(category), lake.CategoryNames...), "category", help)
}

// setFlag adds --set, and returns the values that it will hold.
func setFlag(c *cobra.Command) map[string]string {
	values := map[string]string{}
	pairFlag(c, "set", "give a variable a value, as `NAME=VALUE`; a list is items between commas", func(name, value string) error {
		values[name] = value
		return nil
	})
	return values
}

// readFlags adds the options for reading files.
func readFlags(c *cobra.Command, options *files.Options) {
	for _, s := range files.Settings {
		c.Flags().Func(s.Name, s.Help, func(text string) error { return s.Set(options, text) })
	}
}

// fileFlags adds the options of a command that only looks at a file.
func fileFlags(c *cobra.Command, options *files.Options) {
	fieldsFlag(c, &options.Types, "type", "read a field of a CSV, JSON or xlsx file as a type, as `FIELD=TYPE`")
	readFlags(c, options)
}

// countFlag adds a flag for a number that cannot be negative.
func countFlag(c *cobra.Command, n *int64, name, short, help string) {
	c.Flags().Int64VarP(n, name, short, *n, help)
	before := c.PreRunE
	c.PreRunE = func(c *cobra.Command, args []string) error {
		if *n < 0 {
			return fmt.Errorf("--%s cannot be negative", name)
		}
		if before == nil {
			return nil
		}
		return before(c, args)
	}
}

// arguments checks the number of arguments, naming the one that is missing. most is -1 for no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("%s needs %s", c.Name(), strings.Fields(c.Use)[len(args)+1])
		}
		if most >= 0 && len(args) > most {
			return fmt.Errorf("%s does not expect %q; put a name that has spaces in quotes", c.Name(), args[most])
		}
		return nil
	}
}
