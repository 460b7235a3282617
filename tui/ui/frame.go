package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
)

// Below this size nothing useful fits, so screens need not cope with less.
const minWidth, minHeight = 40, 10

// frame is the last thing drawn, and what can be clicked in it.
type frame struct {
	text    string
	focus   image.Rectangle // where the screen or dialog that has the keys lies
	buttons []button
}

type button struct {
	y, from, to int
	press       func()
}

// View implements tea.Model.
func (sh *Shell) View() tea.View {
	return tea.View{Content: sh.frame.text, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (sh *Shell) draw() {
	width, height := sh.terminal.width, sh.terminal.height
	if width < minWidth || height < minHeight {
		sh.frame = frame{text: draw.Lines(draw.Frame(fmt.Sprintf("tarn needs %d×%d", minWidth, minHeight), width, height)...)}
		return
	}
	room := height - 3 // less the header, the status line and the footer
	sh.frame = frame{focus: image.Rect(0, 1, width, 1+room)}
	body := draw.Frame(sh.Top().View(width, room), width, room)
	for _, d := range sh.dialogs {
		sh.overlay(body, d, width)
	}
	status := sh.statusLines(width, room/2)
	sh.frame.text = draw.Lines(slices.Concat([]string{sh.header(width)}, body[:room+1-len(status)], status, []string{sh.footer(width, height-1)})...)
}

func (sh *Shell) overlay(body []string, d Screen, width int) {
	const widest = 96
	content := d.View(min(width-6, widest), len(body)-2)
	title := lake.Printable(d.Title())
	w, h := draw.Size(content)
	w, h = min(max(w, draw.Width(title)+2), width-4), min(h, len(body)-2)
	x, y := (width-w-4)/2, min((len(body)-h-2)/2, len(body)/4) // a dialog that grows keeps its top
	for i, line := range body {                                // what lies under a dialog fades, so that the two do not run together
		body[i] = style.Muted.Render(ansi.Strip(line))
	}
	draw.Overlay(body, draw.Box{Title: title, Focused: d == sh.Dialog()}.Around(draw.Indent(content), w+4, h+2), x, y)
	sh.frame.focus = image.Rect(x+2, y+2, x+2+w, y+2+h)
}

// header is the tabs, or the breadcrumbs that lead back to them.
func (sh *Shell) header(width int) string {
	line := " " + style.Accent.Render("tarn") + " "
	add := func(text string, press func()) {
		if sh.Dialog() == nil {
			sh.frame.buttons = append(sh.frame.buttons, button{0, draw.Width(line), draw.Width(line + text), press})
		}
		line += text
	}
	if len(sh.stack) == 0 {
		for i, tab := range sh.tabs {
			text := " " + style.Muted.Render(fmt.Sprint(i+1)) + " " + tab.Title() + " "
			if i == sh.tab {
				text = style.Cursor.Render(fmt.Sprintf(" %d %s ", i+1, tab.Title()))
			}
			add(text, func() { sh.tab = i })
		}
	} else {
		crumbs := sh.crumbs(width - draw.Width(line))
		for i, crumb := range crumbs[:len(crumbs)-1] {
			above := sh.stack[len(sh.stack)-(len(crumbs)-1-i):]
			add(style.Muted.Render(" "+crumb+" ›"), func() {
				leave(above, func() {
					for range above {
						sh.Pop()
					}
				})
			})
		}
		line += " " + style.Strong.Render(crumbs[len(crumbs)-1])
	}
	if place := lake.Printable(sh.Place); draw.Width(line)+draw.Width(place)+2 <= width {
		return draw.Spread(line, style.Muted.Render(place)+" ", width)
	}
	return draw.Fit(line, width)
}

// crumbs returns as many of the last titles as fit.
func (sh *Shell) crumbs(width int) []string {
	crumbs := []string{sh.tabs[sh.tab].Title()}
	for _, s := range sh.stack {
		crumbs = append(crumbs, draw.Cut(draw.Data(s.Title(), width), width*2/3))
	}
	for len(crumbs) > 2 && draw.Width(strings.Join(crumbs, " › "))+2 > width {
		crumbs = append([]string{"…"}, crumbs[2:]...)
	}
	return crumbs
}

// footer offers the keys that apply. The last, which is help, always keeps its place.
func (sh *Shell) footer(width, y int) string {
	actions := slices.DeleteFunc(sh.Actions(), func(a Action) bool { return a.Place != Footer || a.Unavailable != "" || len(a.Keys) == 0 })
	hint := func(a Action) string {
		return " " + style.Key.Render(KeyName(a.Keys[0])) + " " + style.Muted.Render(a.Label) + " "
	}
	line := ""
	for i, a := range actions {
		text, used := hint(a), draw.Width(line)
		if last := len(actions) - 1; i < last && used+draw.Width(text+hint(actions[last])) > width {
			continue
		}
		line += text
		sh.frame.buttons = append(sh.frame.buttons, button{y, used, draw.Width(line), a.Run})
	}
	return draw.Fit(line, width)
}
