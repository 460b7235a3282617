package migrate_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// The one row that formulas are tried on. Day is a Thursday.
const row = "Id,Name,Blank,Missing,Flag,Price,Minus,None,Day,At,Digits\n" +
	"r1,Ana Lee,\"\",,true,12.50,-2.5,,2024-02-29,2024-01-31T13:45:30Z,042\n"

// Each line is a formula, the declared type of its result, and the value that the reference gives it.
const dpeFormulas = `
{Price} + 1 - 2 * 3 / 4 ⇒ Numeric 12
7 / 2 ⇒ Numeric 3.5
2 / 3 ⇒ Numeric 0.67
-1.005 ⇒ Numeric -1.01
{Price} / 0 ⇒ Numeric ∅
{Price} + {None} ⇒ Numeric ∅
{Digits} + 1 ⇒ Numeric 43
{Price} > 12 && {Price} >= 12.5 && {Minus} < 0 && {Minus} <= -2.5 && {Name} != "x" ⇒ Text true
{Price} == 1 || {Price} = 12.5 && {Name} <> 'Ana Lee' ⇒ Text false
!({Price} == 1) ⇒ Boolean true
IF({Flag} == true, "on", "off") ⇒ Text on
IF({Flag} == "true", "on", "off") ⇒ Text on
IF({Flag}, "on", "off") ⇒ Text on
if ({None} > 1, "a", "b") ⇒ Text b
IF({Missing} != "x", "a", "b") ⇒ Text b
IF({Missing} == NULL, 1, 0) ⇒ Numeric 1
IF(true, null, "b") ⇒ Text ∅
ISNULL({None}) ⇒ Text true
ISNULL({Blank}) ⇒ Text true
ISBLANK({Day}) ⇒ Text false
ISBLANK(SUBSTITUTE("a", "a", "")) ⇒ Text true
BLANKVALUE({Missing}, "none") ⇒ Text none
BLANKVALUE({None}, 3) ⇒ Numeric 3
NULLVALUE({Name}, "none") ⇒ Text Ana Lee
DATEDIFF(TODAY(), DATEVALUE(NOW())) ⇒ Numeric 0
DATEDIFF({At}, {Day}) ⇒ Numeric -29
MONTHDIFF({Day}, {At}) ⇒ Numeric 1
DATEVALUE({At}) ⇒ Date 2024-01-31
DATETIMEVALUE("2024-01-31 01:02:03") ⇒ DateTime 2024-01-31T01:02:03Z
ADDDAYS({Day}, -60) ⇒ Date 2023-12-31
ADDMONTHS({Day}, 12) ⇒ Date 2025-02-28
ADDMONTHS({At}, 1) ⇒ DateTime 2024-02-29T13:45:30Z
{Day} < "2024-03-01" ⇒ Text true
YEAR({Day}) * 10000 + MONTH({Day}) * 100 + DAY({Day}) ⇒ Numeric 20240229
WEEKDAY({Day}) ⇒ Numeric 5
CONCAT({Name}, "/", {Price}, "/", {Day}) ⇒ Text Ana Lee/12.5/2024-02-29
CONCAT({Name}, {Missing}) ⇒ Text ∅
SUBSTR({Day}, 0, 4) ⇒ Text 2024
SUBSTR({Name}, 5, 2) ⇒ Text Le
SUBSTITUTE({Name}, "e", "\"") ⇒ Text Ana L""
CONTAINS({Name}, "lee") ⇒ Text false
BEGINS({Name}, "An") && ENDS({Name}, "ee") ⇒ Text true
LENGTH("café") ⇒ Numeric 4
CONCAT(UPPER({Name}), LOWER({Name})) ⇒ Text ANA LEEana lee
CONCAT("[", TRIM(" a "), LTRIM(" b "), RTRIM(" c "), "]") ⇒ Text [ab  c]
TEXT({Price} * 2) ⇒ Text 25
TEXT({At}) ⇒ Text 2024-01-31T13:45:30Z
VALUE({Digits}) ⇒ Numeric 42
FLOOR({Minus}) ⇒ Numeric -2
FLOOR({Price}) ⇒ Numeric 12
CEILING({Minus}) ⇒ Numeric -3
CEIL({Price}) ⇒ Numeric 13
ROUND({Minus}, 0) ⇒ Numeric -3
TRUNC(1.99, 1) ⇒ Numeric 1.9
ABS({Minus}) ⇒ Numeric 2.5
EXP(1) ⇒ Numeric 2.72
LOG(1000) ⇒ Numeric 3
MAX({Price}, 20) + MIN({Minus}, 0) ⇒ Numeric 17.5
MOD(7, 4) ⇒ Numeric 3
POWER(2, 10) + SQRT(16) ⇒ Numeric 1028
AND(true, OR(false, NOT(false))) ⇒ Text true
CASE({Name}, "Bo", 1, "Ana Lee", 2, 3) ⇒ Numeric 2
"Name" ⇒ Text Name
"007" ⇒ Text 007
"" ⇒ Text 
"a: b #c, 'd' -- e" ⇒ Text a: b #c, 'd' -- e
CONCAT({Name}, " #1: ", "x\\y") ⇒ Text Ana Lee #1: x\y
"2024-01-31" ⇒ Date 2024-01-31
NULL ⇒ Date ∅
true ⇒ Boolean true
-{Price} ⇒ Numeric -12.5
EXPLODE(SEQUENCE({Day}, {Day})) ⇒ Date 2024-02-29
SEQUENCE(1, 3) ⇒ MultiValue [1,2,3]
EXPLODE(SEQUENCE(4, 4)) ⇒ Numeric 4
`

