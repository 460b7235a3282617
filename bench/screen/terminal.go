package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const width, height = 160, 48

// terminal is one launch of the binary.
type terminal struct {
	command  *exec.Cmd
	pty      *os.File
	screen   *vt.Emulator
	output   chan output
	launched time.Time
}

// output is stamped as it arrives, so that the emulator's own time is not counted.
type output struct {
	bytes []byte
	at    time.Time
}

func launch(ctx context.Context, binary, path string) (*terminal, error) {
	t := &terminal{command: exec.CommandContext(ctx, binary, path), screen: vt.NewEmulator(width, height), output: make(chan output, 1024)}
	t.command.Env = append(os.Environ(), "TERM=xterm-256color")
	var err error
	t.launched = time.Now()
	if t.pty, err = pty.StartWithSize(t.command, &pty.Winsize{Cols: width, Rows: height}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(t.pty, t.screen) }() // the emulator's answers to queries, until it closes
	go func() {
		defer close(t.output)
		for {
			buffer := make([]byte, 1<<15)
			n, err := t.pty.Read(buffer)
			if err != nil {
				return
			}
			t.output <- output{buffer[:n], time.Now()}
		}
	}()
	return t, nil
}

// press returns the time from sending keys, or from the launch if there are none, until text is on screen.
func (t *terminal) press(keys, text string) (time.Duration, error) {
	began := t.launched
	if keys != "" {
		began = time.Now()
		if _, err := t.pty.WriteString(keys); err != nil {
			return 0, err
		}
	}
	for timeout := time.After(time.Minute); ; {
		select {
		case out, running := <-t.output:
			if _, err := t.screen.Write(out.bytes); err != nil || !running {
				return 0, errors.Join(err, fmt.Errorf("tarn ended before it showed %q:\n%s", text, t.screen.String()))
			} else if strings.Contains(t.screen.String(), text) {
				return out.at.Sub(began), nil
			}
		case <-timeout:
			return 0, fmt.Errorf("the screen never showed %q:\n%s", text, t.screen.String())
		}
	}
}

// bytesDuring lets reading ahead finish, and then counts what is sent while no key is pressed.
func (t *terminal) bytesDuring(d time.Duration) (sent int) {
	quiet := time.Now().Add(d / 4)
	for end := time.After(d + d/4); ; {
		select {
		case out, running := <-t.output:
			if !running {
				return sent
			} else if out.at.After(quiet) {
				sent += len(out.bytes)
			}
		case <-end:
			return sent
		}
	}
}

// peakMemory is 0 where there is no /proc. The figure that wait4 gives would include this program's own.
func (t *terminal) peakMemory() (bytes uint64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", t.command.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &bytes)
	return bytes * 1024
}

func (t *terminal) close() error {
	_, err := t.pty.WriteString("\x03") // Ctrl+C quits from any screen
	stuck := time.AfterFunc(10*time.Second, func() { _ = t.command.Process.Kill() })
	defer stuck.Stop()
	return errors.Join(err, t.command.Wait(), t.pty.Close(), t.screen.Close())
}
