package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"golang.org/x/term"

	"tarn/catalog"
	"tarn/lake"
)

// canAsk reports whether there is a person to answer a prompt.
func (a *app) canAsk() bool { return isTerminal(a.messages) && term.IsTerminal(int(os.Stdin.Fd())) }

// ask prompts for a line. At the end of the input, the error is io.EOF.
func (a *app) ask(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(a.messages, lake.Printable(prompt))
	input, answered := bufio.NewScanner(os.Stdin), make(chan bool, 1) // a terminal gives one line to each read
	go func() { answered <- input.Scan() }()                          // a read cannot be interrupted, but Ctrl+C must still work
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-answered:
		if !ok {
			return "", io.EOF
		}
		return input.Text(), nil
	}
}

// askForVariables prompts, on a terminal, for the variables that have neither a value nor a default.
func (a *app) askForVariables(ctx context.Context, values map[string]string, transforms ...*catalog.Transform) error {
	if !a.canAsk() {
		return nil
	}
	for _, t := range transforms {
		for _, v := range t.Variables {
			name := v.Key.Text
			if v.Value.Default != nil || v.Value.DefaultFormula.Line > 0 || lake.HasName(slices.Collect(maps.Keys(values)), name) {
				continue
			}
			value, err := a.ask(ctx, fmt.Sprintf("%s (%s): ", cmp.Or(v.Value.Label, name), v.Value.Type.Text))
			if errors.Is(err, io.EOF) {
				return fmt.Errorf("the variable %s has no value", name)
			} else if err != nil {
				return err
			}
			values[name] = value
		}
	}
	return nil
}
