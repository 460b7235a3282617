package catalog

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Cron returns the transform's schedule, or nil if it has none.
func (h Header) Cron() (cron.Schedule, error) {
	text := strings.TrimSpace(h.Schedule.Text)
	if text == "" || h.Schedule.Null {
		return nil, nil
	}
	// The library needs a space after a zone, even if nothing follows.
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		text += " "
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil, fmt.Errorf(`the schedule %q is not a cron expression (%w); give minute, hour, day, month and weekday, as in "30 2 * * mon-fri", or @daily`, h.Schedule.Text, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("the schedule %q names a day that never comes", text)
	}
	return schedule, nil
}
