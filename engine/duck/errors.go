package duck

import (
	"context"
	"errors"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

const raiseLimit = "; raise --memory-limit"

// explain turns a DuckDB error into one for a user, who never saw our SQL.
func explain(ctx context.Context, err error) error {
	var failure *duckdb.Error
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !errors.As(err, &failure):
		return err
	}
	message, _, _ := strings.Cut(failure.Msg, "\n\nLINE ")
	if failure.Type == duckdb.ErrorTypeOutOfMemory {
		message, _, _ = strings.Cut(message, "\n")
		message += raiseLimit
	}
	if class, rest, ok := strings.Cut(message, " Error: "); ok && len(class) < 20 {
		message = rest
	}
	return errors.New(reword(message))
}
