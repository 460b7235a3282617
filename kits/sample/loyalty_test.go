package sample_test

import (
	"slices"
	"testing"

	"tarn/kits/sample"
)

// liabilities values the partners of a program up to a day, and notes the results in owed.
func liabilities(t *testing.T, owed map[string]string, program, day string) (rows [][]string) {
	names := map[string]string{}
	for _, named := range slices.Concat(read[sample.Named](t, "loyalty/data/programs.csv"), read[sample.Named](t, "loyalty/data/journal-types.csv")) {
		names[named.ID] = named.Name
	}
	journals := map[string]sample.Journal{}
	for _, j := range read[sample.Journal](t, "loyalty/data/journals.csv") {
		journals[j.ID] = j
	}
	points := map[string]int64{}
	for _, entry := range read[sample.LedgerEntry](t, "loyalty/data/ledger.csv") {
		j := journals[entry.JournalID]
		if kind := names[j.TypeID]; names[j.ProgramID] != program || j.ActivityDate > day || !says(j.Status, "processed") || kind != "Accrual" && kind != "Redemption" {
			continue
		}
		if says(entry.EventType, "debit") {
			entry.Points = -entry.Points
		}
		points[j.PartnerID] += entry.Points
	}
	for _, p := range read[sample.Partner](t, "loyalty/data/partners.csv") {
		if names[p.ProgramID] == program {
			value, half := points[p.ID]*scaled(t, p.CostPerPoint, 4), int64(50)
			if value < 0 {
				half = -half
			}
			owed[p.ID] = money((value + half) / 100)
		}
		rows = append(rows, []string{p.ID, p.Name, p.ProgramID, p.CostPerPoint, owed[p.ID]})
	}
	return rows
}

func TestPartnerLiabilityValuesOneProgramUpToADay(t *testing.T) {
	const partners = "from LoyaltyProgramPartner order by Id"
	w, owed := install(t, "loyalty"), map[string]string{}
	w.run("Partner Liability", nil)
	w.holds(partners, liabilities(t, owed, "Harbour Rewards", "2024-12-31"))

	for _, run := range [][2]string{{"Summit Club", "2023-09-30"}, {"Harbour Rewards", "2023-02-14"}, {"Harbour Rewards", "2022-12-31"}} {
		w.run("Partner Liability", map[string]string{"LoyaltyProgramName": run[0], "RunDate": run[1]})
		w.holds(partners, liabilities(t, owed, run[0], run[1]))
	}
}
