package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/term"

	"tarn/catalog"
	"tarn/lake"
)

// askForVariables prompts, on a terminal, for the variables that have neither a value nor a default.
func (a *app) askForVariables(ctx context.Context, values map[string]string, transforms ...*catalog.Transform) error {
	if !isTerminal(a.messages) || !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	input := bufio.NewScanner(os.Stdin)
	for _, t := range transforms {
		for _, v := range t.Variables {
			name := v.Key.Text
			if v.Value.Default != nil || v.Value.DefaultFormula.Line > 0 || lake.HasName(slices.Collect(maps.Keys(values)), name) {
				continue
			}
			fmt.Fprint(a.messages, lake.Printable(fmt.Sprintf("%s (%s): ", cmp.Or(v.Value.Label, name), v.Value.Type.Text)))
			answered := make(chan bool, 1)
			go func() { answered <- input.Scan() }() // a read cannot be interrupted, but Ctrl+C must still work
			select {
			case <-ctx.Done():
				return ctx.Err()
			case ok := <-answered:
				if !ok {
					return fmt.Errorf("the variable %s has no value", name)
				}
				values[name] = input.Text()
			}
		}
	}
	return nil
}
