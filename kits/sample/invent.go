package sample

import (
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"time"
)

var streams = crc64.MakeTable(crc64.ISO)

// dice returns the random numbers of one row. Each kind of row has a stream of its own.
func dice(kind string, seed uint64, n int64) *rand.Rand {
	return rand.New(rand.NewPCG(seed^crc64.Checksum([]byte(kind), streams), uint64(n)))
}

func id(prefix string, n int64) string { return fmt.Sprintf("%s-%04d", prefix, n) }

func chance(r *rand.Rand, percent int) bool { return r.IntN(100) < percent }

// blanked gives a blank that many times in a hundred, and otherwise the text.
func blanked(r *rand.Rand, percent int, text string) string {
	if chance(r, percent) {
		return ""
	}
	return text
}

// dayOf returns a day counted from the start of a year.
func dayOf(year, day int) time.Time { return time.Date(year, 1, 1+day, 0, 0, 0, 0, time.UTC) }

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
