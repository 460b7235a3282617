package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a zone means the same on a machine that has no zone files
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"tarn/engine/files/records"
	"tarn/engine/files/values"
	"tarn/lake"
)

// Options say how to read files. The zero value suits any file that is not ambiguous.
type Options struct {
	// Types are wanted types, matched to columns by name. A matched column comes
	// out under the wanted spelling, and names that the file lacks are ignored.
	// Text is parsed straight to the type; a Parquet column keeps its own.
	Types lake.Fields
	// Progress, if not nil, is told how much of the text has been read, from 0 to 1.
	Progress func(float64)
	// Reject, if not nil, is handed each bad record of a text file, which is then
	// left out. An error stops the reading, as a bad record does without Reject.
	Reject func(BadRecord) error
	// Required are the fields without which Reject is handed a record.
	Required []string
	// Respell, if not nil, may change the names in a header before they are matched.
	Respell func(names []string)

	// Each of these is described by its row of Settings.
	Format, Separator, Quote, Encoding, Sheet, Header, Footer, BlankRows string
	Null, Decimal, DateOrder, Zone, Nanoseconds                          string
}

// Setting is one read option, as a flag, a file source or a feed gives it.
type Setting struct {
	// Name is the flag's name. In YAML it is spelt as Key returns it.
	Name, Help string

	field func(*Options) *string
	check func(string) error
}

// Settings are all the read options.
var Settings = []Setting{
	{"file-format", "csv, tsv, json, jsonl, parquet or xlsx, where the file's name does not say",
		func(o *Options) *string { return &o.Format }, oneOf("csv", "tsv", "json", "jsonl", "parquet", "xlsx")},
	{"separator", "the character between fields, or tab",
		func(o *Options) *string { return &o.Separator }, checkSeparator},
	{"quote", "double, or none if quotation marks are ordinary characters",
		func(o *Options) *string { return &o.Quote }, oneOf("double", "none")},
	{"encoding", "the encoding of text that is not UTF-8, such as windows-1252 or shift_jis",
		func(o *Options) *string { return &o.Encoding }, checkEncoding},
	{"header", "the line that holds the field names, or none",
		func(o *Options) *string { return &o.Header }, checkHeader},
	{"footer", "how many rows at the end are not data",
		func(o *Options) *string { return &o.Footer }, checkFooter},
	{"blank-rows", "skip or keep rows that hold no value",
		func(o *Options) *string { return &o.BlankRows }, oneOf("skip", "keep")},
	{"sheet", "the sheet of a workbook, by name",
		func(o *Options) *string { return &o.Sheet }, nil},
	{"null", `text that stands for a missing value, such as NULL or \N`,
		func(o *Options) *string { return &o.Null }, nil},
	{"decimal-mark", "point or comma",
		func(o *Options) *string { return &o.Decimal }, oneOf("point", "comma")},
	{"date-order", "dmy, mdy or ymd for dates such as 03/04/2025, or serial for a spreadsheet's 45720",
		func(o *Options) *string { return &o.DateOrder }, oneOf("dmy", "mdy", "ymd", "serial")},
	{"zone", "the zone of times that give no offset, such as Asia/Tokyo; they become instants",
		func(o *Options) *string { return &o.Zone }, checkZone},
	{"nanoseconds", "refuse or drop the digits of a Parquet time below a microsecond",
		func(o *Options) *string { return &o.Nanoseconds }, oneOf("refuse", "drop")},
}

// Key returns the setting's name in a YAML file.
func (s Setting) Key() string { return strings.ReplaceAll(s.Name, "-", "_") }

// Value returns the setting as o has it, or "" if it is left to the reader.
func (s Setting) Value(o Options) string { return *s.field(&o) }

// Set checks value and stores it in o.
func (s Setting) Set(o *Options, value string) error {
	if s.check != nil && value != "" {
		if err := s.check(value); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	*s.field(o) = value
	return nil
}

// Set gives a value to the setting that has this Name or Key.
func (o *Options) Set(name, value string) error {
	var keys []string
	for _, s := range Settings {
		if name == s.Name || name == s.Key() {
			return s.Set(o, value)
		}
		keys = append(keys, s.Key())
	}
	return lake.Unknown("read option", name, keys)
}

func (o Options) check() error {
	for _, s := range Settings {
		if err := s.Set(&o, *s.field(&o)); err != nil {
			return err
		}
	}
	return nil
}

// layout returns the options that concern finding a file's records. They have been checked.
func (o Options) layout() records.Options {
	layout := records.Options{
		Separator: o.Separator, NoQuotes: o.Quote == "none", Null: o.Null, Sheet: o.Sheet,
		NoHeader: o.Header == "none", KeepTotals: o.Footer != "", BlankRows: o.BlankRows,
	}
	if o.Separator == "tab" || o.Separator == `\t` {
		layout.Separator = "\t"
	}
	layout.Header, _ = strconv.Atoi(o.Header)
	layout.Footer, _ = strconv.Atoi(o.Footer)
	if named, _ := htmlindex.Get(o.Encoding); named != unicode.UTF8 {
		layout.Encoding = named
	}
	return layout
}

// rules returns the options that concern reading values. They have been checked.
func (o Options) rules() values.Rules {
	rules := values.Rules{Decimal: o.Decimal, DateOrder: o.DateOrder}
	if o.Zone != "" {
		rules.Zone, _ = time.LoadLocation(o.Zone)
	}
	return rules
}

// wanted returns the field that a column should come out as. Its type is the zero Type if none is wanted.
func (o Options) wanted(name string) lake.Field {
	for _, f := range o.Types {
		if lake.SameName(tidyName(f.Name), tidyName(name)) {
			return f
		}
	}
	return lake.Field{Name: name}
}

// tidyName drops padding, and spells accents in one way.
func tidyName(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

func oneOf(choices ...string) func(string) error {
	return func(value string) error {
		if slices.Contains(choices, value) {
			return nil
		}
		return lake.Unknown("value", value, choices)
	}
}

func checkSeparator(value string) error {
	if value == "tab" || value == `\t` || utf8.RuneCountInString(value) == 1 && !strings.ContainsAny(value, "\"\r\n") {
		return nil
	}
	return fmt.Errorf("%q cannot separate fields; give one character, or tab", value)
}

func checkEncoding(value string) error {
	if _, err := htmlindex.Get(value); err != nil {
		return fmt.Errorf("unknown encoding %q; give a name such as windows-1252, utf-16le or shift_jis", value)
	}
	return nil
}

func checkHeader(value string) error {
	if n, err := strconv.Atoi(value); value != "none" && (err != nil || n < 1) {
		return fmt.Errorf("%q is neither a line number nor none", value)
	}
	return nil
}

func checkFooter(value string) error {
	if n, err := strconv.Atoi(value); err != nil || n < 0 || n > 1000 {
		return fmt.Errorf("%q is not a number of rows from 0 to 1000", value)
	}
	return nil
}

func checkZone(value string) error {
	if _, err := time.LoadLocation(value); err != nil || value == "Local" {
		return fmt.Errorf("unknown zone %q; give a name such as UTC or Europe/Paris", value)
	}
	return nil
}
