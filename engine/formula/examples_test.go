package formula_test

import (
	"slices"
	"strings"
	"testing"

	"tarn/engine/formula"
	"tarn/lake"
)

func TestEveryExampleInTheReferenceHolds(t *testing.T) {
	for _, fn := range formula.Functions() {
		for _, name := range fn.Names() {
			if formula.Lookup(name) != fn {
				t.Errorf("two functions are called %s", name)
			}
		}
		var s scene
		switch fn.Family {
		case "Aggregates":
			s = scene{node: "group"}.withText(t, "x", lake.Integer.Type(), "1", "2", "2", "7")
		case "Windows":
			s = scene{node: "window", order: "x"}.withText(t, "x", lake.Integer.Type(), "1", "2", "2", "7")
		}
		if got := s.result(t, fn.Example); got != fn.Gives {
			t.Errorf("%s = %s; want %s", fn.Example, got, fn.Gives)
		}
	}
}

// seesNulls are the functions that can give a value for a null. Their scripts say which.
var seesNulls = strings.Fields("concat_ws isnan if decode and or coalesce greatest least nullif nvl2 isnull isnotnull isblank blankvalue array explode")

func TestANullInAnyArgumentGivesNull(t *testing.T) {
	tried := map[string]bool{}
	for _, c := range readScripts(t) {
		name, arguments := outerCall(c.formula)
		fn := formula.Lookup(name)
		if fn == nil || c.scene.node != "" || c.offset >= 0 || strings.HasPrefix(c.want, "fails") || slices.Contains(seesNulls, fn.Name) || fn.Family == "Aggregates" {
			continue
		}
		for i := range arguments {
			shape := fn.Name + strings.Repeat(",", len(arguments)) + strings.Repeat("_", i)
			text := name + "(" + strings.Join(slices.Replace(slices.Clone(arguments), i, i+1, "null"), ",") + ")"
			if _, err := formula.Compile(text, scene{}.scope()); tried[shape] || err != nil && strings.Contains(err.Error(), "must be written out") {
				continue
			}
			tried[shape] = true
			moved, s := fromColumns(text)
			if written, read := (scene{}).result(t, text), s.result(t, moved); written != "null" || read != "null" {
				t.Errorf("%s = %s, and from columns %s; want null", text, written, read)
			}
		}
	}
	if len(tried) == 0 {
		t.Error("no call was tried")
	}
}

// outerCall takes apart a formula that is one call.
func outerCall(text string) (name string, arguments []string) {
	tokens, _ := formula.Tokens(text)
	if len(tokens) < 5 || tokens[1].Text != "(" {
		return "", nil
	}
	depth, start := 0, tokens[1].End
	for _, token := range tokens[1 : len(tokens)-1] {
		if depth == 0 && token != tokens[1] {
			return "", nil
		}
		if token.Kind == formula.Symbol {
			depth += strings.Count(token.Text, "(") - strings.Count(token.Text, ")")
			if depth == 0 || depth == 1 && token.Text == "," {
				arguments, start = append(arguments, text[start:token.Start]), token.End
			}
		}
	}
	return tokens[0].Text, arguments
}

// The names that Salesforce's Data Processing Engine and Data 360, and DataFlux, give their functions.
func TestVendorsNamesAreKnown(t *testing.T) {
	for name := range strings.FieldsSeq(`
		IF ISNULL ISBLANK BLANKVALUE TODAY NOW DATEDIFF MONTHDIFF DATEVALUE ADDDAYS ADDMONTHS CONCAT SUBSTR SUBSTITUTE CONTAINS LENGTH TEXT
		FLOOR CEILING CEIL ABS EXP ROWNUMBER RANK FIRSTVALUE LASTVALUE LEAD LAG LOG MAX MIN MOD POWER ROUND SQRT TRUNC BEGINS ENDS LOWER UPPER
		TRIM LTRIM RTRIM VALUE DAY MONTH YEAR WEEKDAY DATETIMEVALUE AND OR NOT CASE NULLVALUE SEQUENCE EXPLODE Sum Count Avg Std StdP Var VarP
		startsWith endsWith current_timestamp current_date instr to_date to_timestamp coalesce char_length to_unix_timestamp from_unixtime
		replace date_add months_between dayofyear string to_boolean format_number add_months uuid regexp_replace regexp_extract split nvl nullif
		date_sub date_format date_trunc last_day quarter hour minute second current first_value last_value row_number dense_rank MEDIAN STDDEV STDDEVP
		len tointeger match_string`) {
		if err := formula.Lint(name + "(a" + map[bool]string{true: ", b, c"}[name == "CASE"] + ")"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
