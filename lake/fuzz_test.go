package lake_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/lake"
)

// FuzzLog reads any text as a table's log: it is refused, or its files lie in the table's folder.
func FuzzLog(f *testing.F) {
	f.Add(`{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["timestampNtz"]}}
{"metaData":{"id":"x","schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"p\",\"type\":\"decimal(9,2)\"},{\"name\":\"m\",\"type\":{\"type\":\"map\",\"keyType\":\"string\",\"valueType\":{\"type\":\"array\",\"elementType\":\"long\"}}}]}","partitionColumns":["p"],"configuration":{"tarn.object":"{\"key\":[\"p\"]}"}}}
{"add":{"path":"p=1/a%20b.parquet","partitionValues":{"p":"1.50"},"size":1,"stats":"{\"numRecords\":2}"}}
{"remove":{"path":"old.parquet"}}`)
	dir := f.TempDir()
	must(f, os.Mkdir(filepath.Join(dir, "_delta_log"), 0o777))
	f.Fuzz(func(t *testing.T, entry string) {
		must(t, os.WriteFile(filepath.Join(dir, "_delta_log", "00000000000000000000.json"), []byte(entry), 0o666))
		table, err := lake.OpenTable(dir)
		if err != nil {
			return
		}
		if _, err := table.Fields.Spell(table.Key); err != nil || len(table.Fields) == 0 {
			t.Errorf("it has the fields %v and the key %q", table.Fields, table.Key)
		}
		for _, file := range table.Files {
			if !strings.HasPrefix(file.Path, dir+"/") || file.Rows < 0 {
				t.Errorf("it has the file %+v", file)
			}
		}
	})
}
