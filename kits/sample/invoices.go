package sample

import (
	"fmt"
	"strings"
	"time"
)

// InvoiceEntry is a row of the data-quality kit.
type InvoiceEntry struct {
	ID          int64  `csv:"EntryId" parquet:"EntryId"`
	Number      string `csv:"InvoiceNumber" parquet:"InvoiceNumber,optional"`
	Customer    string `csv:"Customer" parquet:"Customer,optional"`
	Email       string `csv:"Email" parquet:"Email,optional"`
	Amount      string `csv:"Amount" parquet:"Amount,optional"`
	CreditLimit string `csv:"CreditLimit" parquet:"CreditLimit,optional"`
	IssueDate   string `csv:"IssueDate" parquet:"IssueDate,optional"`
	DueDate     string `csv:"DueDate" parquet:"DueDate,optional"`
	EnteredAt   string `csv:"EnteredAt" parquet:"EnteredAt,optional"`
}

var (
	numberSpellings = []string{"INV-%d", "INV-%d", "INV-%d", "inv-%d", "INV %d", " INV-%d", "#%d"}
	trades          = []string{"Bakery", "& Sons", "Joinery", "Imports", "Studio"}
	creditLimits    = []string{"500", "750", "1000", "2000", "5000"}
	badEmails       = []string{"accounts.example.com", "accounts@example", "n/a", "ac counts@example.com"}
)

// NewInvoiceEntry invents entry number n, of 2024. About one in five is of an invoice just before it.
func NewInvoiceEntry(seed uint64, n int64) InvoiceEntry {
	r, number := dice("entry", seed, n), 10_000+n
	if chance(r, 20) {
		number -= 1 + r.Int64N(3)
	}
	invoice := dice("invoice", seed, number)
	issued := dayOf(2024, invoice.IntN(330))
	e := InvoiceEntry{
		ID: n, Number: blanked(r, 2, fmt.Sprintf(pick(r, numberSpellings), number)), Customer: pick(invoice, surnames) + " " + pick(invoice, trades),
		Email: fmt.Sprintf("accounts%d@example.com", invoice.IntN(90)), Amount: money(1000 + invoice.IntN(1+invoice.IntN(200_000))),
		CreditLimit: blanked(invoice, 10, pick(invoice, creditLimits)), IssueDate: issued.Format(time.DateOnly), DueDate: issued.AddDate(0, 0, 30).Format(time.DateOnly),
		EnteredAt: issued.Add(time.Duration(9*60+r.IntN(8*60)+24*60*r.IntN(5)) * time.Minute).Format(time.DateTime),
	}
	switch slip := r.IntN(100); {
	case slip < 4:
		e.Email = pick(r, badEmails)
	case slip < 10:
		e.Email, e.Customer = strings.ToUpper(e.Email)+" ", " "+e.Customer
	case slip < 14:
		e.Email, e.DueDate = "", ""
	case slip < 17:
		e.IssueDate, e.DueDate = e.DueDate, e.IssueDate
	case slip < 23:
		e.Amount = pick(r, []string{"", "0", "-" + e.Amount, "1000.00", "1000.01"})
	}
	return e
}
