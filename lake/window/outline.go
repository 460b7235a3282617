package window

import (
	"fmt"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Outline returns a file's rows, and a text that is the same for two files only
// if they have the same schema and use the same codecs and encodings for each physical type.
func Outline(path string) (outline string, rows int64, err error) {
	data, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer data.Close()
	info, err := data.Stat()
	if err != nil {
		return "", 0, err
	}
	err = guarded(path, func() error {
		file, err := openFooter(data, info.Size())
		if err != nil {
			return err
		}
		f := footer{metadata: file.Metadata()}
		var uses [][3]int32
		for g := range f.metadata.RowGroups {
			for c := range f.metadata.RowGroups[g].Columns {
				m := &f.metadata.RowGroups[g].Columns[c].MetaData
				for _, e := range append(slices.Clip(m.Encoding), format.Plain) { // so that a codec counts without any
					if use := [3]int32{int32(m.Type), int32(m.Codec), int32(e)}; !slices.Contains(uses, use) {
						uses = append(uses, use)
					}
				}
			}
		}
		schema, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{Schema: f.metadata.Schema})
		if err == nil {
			outline, rows = fmt.Sprint(uses)+string(schema), f.rows()
		}
		return err
	})
	return outline, rows, err
}
