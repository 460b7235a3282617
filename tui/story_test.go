package tui_test

import (
	"encoding/csv"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tarn/kits"
	"tarn/tui"
	"tarn/tui/tuitest"
)

// phoneBook is each guest's number in one column of the kit's files, in digits. Later files win.
func phoneBook(t *testing.T, column string, files ...string) map[string]string {
	t.Helper()
	book := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile("../kits/bundled/resort-guests/" + file)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows[1:] {
			digits := slices.DeleteFunc([]rune(row[slices.Index(rows[0], column)]), func(r rune) bool { return r < '0' || r > '9' })
			book[row[0]] = string(digits)
		}
	}
	maps.DeleteFunc(book, func(_, digits string) bool { return digits == "" })
	return book
}

// outcome is an output's line on screen. A number is part of the key, so no row is ever updated.
func outcome(object string, before, after map[string]string) []string {
	same := 0
	for guest, digits := range after {
		if before[guest] == digits {
			same++
		}
	}
	return []string{object, strconv.Itoa(len(after) - same), "0", strconv.Itoa(same), strconv.Itoa(len(before) - same)}
}

func ids(book map[string]string) string {
	var all []string
	for guest, digits := range book {
		all = append(all, guest+"-"+digits)
	}
	slices.Sort(all)
	return strings.Join(all, ";")
}

func TestANewcomerGoesFromTheDemoToTheThirdRun(t *testing.T) {
	const sample, changes = "data/guests.csv", "files/changed-guests.csv"
	mobiles, homes := phoneBook(t, "Mobile", sample), phoneBook(t, "Home Phone", sample)
	newMobiles, newHomes := phoneBook(t, "Mobile", sample, changes), phoneBook(t, "Home Phone", sample, changes)
	w := tuitest.NewWorkspace(t)
	t.Chdir(w.Workspace.Root)
	if err := kits.StartDemo(t.Context(), w.Engine, nil); err != nil {
		t.Fatal(err)
	}
	d := tuitest.Start(t, tui.New(t.Context(), tui.Options{Engine: w.Engine, Hint: tui.DemoHint}))
	d.SeeRow("Guests", "250").See("Enter shows the guests").Press("enter").SeeRow("1001", "Kwame").Press("esc")

	// She creates one object her own way, and the other as the kit has it.
	d.See("press 4 for Kits").Press("4", "enter").See("Kits › resort-guests", "Enter creates this object")
	d.Press("enter").See("Create Guest Mobile Phone Numbers").Press("ctrl+u").Type("Mobiles").Press("tab", "ctrl+u").Type("crm")
	d.Press("tab", "right", "tab", "space").Type("Guest Id").Press("enter", "tab", "tab", "left").SeeRow("Guest Id", "text")
	d.Press("right", "enter").See("create object crm.Mobiles").Press("y").SeeRow("Guest Mobile Phone Numbers", "✓ as crm.Mobiles")
	d.Press("enter", "enter").See("create object GuestHomePhoneNumbers").Press("y")

	d.See("Enter installs this transform").Press("enter", "enter", "y").See("Transforms › Format Guest Phone Numbers")
	d.See("┃ Guests       ┃─┬─►│ Has Mobile", "╰─►│ Has Home", "] or the arrows step").SeeRow("1001", "Kwame")
	d.Press("]").See("exactly " + strconv.Itoa(len(mobiles)) + " rows")
	d.Press("]").See("step 1 of 4", "+Clean Phone Number").SeeRow("1002", "(412) 555-0184", "4125550184")
	d.Press("right").See("step 2 of 4").SeeRow("1002", "4125550184", "1002-4125550184")
	d.Press("]").See("step 3 of 4", "+Phone Type").SeeRow("1002", "Mobile", "Amara")
	d.Press("]").See("step 4 of 4", "4 columns (−6 dropped)")
	d.Press("down").See("Format Home · step 4 of 4").SeeRow("1003", "2515550199", "1003-2515550199", "Home")
	d.Press("[", "[", "[", "left", "v").See("rows dropped").SeeRow("1004", "n/a")

	d.Press("G").See("R runs the transform").Press("R").See("Write these changes?")
	d.Press("y").See("completed in").SeeRow(outcome("crm.Mobiles", nil, mobiles)...).SeeRow(outcome("GuestHomePhoneNumbers", nil, homes)...)
	d.Press("enter").See("1001-19295550195").Press("esc")

	d.Press("R").See("no row changed").SeeRow(outcome("crm.Mobiles", mobiles, mobiles)...).SeeRow(outcome("GuestHomePhoneNumbers", homes, homes)...)

	d.Press("esc", "esc").SeeRow("Format Guest Phone Numbers", "✓ completed").Press("1").See("i imports " + changes + " into Guests")
	d.Press("i").Type(changes).Press("enter", "enter").SeeRow("Into object", "Guests").Press("enter", "y")
	for d.Shell.Depth() > 0 {
		d.Press("esc")
	}
	d.Press("3", "R", "y").See("completed in").SeeRow(outcome("crm.Mobiles", mobiles, newMobiles)...).SeeRow(outcome("GuestHomePhoneNumbers", homes, newHomes)...)
	w.Holds(`select "Guest Phone Number Id" from crm.Mobiles order by 1`, ids(newMobiles))
	w.Holds(`select "Guest Phone Number Id" from GuestHomePhoneNumbers order by 1`, ids(newHomes))
	if got := strings.Count(d.Press("esc", "5").Screen(), "run Format Guest"); got != 3 {
		t.Errorf("%d runs are listed:\n%s", got, d.Screen())
	}
}
