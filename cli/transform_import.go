package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/migrate"
	"tarn/lake"
)

func (a *app) transformImportCommand() *cobra.Command {
	var request migrate.Request
	var dry bool
	c := &cobra.Command{
		Use:   "import FILE...",
		Short: "Make transforms of Salesforce definitions",
		Long: "Translates Data Processing Engine definitions, Data 360 batch transforms and CRM Analytics recipes, in JSON or XML.\n" +
			"It lists what it assumed, the objects and fields that each needs, and the nodes that only Salesforce can run.\n" +
			"With --format csv it lists just the fields.",
		Example: "  tarn transform import Rebates.batchCalcJobDefinition-meta.xml --stub-objects\n  tarn transform import recipes/*.wdpr --dry-run --format csv",
		Args:    arguments(1, -1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			request.Paths, request.Stub = args, request.Stub && !dry
			im, err := migrate.Plan(e, request)
			if err == nil && !dry {
				observer, done := a.progress()
				err = im.Apply(ctx, e, observer)
				done()
			}
			if errors.Is(err, migrate.ErrNameTaken) {
				return fmt.Errorf("%w; give another name with --as, or say --replace", err)
			} else if err != nil {
				return err
			}
			return a.printImport(im, dry)
		}),
	}
	flags := c.Flags()
	flags.BoolVar(&request.Stub, "stub-objects", false, "create the missing objects and fields, empty")
	flags.StringVar(&request.Name, "as", "", "the transform's `NAME` (default: the definition's, or the file's)")
	flags.BoolVar(&request.Replace, "replace", false, "replace a transform of the same name, and any edits to it")
	flags.BoolVar(&dry, "dry-run", false, "say what the definitions need, and write nothing")
	return c
}

type needLine struct {
	Transform string `csv:"transform" json:"-"`
	Object    string `csv:"object" json:"-"`
	Field     string `csv:"field" json:"name"`
	Type      string `csv:"type" json:"type"`
	Guessed   bool   `csv:"guessed" json:"guessed"`
	Key       bool   `csv:"key" json:"key"`
	Read      bool   `csv:"read" json:"read"`
	Missing   bool   `csv:"missing" json:"missing"`
}

func needLines(transform string, o migrate.Object) (lines []needLine) {
	for _, f := range o.Definition.Fields {
		lines = append(lines, needLine{
			transform, o.Name, f.Name, f.Type.String(), lake.HasName(o.Guessed, f.Name), lake.HasName(o.Definition.Key, f.Name),
			lake.HasName(o.Reads, f.Name), o.State == migrate.Missing || slices.Contains(o.Lacks, f.Name),
		})
	}
	return lines
}

type importReport struct {
	Name        string         `json:"name"`
	File        string         `json:"file"`
	Family      string         `json:"family"`
	Objects     []objectReport `json:"objects"`
	Unset       []string       `json:"unset_variables"`
	VendorOnly  []string       `json:"vendor_only"`
	Assumptions []assumption   `json:"assumptions"`
	Faults      []string       `json:"faults"`
}

type objectReport struct {
	Name   string     `json:"name"`
	Use    string     `json:"use"`
	State  string     `json:"state"`
	Fields []needLine `json:"fields"`
}

type assumption struct {
	Text  string   `json:"text"`
	Nodes []string `json:"nodes"`
}

func (a *app) printImport(im *migrate.Import, dry bool) error {
	var reports []importReport
	var lines []needLine
	for _, d := range im.Definitions {
		t := d.Transform
		r := importReport{Name: t.Name, File: t.File, Family: string(d.Family), Unset: d.Unset()}
		for _, o := range d.Objects {
			r.Objects, lines = append(r.Objects, objectReport{o.Name, o.Use(), string(o.State), needLines(t.Name, o)}), append(lines, needLines(t.Name, o)...)
		}
		for _, n := range d.VendorOnly {
			r.VendorOnly = append(r.VendorOnly, n.Node)
		}
		for _, assumed := range d.Assumptions {
			r.Assumptions = append(r.Assumptions, assumption(assumed))
		}
		for _, fault := range d.Faults {
			r.Faults = append(r.Faults, fault.String())
		}
		if reports = append(reports, r); a.format == tableFormat {
			a.printSections(d)
		}
		a.sayImported(d, dry)
	}
	switch a.format {
	case csvFormat:
		return printListing(a, lines)
	case jsonFormat:
		return printJSON(a, reports)
	}
	return nil
}

func (a *app) printSections(d *migrate.Definition) {
	const width = 110
	fmt.Fprintln(a.out, lake.Printable(d.Summary()))
	for _, section := range d.Report() {
		fmt.Fprintf(a.out, "\n%s\n%s\n", section.Title, strings.Join(section.Lines(width), "\n"))
	}
	fmt.Fprintln(a.out)
}

func (a *app) sayImported(d *migrate.Definition, dry bool) {
	next := "Load rows with `tarn import FILE --into OBJECT`, then preview or run it."
	switch {
	case dry:
		a.say("%s was not written: this is a dry run.", d.Transform.File)
		return
	case d.Incomplete():
		next = "Load what is missing with `tarn import FILE --into OBJECT`, or import it again with --replace --stub-objects."
	case d.Faults != nil:
		next = "It does not pass `tarn check` yet."
	case d.VendorOnly != nil:
		next = "The nodes that need none of Salesforce's own can be previewed."
	}
	a.say("Wrote %s. %s", d.Transform.File, next)
}
