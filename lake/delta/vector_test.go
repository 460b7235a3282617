package delta_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"tarn/lake/delta"
)

func TestAVectorIsNamedAsInTheProtocolsExample(t *testing.T) {
	const id, spelt = "d2c639aa-8816-431a-aaf6-d3fe2512ff61", "^-aqEH.-t@S}K{vb[*k^"
	if got := delta.SpellVectorID(uuid.MustParse(id)); got != spelt {
		t.Errorf("the id is spelt %s, want %s", got, spelt)
	}
	if path, err := (delta.DeletionVector{PathOrInlineDv: "ab" + spelt}).Path(); path != "ab/deletion_vector_"+id+".bin" {
		t.Errorf("the path is %q, %v", path, err)
	}
}

func FuzzReadVector(f *testing.F) {
	dense := roaring64.New()
	dense.AddRange(70_000, 90_000)
	for _, rows := range []*roaring64.Bitmap{roaring64.BitmapOf(3, 4, 1<<20), dense} {
		file, offset, size, err := delta.AppendVector(nil, rows)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file[offset+4:][:size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		// The checksum is made right, so that the fuzzer gets past it.
		file := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
		rows, err := delta.ReadVector(bytes.NewReader(binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))), 0)
		if err == nil && !rows.IsEmpty() && rows.Rank(rows.Maximum()) != rows.GetCardinality() {
			t.Errorf("an unsound bitmap was accepted: %x", body)
		}
	})
}
