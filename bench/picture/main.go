// Command picture draws the README's picture: the real binary, stepping through the demo's transform.
//
//	go run ./bench/picture > docs/workbench.svg
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"tarn/bench/terminal"
)

const width, height = 112, 30

// walk is the keys to press, each with what it brings on screen.
var walk = [][2]string{
	{"", "Guests"},
	{"3", "Format Guest"},
	{"/format guest", "Format Guest"},
	{"\r", "Kwame"},
	{"]]", "+Clean Phone Number"},
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	temp, err := os.MkdirTemp("", "tarn-picture-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	binary, err := terminal.Build(ctx, temp)
	if err != nil {
		return err
	}
	workspace := filepath.Join(temp, "tarn-demo")
	if out, err := exec.CommandContext(ctx, binary, "demo", workspace).CombinedOutput(); err != nil {
		return fmt.Errorf("making the demo: %w\n%s", err, out)
	}
	t, err := terminal.Launch(exec.CommandContext(ctx, binary, workspace), width, height)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	for _, step := range walk {
		if _, err := t.Press(step[0], step[1]); err != nil {
			return err
		}
	}
	if err := t.Settle(); err != nil {
		return err
	}
	_, err = fmt.Print(svg(t.Screen))
	return err
}
