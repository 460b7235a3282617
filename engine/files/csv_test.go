package files_test

import (
	"fmt"
	"strings"
	"testing"
)

const reportFooter = "\n\nGifts\n\"Copyright (c) 2000-2025 salesforce.com, inc. All rights reserved.\"\nConfidential Information - Do Not Distribute\nExample Org\n"

func TestAReportsFooterIsOnlyAtItsEnd(t *testing.T) {
	expectAll(t, "a.csv", []example{
		{name: "one field", content: "id\na\n\nb\n" + reportFooter, want: "id:text | a | ∅ | b"},
		{name: "records after it", content: "id,n\na,1\n" + reportFooter + "b,2\n", want: "!line 5 has 1 field"},
	})
}

func TestACSVFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	const want = "id:integer name:text amount:decimal(18,2) day:date | 1;Zoë;1234.50;2025-03-04 | 2;∅;-20.00;2025-12-25"
	const header, first, second = "id,name,amount,day", "1,Zoë,1234.5,2025-03-04", "2,,-20,2025-12-25"
	lines := func(all ...string) string { return strings.Join(all, "\n") + "\n" }
	clean := lines(header, first, second)
	separated := func(by string) string { return strings.ReplaceAll(clean, ",", by) }
	respelt := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(separated(";")) }
	utf16 := "\xff\xfe"
	for _, r := range separated("\t") {
		utf16 += string([]byte{byte(r), 0})
	}
	examples := []example{
		{name: "clean", content: clean},
		{name: "byte order mark", content: "\ufeff" + clean},
		{name: "UTF-16 with tabs", content: utf16},
		{name: "declared encoding", content: strings.ReplaceAll(clean, "ë", "\xeb"), settings: "encoding=windows-1252"},
		{name: "mixed line ends", content: header + "\r\n" + first + "\r" + second},
		{name: "pipes", content: separated("|")},
		{name: "space after separators", content: separated(", ")},
		{name: "separator line", content: "sep=;\n" + separated(";")},
		{name: "blank rows", content: lines("", header, first, "", "  ", ",,,", second, ",,,", "")},
		{name: "title", content: "Gifts, by day\n\n" + clean},
		{name: "title with no gap", content: "Gifts\n" + clean},
		{name: "title saved by a spreadsheet", content: "Gifts,,,\nExported,2025-01-01,,\n,,,\n" + clean},
		{name: "comments", content: "# made by a script, today\n" + clean},
		{name: "group names", content: "who,,what,\n" + clean, settings: "header=2"},
		{name: "footer", content: clean + "Total,,1214.5,\n(2 rows)\n", settings: "footer=2"},
		{name: "footer of a report", content: clean + reportFooter},
		{name: "footer of a report saved by a spreadsheet", content: clean + strings.ReplaceAll(reportFooter, "\n", ",,,\n")},
		{name: "midnights", content: respelt("2025-03-04", "2025-03-04T00:00:00.000+0900", "2025-12-25", "2025-12-25T00:00:00.000Z"), settings: "day:date"},
		{name: "padded and capital names", content: lines(" id ,NAME,amount ,day", first, second), settings: "name:text"},
		{name: "empty last column", content: strings.ReplaceAll(clean, "\n", ",\n")},
		{name: "records end in a separator", content: lines(header, first+",", second+",")},
		{name: "all in quotes", content: strings.TrimSuffix(`"`+strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(clean), `"`)},
		{name: "null word", content: lines(header, first, `2,\N,-20,2025-12-25`), settings: `null=\N`},
		{name: "decimal comma", content: respelt("1234.5", "1.234,5")},
		{name: "spaces between thousands", content: respelt("1234.5", "1 234,5")},
		{name: "accountant", content: respelt("1234.5", "$1,234.50", "-20", "($20.00)")},
		{name: "other minus signs", content: respelt("-20;", "−20;")},
		{name: "exponent", content: respelt("1234.5", "1.2345E+03")},
		{name: "day first", content: respelt("2025-03-04", "04/03/2025", "2025-12-25", "25/12/2025")},
		{name: "month first", content: respelt("2025-03-04", "3/4/2025", "2025-12-25", "12/25/2025")},
		{name: "short years", content: respelt("2025-03-04", "3/4/25", "2025-12-25", "12/25/25"), settings: "date-order=mdy"},
		{name: "day counts", content: respelt("2025-03-04", "45720", "2025-12-25", "46016"), settings: "date-order=serial day:date"},
		{name: "full-width digits", content: respelt("1234.5", "１２３４．５")},
		{name: "named months", content: respelt("2025-03-04", "4-Mar-2025", "2025-12-25", "December 25, 2025")},
	}
	for i := range examples {
		examples[i].want = want
	}
	expectAll(t, "gifts.CSV", examples)
}

