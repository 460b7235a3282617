package files_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func TestAWorkbookAsAPersonKeepsIt(t *testing.T) {
	const sheet = "Sheet1"
	db, book, path := newDB(t), excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(append(errs, book.SaveAs(path))...); err != nil {
			t.Fatal(err)
		}
	}
	format := func(column string, style excelize.Style) error {
		id, err := book.NewStyle(&style)
		return errors.Join(err, book.SetCellStyle(sheet, column+"4", column+"6", id))
	}
	must(
		book.SetCellStr(sheet, "B1", "Gifts"), book.MergeCell(sheet, "B1", "H1"),
		book.SetSheetRow(sheet, "B3", &[]any{"zip", "amount", "day", "at", "paid", "code", "time"}),
		book.SetSheetRow(sheet, "B4", &[]any{501, 1234.56, 45720, 45720.396527777775, true, "42", 0.5}),
		book.SetSheetRow(sheet, "B6", &[]any{90210, "7", nil, nil, false, ""}),
		format("B", excelize.Style{CustomNumFmt: new("00000")}), format("C", excelize.Style{CustomNumFmt: new(`#,##0 "days";[Red]-#,##0`)}),
		format("D", excelize.Style{NumFmt: 14}), format("E", excelize.Style{CustomNumFmt: new("d/m/yy h:mm")}), format("H", excelize.Style{NumFmt: 20}),
	)
	const want = "zip:text amount:decimal(18,2) day:date at:datetime paid:boolean code:text time:text" +
		" | 00501;1234.56;2025-03-04;2025-03-04 09:31:00;true;42;12:00:00 | 90210;7.00;∅;∅;false;;∅"
	expect(t, db, "", want, path)
	expect(t, db, "amount:integer", `!sheet "Sheet1", row 4, field "amount"`, path)

	_, err := book.NewSheet("Notes")
	must(err, book.SetCellStr("Notes", "A1", "Read me"))
	expect(t, db, "", `!"Sheet1", "Notes"…--sheet`, path)
	expect(t, db, "sheet=sheet1", want, path)
	expect(t, db, "sheet=Note", `!did you mean "Notes"`, path)
}

// saveSheet writes a workbook whose sheet and shared texts are the given XML.
func saveSheet(t *testing.T, sheet, shared string) string {
	t.Helper()
	const space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
	if err := book.SetCellStr("Sheet1", "A1", "so that there are shared texts"); err != nil {
		t.Fatal(err)
	}
	book.Sheet.Clear()
	book.SharedStrings = nil
	book.Pkg.Store("xl/worksheets/sheet1.xml", []byte("<worksheet"+space+">"+sheet))
	book.Pkg.Store("xl/sharedStrings.xml", []byte("<sst"+space+">"+shared+"</sst>"))
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSheetsAsOtherProgramsWriteThem(t *testing.T) {
	const (
		shared = `<si><t>a</t></si><si><t>b</t></si><si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t/></si>`
		head   = `<sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`
		end    = `</sheetData></worksheet>`
	)
	db := newDB(t)
	for sheet, want := range map[string]string{
		"<row>\n <c t='s'>\n  <v>2</v>\n </c>\n <c><v>7</v></c></row>" + end:                                                       "a:text b:integer | 東京;7",
		`<row r="4"><c r="B4" t="inlineStr"><is><t><![CDATA[<]]>&amp;_x000D__x005F_x0041__xD83D__xDE00_</t></is></c></row>` + end:  "a:text b:text | ∅;<&\r_x0041_😀",
		`<row><c><f>0.1+0.2</f><v>0.30000000000000004</v></c><c t="str"><f>""</f><v/></c></row>` + end:                             "a:decimal(18,2) b:text | 0.30;∅",
		`<row><c><v>1</v></c><c t="s"><v>3</v></c></row></sheetData><mergeCells><mergeCell ref="A2:B2"/></mergeCells></worksheet>`: "a:integer b:text | 1;∅",
		`<row r="2"><c r="A2"><f>1+1</f></c></row>` + end:                                                                          `!cell A2: the formula "1+1" has no saved result`,
		`<row><c t="s"><v>4</v></c></row>` + end:                                                                                   "!damaged…the text of cell A2 is missing",
		`<row><c><v>1</v></c></row>`:                                                                                               "!damaged…cut short",
		`<row r="-1"><c><v>1</v></c></row>` + end:                                                                                  "!damaged…row -1",
		`<row><c r="XFD1048576"><v>1</v></c></row>` + end:                                                                          "!spans more than the limit",
	} {
		expect(t, db, "", want, saveSheet(t, head+sheet, shared))
	}
}

// excelize's own reader is the model.
func TestASheetHoldsWhatTheLibraryReads(t *testing.T) {
	random, db := rand.New(rand.NewPCG(9, 9)), newDB(t)
	pieces := []string{"a", " ", "<", "&", "\"", "\n", "\r", "\t", "é", "_x0041_", "_x005F_", "_x", "\x01"}
	for range 20 {
		book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
		_, err := book.NewSheet("Data")
		for range 40 {
			value := []any{random.IntN(1000), "x" + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]}[random.IntN(2)]
			err = errors.Join(err, book.SetCellValue("Data", fmt.Sprintf("%c%d", 'A'+random.IntN(5), 1+random.IntN(12)), value))
		}
		if err := errors.Join(err, book.SaveAs(path)); err != nil {
			t.Fatal(err)
		}
		if book, err = excelize.OpenFile(path); err != nil {
			t.Fatal(err)
		}
		want, err := book.GetRows("Data", excelize.Options{RawCellValue: true})
		rows, failure := read(t, db, options(t, "header=none blank-rows=keep"), path)
		if err := errors.Join(err, failure, book.Close()); err != nil {
			t.Fatal(err)
		}
		want = slices.DeleteFunc(want, func(row []string) bool { return len(row) == 0 })
		var got [][]string
		for _, cells := range rows.Cells {
			var row []string
			for i, cell := range cells {
				if !cell.Null {
					row = append(append(row, make([]string, i-len(row))...), cell.Text)
				}
			}
			if row != nil {
				got = append(got, row)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}
