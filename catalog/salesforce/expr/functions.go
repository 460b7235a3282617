package expr

import (
	"cmp"
	"slices"
	"strings"
)

// function is one of tarn's functions that Salesforce has too.
type function struct {
	// params has a letter for each parameter: t text, p anything as text, n number, i integer, d time,
	// b boolean, a anything, and = for those that share the result's type. Those after ? are optional; + repeats the last.
	params string
	// result is Unknown for the type of the first argument, or of the shared ones.
	result Kind
	// dpe and spark are its names there, the one to export first; "-" if there is none, and "" for tarn's own.
	dpe, spark string
	// aliases are other names that tarn has for it.
	aliases string
	// window is true if it needs a window node.
	window bool
	// doubt is what is assumed of it, if anything.
	doubt string
}

var functions = map[string]function{
	"if":         {params: "b=?=", aliases: "iff"},
	"coalesce":   {params: "=+", dpe: "nullvalue", spark: "coalesce nvl ifnull", aliases: "nvl ifnull nullvalue"},
	"nullif":     {params: "==", dpe: "-"},
	"greatest":   {params: "=+", dpe: "max"},
	"least":      {params: "=+", dpe: "min"},
	"isnull":     {params: "a", result: Boolean},
	"isnotnull":  {params: "a", result: Boolean, dpe: "-"},
	"isblank":    {params: "a", result: Boolean, spark: "-", doubt: "a blank is null or empty text; spaces are not blank"},
	"blankvalue": {params: "==", doubt: "a blank is null or empty text; spaces are not blank"},

	"string":           {params: "a", result: Text, dpe: "text", aliases: "text"},
	"value":            {params: "a", result: Number},
	"to_boolean":       {params: "a", result: Boolean, dpe: "-", spark: "to_boolean boolean", aliases: "boolean"},
	"to_date":          {params: "a?t", result: Date, dpe: "datevalue", spark: "to_date date", aliases: "datevalue date try_to_date"},
	"to_timestamp":     {params: "a?t", result: Instant, dpe: "datetimevalue", spark: "to_timestamp timestamp", aliases: "datetimevalue try_to_timestamp"},
	"format_number":    {params: "na", result: Text, dpe: "-"},
	"date_format":      {params: "dt", result: Text, dpe: "-"},
	"from_unixtime":    {params: "i?t", result: Text, dpe: "-"},
	"unix_timestamp":   {params: "d", result: Integer, dpe: "-", spark: "to_unix_timestamp unix_timestamp", aliases: "to_unix_timestamp unix_seconds"},
	"timestamp_millis": {params: "i", result: Instant, dpe: "-"},

	"concat":          {params: "p+", result: Text, doubt: "joining texts gives null if any of them is null"},
	"concat_ws":       {params: "ta+", result: Text, dpe: "-"},
	"substr":          {params: "ti?i", result: Text, spark: "substr substring", aliases: "substring", doubt: "substr counts from 1, and takes 0 as 1"},
	"replace":         {params: "tt?t", result: Text, dpe: "substitute", spark: "replace substitute", aliases: "substitute"},
	"length":          {params: "t", result: Integer, dpe: "length len", spark: "char_length length len", aliases: "len char_length character_length"},
	"contains":        {params: "tt", result: Boolean},
	"startswith":      {params: "tt", result: Boolean, dpe: "begins", spark: "startsWith begins", aliases: "starts_with begins"},
	"endswith":        {params: "tt", result: Boolean, dpe: "ends", spark: "endsWith ends", aliases: "ends_with ends"},
	"instr":           {params: "tt?ii", result: Integer, dpe: "-"},
	"upper":           {params: "t", result: Text, aliases: "ucase"},
	"lower":           {params: "t", result: Text, aliases: "lcase"},
	"trim":            {params: "t", result: Text},
	"ltrim":           {params: "t", result: Text},
	"rtrim":           {params: "t", result: Text},
	"initcap":         {params: "t", result: Text, dpe: "-"},
	"left":            {params: "ti", result: Text, dpe: "-"},
	"right":           {params: "ti", result: Text, dpe: "-"},
	"lpad":            {params: "pi?t", result: Text, dpe: "-"},
	"rpad":            {params: "pi?t", result: Text, dpe: "-"},
	"md5":             {params: "p", result: Text, dpe: "-"},
	"sha2":            {params: "pi", result: Text, dpe: "-"},
	"uuid":            {result: Text, dpe: "-"},
	"regexp_replace":  {params: "tt?t", result: Text, dpe: "-"},
	"regexp_extract":  {params: "tt?i", result: Text, dpe: "-"},
	"regexp_like":     {params: "tt", result: Boolean, dpe: "-", spark: "regexp_like rlike", aliases: "rlike regexp"},
	"get_json_object": {params: "tt", result: Text, dpe: "-"},
	"split":           {params: "tt", result: List, dpe: "-"},
	"array_contains":  {params: "aa", result: Boolean, dpe: "-"},
	"array_join":      {params: "at", result: Text, dpe: "-"},
	"size":            {params: "a", result: Integer, dpe: "-"},
	"sequence":        {params: "aa?i", result: List},
	"explode":         {params: "a"},

	"abs":     {params: "n"},
	"round":   {params: "n?i"},
	"trunc":   {params: "a?a"},
	"floor":   {params: "n", dpe: "-"},
	"ceil":    {params: "n", dpe: "-", spark: "ceiling ceil", aliases: "ceiling"},
	"roundup": {params: "n", dpe: "ceiling ceil", spark: "-"},
	"mod":     {params: "nn"},
	"power":   {params: "nn", result: Number, spark: "power pow", aliases: "pow"},
	"sqrt":    {params: "n", result: Number},
	"exp":     {params: "n", result: Number},
	"ln":      {params: "n", result: Number, dpe: "-"},
	"log":     {params: "n?n", result: Number},
	"log10":   {params: "n", result: Number, dpe: "-"},

	"current_date":   {result: Date, dpe: "today", aliases: "today", doubt: "the clock is read once for a run, in UTC"},
	"now":            {result: Instant, spark: "now current_timestamp", aliases: "current_timestamp", doubt: "the clock is read once for a run, in UTC"},
	"datediff":       {params: "dd", result: Integer, aliases: "date_diff", doubt: "datediff counts whole days in UTC, whatever the times of day"},
	"monthdiff":      {params: "dd", result: Integer, spark: "-", doubt: "MONTHDIFF counts calendar months, whatever the days"},
	"months_between": {params: "dd", result: Number, dpe: "-", doubt: "months_between counts part of a month as Spark does, in 31sts"},
	"date_add":       {params: "di", result: Date, dpe: "adddays", aliases: "adddays"},
	"date_sub":       {params: "di", result: Date, dpe: "-"},
	"add_months":     {params: "di", result: Date, dpe: "addmonths", aliases: "addmonths"},
	"in_period":      {params: "dtii", result: Boolean, dpe: "-"},
	"period_offset":  {params: "dt", result: Integer, dpe: "-"},
	"last_day":       {params: "d", result: Date, dpe: "-"},
	"date_trunc":     {params: "td", result: Time, dpe: "-"},
	"year":           {params: "d", result: Integer},
	"quarter":        {params: "d", result: Integer, dpe: "-"},
	"month":          {params: "d", result: Integer},
	"weekofyear":     {params: "d", result: Integer, dpe: "-", aliases: "week"},
	"day":            {params: "d", result: Integer, spark: "day dayofmonth", aliases: "dayofmonth"},
	"dayofyear":      {params: "d", result: Integer, dpe: "-"},
	"dayofweek":      {params: "d", result: Integer, dpe: "weekday", doubt: "the days of the week count from 1 for Sunday"},
	"hour":           {params: "d", result: Integer, dpe: "-"},
	"minute":         {params: "d", result: Integer, dpe: "-"},
	"second":         {params: "d", result: Integer, dpe: "-"},

	"row_number": {result: Integer, window: true, dpe: "rownumber", aliases: "rownumber"},
	"rank":       {result: Integer, window: true, doubt: "tied rows share a rank, as in SQL; if the org breaks ties, write row_number()"},
	"dense_rank": {result: Integer, window: true, dpe: "denserank"},
	"lag":        {params: "a?ia", window: true},
	"lead":       {params: "a?ia", window: true},
	"current":    {params: "a", window: true, dpe: "-"},
	"first":      {params: "a", window: true, dpe: "firstvalue", spark: "first_value first", aliases: "first_value firstvalue"},
	"last":       {params: "a", window: true, dpe: "lastvalue", spark: "last_value last", aliases: "last_value lastvalue", doubt: "the last value is that of the whole partition"},
	"sum":        {params: "n", window: true, dpe: "-", doubt: "a sum over ordered rows is a running total"},
	"avg":        {params: "n", result: Number, window: true, dpe: "-"},
	"min":        {params: "a", window: true, dpe: "-"},
	"max":        {params: "a", window: true, dpe: "-"},
	"count":      {params: "?a", result: Integer, window: true, dpe: "-"},
}

