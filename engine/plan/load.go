package plan

import (
	"context"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/lake"
)

// Load says how to write the rows of files to an object. Its settings mean what an output's do.
type Load struct {
	Object string
	Mode   Mode
	// DeleteMissing is missing: delete.
	DeleteMissing          bool
	Key, Match, Winner     []string
	AddFields, GenerateIDs bool
	Category               lake.Category
	// Types are types that the user asked for, by field.
	Types lake.Fields
	// Spell, if not nil, takes the place of Setting for a load that is not given by flags.
	Spell func(setting, value string) string
}

// BuildLoad plans an import as a source and an output, so that it keeps the same promises as a run.
func BuildLoad(ctx context.Context, name string, opened *files.Source, load Load, env Env) *Plan {
	b := newBuilder(ctx, &catalog.Transform{Name: name}, env)
	read := &Node{Name: name, Kind: sourceKind.Name}
	b.node = read
	stored := b.scanFile(name, opened)
	for _, f := range load.Types {
		b.field(stored, catalog.Word{Text: f.Name})
	}
	read.Result = b.retyped(stored, load.Types)
	read.Result.Name, read.Sound = "rows", read.Problems.Err() == nil

	settings := &output{
		Object: catalog.Word{Text: load.Object}, Mode: string(load.Mode), AddFields: load.AddFields, GenerateIDs: load.GenerateIDs, Category: string(load.Category),
		Key: catalog.WordsOf(load.Key...), Match: catalog.WordsOf(load.Match...), Winner: catalog.WordsOf(load.Winner...), spell: load.Setting,
	}
	if load.DeleteMissing {
		settings.Missing = "delete"
	}
	write := &Node{Name: "import", Kind: outputKind.Name, Inputs: []*Node{read}, settings: settings}
	b.plan.Nodes = []*Node{read, write}
	b.build(write)
	if o := write.Output; o != nil && read.Result == stored && sameColumns(o.Batch.Fields, opened.Fields) {
		o.Staged = opened.Staged
	}
	for i := range b.plan.Problems {
		b.plan.Problems[i].Node = "" // the user wrote no nodes
	}
	return b.plan
}

// FirstRow and LastRow, in the winner of a load, order rows by their place in the files.
const (
	FirstRow = "first-row"
	LastRow  = "last-row"

	placeInFiles = lake.HiddenPrefix + "_place"
)

// winnerOrder returns the order of the rows that share a key. Only a load's rows have a place to go by.
func (s *output) winnerOrder(b *builder, in *Relation) Order {
	at := slices.IndexFunc(s.Winner, func(w catalog.Word) bool {
		return s.spell != nil && in.Fields.Index(w.Text) < 0 && lake.HasName([]string{FirstRow, LastRow}, w.Text)
	})
	if at < 0 {
		if guess := strings.ToLower(strings.Join(s.Winner.Texts(), ",")); s.spell != nil && (guess == "first" || guess == "last") && in.Fields.Index(guess) < 0 {
			b.fail(0, "there is no field %q; for the %[1]s row in the file, say %[2]s", guess, s.setting("winner", guess+"-row"))
			return nil
		}
		return b.order(in, s.Winner)
	}
	place := Sort{Field: placeInFiles}
	if lake.SameName(LastRow, s.Winner[at].Text) {
		place.Direction = " DESC"
	}
	return append(b.order(in, s.Winner[:at]), place)
}

func sameColumns(a, b lake.Fields) bool {
	return lake.Type{Kind: lake.Struct, Fields: a}.Equal(lake.Type{Kind: lake.Struct, Fields: b})
}

// Setting writes a setting as the user would give it, for messages.
func (l Load) Setting(setting, value string) string {
	if l.Spell != nil {
		return l.Spell(setting, value)
	}
	flag := "--" + strings.ReplaceAll(setting, "_", "-")
	if value == "true" {
		return flag
	}
	if strings.Contains(value, " ") {
		value = `"` + value + `"`
	}
	return flag + " " + value
}

// Setting writes one of the output's settings as the user would give it, for messages.
func (o *Output) Setting(setting, value string) string {
	return o.Node.settings.(*output).setting(setting, value)
}
