package cli

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A mention is in backquotes, or is a line of a code block or of a help's examples.
var mention = regexp.MustCompile("(?m)`tarn ([^`\n]+)`|(?:^|^\\$ |\"  |\\\\n  )tarn ((?:[a-z]+|-C \\S+) [^\n]*?)(?:\\\\n|$)")

var flagName = regexp.MustCompile(`(?:^|\s)--([a-z][a-z-]*)`)

func TestMessagesAndDocsNameOnlyFlagsThatExist(t *testing.T) {
	root, checked := newRoot(io.Discard), 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".go", ".md"}, filepath.Ext(path)) || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		for _, match := range mention.FindAllStringSubmatch(string(text), -1) {
			line, _, _ := strings.Cut(match[1]+match[2], " #")
			c, _, _ := root.Find(strings.Fields(line))
			c.InitDefaultHelpFlag()
			for _, flag := range flagName.FindAllStringSubmatch(line, -1) {
				// A line that names no command is prose, or is about every command.
				if checked++; c != root && c.Flag(flag[1]) == nil {
					t.Errorf("%s says tarn %s, but there is no --%s", path, line, flag[1])
				}
			}
		}
		return err
	})
	if err != nil || checked < 100 {
		t.Fatalf("checked %d flags: %v", checked, err)
	}
}
