package files_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine/files"
)

func TestJSON(t *testing.T) {
	const plain = "id:integer amount:decimal(18,2) day:date | 1;12.50;2025-03-04 | 2;∅;∅"
	expectAll(t, "a.json", []example{
		{"lines", "\ufeff{\"id\":1,\"amount\":12.5,\"day\":\"2025-03-04\"}\r\n\r\n{\"amount\":null,\"id\":2}\r\n", "", plain},
		{"array", "[\n {\"id\": 1, \"amount\": 1.25e1, \"day\": \"2025-03-04\"},\n {\"id\": 2}\n]", "", plain},
		{"a late key", `{"a":1} {"b":true}`, "", "a:integer b:boolean | 1;∅ | ∅;true"},
		{"strings stay text", `{"a":"42","b":"","c":"NULL","d":"'=1"}`, "", "a:text b:text c:text d:text | 42;;NULL;'=1"},
		{"every digit", `{"a":9007199254740993,"b":12345678901234567890.12}`, "", "a:integer b:decimal(38,2) | 9007199254740993;12345678901234567890.12"},
		{"nested", `{"tags":["a",null],"at":{"x":1.5}} {"tags":[],"at":{"y":[{"z":"null"}]}} {}`, "",
			`tags:list<text> at:struct<x:decimal(18,2),y:list<struct<z:text>>> | ["a",null];{"x":1.50,"y":null} | [];{"x":null,"y":[{"z":"null"}]} | ∅;∅`},
		{"escapes inside", `{"a":{"é\"": [ "\ud83d\ude00\n\/", "] }" ], "n": [-1e2, null], "m": [{ "x" : 1 }, true]}}`, "",
			`a:struct<é":list<text>,n:list<integer>,m:list<text>> | {"é\"":["😀\n/","] }"],"n":[-100,null],"m":["{\"x\":1}","true"]}`},
		{"mixed shapes", `{"a":[1, 2]} {"a":{"b": 1}} {"a":3}`, "", `a:text | [1,2] | {"b":1} | 3`},
		{"a bad value", "{\"n\":1}\n\n{\"n\":\"n/a\"}", "n:integer", `!line 3, field "n": "n/a" is not an integer`},
		{"a bad item", `[{"n":[1]},{"n":[2.5]}]`, "n:list<integer>", `!record 2…"2.5" is not an integer`},
		{"a repeated key", "{\"a\":1}\n{\"a\":1,\"a\":2}", "", `!line 2…"a" twice`},
		{"cut short", "[{\"a\":1},\n{\"a\":2}", "", "!line 2…stops short"},
		{"a spare comma", "[{\"a\":1},\n{\"a\":2,}]", "", "!line 2 is not valid JSON"},
		{"not records", "[1]", "", "!must be an object"},
		{"legacy encoding", "{\"a\":\"Zo\xeb\"}", "", "!--encoding"},
		{"empty", "[]", "", "!the file is empty"},
	})
}

// The general reader is the model: its decoder sees every value before any is converted.
func TestReadingJSONInBlocksGivesWhatReadingTheWholeDoes(t *testing.T) {
	kinds := [][]string{
		{"1", "-20", "0", "null", "45720", "-0", "9223372036854775807", "1.234", "9223372036854775808", "1e3", `"12"`},
		{"1.5", "-0.25", "12", "12345678901234567.5", "0.30000000000000004", `"1,5"`, `"NaN"`},
		{"true", "false", "null", `"yes"`},
		{`"2025-03-04"`, `""`, `"1969-12-31 23:59:59.5"`, `"03/04/2025"`, `"25/12/2025"`},
		{`"a"`, `""`, `"Zoë"`, `"},{"`, `"two\nlines \"q\" \u00e9\\"`, `"'=a"`, "7"},
		{"[1]", "[]", "[2.5, null]", `["x"]`, "[[1]]", "3"},
		{`{"p":1}`, `{"q":"2025-03-04","p":2.5}`, "{}", `{"r":[{"s":true},{"s":null}]}`, `{"q":"3/25/2025"}`, `{"P":1}`},
	}
	faults := []string{
		`{"z":01}`, `{"z":1.}`, `{"z":-}`, `{"z":nul}`, `{"z":truer}`, `{"z":1,}`, `{"z" 1}`, `{"z":1,"z":2}`, "{\"z\":\"\t\"}", "{\"z\":\"\xff\"}",
		`{"z":"\q"}`, `{"z":1`, `{"z":1},`, `{"z":1}]`, `[{"z":1}]`, "7", `{"Z":1}`, `{"":1}`, `{"k":1}`, `{"z":.5}`, `{"z":+1}`,
	}
	layouts := [][3]string{{"", "\n", "\n"}, {"\ufeff", "\r\n\r\n", ""}, {"[", ",", "]"}, {"[\n  ", ",\n  ", "\n]\n"}, {" ", "", ""}}
	settings := []string{"", "", "", "date-order=mdy", "decimal-mark=comma", "z:text", "z:float"}
	random, db, direct := rand.New(rand.NewPCG(7, 7)), newDB(t), 0
	const rounds, rows = 6 * 21, 90
	for round := range rounds {
		var columns [][]string
		for range 1 + random.IntN(4) {
			kind := kinds[random.IntN(len(kinds))]
			columns = append(columns, kind[:1+random.IntN(len(kind))])
		}
		var records []string
		for row := range rows {
			var members []string
			for i, column := range columns { // the later names and the rarer spellings come late
				if random.IntN(12) > 0 && row >= (i-1)*rows/4 {
					members = append(members, `"`+[]string{"z", "y", " é", `a\"b`}[i]+[]string{`":`, `" : `}[round%2]+column[random.IntN(1+len(column)*row/rows)])
				}
			}
			if random.IntN(10) == 0 {
				slices.Reverse(members)
			}
			records = append(records, "{"+strings.Join(members, []string{",", ",\n"}[round%2])+"}")
		}
		if round%3 == 0 {
			records[20+random.IntN(rows-20)] = faults[round/3%len(faults)]
		}
		dir, o := t.TempDir(), options(t, settings[random.IntN(len(settings))])
		for i, part := range [][]string{records[:rows/3], records[rows/3:]} {
			layout := layouts[random.IntN(len(layouts))]
			save(t, dir, fmt.Sprintf("k=%d/a.json", i), layout[0]+strings.Join(part, layout[1])+layout[2])
		}
		outcome := func() string {
			rows, err := read(t, db, o, dir)
			return fmt.Sprintf("%v: %s", err, show(rows))
		}
		want := outcome()
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			files.TreatAsLarge(t, 10, 30)
			if got := outcome(); got != want {
				t.Errorf("with %+v (-want +got):\n%s", o, cmp.Diff(want, got))
			}
			if files.ReadsInBlocks(t.Context(), db, dir, o) {
				direct++
			}
		})
	}
	if direct < rounds/2 {
		t.Errorf("only %d of %d folders were read in blocks", direct, rounds)
	}
}