// names returns what a dialect calls the function that tarn calls name.
func (f function) names(name string, d Dialect) []string {
	names := map[Dialect]string{Tarn: name + " " + f.aliases, DPE: cmp.Or(f.dpe, name), Spark: cmp.Or(f.spark, name)}[d]
	return strings.Fields(strings.TrimPrefix(names, "-"))
}

// tarnNames gives, for each dialect, tarn's name for each of its functions.
var tarnNames = func() map[Dialect]map[string]string {
	all := map[Dialect]map[string]string{Tarn: {}, DPE: {"floor": "trunc"}, Spark: {}}
	for name, f := range functions {
		for d, known := range all {
			for _, own := range f.names(name, d) {
				known[strings.ToLower(own)] = name
			}
		}
	}
	return all
}()

// takes reports whether the function can have that many arguments.
func (f function) takes(count int) bool {
	needed, optional, _ := strings.Cut(f.params, "?")
	if needed, repeats := strings.CutSuffix(needed, "+"); repeats {
		return count >= len(needed)
	}
	return count >= len(needed) && count <= len(needed)+len(optional)
}

// param returns the letter of an argument.
func (f function) param(i int) byte {
	letters := strings.NewReplacer("?", "", "+", "").Replace(f.params)
	return letters[min(i, len(letters)-1)]
}

// attested are the functions that Salesforce documents for each dialect, or that real definitions use.
var attested = map[Dialect][]string{
	DPE: strings.Fields("if isnull isblank blankvalue today now datediff monthdiff datevalue adddays addmonths concat substr substitute contains length text " +
		"floor ceiling ceil abs exp rownumber rank firstvalue lastvalue lead lag"),
	Spark: strings.Fields("contains startswith now current_timestamp current_date datediff instr substr to_date to_timestamp coalesce concat char_length " +
		"to_unix_timestamp from_unixtime abs round replace date_add months_between year dayofyear string to_boolean format_number add_months upper lower trim ltrim rtrim " +
		"floor ceiling sqrt power exp log mod trunc uuid sequence explode lag current lead first_value row_number sum last_value rank dense_rank"),
}

// UnseenNote starts the note on any other function.
const UnseenNote = "nothing confirms that Salesforce has this function, with its usual meaning: "

func (s *Scope) noteUnseen(n *Node) {
	if name := strings.ToLower(n.Name); n.theirs && !slices.Contains(attested[s.Dialect], name) {
		s.note(UnseenNote + name)
	}
}
