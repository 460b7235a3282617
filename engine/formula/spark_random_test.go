package formula_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tarn/engine/formula"
	"tarn/engine/spark/sparktest"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// awkward draws values of a type that lie where two engines are likely to part.
func awkward(r *rand.Rand, name string) string {
	of := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	run := func(most int, choices ...string) (text string) {
		for range r.IntN(most + 1) {
			text += of(choices...)
		}
		return text
	}
	digits := func(most int) string { return run(most, "0", "0", "1", "4", "5", "5", "9", "9") }
	switch name {
	case "f", "g":
		return of(lake.FloatCell(math.Float64frombits(r.Uint64()), 64).Text, lake.FloatCell(math.Ldexp(1, r.IntN(200)-100), 64).Text, fmt.Sprintf("%de%d", r.IntN(99)+1, r.IntN(60)-30),
			of("-", "")+"1"+digits(18), of("-", "")+"0"+digits(3)+"."+digits(5)+"5", of("0", "-0", "NaN", "Infinity", "-Infinity", "1", "-1", "5e-324"))
	case "d":
		return of("-", "") + "0" + digits(12) + "." + digits(4)
	case "w":
		return of("-", "") + "0" + digits(13) + "." + digits(18)
	case "i":
		return of("-", "") + "0" + digits(18)
	case "n":
		return strconv.Itoa(r.IntN(13) - 6)
	case "t", "u":
		return fmt.Sprintf("%s-%s %02d:%s", of("0001", "1582", "1900", "1969", "2024", "2025", "2025"), of("01-31", "02-28", "03-09", "03-30", "10-10", "11-02", "12-31"), r.IntN(4), of("00:00", "30:00", "59:59.999999"))
	case "number":
		return of("", "", "-", "+", " ") + digits(20) + of("", ".", ".") + digits(6) + of("", "", "e2", "E-3", "e+40", "x")
	case "moment":
		return of("2024", "2025", "0999", "24") + of("-", "-", "/") + of("2", "02", "12", "13") + "-" + of("1", "28", "29", "31") +
			of("", of(" ", "T")+of("0", "09", "12", "23", "24")+":30"+of("", ":07", ":59.5", ":60")+of("", "", "Z", "+05", "-0330", "+19:00", " pm", " AM"))
	case "json":
		value := func() string {
			return of("1.50", `"a,\"]é\u00e9"`, "null", "true", `{ "a" : [1, {"b": 2e3}] }`, "[ ]", `""`, "12345678901234567890123", "01", "'x'", "NaN")
		}
		return of(`{"a": `+value()+`, "b":`+value()+`, "a": 7}`, " ["+value()+" ,"+value()+"] ", value(), value()+" x", value()+","+value(), `{"a": [`+value()+"]}", "")
	}
	return run(6, "a", "a", "b", "B", "1", " ", ",", "é", "e\u0301", "ß", "İ", "Σ", "ǆ", "😀", "\n", "\r", "\u00a0", `\`, "%", "_", "$", "'", `"`, "\x01", "\uFFFD")
}

var awkwardFields = map[string]string{
	"f": "float", "g": "float", "d": "decimal(18,4)", "w": "decimal(38,18)", "i": "integer", "n": "integer", "t": "datetime", "u": "datetime",
	"number": "text", "moment": "text", "json": "text", "s": "text", "z": "text",
}

// awkwardFormulas never fail. Those after ~ may differ in the last digits of a float.
const awkwardFormulas = `string(f); round(f, 2); round(f, -2); trunc(f, 3); trunc(f); f + g; f / g; f % g; f < g; f = g; sign(f); greatest(f, g); sqrt(f); radians(f); degrees(f); isnan(f)
try_cast(f as decimal(38,10)); try_cast(f as integer); format_number(f, '#,##0.0#'); string(array(f, g))
d + w; d - i; d * w; d * d; d / w / 1000000000000.0; w / nullif(n, 0); i / n; d % w; i % n; i div n; pmod(i, n); d / 7; round(w, 5); round(d, -2); round(i, -3); trunc(w, 7); trunc(d, -1); floor(w); ceil(d); roundup(d)
double(w); double(i); try_cast(w as decimal(18,4)); try_cast(d as integer); w < i; format_number(w, 3); hex(i)
try_cast(number as integer); try_cast(number as decimal(20,3)); try_cast(number as float); try_cast(moment as date); try_cast(moment as datetime); try_cast(moment as instant)
try_to_date(moment, 'yyyy-M-d'); try_to_timestamp(moment, 'yy-MM-dd HH:mm'); try_to_timestamp(moment, 'yyyy-MM-dd h:mm a'); try_to_timestamp(moment, 'yyyy-MM-dd''T''HH:mm:ss.SSSXXX')
string(t); date_format(t, 'EEE d MMMM yyyy, h:mm:ss.SSS a ''o''''clock'' DDD yy'); weekofyear(t); dayofweek(t); unix_timestamp(t); months_between(t, u); monthdiff(t, u); datediff(t, u); add_months(u, abs(n)); t + interval 13 month
timestampdiff('month', t, u); timestampdiff('week', t, u); timestampdiff('hour', t, u); date_trunc('week', t); period_offset(t, 'quarter'); in_period(t, 'year', n, 0); last_day(t)
to_utc_timestamp(t, 'America/New_York'); from_utc_timestamp(to_utc_timestamp(t, 'UTC'), 'Europe/London')
upper(s); lower(s); initcap(s); squeeze(s); strip_accents(s); reverse(s); length(s); s < z; btrim(s, z); substring(s, n, 3); right(s, n); lpad(s, n + 6, z); replace(s, left(z, 1), 'xy'); translate(s, z, 'xé'); isblank(s)
s like z || 'a' or s like '%' || left(z, 1) || '%'; s ilike '%' || left(z, 1) || '_%'; match_string(s, '*' || left(z, 1) || '?'); instr(s, left(z, 1)); instr(s, left(z, 1), n, 2); split_part(s, left(z, 1), n); substring_index(s, left(z, 1), n)
levenshtein(s, z); ascii(s); md5(s); base64(repeat(s, 30)); string(array(s, null)); concat_ws(z, s, array(z, null))
s rlike '(?i)^a.*b$|σ'; s rlike '(?m)^\w+$'; regexp_replace(s, 'a*', '-'); regexp_replace(s, '\b', '|'); regexp_replace(s, '(\pL)(\S?)', '$2\$11$$'); regexp_replace(s, '\s+|$', z); regexp_extract_all(s, '(a|b)*', 1)
regexp_count(s, '.??'); split(s, '[ ,]+'); split(s, '^a|\B1'); split(s, ''); regexp_extract(s, '([[:alpha:]]{2,}?)[^a]')
get_json_object(json, '$'); get_json_object(json, '$.a'); get_json_object(json, '$.a.a[1].b'); get_json_object(json, '$[1]'); json_items(json)
slice(sequence(1, 5), n, 2); sequence(n, 2, n); element_at(split(s, ''), n); array_distinct(array(f, g, f)); array_except(split(s, ''), array(null, 'a')); n in array(1, nullif(n, 2)); sort_array(array(array(n, null), array(n, 1), null))
array(n, null) < array(n, 1); array_max(array(array(s, null), array(s, z)))
~exp(f); ~ln(f); ~log2(f); ~log10(f); ~power(f, g); ~sin(f); ~cos(f); ~atan2(f, g)`

func TestFormulasOnSparkMatchDuckDBOverAwkwardValues(t *testing.T) {
	const rows = 1500
	session, r := sparktest.Session(t, db), rand.New(rand.NewPCG(1, 2))
	fields := lake.Fields{{Name: "row", Type: lake.Integer.Type()}}
	for _, name := range slices.Sorted(maps.Keys(awkwardFields)) {
		typ, _ := lake.ParseType(awkwardFields[name])
		fields = append(fields, lake.Field{Name: name, Type: typ})
	}
	values := make([]string, rows)
	for i := range values {
		values[i] = fmt.Sprintf("(%d::BIGINT, %s)", i, sqltext.Each(fields[1:], ", ", func(f lake.Field) string {
			return sqltext.Literal(f.Type, lake.Cell{Text: awkward(r, f.Name), Null: r.IntN(30) == 0})
		}))
	}
	files, err := db.WriteInOrder(t.Context(), "FROM (VALUES "+strings.Join(values, ", ")+") v("+sqltext.Columns("", fields.Names())+")", fields)
	if err != nil {
		t.Fatal(err)
	}
	session.Know(fields, files)

	for line := range strings.SplitSeq(awkwardFormulas, "\n") {
		texts := strings.Split(line, "; ")
		query := func(dialect formula.Dialect) string {
			return "SELECT " + sqltext.Columns("", fields.Names()) + ", " + sqltext.Each(texts, ", ", func(text string) string {
				f, err := formula.Compile(strings.TrimPrefix(text, "~"), formula.Scope{Fields: fields, Now: now, Dialect: dialect})
				if err != nil {
					t.Fatalf("%s: %v", text, err)
				}
				return f.SQL
			}) + " FROM (" + sqltext.Scan(fields, files) + `) ORDER BY "row"`
		}
		want, duckErr := db.Rows(t.Context(), query(formula.DuckDB))
		got, err := session.Rows(t.Context(), query(formula.Spark))
		if duckErr != nil || err != nil || len(got.Cells) != rows {
			t.Errorf("%s\nDuckDB: %v\nSpark: %v", line, duckErr, err)
			continue
		}
		for i, text := range texts {
			at, shown := len(fields)+i, 0
			for row := 0; row < rows && shown < 3; row++ {
				if a, b := want.Cells[row][at], got.Cells[row][at]; a != b && (text[0] != '~' || !neighbours(a.Text, b.Text)) {
					f, _ := formula.Compile(strings.TrimPrefix(text, "~"), formula.Scope{Fields: fields})
					t.Errorf("%s of %s is %+q on DuckDB and %+q on Spark", text, sqltext.Each(f.Fields, ", ", func(name string) string {
						return fmt.Sprintf("%+q", want.Cells[row][fields.Index(name)].Text)
					}), a.JSON(lake.Text.Type()), b.JSON(lake.Text.Type()))
					shown++
				}
			}
		}
	}
}

// neighbours reports whether at most one float lies between two.
func neighbours(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Nextafter(math.Nextafter(x, y), y) == y
}
