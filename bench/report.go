package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

func (t *timing) median() time.Duration { return slices.Sorted(slices.Values(t.times))[len(t.times)/2] }

func (t *timing) String() string {
	if t == nil {
		return ""
	}
	took := fmt.Sprintf("%.2f s", t.median().Seconds())
	if t.median() < time.Second {
		took = fmt.Sprintf("%d ms", t.median().Milliseconds())
	}
	return took + ", " + humanize.Bytes(uint64(t.peak))
}

func printHeading() {
	fmt.Print("| Job |")
	for _, p := range programs {
		fmt.Printf(" %s |", p.name)
	}
	fmt.Printf(" Fastest peer ÷ tarn |\n|%s\n", strings.Repeat("---|", len(programs)+2))
}

func printLine(j job, timings map[string]*timing) {
	var peers []time.Duration
	fmt.Printf("| %s |", j.sections["title"])
	for i, p := range programs {
		if fmt.Printf(" %s |", timings[p.name]); i > 0 && timings[p.name] != nil {
			peers = append(peers, timings[p.name].median())
		}
	}
	if len(peers) > 0 {
		fmt.Printf(" %.1f", slices.Min(peers).Seconds()/timings[programs[0].name].median().Seconds())
	}
	fmt.Println(" |")
}
