package kits

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// remote is a kit in a git repository: URL, URL#REF or URL#REF:FOLDER.
type remote struct{ url, ref, folder string }

var gitURL = regexp.MustCompile(`^(?:(?:https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:)`)

func parseRemote(source string) (r remote, ok bool) {
	r.url, r.ref, _ = strings.Cut(source, "#")
	r.ref, r.folder, _ = strings.Cut(r.ref, ":")
	return r, gitURL.MatchString(source)
}

// String leaves out any password or token, as it is shown and recorded.
func (r remote) String() string {
	text := r.url
	if u, err := url.Parse(text); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		text = u.String()
	}
	return text + strings.TrimSuffix(strings.TrimSuffix("#"+r.ref+":"+r.folder, ":"), "#")
}

// open has git fetch one commit and hand it over as a zip. Nothing is checked out, so no link is made and no hook runs.
func (r remote) open(ctx context.Context) (_ *Kit, err error) {
	if strings.HasPrefix(r.ref, "-") || strings.Contains(r.ref, "*") {
		return nil, fmt.Errorf("%q is not a branch, a tag or a commit", r.ref)
	}
	dir, err := os.MkdirTemp("", "tarn-kit-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var archive capped
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template="},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", r.url, cmp.Or(r.ref, "HEAD")},
		{"archive", "--format=zip", "-0", "FETCH_HEAD:" + strings.Trim(r.folder, "/")},
	} {
		if err := r.git(ctx, dir, &archive, args); archive.full {
			return nil, fmt.Errorf("%w; if the kit is one folder of the repository, add #BRANCH:FOLDER", errTooLarge)
		} else if err != nil {
			return nil, err
		}
	}
	name := strings.TrimSuffix(path.Base(cmp.Or(r.folder, strings.ReplaceAll(r.url, ":", "/"))), ".git")
	return openZip(ctx, bytes.NewReader(archive.data), int64(len(archive.data)), name)
}

// inherited are the variables by which a git that has started tarn, in a hook say, would point this one at its own repository.
var inherited = regexp.MustCompile(`^GIT_(?:DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)=`)

func (r remote) git(ctx context.Context, dir string, out io.Writer, args []string) error {
	var messages strings.Builder
	command := exec.CommandContext(ctx, "git", append([]string{"--git-dir=" + dir}, args...)...)
	command.Stdout, command.Stderr, command.WaitDelay = out, &messages, time.Second
	command.Env = append(slices.DeleteFunc(os.Environ(), inherited.MatchString), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file")
	switch err := command.Run(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("fetching it needs git; install git, or download the kit as a zip")
	case err != nil:
		said := strings.ReplaceAll(strings.TrimSpace(messages.String()), r.url, remote{url: r.url}.String())
		return fmt.Errorf("git %s failed: %s", args[0], cmp.Or(said, err.Error()))
	}
	return nil
}

// capped collects up to maxBytes.
type capped struct {
	data []byte
	full bool
}

func (c *capped) Write(data []byte) (int, error) {
	if c.full = len(c.data)+len(data) > maxBytes; c.full {
		return 0, errTooLarge
	}
	c.data = append(c.data, data...)
	return len(data), nil
}
