package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/lake"
)

// Import asks for the rows of some files to be written to an object.
type Import struct {
	Paths []string
	Read  files.Options
	plan.Load
}

// ImportJob returns the job of an import.
func ImportJob(request Import) Job {
	subject := filepath.Base(request.Paths[0])
	if len(request.Paths) > 1 {
		subject += fmt.Sprintf(" and %d more", len(request.Paths)-1)
	}
	return Job{Operation: "import", Subject: subject, stage: func(ctx context.Context, s *Staged) error {
		request.Read.Respell = s.byLabel(request)
		opened, err := s.Read(ctx, subject, request)
		if object, _, absent := s.env().Object(request.Object); files.IsBadValue(err) && absent == nil && object.Files.Rows() == 0 {
			return fmt.Errorf("%w\n%s has no rows yet; if the field's type is wrong, change it with `tarn object alter --type`", err, object.Name)
		} else if err != nil {
			return err
		}
		return s.Load(ctx, subject, opened, request.Load)
	}}
}

// IngestJob returns an import whose caller makes the calls to Read and Load, with checks of its own between them.
func IngestJob(subject string, stage func(context.Context, *Staged) error) Job {
	return Job{Operation: "ingest", Subject: subject, stage: stage}
}

// Read opens the files of an import. Their fields take the object's types, unless the user asks for others.
func (s *Staged) Read(ctx context.Context, subject string, request Import) (*files.Source, error) {
	object, _, err := s.env().Object(request.Object)
	if _, isNew := errors.AsType[*lake.UnknownError](err); err != nil && !isNew {
		return nil, err
	}
	request.Read.Types = request.Types
	key := request.Key
	if object != nil {
		if rows := object.Files.Rows(); rows > 0 && request.Mode == "" && len(object.Key)+len(request.Key)+len(request.Match) == 0 {
			return nil, fmt.Errorf("%s has no key and already holds %s rows; say %s to add to them, or %s to replace them",
				object.Name, humanize.Comma(rows), request.Setting("mode", "append"), request.Setting("mode", "overwrite"))
		}
		request.Read.Types, key = slices.Concat(request.Types, object.Fields.Without(request.Types.Names()...)), object.Key
	}
	if request.Read.Required = request.Match; len(request.Match) == 0 && !request.GenerateIDs {
		request.Read.Required = key
	}
	share := 0.8
	if object != nil && len(object.Files) > 0 {
		share = 0.4 // merging takes the rest
	}
	s.progress.phase("reading "+subject, 0, share)
	request.Read.Progress = s.progress.advance
	return files.Open(ctx, s.db, request.Paths, request.Read)
}

// Load stages the writing of rows that Read has opened.
func (s *Staged) Load(ctx context.Context, subject string, opened *files.Source, load plan.Load) error {
	p := plan.BuildLoad(ctx, subject, opened, load, s.env())
	if err := p.Problems.Err(); err != nil {
		return err
	}
	return noFormula(s.execute(ctx, p))
}
