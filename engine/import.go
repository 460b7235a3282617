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
		env := s.env()
		object, _, err := env.Object(request.Object)
		if _, isNew := errors.AsType[*lake.UnknownError](err); err != nil && !isNew {
			return err
		}
		// A file's fields take the object's types, unless the user asks for others.
		request.Read.Types = request.Types
		if object != nil {
			if rows := object.Files.Rows(); rows > 0 && request.Mode == "" && len(object.Key)+len(request.Key)+len(request.Match) == 0 {
				return fmt.Errorf("%s has no key and already holds %s rows; say --mode append to add to them, or --mode overwrite to replace them", object.Name, humanize.Comma(rows))
			}
			request.Read.Types = slices.Concat(request.Types, object.Fields.Without(request.Types.Names()...))
		}
		s.progress.phase("reading "+subject, 0, 0.4)
		request.Read.Stage, request.Read.Progress = true, s.progress.advance
		opened, err := files.Open(ctx, s.db, request.Paths, request.Read)
		if err != nil {
			return err
		}
		p := plan.BuildLoad(ctx, subject, opened, request.Load, env)
		if err := p.Problems.Err(); err != nil {
			return err
		}
		return s.execute(ctx, p)
	}}
}
