package lake

import (
	"errors"
	"fmt"
	"time"

	"tarn/lake/delta"
)

// Object is one version of one object. It never changes.
type Object struct {
	Name Name
	Definition
	Dir     string
	Version int64
	Created time.Time
	Written time.Time
	Files   Files
	// Foreign marks a Delta table of another tool, which is read and never written.
	Foreign bool
	// Past marks a version that was asked for by number.
	Past bool
	// Dropped marks a version at which the object did not exist. Only its history leads to one.
	Dropped bool

	// contents is the earliest version that held what this one does.
	contents int64
	protocol delta.Protocol
	metadata delta.Metadata
	log      *tableLog
}

// object returns the table as of a version.
func (l *tableLog) object(name Name, version int64) (*Object, error) {
	state, info, err := l.replay(version)
	if err != nil {
		return nil, err
	}
	if err := checkReadable(state); err != nil {
		return nil, err
	}
	// The folder names the object, but a name given again may differ in case.
	if SameName(state.Metadata.Name, name.Object) {
		name.Object = state.Metadata.Name
	}
	o := &Object{
		Name: name, Dir: l.dir, Version: version, Foreign: !isOurs(state.Protocol),
		Created: time.UnixMilli(state.Metadata.CreatedTime), Written: time.UnixMilli(max(info.Timestamp, state.Metadata.CreatedTime)),
		contents: version, protocol: state.Protocol, metadata: state.Metadata, log: l,
	}
	if info.Stamp != nil && info.Stamp.SameAs != nil {
		o.contents = *info.Stamp.SameAs
	}
	if err := o.readMetadata(state.Metadata); err != nil {
		return nil, err
	}
	for _, add := range state.Files() {
		f, err := o.readFile(add)
		if err != nil {
			return nil, err
		}
		o.Files = append(o.Files, f)
	}
	return o, nil
}

// ErrForeign refuses a write to a table that tarn did not create.
var ErrForeign = errors.New("it is another tool's Delta table, which tarn reads but never writes; write to a new object")

// Writable returns why the object cannot be written, or nil.
func (o *Object) Writable() error {
	switch {
	case o.Foreign:
		return fmt.Errorf("%s: %w", o.Name, ErrForeign)
	case o.Past:
		return fmt.Errorf("%s@%d is a version in the history, which cannot be written; leave out the @", o.Name, o.Version)
	}
	return nil
}
