package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/lake"
)

// errChanged leaves a delivery where it is, since its sender has not finished.
var errChanged = errors.New("changed while it was being read; ingest the delivery again once it is whole")

// load is the body of the run: the stages from check files to load.
func (in *ingestion) load(ctx context.Context, s *engine.Staged) error {
	in.Run, s.Run.Delivery = s.Run, &catalog.Delivery{Manifest: in.Path}
	err := in.stages(ctx, s)
	for _, part := range in.Parts {
		if !part.unchanged() {
			return fmt.Errorf("%s %w", part.Name, errChanged)
		}
	}
	return err
}

func (in *ingestion) stages(ctx context.Context, s *engine.Staged) error {
	if in.Fault != nil {
		return in.Fault
	}
	in.Run.Warnings, in.Run.Delivery.Feed = slices.Clone(in.Manifest.Warnings), in.Feed.Name
	if len(in.lacks) > 0 {
		return fmt.Errorf("the delivery lacks %s; paths start from %s, unless --root names another folder", some(in.lacks), in.Root)
	}

	in.enter(Validate)
	if in.route = routeOf(in.engine.Workspace, in.Feed); in.route.problems.Err() != nil {
		return in.route.problems.Err()
	}
	paths, err := in.validate()
	if err == nil && len(paths) > 0 {
		err = in.findRepeat(ctx, s)
	}
	if err != nil || in.Run.Delivery.LoadedBy != "" {
		return err
	}

	in.enter(StageRows)
	opened := &files.Source{}
	if len(paths) > 0 {
		if opened, err = in.read(ctx, s, paths); err != nil {
			return errors.New(in.inFeedTerms(err.Error())) // the engine itself notices a cancellation
		}
	}
	inputs, processed, err := in.count(opened)
	if err == nil && len(paths) > 0 {
		in.enter(Load)
		if err = s.Load(ctx, in.Name(), opened, in.route.Load); err == nil {
			in.Run.Outputs[0].Rejected += in.Run.Delivery.BadRecords
		}
	}
	in.Run.Inputs, in.Run.Processed = inputs, processed
	return err
}

// validate checks what the manifest says against itself and the files' sizes, and returns the files to read.
func (in *ingestion) validate() (paths []string, err error) {
	sizes := map[string]int64{}
	for _, part := range in.Parts {
		sizes[part.Name] = part.Size
	}
	var faults []string
	sum, counted := int64(0), 0
	for _, f := range in.Manifest.Files {
		if f.Size != nil && *f.Size != sizes[f.Name] {
			faults = append(faults, fmt.Sprintf("%s has %s, but the manifest says %s", f.Name, lake.Counted(sizes[f.Name], "byte"), humanize.Comma(*f.Size)))
		}
		if f.Records != nil {
			sum, counted = sum+*f.Records, counted+1
		}
		// An empty file is a fault, unless the manifest says that it was meant.
		if sizes[f.Name] > 0 || !isZero(f.Records) && !isZero(in.Manifest.Total) {
			paths = append(paths, in.pathOf(f))
		}
	}
	if total := in.Manifest.Total; total != nil && counted == len(in.Manifest.Files) && sum != *total {
		faults = append(faults, fmt.Sprintf("the manifest's record counts add up to %s, but its totalRecordCount is %s", humanize.Comma(sum), humanize.Comma(*total)))
	}
	return paths, in.mismatch(faults)
}

func isZero(n *int64) bool { return n != nil && *n == 0 }

// count checks the records that were read, good and bad, against the manifest.
func (in *ingestion) count(opened *files.Source) (inputs []catalog.RunInput, processed int64, err error) {
	var faults []string
	for _, f := range in.Manifest.Files {
		records := opened.Records[in.pathOf(f)]
		inputs, processed = append(inputs, catalog.RunInput{File: f.Name, Rows: records}), processed+records
		if f.Records != nil && *f.Records != records {
			faults = append(faults, fmt.Sprintf("%s has %s, but the manifest says %s", f.Name, lake.Counted(records, "record"), humanize.Comma(*f.Records)))
		}
	}
	if total := in.Manifest.Total; total != nil && *total != processed {
		faults = append(faults, fmt.Sprintf("the delivery has %s, but its totalRecordCount is %s", lake.Counted(processed, "record"), humanize.Comma(*total)))
	}
	return inputs, processed, in.mismatch(faults)
}

func (in *ingestion) mismatch(faults []string) error {
	if len(faults) == 0 || in.Feed.OnMismatch == "warn" {
		in.Run.Warnings = append(in.Run.Warnings, faults...)
		return nil
	}
	return errors.New(strings.Join(faults, "\n"))
}

// findRepeat looks for a run that loaded the same delivery and still stands. A
// run's record is stored before its commit, and reads as completed exactly if
// the journal has that commit, so this holds however the run's process ended.
func (in *ingestion) findRepeat(ctx context.Context, s *engine.Staged) (err error) {
	record := in.Run.Delivery
	object, _ := s.Snapshot.Object(in.route.Object) // the load says what is wrong with the name
	if record.Digest, err = in.digest(ctx); err != nil || in.request.Again || object == nil {
		return err
	}
	runs, err := in.engine.Workspace.Runs(0)
	if err != nil {
		return fmt.Errorf("cannot tell whether this delivery has been loaded before (--again loads it regardless): %w", err)
	}
	undone := map[string]bool{}
	for _, r := range runs { // newest first
		switch {
		case !r.Status.Completed() || undone["run "+r.ID]:
		case r.Operation == "undo":
			undone[r.Subject] = true
		case !slices.ContainsFunc(r.Outputs, func(o catalog.RunOutput) bool { return lake.SameName(o.Object, object.Name.String()) }):
		case r.Operation == "drop": // what was loaded before it has gone
			return nil
		case r.Delivery != nil && r.Delivery.Digest == record.Digest:
			record.LoadedBy = r.ID
			return nil
		}
	}
	return nil
}

func (in *ingestion) read(ctx context.Context, s *engine.Staged, paths []string) (*files.Source, error) {
	request := in.route.Import
	request.Paths = paths
	bad := &rejects{ingestion: in}
	if in.route.threshold > 1 {
		request.Read.Reject = bad.add
	}
	opened, err := s.Read(ctx, in.Name(), request)
	return opened, errors.Join(err, bad.close())
}