func TestTypesHoldEveryValue(t *testing.T) {
	expectAll(t, "a.csv", []example{
		{"leading zeros", "code\n0042\n42\n1300\n", "", "code:text | 0042 | 42 | 1300"},
		{"phones", "a,b\n+15551234,555 123 456\n", "", "a:text b:text | +15551234;555 123 456"},
		{"codes like numbers", "a,b,c,d\n12E3,192.168.100.200,(1),1.2.24\n", "", "a:text b:text c:text d:text | 12E3;192.168.100.200;(1);1.2.24"},
		{"long ids", "a,b\n9223372036854775807,9223372036854775808\n", "", "a:integer b:text | 9223372036854775807;9223372036854775808"},
		{"wide decimals", "a,b\n123456789012345678.25,0.1234567890123456789\n", "", "a:decimal(38,2) b:decimal(38,19) | 123456789012345678.25;0.1234567890123456789"},
		{"floats", "a,b\n0.30000000000000004,NaN\n1e-30,2\n", "", "a:float b:float | 0.30000000000000004;NaN | 1e-30;2"},
		{"two currencies", "a\n$1\n€2\n", "", "a:text | $1 | €2"},
		{"booleans", "a,b\nTRUE,yes\nfalse,no\n", "", "a:boolean b:text | true;yes | false;no"},
		{"null, empty text and NULL", "id,v\n1,\n2,\"\"\n3,NULL\n", "", "id:integer v:text | 1;∅ | 2; | 3;NULL"},
		{"text is kept exactly", "id,v\n1, a \n2,\"b\r\n\"\"c\"\"\"\n3,5\" nail\x00\n", "", "id:integer v:text | 1; a  | 2;b\r\n\"c\" | 3;5\" nail\x00"},
		{"quoted numbers among bare ones", "a,b\n1,\"2\"\n", "", "a:integer b:text | 1;2"},
		{"a blank line in one column", "note\nx\n\ny\n", "", "note:text | x | ∅ | y"},
		{"one column with other separators", "tags\na;b\nc;d\n", "", "tags:text | a;b | c;d"},
		{"blank rows kept", "a,b\n1,2\n,\n", "blank-rows=keep", "a:integer b:integer | 1;2 | ∅;∅"},
		{"no such day", "d\n2025-02-28\n2025-02-30\n", "", "d:text | 2025-02-28 | 2025-02-30"},
		{"times", "a,b\n2025-07-01 09:00:00.5,2025-07-01T09:00:00+05:30\n7/13/2025 1:05 PM,2025-07-01 09:00:00 UTC\n", "",
			"a:datetime b:instant | 2025-07-01 09:00:00.5;2025-07-01T03:30:00Z | 2025-07-13 13:05:00;2025-07-01T09:00:00Z"},
		{"a declared zone", "at\n2025-07-01 09:00:00\n", "zone=Asia/Tokyo", "at:instant | 2025-07-01T00:00:00Z"},
		{"nanoseconds", "at\n2025-07-01 09:00:00.123456789\n", "", "at:text | 2025-07-01 09:00:00.123456789"},
		{"another column settles the order", "a,b\n03/04/2025,13/04/2025\n", "", "a:date b:date | 2025-04-03;2025-04-13"},
		{"another column settles the mark", "a;b\n1.234;0,5\n", "", "a:integer b:decimal(18,2) | 1234;0.50"},
		{"repeated and missing names", ",a,A,a_2\n0,x,y,z\n", "", "column1:integer a:text A_3:text a_2:text | 0;x;y;z"},
		{"years as names", "land,2024,2025\nPeru,1,2\n", "", "land:text 2024:integer 2025:integer | Peru;1;2"},
		{"no header", "1,a\n2,b\n", "header=none", "column1:integer column2:text | 1;a | 2;b"},
		{"only a header", "id;name\n", "id:integer", "id:integer name:text"},
		{"wanted types", "N,d,ok,day,tags,code\n012.0,4.500,Y,20250304,\"a,b\",7\n", "n:integer d:decimal(3,1) ok:boolean day:date tags:list<text> code:text gone:date",
			`n:integer d:decimal(3,1) ok:boolean day:date tags:list<text> code:text | 12;4.5;true;2025-03-04;["a","b"];7`},
	})
}

