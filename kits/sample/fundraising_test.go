package sample_test

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"testing"

	"tarn/kits/sample"
)

type gift struct {
	sample.Gift
	cents int64
	year  int
}

// paidGifts returns each donor's paid gifts up to a day, oldest first, and the year of the latest.
func paidGifts(t *testing.T, day string) (gifts map[string][]gift, latest int) {
	all := read[sample.Gift](t, "fundraising/data/gifts.csv")
	slices.SortFunc(all, func(a, b sample.Gift) int { return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.ID, b.ID)) })
	gifts = map[string][]gift{}
	for _, g := range all {
		if says(g.Status, "paid") && g.Date <= day && g.Amount != "" && g.DonorID != "" {
			latest = int(scaled(t, g.Date[:4], 0))
			gifts[g.DonorID] = append(gifts[g.DonorID], gift{g, scaled(t, g.Amount, 2), latest})
		}
	}
	return gifts, latest
}

// total counts and sums the gifts that pass a test.
func total(gifts []gift, counts func(gift) bool) (count int, cents int64) {
	for _, g := range gifts {
		if counts(g) {
			count, cents = count+1, cents+g.cents
		}
	}
	return count, cents
}

func every(gift) bool { return true }

func inYear(year int) func(gift) bool { return func(g gift) bool { return g.year == year } }

func handKeptAndBigGifts(t *testing.T, leastCents int64) (rows [][]string) {
	gifts, _ := paidGifts(t, "9999-12-31")
	for _, s := range read[sample.Summary](t, "fundraising/data/summaries.csv") {
		count, _ := total(gifts[s.DonorID], func(g gift) bool { return g.cents >= leastCents })
		rows = append(rows, []string{s.DonorID, s.Steward, strconv.Itoa(count)})
	}
	return rows
}

// landmarks gives the fields from HighestGiftAmount to BestGiftYearAmount.
func landmarks(gifts []gift) []string {
	if len(gifts) == 0 {
		return make([]string, 9)
	}
	first, last := gifts[0], gifts[len(gifts)-1]
	highest, lowest, bestYear, best := first.cents, first.cents, 0, int64(0)
	for _, g := range gifts {
		highest, lowest = max(highest, g.cents), min(lowest, g.cents)
		if _, cents := total(gifts, inYear(g.year)); cents >= best {
			bestYear, best = g.year, cents
		}
	}
	return []string{money(highest), money(lowest), first.Date, money(first.cents), first.Campaign, last.Date, money(last.cents), strconv.Itoa(bestYear), money(best)}
}

func summaries(t *testing.T, day string) (rows [][]string) {
	gifts, year := paidGifts(t, day)
	donors := read[sample.Donor](t, "fundraising/data/donors.csv")
	together := map[string][]gift{}
	for _, d := range donors {
		together[d.HouseholdID] = append(together[d.HouseholdID], gifts[d.ID]...)
	}
	households := map[string][]string{"": {"", "", ""}}
	for _, h := range read[sample.Named](t, "fundraising/data/households.csv") {
		count, cents := total(together[h.ID], every)
		households[h.ID] = []string{h.Name, strconv.Itoa(count), money(cents)}
	}
	for _, d := range donors {
		count, cents := total(gifts[d.ID], every)
		_, current := total(gifts[d.ID], inYear(year))
		_, prior := total(gifts[d.ID], inYear(year-1))
		rows = append(rows, slices.Concat([]string{d.ID, strconv.Itoa(count), money(cents)}, landmarks(gifts[d.ID]),
			[]string{strconv.Itoa(year), money(current), money(prior)}, households[d.HouseholdID]))
	}
	return rows
}

func giftYears(t *testing.T, day string) (rows [][]string) {
	gifts, latest := paidGifts(t, day)
	for _, donor := range slices.Sorted(maps.Keys(gifts)) {
		for year := gifts[donor][0].year; year <= latest; year++ {
			if count, cents := total(gifts[donor], inYear(year)); count > 0 {
				rows = append(rows, []string{donor, strconv.Itoa(year), strconv.Itoa(count), money(cents)})
			}
		}
	}
	return rows
}

func TestTheTwoRollupsShareASummaryAndLeaveEachOtherAlone(t *testing.T) {
	const (
		counted  = "select DonorId, Steward, BigGiftCount from DonorGiftSummary order by DonorId"
		rolledUp = "select * exclude (Steward, BigGiftCount) from DonorGiftSummary order by DonorId"
		years    = "from DonorGiftYear order by DonorId, Year"
	)
	w := install(t, "fundraising")
	w.run("Big Gift Count", nil)
	w.run("Donor Gift Summary", nil)
	w.holds(counted, handKeptAndBigGifts(t, 1000_00))
	w.holds(rolledUp, summaries(t, "2024-12-31"))
	w.holds(years, giftYears(t, "2024-12-31"))

	w.run("Donor Gift Summary", map[string]string{"AsOf": "2022-06-30"})
	w.run("Big Gift Count", map[string]string{"Minimum": "2500.01"})
	w.holds(counted, handKeptAndBigGifts(t, 2500_01))
	w.holds(rolledUp, summaries(t, "2022-06-30"))
	w.holds(years, giftYears(t, "2022-06-30"))
}
