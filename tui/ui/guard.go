package ui

// Guard keeps a question from taking a yes until the user has seen it, so that
// keys typed ahead, or held down, cannot answer it.
type Guard struct {
	sh    *Shell
	armed bool
	waits int
}

// Ask says that a question has just been put on screen.
func (g *Guard) Ask(sh *Shell) {
	g.sh, g.armed = sh, false
	g.waits++
	wait := g.waits
	sh.WhenSeen(func() { g.armed = g.armed || wait == g.waits })
}

// Armed reports whether a yes would count.
func (g *Guard) Armed() bool { return g.armed }

// Accept reports whether a yes counts. One that comes too soon starts the wait again.
func (g *Guard) Accept() bool {
	if !g.armed {
		g.Ask(g.sh)
	}
	return g.armed
}
