package kits

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
)

// Apply carries a plan out, all or nothing. The record is nil if there was nothing to do.
func (p *Plan) Apply(ctx context.Context, e *engine.Engine, observer engine.Observer) (run *catalog.Run, err error) {
	if err := e.Writable(); err != nil || !p.Changes() {
		return nil, err
	}
	// Files go first, since the check of a transform may read them. The lake's
	// commit comes last, as it is the one step that cannot be taken back here.
	var undo []func() error
	defer func() {
		for i := 0; err != nil && i < len(undo); i++ {
			err = errors.Join(err, undo[i]())
		}
	}()
	for _, file := range p.files {
		target := p.workspace.Path(file)
		if err := p.extract(file, target); err != nil {
			return nil, err
		}
		undo = append(undo, func() error { return os.Remove(target) })
	}
	for _, f := range p.feeds {
		target := p.workspace.Path(f.File)
		if err := create(target, f.Source); err != nil {
			return nil, err
		}
		undo = append(undo, func() error { return os.Remove(target) })
	}
	for _, t := range p.transforms {
		if err := p.workspace.CreateTransform(t.Name, t.Source); err != nil {
			return nil, err
		}
		undo = append(undo, func() error { return p.workspace.RemoveTransform(t.Name) })
	}

	staging, err := p.workspace.Lake.Stage()
	if err != nil {
		return nil, err
	}
	defer staging.Close() //nolint:errcheck // the next writer sweeps what is left
	jobs := p.creates
	for _, t := range p.transforms {
		jobs = append(jobs, engine.CheckJob(t))
	}
	for _, s := range p.samples {
		path := filepath.Join(staging.Dir, s.path)
		if err := p.extract(s.path, path); err != nil {
			return nil, err
		}
		jobs = append(jobs, engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: s.into.String()}}))
	}
	return e.Do(ctx, engine.Together("install", p.kit.Name, jobs...), observer)
}

// extract copies a file out of the kit, never over another.
func (p *Plan) extract(path, target string) error {
	data, err := fs.ReadFile(p.kit.folder, path)
	if err != nil {
		return err
	}
	return create(target, data)
}

func create(target string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
