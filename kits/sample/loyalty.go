package sample

import "time"

// Named is a row of an object that holds just an id and a name.
type Named struct {
	ID   string `csv:"Id" parquet:"Id"`
	Name string `csv:"Name" parquet:"Name,optional"`
}

// Partner is a row of the loyalty kit, before any liability is worked out.
type Partner struct {
	ID           string `csv:"Id" parquet:"Id"`
	Name         string `csv:"Name" parquet:"Name,optional"`
	ProgramID    string `csv:"LoyaltyProgramId" parquet:"LoyaltyProgramId,optional"`
	CostPerPoint string `csv:"CostPerPoint" parquet:"CostPerPoint,optional"`
}

// The small objects of the loyalty kit, which are the same at any size. The last partner has no journals.
var (
	Programs     = []Named{{"LP-1", "Harbour Rewards"}, {"LP-2", "Summit Club"}}
	JournalTypes = []Named{{"JT-1", "Accrual"}, {"JT-2", "Redemption"}, {"JT-3", "Manual Adjustment"}, {"JT-4", "Points Expiration"}}
	Partners     = []Partner{
		{"PA-1", "Kestrel Air", "LP-1", "0.0125"}, {"PA-2", "Café Marée", "LP-1", "0.0075"}, {"PA-3", "Lantern Hotels", "LP-1", "0.0110"},
		{"PA-4", "O'Dell's Car Hire", "LP-1", "0.0095"}, {"PA-5", "Quill, Ink & Co.", "LP-1", "0.0050"}, {"PA-6", "Fjällstuga Lodges", "LP-2", "0.0200"},
		{"PA-7", "Ridgeline Outfitters", "LP-2", "0.0150"}, {"PA-8", "Tidewater Ferries", "LP-1", "0.0100"},
	}
)

// Journal is a row of the loyalty kit.
type Journal struct {
	ID           string `csv:"Id" parquet:"Id"`
	MemberID     string `csv:"MemberId" parquet:"MemberId,optional"`
	TypeID       string `csv:"JournalTypeId" parquet:"JournalTypeId,optional"`
	ProgramID    string `csv:"LoyaltyProgramId" parquet:"LoyaltyProgramId,optional"`
	PartnerID    string `csv:"PartnerId" parquet:"PartnerId,optional"`
	ActivityDate string `csv:"ActivityDate" parquet:"ActivityDate,optional"`
	Status       string `csv:"Status" parquet:"Status,optional"`
}

var (
	journalTypeIDs  = []string{"JT-1", "JT-1", "JT-1", "JT-1", "JT-1", "JT-1", "JT-2", "JT-2", "JT-3", "JT-4"}
	journalStatuses = []string{"Processed", "Processed", "Processed", "Processed", "Processed", "Processed", "processed", "PROCESSED ", "Pending", "Cancelled"}
)

// NewJournal invents journal number n, of 2023 or 2024.
func NewJournal(seed uint64, n int64) Journal {
	r := dice("journal", seed, n)
	partner := Partners[r.IntN(len(Partners)-1)]
	return Journal{
		ID: id("TJ", n), MemberID: id("M", 1+r.Int64N(20+n/4)), TypeID: blanked(r, 2, pick(r, journalTypeIDs)),
		ProgramID: blanked(r, 2, partner.ProgramID), PartnerID: blanked(r, 8, partner.ID),
		ActivityDate: dayOf(2023, r.IntN(731)).Format(time.DateOnly), Status: blanked(r, 1, pick(r, journalStatuses)),
	}
}

// LedgerEntry is a row of the loyalty kit.
type LedgerEntry struct {
	ID        string `csv:"Id" parquet:"Id"`
	JournalID string `csv:"TransactionJournalId" parquet:"TransactionJournalId,optional"`
	EventType string `csv:"EventType" parquet:"EventType,optional"`
	Points    int64  `csv:"Points" parquet:"Points"`
}

// NewLedgerEntry invents entry number n. It belongs to journal n or the one
// before, so a journal has no entry, one or two.
func NewLedgerEntry(seed uint64, n int64) LedgerEntry {
	r := dice("ledger", seed, n)
	number := n
	if n > 1 && chance(r, 15) {
		number--
	}
	journal := NewJournal(seed, number)
	events := []string{"Credit", "Credit", "Credit", "credit"}
	if spends, reversal := journal.TypeID == "JT-2" || journal.TypeID == "JT-4", chance(r, 6); spends != reversal {
		events = []string{"Debit", "Debit", "Debit", "DEBIT"}
	}
	return LedgerEntry{ID: id("LL", n), JournalID: blanked(r, 1, journal.ID), EventType: pick(r, events), Points: 1 + r.Int64N(4000)}
}
