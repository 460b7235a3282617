package sample

import (
	"fmt"
	"time"
)

// DonorsPerHousehold says how many households to make: donor n may be in household 1 + n/DonorsPerHousehold.
const DonorsPerHousehold = 3

// NewHousehold invents household number n.
func NewHousehold(seed uint64, n int64) Named {
	return Named{ID: id("H", n), Name: pick(dice("household", seed, n), surnames) + " household"}
}

// Donor is a row of the fundraising kit.
type Donor struct {
	ID          string `csv:"Id" parquet:"Id"`
	Name        string `csv:"Name" parquet:"Name,optional"`
	Email       string `csv:"Email" parquet:"Email,optional"`
	HouseholdID string `csv:"HouseholdId" parquet:"HouseholdId,optional"`
}

// NewDonor invents donor number n.
func NewDonor(seed uint64, n int64) Donor {
	r, household := dice("donor", seed, n), 1+n/DonorsPerHousehold
	return Donor{
		ID: id("D", n), Name: pick(r, firstNames) + " " + pick(dice("household", seed, household), surnames),
		Email: blanked(r, 12, fmt.Sprintf("donor%d@example.org", n)), HouseholdID: blanked(r, 40, id("H", household)),
	}
}

// Summary is the part of a donor's summary that is kept by hand.
type Summary struct {
	DonorID string `csv:"DonorId" parquet:"DonorId"`
	Steward string `csv:"Steward" parquet:"Steward,optional"`
}

// NewSummary invents the summary of donor number n.
func NewSummary(seed uint64, n int64) Summary {
	r := dice("summary", seed, n)
	return Summary{DonorID: id("D", n), Steward: blanked(r, 35, pick(r, firstNames[:4]))}
}

// Gift is a row of the fundraising kit.
type Gift struct {
	ID       string `csv:"Id" parquet:"Id"`
	DonorID  string `csv:"DonorId" parquet:"DonorId,optional"`
	Amount   string `csv:"Amount" parquet:"Amount,optional"`
	Status   string `csv:"Status" parquet:"Status,optional"`
	Date     string `csv:"TransactionDate" parquet:"TransactionDate,optional"`
	Campaign string `csv:"Campaign" parquet:"Campaign,optional"`
}

var (
	roundGifts   = []string{"10", "20", "25.00", "50", "50.00", "100", "250", "500", "999.99", "1000", "1000.00", "2500", "5000.00"}
	giftStatuses = []string{"Paid", "Paid", "Paid", "Paid", "Paid", "Paid", "Paid", "paid", "PAID ", "Unpaid", "Failed", "Refunded"}
	campaigns    = []string{"Spring Appeal", "Year End", "Gala", "Fun Run", "Roof, Phase 2"}
)

// NewGift invents gift number n, of 2021 to 2024, from one of so many donors. Those with low numbers give most often.
func NewGift(seed uint64, n, donors int64) Gift {
	r := dice("gift", seed, n)
	amount := pick(r, roundGifts)
	if chance(r, 35) {
		amount = money(500 + r.IntN(1+r.IntN(200_000)))
	}
	return Gift{
		ID: id("G", n), DonorID: blanked(r, 3, id("D", 1+min(r.Int64N(donors), r.Int64N(donors)))), Amount: blanked(r, 1, amount),
		Status: blanked(r, 1, pick(r, giftStatuses)), Date: dayOf(2021, r.IntN(1461)).Format(time.DateOnly), Campaign: blanked(r, 25, pick(r, campaigns)),
	}
}
