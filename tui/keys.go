package tui

import (
	"strconv"

	tea "charm.land/bubbletea/v2"

	"tarn/tui/ui"
)

func hasDialog(sh *ui.Shell) bool { return sh.Dialog() != nil }
func noDialog(sh *ui.Shell) bool  { return sh.Dialog() == nil }
func atTabs(sh *ui.Shell) bool    { return noDialog(sh) && sh.Depth() == 0 }
func aboveTabs(sh *ui.Shell) bool { return noDialog(sh) && sh.Depth() > 0 }

func notInMenu(sh *ui.Shell) bool {
	_, inMenu := sh.Dialog().(*menu)
	return !inMenu
}

var everywhere = ui.NewTable("Everywhere", []ui.Row[*ui.Shell]{
	{Keys: "esc ctrl+c", Label: "cancel", Help: "Close the dialog", Place: ui.Footer, When: hasDialog, Run: func(sh *ui.Shell) { sh.Dismiss(sh.Dialog()) }},
	{Keys: "esc ctrl+c", Label: "stop", Help: "Cancel the work that the status line shows", When: (*ui.Shell).Busy, Run: (*ui.Shell).Interrupt},
	{Keys: "esc q", Label: "back", Help: "Close this screen", Place: ui.Footer, When: aboveTabs, Run: (*ui.Shell).Back},
	{Keys: "tab ]", Label: "next tab", Help: "Show the next tab; 1 to 5 go straight to one", When: atTabs, Run: func(sh *ui.Shell) { stepTab(sh, 1) }},
	{Keys: "shift+tab [", Label: "previous tab", Help: "Show the previous tab", When: atTabs, Run: func(sh *ui.Shell) { stepTab(sh, -1) }},
	{Keys: "q", Label: "quit", Help: "Leave tarn", Place: ui.Footer, When: atTabs, Run: (*ui.Shell).Quit},
	{Keys: "ctrl+c", Label: "quit", Help: "Leave tarn from any screen, asking first if work is unsaved", When: noDialog, Run: (*ui.Shell).Quit},
	{Keys: "ctrl+l", Label: "reload", Help: "Read the workspace again and redraw", When: noDialog, Run: func(sh *ui.Shell) { sh.Changed(); sh.Do(tea.ClearScreen) }},
	{Keys: "ctrl+z", Label: "suspend", Help: "Go to the shell; fg comes back", Place: ui.HelpOnly, Run: func(sh *ui.Shell) { sh.Do(tea.Suspend) }},
	{Keys: ": ctrl+p", Label: "commands", Help: "Find a command by name", Place: ui.Footer, When: noDialog, Run: openPalette},
	{Keys: "? f1", Label: "help", Help: "List the keys that apply here", Place: ui.Footer, When: notInMenu, Run: openHelp},
})

// globalActions returns the actions of every screen, with one for each tab.
func globalActions(sh *ui.Shell) []ui.Action {
	var actions []ui.Action
	if tabs, _ := sh.Tabs(); atTabs(sh) {
		for i, tab := range tabs {
			actions = append(actions, ui.Action{
				Section: "Tabs", Keys: []string{strconv.Itoa(i + 1)}, Label: tab.Title(), Help: "Show the " + tab.Title() + " tab",
				Run: func() { sh.ShowTab(tab.Title()) },
			})
		}
	}
	return append(actions, everywhere.Bind(sh)...)
}

func stepTab(sh *ui.Shell, by int) {
	tabs, current := sh.Tabs()
	sh.ShowTab(tabs[(current+by+len(tabs))%len(tabs)].Title())
}
