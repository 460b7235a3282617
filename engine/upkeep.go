package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tarn/catalog"
	"tarn/lake"
)

const compactOperation = "compact"

// CompactJob returns the job of folding an object's small files together; of every object's, if the name is empty.
func CompactJob(name string) Job {
	return Job{Operation: compactOperation, Subject: cmp.Or(name, "all objects"), stage: func(ctx context.Context, s *Staged) error {
		objects, err := s.Snapshot.Objects()
		objects = slices.DeleteFunc(objects, func(o *lake.Object) bool { return o.Foreign })
		if name != "" {
			objects = make([]*lake.Object, 1)
			if objects[0], err = s.Snapshot.Object(name); err == nil {
				err = objects[0].Writable()
			}
		}
		if err != nil {
			return err
		}
		for i, o := range objects {
			s.progress.phase(o.Name.String(), float64(i)/float64(len(objects)), float64(i+1)/float64(len(objects)))
			files, err := s.target(o.Name, o.Definition).Compact(ctx, o.Files)
			if err != nil {
				return err
			}
			if folded := o.Files.Without(files); len(folded) > 0 {
				s.Changes, s.Run.Processed = append(s.Changes, o.Rearranged(files)), s.Run.Processed+folded.Rows()
				s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: o.Name.String(), Mode: compactOperation, Counts: catalog.Counts{Unchanged: files.Rows()}})
			}
		}
		return nil
	}}
}

// locked does upkeep that adds no version, under the writer lock.
func (e *Engine) locked(ctx context.Context, what string, observer Observer, work func(*lake.Writer) error) error {
	progress := track(observer)
	defer progress.close()
	writer, err := e.lock(ctx, what, progress)
	if err != nil {
		return err
	}
	return errors.Join(work(writer), writer.Close())
}

// DefaultKeep is lake.DefaultRetention as ParseKeep reads it.
var DefaultKeep = fmt.Sprintf("%dd", lake.DefaultRetention/(24*time.Hour))

// ParseKeep reads how long replaced versions are to stay.
func ParseKeep(text string) (time.Duration, error) {
	keep, err := time.ParseDuration(text)
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		keep = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || keep < 0 {
		return 0, errors.New("give a time such as 0, 36h or 30d")
	}
	return keep, nil
}

// Vacuum finds the files that only versions replaced more than keep ago need,
// and removes them if approve agrees. Taking the lock also sweeps the staging of dead processes.
func (e *Engine) Vacuum(ctx context.Context, keep time.Duration, observer Observer, approve func(lake.Vacuum) bool) error {
	return e.locked(ctx, "vacuum", observer, func(writer *lake.Writer) error {
		vacuum, unreadable := writer.PlanVacuum(time.Now().Add(-keep))
		if !approve(vacuum) {
			return unreadable
		}
		return errors.Join(writer.Remove(ctx, vacuum), unreadable)
	})
}

// Repair restores damaged log entries from the journal, and verifies every data file.
func (e *Engine) Repair(ctx context.Context, observer Observer) (restored []string, err error) {
	err = e.locked(ctx, "repair", observer, func(writer *lake.Writer) (err error) {
		restored, err = writer.Repair()
		return err
	})
	return restored, err
}