func TestWhatCannotBeReadForCertainIsRefusedByItsCause(t *testing.T) {
	expectAll(t, "a.csv", []example{
		{"date order", "id,day\n1,01/01/2025\n2,03/04/2025\n", "", `!a.csv: line 3, field "day": "03/04/2025"…--date-order dmy…--type day=text`},
		{"wrong date order", "day\n13/04/2025\n", "date-order=mdy", "!line 2…not a date in the order mdy"},
		{"short year", "day\n12/25/50\n", "", "!two-digit year…--date-order mdy"},
		{"day counts", "mandate,Gift Date\n45720,45720\n", "", `!field "Gift Date"…2025-03-04…--date-order serial`},
		{"decimal mark", "id;n\n1;1.234\n", "", `!line 2, field "n": "1.234" may be 1.234 or 1234…--decimal-mark`},
		{"null word", "n\n1\nNULL\n", "", "!line 3…--null 'NULL'"},
		{"legacy encoding", "name\nZo\xeb\n", "", "!line 2 is not UTF-8…--encoding"},
		{"UTF-16 without a mark", "a\x00,\x00b\x00\n\x00", "", "!--encoding utf-16le"},
		{"empty", "", "", "!a.csv: the file is empty"},
		{"no header", "1,a\n2,b\n", "", "!line 1 looks like a record…--header none"},
		{"group names", "who,,what,\nid,name,amount,day\n1,a,2,b\n", "", "!--header 1 or --header 2"},
		{"short header", "a,b\nx,y,z\nu,v,w\n", "", "!line 2 has 3 fields where the header has 2"},
		{"units", "id,mass\n,kg\n1,2\n", "", "!line 2 looks like a row of units"},
		{"totals", "id,n\n1,2\n2,3\nTotal,5\n", "", "!line 4…--footer 1"},
		{"thousands without quotes", "id,n,note\n1,5,\"a\nb\"\n2,1,200,\n", "", "!line 4 has 4 fields"},
		{"cut short", "id,n\n1,2\n3", "", "!line 3 has 1 field…cut short"},
		{"open quote", "id,v\n1,\"a\n2,b\n", "", "!line 2: a quote is never closed"},
		{"stray quote", "id,v\n1,\"a\" b\n", "", "!line 2…--quote none"},
		{"fraction", "n\n12.5\n", "n:integer", `!line 2, field "n": "12.5" is not an integer`},
		{"places", "n\n12345.678\n", "n:decimal(18,2)", "!does not fit a decimal(18,2)"},
		{"digits", "n\n9007199254740993\n", "n:float", "!more digits than a float holds"},
		{"an id that a spreadsheet cut", "id\n1.23457E+15\n", "id:integer", "!lost digits in a spreadsheet"},
		{"time of day", "d\n2025-03-04 10:00\n", "d:date", "!has a time of day"},
		{"offset", "d\n2025-03-04 10:00Z\n", "d:datetime", "!has an offset"},
		{"no zone", "d\n2025-03-04 10:00\n", "d:instant", "!--zone"},
		{"skipped hour", "d\n2025-03-09 02:30\n", "zone=America/New_York", "!never happened"},
		{"repeated hour", "d\n2025-11-02 01:30\n", "zone=America/New_York", "!happened twice"},
	})
}

func TestWideFilesAndLargeCells(t *testing.T) {
	var names, typed []string
	for i := range 1000 {
		names, typed = append(names, fmt.Sprint("f", i)), append(typed, fmt.Sprintf("f%d:integer", i))
	}
	cell := strings.Repeat("long\n", 600_000)
	expectAll(t, "a.csv", []example{
		{"wide", strings.Join(names, ",") + "\n7" + strings.Repeat(",7", 999), "", strings.Join(typed, " ") + " | 7" + strings.Repeat(";7", 999)},
		{"large", "id,v\n1,\"" + cell + "\"\n", "", "id:integer v:text | 1;" + cell},
		{"too wide", strings.Repeat("a,", 20_000), "", "!limit of 16384 fields"},
	})
}

