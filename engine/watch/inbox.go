package watch

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tarn/engine/ingest"
	"tarn/lake"
)

// arrival is a delivery in the inbox.
type arrival struct {
	*ingest.Delivery
	// name is the manifest's path in the inbox.
	name string
	// changed is when its files were last seen to change.
	changed time.Time
	// tried is when it was last ingested, if it stayed in the inbox all the same.
	tried time.Time
}

// takeDeliveries ingests those that are ready, in the order in which they were sent.
func (w *Watcher) takeDeliveries(ctx context.Context) {
	// ahead holds the deliveries that are not ready. A later one for the same
	// object must not overtake them, or older rows would replace newer ones.
	var ahead []*arrival
	for _, a := range w.survey(ctx) {
		first := slices.IndexFunc(ahead, a.sharesObject)
		switch awaited, quiet := a.Awaited(), w.Now().Sub(a.changed); {
		case ctx.Err() != nil:
			return
		case !a.tried.IsZero() && w.Now().Sub(a.tried) < max(w.Timeout, time.Minute):
			continue
		case awaited != "" && quiet < w.Timeout:
			w.state(Event{Kind: "waiting", Subject: a.name, Detail: "for " + awaited})
		case first >= 0:
			w.state(Event{Kind: "waiting", Subject: a.name, Detail: "for its turn after " + ahead[first].name})
		case quiet >= w.Settle:
			if w.take(ctx, a) {
				continue
			}
		}
		ahead = append(ahead, a)
	}
}

func (a *arrival) sharesObject(other *arrival) bool {
	if a.Feed == nil || other.Feed == nil {
		return false
	}
	own, _ := lake.ParseName(a.Feed.Object.Text) // a bad name fails in its turn
	others, _ := lake.ParseName(other.Feed.Object.Text)
	return own.Same(others)
}

// survey looks at every manifest in the inbox, and returns them oldest first.
func (w *Watcher) survey(ctx context.Context) (found []*arrival) {
	before := w.arrivals
	w.arrivals = map[string]*arrival{}
	_ = filepath.WalkDir(w.Inbox, func(path string, entry fs.DirEntry, err error) error { // faults are logged on the way
		name, _ := filepath.Rel(w.Inbox, path)
		hidden := path != w.Inbox && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case err != nil:
			w.fault(ctx, name, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && ingest.IsManifestName(path):
			if a := w.look(path, name, before[name]); a != nil {
				w.arrivals[name], found = a, append(found, a)
			}
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b *arrival) int { return a.Sent().Compare(b.Sent()) })
	return found
}

// look returns a manifest's delivery as it is now, or nil. before is nil if it is new.
func (w *Watcher) look(path, name string, before *arrival) *arrival {
	d, err := ingest.Open(w.Engine.Workspace, ingest.Request{Path: path, Root: w.Root})
	if err != nil {
		w.state(Event{Kind: "ignored", Subject: name, Detail: strings.TrimPrefix(err.Error(), path+": ")})
		return nil
	}
	if before == nil {
		w.log(Event{Kind: "arrived", Subject: name})
	} else if slices.Equal(before.Parts, d.Parts) {
		before.Delivery = d
		return before
	}
	return &arrival{Delivery: d, name: name, changed: w.Now()}
}

// take ingests a delivery, unless it has changed while those before it were loading.
func (w *Watcher) take(ctx context.Context, a *arrival) (taken bool) {
	if w.look(a.Path, a.name, a) != a {
		return false
	}
	if awaited := a.Awaited(); awaited != "" {
		w.log(Event{Kind: "timed out", Subject: a.name, Detail: "waiting " + w.Timeout.String() + " for " + awaited})
	}
	result, err := ingest.Do(ctx, w.Engine, ingest.Request{Path: a.Path, Root: w.Root}, func(p ingest.Progress) {
		if p.Waiting {
			w.log(Event{Kind: "waiting", Subject: a.name, Detail: strings.TrimPrefix(p.Doing, "waiting ")})
		}
	})
	if a.tried = w.Now(); result == nil {
		w.fault(ctx, a.name, err)
		return false
	}
	w.logRun(a.name, result.Run, result.Notes())
	for _, run := range result.FollowOns {
		w.logRun(run.Subject, run, nil)
	}
	if err != nil && err.Error() != result.Run.Error && !errors.Is(err, context.Canceled) {
		w.fault(ctx, a.name, err)
	}
	if result.Folder != "" {
		delete(w.arrivals, a.name)
	}
	return result.Folder != "" || result.Run.Status.Completed()
}
