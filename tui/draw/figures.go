package draw

import (
	"cmp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Count returns 1,234,567.
func Count(n int64) string { return humanize.Comma(n) }

// Bytes returns 1.2 MB.
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// When returns a moment in the local zone. It is not relative, since an idle screen is never redrawn.
func When(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// Day is When for a narrow column: the time of day for today, and otherwise the date.
func Day(t time.Time) string {
	date, clock, _ := strings.Cut(When(t), " ")
	if strings.HasPrefix(When(time.Now()), date) {
		return clock
	}
	return date
}

// Bar returns a bar that fills a fraction of width cells. Any fraction above 0 shows.
func Bar(fraction float64, width int) string {
	if fraction <= 0 || width <= 0 {
		return ""
	}
	// Blocks of less than full height keep the bars of neighbouring lines apart.
	return cmp.Or(strings.Repeat("▆", int(min(fraction, 1)*float64(width)+0.5)), "▖")
}
