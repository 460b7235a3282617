package ingest

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tarn/catalog"
	"tarn/lake"
)

// Outcome says in a line how a run ended: its id, status, duration and records processed.
func Outcome(r *catalog.Run) string {
	what := r.Operation + " " + r.Subject
	if r.Status == catalog.AlreadyLoaded {
		return fmt.Sprintf("Run %s: %s was already loaded by run %s, so nothing was written", r.ID, r.Subject, r.Delivery.LoadedBy)
	}
	return fmt.Sprintf("Run %s %s in %s: %s, %s processed", r.ID, r.Status, r.Duration(), what, lake.Counted(r.Processed, "record"))
}

// Changes says what a run did to each object, a line each.
func Changes(r *catalog.Run) (lines []string) {
	for _, o := range r.Outputs {
		var counts []string
		for i, n := range []int64{o.Inserted, o.Updated, o.Unchanged, o.Deleted, o.Rejected} {
			if n > 0 {
				counts = append(counts, humanize.Comma(n)+" "+[]string{"inserted", "updated", "unchanged", "deleted", "rejected"}[i])
			}
		}
		if counts == nil {
			counts = []string{"no change"}
		}
		lines = append(lines, o.Object+": "+strings.Join(counts, ", "))
	}
	return lines
}

// Notes gives the run's warnings, and says where the delivery and its bad records are, a line each.
func (r *Result) Notes() (lines []string) {
	for _, run := range append([]*catalog.Run{r.Run}, r.FollowOns...) {
		for _, warning := range run.Warnings {
			lines = append(lines, "warning: "+warning)
		}
	}
	if d := r.Run.Delivery; r.Run.Status == catalog.CompletedWithFailures {
		lines = append(lines, fmt.Sprintf("Left out %s, listed in %s", lake.Counted(d.BadRecords, "bad record"), d.Rejects))
	}
	if r.Run.Status == catalog.AlreadyLoaded {
		lines = append(lines, "If it was meant as a new delivery, load it with tarn ingest --again")
	}
	if r.Folder != "" && r.Report != "" {
		lines = append(lines, fmt.Sprintf("Set aside in %s, with the report %s", r.Folder, r.Report))
	} else if r.Folder != "" {
		lines = append(lines, "Archived in "+r.Folder)
	}
	return lines
}