const sparkFormulas = `
Price + 1 - 2 * 3 / 4 ⇒ NUMBER 12
7 / 2 ⇒ Percent 3.5
2 / 3 ⇒ CURRENCY 0.67
7 % 4 + mod(7, 5) ⇒ NUMBER 5
Price / 0 ⇒ NUMBER ∅
"Price" + None ⇒ NUMBER ∅
case when Price > 20 then 'a' when Price >= 12.5 then 'b' end ⇒ TEXT b
CASE Name WHEN 'Bo' THEN 1 ELSE 2 END -- a remark ⇒ NUMBER 2
Missing is null and Blank is not null and Price in (1, 12.5) and not Minus between 0 and 1 ⇒ BOOLEAN true
Name like 'A%' and Name <> 'x' and Name != 'y' and Price == 12.5 and Minus < 0 and Minus <= 0 or null ⇒ BOOLEAN true
Missing = 'x' or false ⇒ BOOLEAN ∅
case when Flag = true and Flag != 'false' then 'on' end ⇒ TEXT on
Day > '2024-02-28' ⇒ BOOLEAN true
cast(Digits as int) + cast('1.5' as double) ⇒ NUMBER 43.5
cast('soon' as date) ⇒ DATE_ONLY ∅
At - INTERVAL 14 hour ⇒ DATETIME 2024-01-30T23:45:30Z
Day ⇒ Date 2024-02-29T00:00:00Z
contains(Name, 'lee') or not startsWith(Name, 'An') or not endsWith(Name, 'ee') ⇒ BOOLEAN false
datediff(now(), current_date()) + datediff(current_timestamp(), current_date) ⇒ NUMBER 0
datediff(Day, At) ⇒ NUMBER 29
instr(Name, 'e') * 100 + instr(Name, 'e', 1, 2) * 10 + instr(Name, 'z') ⇒ NUMBER 670
concat(substr(Name, 0, 2), substr(Name, -3), substr(12345, 2, 2)) ⇒ EMAIL AnLee23
to_date('31/01/2024', 'dd/MM/yyyy') ⇒ DATE_ONLY 2024-01-31
to_date(At, 'yyyy-MM-dd') ⇒ DATE_ONLY 2024-01-31
to_timestamp('2024-01-31 01:02', 'yyyy-MM-dd HH:mm') ⇒ DATETIME 2024-01-31T01:02:00Z
coalesce(Missing, nvl(nullif(Name, 'Ana Lee'), 'none')) ⇒ PHONE none
concat(Day, '-', Name) ⇒ URL 2024-02-29-Ana Lee
concat(Name, Missing) ⇒ TEXT ∅
char_length(Name) + length('café') ⇒ NUMBER 11
to_unix_timestamp(At) ⇒ NUMBER 1706708730
from_unixtime(86400, 'yyyy/MM/dd') ⇒ TEXT 1970/01/02
abs(Minus) + round(Minus, 0) ⇒ NUMBER -0.5
replace(Name, 'e', '\'') ⇒ TEXT Ana L''
date_sub(date_add(Day, 3), 1) ⇒ DATE_ONLY 2024-03-02
months_between('2024-03-16', '2024-01-01') ⇒ NUMBER 2.48
add_months(At, 1) ⇒ DATE_ONLY 2024-02-29
concat(year(At), quarter(At), month(At), day(At), hour(At), minute(At), second(At), dayofyear(Day)) ⇒ TEXT 2024113113453060
string(Price) ⇒ TEXT 12.5
to_boolean('false') ⇒ BOOLEAN false
format_number(7, '#000') ⇒ TEXT 007
concat(upper(Name), lower(Name), trim(' a '), ltrim(' b'), rtrim('c ')) ⇒ TEXT ANA LEEana leeabc
floor(Minus) * 10 + ceiling(Minus) ⇒ NUMBER -32
sqrt(16) + power(2, 3) + exp(0) + log(2, 8) ⇒ NUMBER 16
trunc(1.99, 1) ⇒ NUMBER 1.9
length(uuid()) ⇒ NUMBER 36
sequence(1, 3) ⇒ MULTIVALUE [1,2,3]
regexp_replace(Name, '\\s+', '_') ⇒ TEXT Ana_Lee
regexp_extract(Name, '(L.)', 1) ⇒ TEXT Le
split(Name, ' ') ⇒ MULTIVALUE ["Ana","Lee"]
date_format(At, 'd MMM yyyy') ⇒ TEXT 31 Jan 2024
date_trunc('month', At) ⇒ DATETIME 2024-01-01T00:00:00Z
last_day(At) ⇒ DATE_ONLY 2024-01-31
"Name" ⇒ TEXT Ana Lee
'Name' ⇒ TEXT Name
null ⇒ NUMBER ∅
Missing ⇒ NUMBER ∅
case when Name = 'n/a' then 0 else Name * 2 end ⇒ NUMBER ∅
'a: b #c' ⇒ TEXT a: b #c
'🟢' ⇒ TEXT 🟢
`

