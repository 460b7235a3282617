package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func (a *app) importCommand() *cobra.Command {
	var request engine.Import
	var missing string
	var dry *dryRun
	c := &cobra.Command{
		Use:   "import FILE... --into OBJECT",
		Short: "Load files into an object",
		Long: "Loads CSV, JSON, Parquet or xlsx files into an object, which it creates if need be. - is standard input.\n" +
			"With a key the default mode is upsert. An object with rows and no key needs --mode.",
		Example: "  tarn import guests.csv --into Guests --key \"Guest Id\"\n  tarn import 'orders-*.parquet' --into sales.Orders --key Shop,Number --type Total='decimal(18,2)'",
		Args:    arguments(1, -1),
		PreRunE: func(*cobra.Command, []string) error {
			if request.Object == "" {
				return usage("import needs --into OBJECT")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			request.Paths, request.DeleteMissing = args, missing == "delete"
			existed := objectNamed(e, request.Object) != nil
			if err := a.write(ctx, e, engine.ImportJob(request), dry); err != nil || existed {
				return err
			}
			if o := objectNamed(e, request.Object); o != nil {
				a.sayCreated(o)
			}
			return nil
		}),
	}
	flags := c.Flags()
	flags.StringVar(&request.Object, "into", "", "the `OBJECT`, or space.Object")
	namesFlag(c, &request.Key, "key", "the primary key of a new object, as `A,B`")
	flags.Var(choice((*string)(&request.Mode), plan.Modes...), "mode", "how the rows meet those stored")
	flags.Var(choice(&missing, "keep", "delete"), "missing", "what an upsert does with stored rows that the files lack (default keep)")
	fieldsFlag(c, &request.Types, "type", "read a field as a type, as `FIELD=TYPE`")
	namesFlag(c, &request.Match, "match", "unique `FIELDS` to match rows on, instead of the key")
	namesFlag(c, &request.Winner, "winner", "of rows that share a key, write the last-row or first-row of the files, or the first in an `ORDER` such as \"Updated desc\"")
	flags.BoolVar(&request.AddFields, "add-fields", false, "add fields that the object lacks")
	flags.BoolVar(&request.GenerateIDs, "generate-ids", false, "make up the key of new rows that have none")
	categoryFlag(c, &request.Category, "the category of a new object")
	dry = dryRunFlags(c)
	readFlags(c, &request.Read)
	return c
}

// objectNamed returns nil if there is no such object, or if it cannot be read.
func objectNamed(e *engine.Engine, name string) *lake.Object {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil
	}
	o, _ := snapshot.Object(name)
	return o
}

// sayCreated shows the types that an import chose, since one stray value makes a field text.
func (a *app) sayCreated(o *lake.Object) {
	const mostShown = 20
	fields := sqltext.Each(o.Fields[:min(len(o.Fields), mostShown)], ", ", func(f lake.Field) string { return f.Name + " " + f.Type.String() })
	if len(o.Fields) > mostShown {
		fields += ", … (see `tarn describe`)"
	}
	a.say("Created %s: %s", o.Name, fields)
	if len(o.Key) == 0 {
		a.say("It has no key, so a later import can only append or overwrite; `tarn object alter --key` gives it one.")
	}
}
