package ingest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"

	"tarn/engine/files"
	"tarn/lake"
)

// rejects writes an ingestion's bad records to a file, which it makes for the first.
type rejects struct {
	*ingestion
	file *os.File
}

func (r *rejects) add(bad files.BadRecord) (err error) {
	record, marshal := r.Run.Delivery, gocsv.MarshalWithoutHeaders
	if r.file == nil {
		name := filepath.Join(deliveriesDir, "rejects", folderName(r.Run)+".csv")
		if r.file, err = create(r.engine.Workspace.Path(name)); err != nil {
			return err
		}
		record.Rejects, marshal = name, gocsv.Marshal
	}
	reason := r.inFeedTerms(bad.Reason)
	bad.File, bad.Reason, bad.Record = files.SpreadsheetText(r.inFeedTerms(bad.File)), reason, files.SpreadsheetText(bad.Record)
	if err := marshal([]files.BadRecord{bad}, r.file); err != nil {
		return err
	}
	if record.BadRecords++; record.BadRecords >= int64(r.route.threshold) {
		return fmt.Errorf("line %d, %s\nThat makes %s, which is the feed's bad_record_threshold; %s lists them", bad.Line, reason, lake.Counted(record.BadRecords, "bad record"), record.Rejects)
	}
	return nil
}

// close makes the file durable, since the commit must not outlast it.
func (r *rejects) close() error {
	if r.file == nil {
		return nil
	}
	return errors.Join(r.file.Sync(), r.file.Close())
}

var flagInMessage = regexp.MustCompile(` --([a-z-]+) ('[^']*'|[^\s,;)]+)`)

// inFeedTerms rewords a message of the file reader, which gives whole paths and speaks of flags.
func (in *ingestion) inFeedTerms(message string) string {
	if in.Root != "/" {
		message = strings.ReplaceAll(message, in.Root+"/", "")
	}
	return flagInMessage.ReplaceAllStringFunc(message, func(text string) string {
		parts := flagInMessage.FindStringSubmatch(text)
		flag, value := parts[1], parts[2]
		switch i := slices.IndexFunc(files.Settings, func(s files.Setting) bool { return s.Name == flag }); {
		case flag == "type":
			return " " + spell(flag, strings.Trim(value, "'"))
		case i >= 0 && files.Settings[i].Set(&files.Options{}, value) == nil:
			return fmt.Sprintf(" read: {%s: %s}", files.Settings[i].Key(), value)
		}
		return text
	})
}
