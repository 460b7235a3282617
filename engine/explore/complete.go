package explore

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tarn/engine"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Completion is a way to finish a word: Text replaces the bytes from Start up to the cursor.
type Completion struct {
	Text  string
	Start int
	Note  string
}

// word is a name to offer: as it is looked for, as it is written, and what it is.
type word struct{ name, text, note string }

// lastWord skips whole strings and quoted names, and captures the name being typed, perhaps after an open quote.
var lastWord = regexp.MustCompile(`^(?s:'[^']*'|"[^"]*"|[^'"])*?("[^"]*|[\pL\pN_]*)$`)

// complete offers words for the name being typed. It offers none inside a string, or between names.
func complete(before string, words []word) []Completion {
	m := lastWord.FindStringSubmatch(before)
	if m == nil || m[1] == "" && strings.TrimSpace(before) != "" {
		return nil
	}
	return offer(before, m[1], words)
}

// offer returns the names in which a word starts with what was typed, then those that hold it.
func offer(before, typed string, words []word) []Completion {
	const most = 200
	letters := strings.ToLower(strings.TrimPrefix(typed, `"`))
	var starts, holds []Completion
	for _, w := range words {
		c := Completion{Text: w.text, Start: len(before) - len(typed), Note: w.note}
		switch name := strings.ToLower(w.name); {
		case strings.EqualFold(w.text, typed):
			return nil // the word is whole
		case strings.Contains(" "+name, " "+letters) && len(starts) < most:
			starts = append(starts, c)
		case strings.Contains(name, letters) && len(letters) > 1 && len(holds) < most:
			holds = append(holds, c)
		}
	}
	return append(starts, holds...)
}

// CompleteFilter offers fields, functions and keywords for the end of a formula.
func CompleteFilter(before string, fields lake.Fields) []Completion {
	return CompleteFormula(before, fields, nil)
}

// CompleteFormula is CompleteFilter for a formula that may read variables. Labels are searched as well as names.
func CompleteFormula(before string, fields, variables lake.Fields) []Completion {
	var words, variableWords []word
	for _, v := range variables {
		variableWords = append(variableWords, word{v.Name + " " + v.Label, "$" + v.Name, strings.TrimSpace(v.Type.String() + "  " + v.Label)})
	}
	if m := lastWord.FindStringSubmatch(before); m != nil && strings.HasSuffix(before, "$"+m[1]) {
		typed := offer(before, m[1], variableWords)
		for i := range typed {
			typed[i].Start--
		}
		return slices.DeleteFunc(typed, func(c Completion) bool { return c.Text == before[c.Start:] })
	}
	for _, f := range fields {
		words = append(words, word{f.Name + " " + f.Label, formula.QuoteName(f.Name), strings.TrimSpace(f.Type.String() + "  " + f.Label)})
	}
	words = append(words, variableWords...)
	for _, keyword := range formula.Keywords {
		words = append(words, word{keyword, keyword, ""})
	}
	for _, f := range formula.Functions() {
		words = append(words, word{f.Name, f.Name + "(", f.Signature})
	}
	return complete(before, words)
}

var (
	sqlWords = strings.Fields(`select from where group order by having limit offset join left right full inner using on as with distinct
		union all except qualify over partition desc case when then else end between like ilike not null and or in is cast filter exclude`)
	sqlFunctions = strings.Fields(`count sum avg min max median round coalesce nullif lower upper trim length contains starts_with
		regexp_matches regexp_replace date_trunc date_diff strftime year month string_agg list unnest row_number rank lag lead`)
	plainName  = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	wantsTable = regexp.MustCompile(`(?i)\b(from|join)\s+("[^"]*|[\pL\pN_]*)$`)
)

func sqlName(name string) string {
	if plainName.MatchString(name) && !lake.HasName(sqlWords, name) {
		return name
	}
	return sqltext.Ident(name)
}

// Schema is a table that SQL can name, and its fields.
type Schema struct {
	Name   string
	Fields lake.Fields
}

// Schemas returns what Run's SQL can name. An object that cannot be read is left out.
func (e *Explorer) Schemas(this *Table) (schemas []Schema, err error) {
	if this != nil {
		schemas = append(schemas, Schema{This, this.fields})
	}
	if e.engine.Workspace == nil {
		return schemas, nil
	}
	snapshot, err := e.engine.Snapshot()
	if err != nil {
		return nil, err
	}
	objects, _ := snapshot.Objects()
	for _, o := range objects {
		schemas = append(schemas, Schema{o.Name.String(), o.Fields})
	}
	return schemas, nil
}

// CompleteSQL offers tables after FROM and JOIN, and elsewhere keywords,
// functions and the fields of the tables that the query mentions.
func CompleteSQL(query string, cursor int, schemas []Schema) []Completion {
	var tables, fields, others []word
	lower := strings.ToLower(query)
	mentioned := slices.DeleteFunc(slices.Clone(schemas), func(s Schema) bool { return !strings.Contains(lower, strings.ToLower(s.Name)) })
	for _, s := range schemas {
		tables = append(tables, word{s.Name, sqlName(s.Name), "table"})
	}
	if m := wantsTable.FindStringSubmatch(query[:cursor]); m != nil {
		return offer(query[:cursor], m[2], tables)
	}
	if len(mentioned) == 0 {
		mentioned = schemas[:min(len(schemas), 50)]
	}
	for _, s := range mentioned {
		for _, f := range s.Fields {
			fields = append(fields, word{f.Name, sqlName(f.Name), f.Type.String() + " in " + s.Name})
		}
	}
	for _, w := range sqlWords {
		others = append(others, word{w, w, ""})
	}
	for _, f := range sqlFunctions {
		others = append(others, word{f, f + "(", "function"})
	}
	if strings.TrimSpace(query) == "" {
		return nil
	}
	return complete(query[:cursor], slices.Concat(fields, others, tables))
}

// CommonTexts returns the texts that a field has in the first rows at a spot, the commonest first.
func CommonTexts(ctx context.Context, e *engine.Engine, spot engine.Spot, field string) ([]string, error) {
	const rows, longest = 1000, 200
	preview, err := e.Preview(ctx, spot, 0, rows)
	counts, c := map[string]int{}, preview.Fields.Index(field)
	if err != nil || c < 0 {
		return nil, err
	}
	for _, row := range preview.Cells {
		// A line of text cannot hold a control character, and a leading $ would name a variable.
		if text := row[c].Text; text != "" && text[0] != '$' && len(text) <= longest && !strings.ContainsFunc(text, unicode.IsControl) {
			counts[text]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }), nil
}
