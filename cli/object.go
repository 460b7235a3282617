package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tarn/engine"
	"tarn/lake"
)

func (a *app) objectCommand() *cobra.Command {
	return group("object", "Create, change and drop objects", a.createCommand(), a.alterCommand(), &cobra.Command{
		Use:     "drop OBJECT",
		Short:   "Drop an object; its history stays",
		Example: "  tarn object drop Scratch",
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.define(ctx, e, engine.DropJob(args[0]))
		}),
	})
}

// define does a job that changes a definition, which has no counts worth a table.
func (a *app) define(ctx context.Context, e *engine.Engine, job engine.Job) error {
	if a.format == jsonFormat {
		return a.write(ctx, e, job, nil)
	}
	_, err := a.perform(ctx, e, job, nil)
	return err
}

// definitionFlags adds the flags that create and alter share.
func definitionFlags(c *cobra.Command, change *engine.Alteration, fieldList *string) {
	flags := c.Flags()
	flags.StringVar(fieldList, "fields", "", "a `CSV` list of fields to add, with the columns name, type, and perhaps key and label")
	flags.Func("key", "the primary key, as `A,B`; \"\" for none", func(text string) error {
		key, err := lake.SplitList(text)
		change.Key = &key
		return err
	})
	categoryFlag(c, &change.Category, "the category")
	text := func(setting **string, name, help string) {
		flags.Func(name, help, func(value string) error { *setting = &value; return nil })
	}
	text(&change.Label, "label", "the `NAME` to show")
	text(&change.Description, "description", "`TEXT` that says what it holds")
	text(&change.EventTime, "event-time", "the `FIELD` that dates a row")
	text(&change.RecordModified, "record-modified", "the `FIELD` by which the newest row of a key wins")
	pairFlag(c, "field-label", "the name to show for a field, as `FIELD=LABEL`", func(field, label string) error {
		change.Relabel = append(change.Relabel, lake.Field{Name: field, Label: label})
		return nil
	})
	pairFlag(c, "relate", "say that a field holds another object's key, as `NAME=FIELD:OBJECT`", func(name, link string) error {
		field, object, ok := strings.Cut(link, ":")
		if !ok {
			return errors.New("write it like Customer=CustomerId:Customers")
		}
		change.Relate = append(change.Relate, lake.Relationship{Name: name, Field: field, Object: object})
		return nil
	})
}

func (a *app) createCommand() *cobra.Command {
	var change engine.Alteration
	var fieldList string
	c := &cobra.Command{
		Use:     "create OBJECT",
		Short:   "Create an empty object",
		Example: "  tarn object create Rooms --field Number=integer --field Name=text --key Number\n  tarn object create crm.Leads --fields fields.csv --category Profile",
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			name, err := lake.ParseName(args[0])
			if err != nil {
				return err
			}
			if err := e.AddListedFields(ctx, &change, fieldList); err != nil {
				return err
			}
			if len(change.Add) == 0 {
				return usage("give the fields with --field NAME=TYPE or --fields FILE")
			}
			d, err := change.Applied(lake.Definition{})
			if err != nil {
				return err
			}
			return a.define(ctx, e, engine.CreateJob(name, d))
		}),
	}
	fieldsFlag(c, &change.Add, "field", "a field, as `NAME=TYPE`")
	definitionFlags(c, &change, &fieldList)
	return c
}

func (a *app) alterCommand() *cobra.Command {
	var change engine.Alteration
	var fieldList string
	c := &cobra.Command{
		Use:   "alter OBJECT",
		Short: "Change an object's fields, key, category or relationships",
		Long: "Changes an object, as one new version. It fails rather than lose a value or repeat a key.\n" +
			"Fields are dropped, then renamed, retyped and added; the other flags go by the new names.",
		Example: "  tarn object alter Partners --add Liability='decimal(18,2)'\n  tarn object alter Orders --rename Total=Amount --type Amount='decimal(18,2)' --relate Customer=CustomerId:Customers",
		Args:    arguments(1, 1),
		PreRunE: func(c *cobra.Command, _ []string) error {
			given := false
			c.LocalFlags().VisitAll(func(f *pflag.Flag) { given = given || f.Changed })
			if !given {
				return errors.New("say what to change")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := e.AddListedFields(ctx, &change, fieldList); err != nil {
				return err
			}
			return a.define(ctx, e, engine.AlterJob(args[0], change))
		}),
	}
	fieldsFlag(c, &change.Add, "add", "add a field, as `NAME=TYPE`")
	namesFlag(c, &change.Drop, "drop", "remove `FIELDS`")
	pairFlag(c, "rename", "rename a field, as `OLD=NEW`", func(from, to string) error {
		change.Rename = append(change.Rename, engine.Rename{From: from, To: to})
		return nil
	})
	fieldsFlag(c, &change.Retype, "type", "change the type of a field, as `FIELD=TYPE`")
	namesFlag(c, &change.Unrelate, "unrelate", "remove `RELATIONSHIPS`")
	definitionFlags(c, &change, &fieldList)
	return c
}
