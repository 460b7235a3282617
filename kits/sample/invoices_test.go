package sample_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tarn/kits/sample"
)

const invoiceEntries = "data-quality/data/invoice-entries.csv"

func TestEveryBrokenRuleGivesOneViolation(t *testing.T) {
	var want [][]string
	fired := map[string]bool{}
	for _, e := range read[sample.InvoiceEntry](t, invoiceEntries) {
		cents := scaled(t, e.Amount, 2)
		_, domain, _ := strings.Cut(e.Email, "@")
		rules := map[string]bool{
			"needs-approval":    cents > 1000_00,
			"over-credit-limit": e.CreditLimit != "" && cents > scaled(t, e.CreditLimit, 2),
			"due-before-issue":  e.DueDate != "" && e.IssueDate > e.DueDate,
			"no-amount":         cents <= 0,
			"no-number":         e.Number == "",
			"bad-email":         e.Email != "" && (!strings.Contains(domain, ".") || len(strings.Fields(e.Email)) > 1),
		}
		for _, rule := range slices.Sorted(maps.Keys(rules)) {
			if rules[rule] {
				want, fired[rule] = append(want, []string{strconv.FormatInt(e.ID, 10), rule, e.Number}), true
			}
		}
	}
	if len(fired) != 6 {
		t.Errorf("the sample data should break every rule, but breaks only %v", fired)
	}
	w := install(t, "data-quality")
	w.run("Find Invoice Violations", nil)
	w.holds("select EntryId, Rule, InvoiceNumber from InvoiceViolation order by all", want)
}

func TestTheLatestEntryOfEachInvoiceIsKept(t *testing.T) {
	latest, entries := map[string]sample.InvoiceEntry{}, map[string]int{}
	for _, e := range read[sample.InvoiceEntry](t, invoiceEntries) {
		if e.Number == "" {
			continue
		}
		number := "INV-" + strings.TrimLeft(e.Number, " #-INVinv")
		if entries[number]++; e.EnteredAt >= latest[number].EnteredAt {
			latest[number] = e
		}
	}
	var want [][]string
	for _, number := range slices.Sorted(maps.Keys(latest)) {
		e := latest[number]
		if e.Amount != "" {
			e.Amount = money(scaled(t, e.Amount, 2))
		}
		want = append(want, []string{number, strings.TrimSpace(e.Customer), strings.ToLower(strings.TrimSpace(e.Email)),
			e.Amount, e.IssueDate, e.DueDate, strconv.FormatInt(e.ID, 10), strconv.Itoa(entries[number])})
	}
	w := install(t, "data-quality")
	w.run("Deduplicate Invoices", nil)
	w.holds("from Invoice order by InvoiceNumber", want)
}
