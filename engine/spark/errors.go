package spark

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tarn/engine/duck"
)

// rewordings are Spark's messages for faults in the rows, and ours. The first is one that tarn's own SQL raised.
var rewordings = [][2]string{
	{`(?s)\[USER_RAISED_EXCEPTION\] (.*?)(?: SQLSTATE: P0001.*|$)`, "$1"},
	{`\[(?:BINARY_)?ARITHMETIC_OVERFLOW\] (?:long overflow|[Oo]verflow\.|Overflow in integral)|^long overflow`, "a result" + duck.PastInteger},
	{`\[CAST_OVERFLOW\] The value (-?[\d.E]+)\w* of the type \S+ cannot be cast to "BIGINT"`, "$1" + duck.PastInteger},
	{`\[CAST_OVERFLOW\] The value (-?\d+)\w* of the type \S+ cannot be cast to "INT"`, "$1 is out of range"},
	{`\[NUMERIC_VALUE_OUT_OF_RANGE\.\w+\] +(?:The )?(\S+) .*Decimal\((\d+), (\d+)\)`, "$1 is too large for a decimal($2,$3)"},
	{`\[ARITHMETIC_OVERFLOW\] Overflow in sum of decimals|\[NUMERIC_OUT_OF_SUPPORTED_RANGE\]`, "a result is too large for a decimal"},
	{`\[INVALID_FORMAT.ESC_AT_THE_END\]`, "a like pattern must not end with a lone backslash"},
	{`\[INVALID_TIMEZONE\] The timezone: (.*?) is invalid|Unknown time-zone ID: (.*)`, `unknown zone "$1$2"; name it like 'Europe/Paris' or 'UTC'`},
	{`\[PATH_NOT_FOUND\] Path does not exist: (?:file:)?(.*?)\. SQLSTATE`, "Spark cannot see $1; " + sharedAdvice},
	{`(?:Mkdirs failed to create|Permission denied:?) (?:file:)?(\S*)`, "Spark cannot write $1; " + sharedAdvice},
}

// explain turns the failure of a call into an error for a user. Whatever the server says, the token stays out of it.
func (c *client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure := status.Convert(err)
	message := failure.Message()
	if token := c.server.token(); token != "" {
		message = strings.ReplaceAll(message, token, "[token]")
	}
	switch code := failure.Code(); {
	case code == codes.Unauthenticated || code == codes.PermissionDenied:
		return fmt.Errorf("the Spark server at %s refused the connection (%s); set %s to its token", c.server, message, TokenVariable)
	case !c.reached && code != codes.Internal && code != codes.Unknown:
		return fmt.Errorf("no Spark Connect server answers at %s: %s", c.server, message)
	case code == codes.Unavailable || code == codes.Canceled || strings.Contains(message, "SparkContext was shut down"):
		return fmt.Errorf("lost the Spark server at %s, so nothing was written: %s", c.server, message)
	}
	for _, r := range rewordings {
		theirs := regexp.MustCompile(r[0])
		if match := theirs.FindStringSubmatchIndex(message); match != nil {
			return errors.New(string(theirs.ExpandString(nil, r[1], message, match)))
		}
	}
	message, _, _ = strings.Cut(message, "\n")
	return errors.New("Spark failed: " + message) //nolint:staticcheck // it is a name
}
