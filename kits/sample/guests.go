// Package sample invents the rows of the bundled kits and of the benchmarks.
// Every row follows from a seed and its number alone.
package sample

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Guest is a row of the resort-guests kit. An empty value is a blank in the file.
type Guest struct {
	ID        int64  `csv:"Guest Id" parquet:"Guest Id"`
	FirstName string `csv:"First Name" parquet:"First Name,optional"`
	Surname   string `csv:"Surname" parquet:"Surname,optional"`
	Email     string `csv:"Email" parquet:"Email,optional"`
	Mobile    string `csv:"Mobile" parquet:"Mobile,optional"`
	HomePhone string `csv:"Home Phone" parquet:"Home Phone,optional"`
	BirthDate string `csv:"Birth Date" parquet:"Birth Date,optional"`
}

var (
	firstNames = strings.Fields("Ana Zoë José Mei Søren Amara Liam Chloé Yusuf Priya Mateo Ingrid Kenji Fatima Noah Élodie Tomás Aoife Łukasz Sofia Kwame Hana Björn Leilani")
	surnames   = []string{"García", "Müller", "O'Brien", "Nguyen", "Okafor", "Smith", "Dubois", "van der Berg", "Kowalski", "Tanaka", "Silva",
		"Haddad", "Johansson", "Patel", "Núñez", "Rossi", "Kealoha", "MacLeod", "Öztürk", "Lee", "Smith, Jr.", "Costa-Reis"}
	// The numbers are all 555-01xx, which no one has.
	phoneSpellings = []string{"(%d) 555-01%02d", "%d-555-01%02d", "%d.555.01%02d", "%d55501%02d", "+1 %d 555 01%02d", " %d 555 01%02d ", "1-%d-555-01%02d", "(%d)555‑01%02d"}
	nonNumbers     = []string{"n/a", "N/A", "none", "-", "unknown", "ask at desk"}
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

// NewGuest invents the guest with an id.
func NewGuest(seed uint64, id int64) Guest {
	r := rand.New(rand.NewPCG(seed, uint64(id)))
	g := Guest{ID: id, FirstName: pick(r, firstNames), Surname: pick(r, surnames), Mobile: phone(r, 78), HomePhone: phone(r, 45)}
	if r.IntN(100) < 92 {
		g.Email = fmt.Sprintf("guest%d@example.%s", id, pick(r, []string{"com", "org", "net"}))
	}
	if r.IntN(100) < 88 {
		g.BirthDate = time.Date(1945, 1, 1+r.IntN(60*365), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return g
}

// phone gives a number that many times in a hundred, and otherwise a blank or a note.
func phone(r *rand.Rand, percent int) string {
	switch roll := r.IntN(100); {
	case roll < percent:
		return fmt.Sprintf(pick(r, phoneSpellings), 201+r.IntN(780), r.IntN(100))
	case roll < percent+7:
		return pick(r, nonNumbers)
	default:
		return ""
	}
}