func TestFormulasMeanWhatTheyDoInSalesforce(t *testing.T) {
	const dpeFields = "Id Text,Name Text,Blank Text,Missing Text,Flag Text,Price Numeric,Minus Numeric,None Numeric,Day Date,At DateTime,Digits Text"
	var sources []string
	for field := range strings.SplitSeq(dpeFields, ",") {
		name, kind, _ := strings.Cut(field, " ")
		sources = append(sources, fmt.Sprintf(`{"name": %q, "dataType": %q}`, name, kind))
	}
	for _, family := range []struct{ name, table, field, definition string }{
		{"dpe", dpeFormulas, `{"alias": %q, "expression": %q, "dataType": %q, "decimalPlaces": 2}`, `{
			"datasources": [{"name": "In", "sourceName": "Row", "fields": [` + strings.Join(sources, ", ") + `]}],
			"transforms": [{"name": "Out", "sourceName": "In", "transformationType": "Expression", "expressionFields": [%s]}]}`},
		{"data360", sparkFormulas, `{"name": %q, "formulaExpression": %q, "businessType": %q, "scale": 2}`, `{"nodes": {
			"In": {"action": "load", "parameters": {"dataset": {"name": "Row"}}},
			"Out": {"action": "formula", "sources": ["In"], "parameters": {"fields": [%s]}}}}`},
	} {
		t.Run(family.name, func(t *testing.T) {
			var fields, names, formulas, want []string
			for i, line := range lines([]byte(family.table)) {
				formula, rest, _ := strings.Cut(line, " ⇒ ")
				kind, value, _ := strings.Cut(rest, " ")
				names, formulas, want = append(names, "F"+strconv.Itoa(i)), append(formulas, formula), append(want, value)
				fields = append(fields, fmt.Sprintf(family.field, names[i], formula, kind))
			}
			d := newDesk(t)
			d.load("Row", row)
			d.take(d.write("formulas.json", fmt.Appendf(nil, family.definition, strings.Join(fields, ",\n"))))
			for _, when := range []string{"as imported", "after translating back"} {
				if d.VendorOnly != nil {
					t.Fatalf("%s: %v", when, d.VendorOnly)
				}
				for i, got := range d.cells("Out", names) {
					if got != want[i] {
						t.Errorf("%s, %s gives %s, not %s", when, formulas[i], got, want[i])
					}
				}
				d.take(d.forget().exported("anew.json"))
			}
		})
	}
}
