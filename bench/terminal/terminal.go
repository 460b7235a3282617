// Package terminal runs a program on a real pseudo-terminal, with an emulator reading what it draws.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is one launch of a program.
type Terminal struct {
	Screen *vt.Emulator

	command  *exec.Cmd
	pty      *os.File
	output   chan output
	launched time.Time
}

// output is stamped as it arrives, so that the emulator's own time is not counted.
type output struct {
	bytes []byte
	at    time.Time
}

// Build compiles tarn into a folder, and returns the binary's path.
func Build(ctx context.Context, folder string) (string, error) {
	binary := filepath.Join(folder, "tarn")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "tarn").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tarn: %w\n%s", err, out)
	}
	return binary, nil
}

// Launch starts a command on a terminal of 256 colours.
func Launch(command *exec.Cmd, width, height int) (*Terminal, error) {
	t := &Terminal{command: command, Screen: vt.NewEmulator(width, height), output: make(chan output, 1024)}
	t.command.Env = append(os.Environ(), "TERM=xterm-256color", "NO_COLOR=", "TMUX=")
	var err error
	t.launched = time.Now()
	if t.pty, err = pty.StartWithSize(t.command, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(t.pty, t.Screen) }() // the emulator's answers to queries, until it closes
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

// Press returns the time from sending keys, or from the launch if there are none, until text is on screen.
func (t *Terminal) Press(keys, text string) (time.Duration, error) {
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
			if _, err := t.Screen.Write(out.bytes); err != nil || !running {
				return 0, errors.Join(err, fmt.Errorf("tarn ended before it showed %q:\n%s", text, t.Screen.String()))
			} else if strings.Contains(t.Screen.String(), text) {
				return out.at.Sub(began), nil
			}
		case <-timeout:
			return 0, fmt.Errorf("the screen never showed %q:\n%s", text, t.Screen.String())
		}
	}
}

// Settle reads on until nothing has been sent for a while.
func (t *Terminal) Settle() error {
	for {
		select {
		case out, running := <-t.output:
			if _, err := t.Screen.Write(out.bytes); err != nil || !running {
				return err
			}
		case <-time.After(2 * time.Second):
			return nil
		}
	}
}

// BytesDuring lets reading ahead finish, and then counts what is sent while no key is pressed.
func (t *Terminal) BytesDuring(d time.Duration) (sent int) {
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

// PeakMemory is 0 where there is no /proc. The figure that wait4 gives would include this program's own.
func (t *Terminal) PeakMemory() (bytes uint64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", t.command.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &bytes)
	return bytes * 1024
}

// Close quits the program.
func (t *Terminal) Close() error {
	_, err := t.pty.WriteString("\x03") // Ctrl+C quits from any screen
	stuck := time.AfterFunc(10*time.Second, func() { _ = t.command.Process.Kill() })
	defer stuck.Stop()
	return errors.Join(err, t.command.Wait(), t.pty.Close(), t.Screen.Close())
}
