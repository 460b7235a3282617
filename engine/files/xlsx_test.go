package files_test

import (
	"errors"
	"path/filepath"
	"testing"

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
