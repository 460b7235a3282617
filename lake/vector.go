package lake

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"tarn/lake/delta"
)

// Positions is a set of rows of one file, counted from 0.
type Positions = roaring64.Bitmap

// Vector is where some Positions are stored, as a Delta deletion vector. The zero Vector holds none.
type Vector struct {
	Path         string // absolute
	Offset, Size int32
	Count        int64
}

// Read returns the positions.
func (v Vector) Read() (*Positions, error) {
	if v.Path == "" {
		return &Positions{}, nil
	}
	file, err := os.Open(v.Path)
	if err != nil {
		return nil, &DamageError{Path: v.Path, Err: err}
	}
	defer file.Close()
	rows, err := delta.ReadVector(file, int64(v.Offset))
	if err == nil && (rows.GetCardinality() != uint64(v.Count) || v.Count > 0 && rows.Maximum() > math.MaxUint32) {
		err = fmt.Errorf("it does not mark the %d rows that the log says", v.Count)
	}
	if err != nil {
		return nil, &DamageError{Path: v.Path, Err: err}
	}
	return rows, nil
}

// StageVectors writes sets of positions to one new file in a staging folder.
func StageVectors(dir string, sets ...*Positions) (vectors []Vector, err error) {
	var file []byte
	path := filepath.Join(dir, delta.VectorFileName(uuid.New()))
	for _, rows := range sets {
		v := Vector{Path: path, Count: int64(rows.GetCardinality())}
		rows.RunOptimize()
		if file, v.Offset, v.Size, err = delta.AppendVector(file, rows); err != nil {
			return nil, err
		}
		vectors = append(vectors, v)
	}
	if len(file) == 0 {
		return nil, nil
	}
	return vectors, os.WriteFile(path, file, 0o666)
}

// descriptor returns how the log names a vector in its table's folder.
func (v Vector) descriptor() *delta.DeletionVector {
	id, ok := delta.VectorFileID(filepath.Base(v.Path))
	if !ok {
		return nil
	}
	return &delta.DeletionVector{StorageType: delta.RelativeVector, PathOrInlineDv: delta.SpellVectorID(id), Offset: &v.Offset, SizeInBytes: v.Size, Cardinality: v.Count}
}

// vectorIn returns the vector that the log of the table in dir describes.
func vectorIn(dir string, d *delta.DeletionVector) (Vector, error) {
	if d == nil || d.Cardinality == 0 {
		return Vector{}, nil
	} else if d.StorageType != delta.RelativeVector {
		return Vector{}, unsupported("deletionVectors with a vector that is inline or in another folder")
	}
	path, err := d.Path()
	if err == nil && (!filepath.IsLocal(path) || d.Offset == nil || d.Cardinality < 0) {
		err = errors.New("its log names a deletion vector that is outside its folder or has no place in its file")
	}
	if err != nil {
		return Vector{}, err
	}
	return Vector{Path: filepath.Join(dir, path), Offset: *d.Offset, Size: d.SizeInBytes, Count: d.Cardinality}, nil
}