// A large file is typed from its first records, so each kind of surprise comes last.
func TestASurpriseInTheLastRowOfALargeFile(t *testing.T) {
	const count = 20_000
	pad := strings.Repeat("x", 40)
	body := "seat,price,day,late,note\n" + strings.Repeat("14,1.5,2025-03-04,,"+pad+"\n", count)
	db := newDB(t)
	for last, want := range map[string]string{
		"15,2,2025-03-05,,\"a,b\"":       "seat:integer price:decimal(18,2) day:date late:text note:text | 15;2.00;2025-03-05;∅;a,b",
		"14-16,2.125,2025-03-05,7,\"\"":  "seat:text price:decimal(18,3) day:date late:integer note:text | 14-16;2.125;2025-03-05;7;",
		"007,1e-30,2025-03-05 10:00,,a":  "seat:text price:float day:datetime late:text note:text | 007;1e-30;2025-03-05 10:00:00;∅;a",
		"2.6,0x10,epoch,,a":              "seat:decimal(18,2) price:text day:text late:text note:text | 2.60;0x10;epoch;∅;a",
		"1,\"1,000\",25/12/2025,,'=a\r":  "seat:integer price:decimal(18,2) day:date late:text note:text | 1;1000.00;2025-12-25;∅;=a",
		"1,2,2025-03-05,,'=a":            "seat:integer price:decimal(18,2) day:date late:text note:text | 1;2.00;2025-03-05;∅;=a",
		"1,2,2025-03-05,,a\n,,,,":        "seat:integer price:decimal(18,2) day:date late:text note:text | 1;2.00;2025-03-05;∅;a",
		"1,2,2025-03-05,,\"''=a\"":       "seat:integer price:decimal(18,2) day:date late:text note:text | 1;2.00;2025-03-05;∅;'=a",
		"1,1,200,2025-03-05,,":           "!line 20002 has 6 fields",
		"1,2,2025-03-05,,\"a\" \"b\"":    "!line 20002…follows a closing quote",
		"Total,30000,,,":                 "!line 20002 looks like a row of totals",
		"1,2,2025-03-05,,Zo\xeb":         "!line 20002 is not UTF-8",
		"NULL,2,2025-03-05,,a":           `!line 20002, field "seat"`,
		"1,2,2025-03-05T10:00:00Z,,here": `!line 2, field "day"…--zone`,
	} {
		path := save(t, t.TempDir(), "seats.csv", body+last+"\n")
		if want[0] == '!' {
			expect(t, db, "", want, path)
			continue
		}
		rows, err := read(t, db, options(t, ""), path)
		if err != nil || len(rows.Cells) != count+1 {
			t.Fatalf("%q: %d rows, %v", last, len(rows.Cells), err)
		}
		if rows.Cells = rows.Cells[count:]; show(rows) != want {
			t.Errorf("got %s\nwant %s", show(rows), want)
		}
	}
	expect(t, db, "seat:integer", `!line 20002, field "seat": "2.6" is not an integer`, save(t, t.TempDir(), "seats.csv", body+"2.6,1,,,\n"))
}

// tarn stores the values of a large file, and DuckDB those of a small one.
func TestALargeFileReadsAsASmallOneDoes(t *testing.T) {
	columns := [][]string{
		{"n", "-9223372036854775808", "-0", "0", "12", ""},
		{"code", "5", "007", "-007", "1", ""},
		{"d", "0.5", "-0.25", "0.000000001", "1234567", "-0.0"},
		{"wide", "99999999999999999999999999999999999.999", "-1", "0.001", "", "1"},
		{"f", "1e-320", "-inf", "NaN", "1.7976931348623157E+308", "Infinity"},
		{"b", "TRUE", "False", "true", "", "fALSE"},
		{"day", "0001-01-01", "9999-12-31", "2024-02-29", "1582-10-10", ""},
		{"local", "2025-03-04", "2025-03-04T23:59:59.999999", "1969-12-31 00:00:00.5", "2025-03-04 01:02:03.100000000", ""},
		{"at", "2025-03-04T00:00:00Z", "2025-03-04 00:00:00+0530", "2025-03-04T00:00:00.25-08", "2025-03-04 00:00:00-15:59", "1500-01-01T00:00:00Z"},
		{"note", `"a,""b""` + "\n" + `"`, `""`, " it's ", "", strings.Repeat("x", 500)},
	}
	var lines []string
	for i := range columns[0] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, column[i])
		}
		lines = append(lines, strings.Join(cells, ",")+"\r\n")
	}
	db, dir, records, o := newDB(t), t.TempDir(), strings.Join(lines[1:], ""), options(t, "code:integer")
	small, err := read(t, db, o, save(t, dir, "small.csv", lines[0]+records))
	if err != nil {
		t.Fatal(err)
	}
	path := save(t, dir, "large.csv", "\ufeff"+lines[0]+strings.Repeat(records, 1500))
	large, err := read(t, db, o, path)
	if err != nil || !inOnePass(t, db, o, path) {
		t.Fatalf("the large file was not read in one pass: %v", err)
	}
	if large.Cells = large.Cells[len(large.Cells)-len(small.Cells):]; show(large) != show(small) {
		t.Errorf("large %s\nsmall %s", show(large), show(small))
	}
}
