// Package spark runs a job's SQL on Apache Spark, through Spark Connect. Both
// sides see the workspace at one path: Spark reads the snapshot's files and
// writes Parquet into the job's staging folder, and tarn commits it.
package spark

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// TokenVariable is the environment variable that holds a bearer token, as for Spark's own clients.
const TokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

const defaultPort = "15002"

// Server is where Spark Connect listens, and how to get in.
type Server struct {
	address, user string
	tls           bool
	// token is a function so that printing a Server cannot show it.
	token func() string
}

// ParseServer reads sc://HOST[:PORT][/;use_ssl=true][;user_id=NAME]. No error repeats the URL, which may hold a secret by mistake.
func ParseServer(remote, token string) (*Server, error) {
	u, err := url.Parse(remote)
	switch {
	case strings.Contains(strings.ToLower(remote), "token=") || err == nil && u.User != nil:
		return nil, fmt.Errorf("a secret in the URL would show in lists of processes; put the token in %s", TokenVariable)
	case err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.RawQuery+u.Fragment != "" || u.Path != "" && u.Path != "/" && !strings.HasPrefix(u.Path, "/;"):
		return nil, errors.New("write the server as sc://HOST:PORT, perhaps followed by /;use_ssl=true")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s holds a space, a line end or another character that no token has", TokenVariable)
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	exposed := token != "" && !ip.IsLoopback() && u.Hostname() != "localhost"
	s := &Server{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)), user: "tarn", tls: exposed, token: func() string { return token }}
	for option := range strings.SplitSeq(strings.TrimPrefix(u.Path, "/"), ";") {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "":
		case "user_id":
			s.user = value
		case "use_ssl":
			if s.tls, err = strconv.ParseBool(value); err != nil {
				return nil, errors.New("use_ssl is true or false")
			} else if exposed && !s.tls {
				return nil, errors.New("a token goes to another machine only over TLS; leave out use_ssl=false")
			}
		default:
			return nil, errors.New("the URL's only options are use_ssl and user_id")
		}
	}
	return s, nil
}

func (s *Server) String() string { return "sc://" + s.address }
