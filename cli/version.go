package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is the newest heading of CHANGELOG.md.
const release = "0.1.0"

// version adds to the release what a report of a bug needs.
func version() string {
	commit := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				commit = fmt.Sprintf("commit %.12s, ", s.Value)
			}
		}
	}
	return fmt.Sprintf("%s (%s%s, %s/%s)", release, commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
