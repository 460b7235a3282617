package files_test

import "testing"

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
