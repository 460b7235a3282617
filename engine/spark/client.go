package spark

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"time"

	// This registers the protocol's messages. The library's own session cannot interrupt a job or be released.
	_ "github.com/apache/spark-connect-go/spark/sql/utils"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// greetingTime is how long a server has to answer its first call, and partingTime its last.
	greetingTime, partingTime = time.Minute, 5 * time.Second
)

// client is one session of Spark Connect.
type client struct {
	server  *Server
	conn    *grpc.ClientConn
	session string
	// reached is true once the server has answered.
	reached bool
	// progress holds the bits of a float: the share of the running statement's tasks that are done.
	progress atomic.Uint64
}

// object is a message in the protocol's JSON form.
type object = map[string]any

func dial(server *Server) (*client, error) {
	transport := insecure.NewCredentials()
	if server.tls {
		transport = credentials.NewTLS(nil)
	}
	// The probes notice a machine that has gone without closing its connections.
	dialer := net.Dialer{Timeout: 10 * time.Second, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3}}
	conn, err := grpc.NewClient("passthrough:///"+server.address, grpc.WithTransportCredentials(transport), grpc.WithIdleTimeout(0),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(128<<20)),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", address)
		}))
	return &client{server: server, conn: conn, session: uuid.NewString()}, err
}

func newMessage(name string) (proto.Message, error) {
	t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		return nil, err
	}
	return t.New().Interface(), nil
}

// call makes one call, and hands each reply to take in its JSON form.
func (c *client) call(ctx context.Context, method string, fields object, take func(reply []byte) error) error {
	fields["sessionId"], fields["userContext"], fields["clientType"] = c.session, object{"userId": c.server.user}, "tarn"
	request, err := newMessage(method + "Request")
	reply, replyErr := newMessage(strings.Replace(method, "ReattachExecute", "ExecutePlan", 1) + "Response")
	text, textErr := json.Marshal(fields)
	if err := errors.Join(err, replyErr, textErr); err != nil {
		return err
	}
	if err := protojson.Unmarshal(text, request); err != nil {
		return err
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	if token := c.server.token(); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+method)
	if err != nil {
		return c.explain(ctx, err)
	}
	_, _ = stream.SendMsg(request), stream.CloseSend() // RecvMsg reports why if they fail
	for {
		if err := stream.RecvMsg(reply); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return c.explain(ctx, err)
		}
		if c.reached = true; take == nil {
			continue
		}
		if text, err = protojson.Marshal(reply); err == nil {
			err = take(text)
		}
		if err != nil {
			return err
		}
	}
}

// greet checks the server's version and gives the session its settings.
func (c *client) greet(ctx context.Context, settings [][2]string) error {
	patience, stop := context.WithTimeout(ctx, greetingTime)
	defer stop()
	var reply struct{ SparkVersion struct{ Version string } }
	err := c.call(patience, "AnalyzePlan", object{"sparkVersion": object{}}, func(text []byte) error { return json.Unmarshal(text, &reply) })
	if err != nil && ctx.Err() == nil && patience.Err() != nil {
		return fmt.Errorf("no Spark Connect server answers at %s", c.server)
	} else if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(reply.SparkVersion.Version, "%d.%d", &major, &minor); err != nil || major < 4 || major == 4 && minor < 1 {
		return fmt.Errorf("%s runs Spark %q, and tarn needs 4.1 or later", c.server, reply.SparkVersion.Version)
	}
	var pairs []object
	for _, pair := range settings {
		pairs = append(pairs, object{"key": pair[0], "value": pair[1]})
	}
	return c.call(ctx, "Config", object{"operation": object{"set": object{"pairs": pairs}}}, nil)
}

// run carries out a command, which gives no rows. The server ends a long stream of replies now and then, to be
// asked for the rest; it is by that means that it notices a client that was killed, and drops its job.
func (c *client) run(ctx context.Context, command object) error {
	defer c.progress.Store(0)
	operation, last, complete := uuid.NewString(), "", false
	take := func(text []byte) error {
		var reply struct {
			ResponseID        string
			ResultComplete    *struct{}
			ExecutionProgress struct {
				Stages []struct {
					NumTasks, NumCompletedTasks int64 `json:",string"`
				}
			}
		}
		err := json.Unmarshal(text, &reply)
		last, complete = cmp.Or(reply.ResponseID, last), complete || reply.ResultComplete != nil
		var all, done int64
		for _, stage := range reply.ExecutionProgress.Stages {
			all, done = all+stage.NumTasks, done+stage.NumCompletedTasks
		}
		if all > 0 { // later stages are not known yet
			c.progress.Store(math.Float64bits(0.8 * float64(done) / float64(all)))
		}
		return err
	}
	options := []object{{"reattachOptions": object{"reattachable": true}}}
	err := c.call(ctx, "ExecutePlan", object{"operationId": operation, "plan": object{"command": command}, "requestOptions": options}, take)
	for err == nil && !complete {
		rest := object{"operationId": operation}
		if last != "" {
			rest["lastResponseId"] = last
		}
		err = c.call(ctx, "ReattachExecute", rest, take)
	}
	return err
}

// close stops whatever the session is running, and ends it. A server that is gone has nothing to stop.
func (c *client) close() error {
	if c.reached {
		ctx, stop := context.WithTimeout(context.Background(), partingTime)
		defer stop()
		_ = c.call(ctx, "Interrupt", object{"interruptType": "INTERRUPT_TYPE_ALL"}, nil)
		_ = c.call(ctx, "ReleaseSession", object{}, nil)
	}
	return c.conn.Close()
}
