package dialog_test

import (
	"errors"
	"slices"
	"testing"

	"tarn/tui"
	"tarn/tui/dialog"
	"tarn/tui/input"
	"tarn/tui/tuitest"
)

func start(t *testing.T) *tuitest.Driver {
	t.Helper()
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{}))
}

func TestKeysTypedAheadCannotConfirm(t *testing.T) {
	d, yeses := start(t), 0
	(&dialog.Confirm{Heading: "Drop Guests", Text: "It has 5 rows.", Verb: "drop", Yes: func() { yeses++ }}).Open(d.Shell)
	// The pause passes, but the terminal has yet to answer, as on a slow link.
	if d.Burst("y", "enter").Tick().Burst("y").Settle(); yeses != 0 {
		t.Fatal("a key typed ahead confirmed")
	}
	if d.See("It has 5 rows.").Sweep().Press("y").NotSee("Drop Guests"); yeses != 1 {
		t.Fatalf("confirmed %d times", yeses)
	}
}

func TestAFormTakesEveryKindOfField(t *testing.T) {
	d := start(t)
	name := dialog.Text("Name", "")
	category := dialog.Choice("Category", dialog.Options("Profile", "Engagement", "Other"), "Profile")
	key := dialog.Choices("Key", dialog.Options("Shop", "Bin", "Count"), nil)
	active := dialog.Toggle("Active", false)
	(&dialog.Form{Heading: "New object", Fields: []*dialog.Field{dialog.Heading("About"), name, category, key, active}, Submit: func() error {
		if name.Value() == "" {
			return errors.New("it needs a name")
		}
		return nil
	}}).Open(d.Shell)
	d.Press("enter").See("it needs a name").Sweep().Type("q: Stock?").Press("tab", "left", "tab", "space").Sweep()
	d.Type("bin").Press("tab").Type("sh").Press("enter", "down", "space", "enter").NotSee("New object")
	if name.Value() != "q: Stock?" || category.Value() != "Other" || !slices.Equal(key.Values(), []string{"Bin", "Shop"}) || !active.On() {
		t.Errorf("got %q, %q, %q, %t", name.Value(), category.Value(), key.Values(), active.On())
	}
}

func TestAPromptCompletesAndPointsAtAMistake(t *testing.T) {
	d := start(t)
	(&dialog.Prompt{
		Heading: "Filter",
		Complete: func(text string, _ int) []input.Suggestion {
			return []input.Suggestion{{Text: "Amount", Start: max(len(text)-2, 0)}}
		},
		Submit: func(string) error { return &dialog.Mistake{Offset: 7, Err: errors.New("not a condition")} },
	}).Open(d.Shell)
	d.Type("大阪 am").Press("tab", "enter").See("│ 大阪 Amount", "│      ^", "not a condition").Sweep()
}
