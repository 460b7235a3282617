package spark_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"tarn/engine/enginetest"
	"tarn/engine/plan"
	"tarn/engine/spark"
)

const secret = "open-sesame"

func TestServersAreReadWithoutRepeatingASecret(t *testing.T) {
	for remote, want := range map[string]string{
		"sc://spark.example":                            "sc://spark.example:15002",
		"sc://[::1]:9/;use_ssl=false;user_id=ana":       "sc://[::1]:9",
		"sc://spark.example:443/;use_ssl=false":         "only over TLS",
		"sc://spark.example/;token=" + secret:           "put the token in " + spark.TokenVariable,
		"sc://ana:" + secret + "@spark.example":         "put the token in " + spark.TokenVariable,
		"sc://spark.example/;password=" + secret:        "only options are use_ssl and user_id",
		"https://spark.example/" + secret:               "sc://HOST:PORT",
		"spark.example:15002":                           "sc://HOST:PORT",
		"sc://spark.example:" + secret + "/;use_ssl=no": "sc://HOST:PORT",
	} {
		server, err := spark.ParseServer(remote, secret)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%v %#[1]v", server)
		}
		if !strings.Contains(got, want) || strings.Contains(got, secret) {
			t.Errorf("%s gave %s, want %s", remote, got, want)
		}
	}
}

func TestATokenReachesTheServerAndNoRecord(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	careless := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		return status.Errorf(codes.Unauthenticated, "not %s", metadata.ValueFromIncomingContext(stream.Context(), "authorization"))
	}))
	go careless.Serve(listener) //nolint:errcheck // it ends with Stop
	defer careless.Stop()

	e := enginetest.New(t)
	if e.Spark, err = spark.ParseServer("sc://"+listener.Addr().String(), secret); err != nil {
		t.Fatal(err)
	}
	enginetest.Do(t, e, enginetest.Import(t, "Id\n1\n", plan.Load{Object: "One"}))
	job := enginetest.Run("nodes: [{name: One, source: {object: One}}, {name: Save, output: {from: One, object: Two}}]")
	run, err := e.Do(t.Context(), job, nil)
	if err == nil || !strings.Contains(run.Error, "refused the connection (not [Bearer [token]])") || strings.Contains(fmt.Sprintf("%v %+v", err, *run), secret) {
		t.Errorf("the run was recorded as %+v", *run)
	}

	careless.Stop()
	if _, err := e.Do(t.Context(), job, nil); err == nil || !strings.Contains(err.Error(), "no Spark Connect server answers at sc://"+listener.Addr().String()) {
		t.Errorf("with no server the run gave %v", err)
	}
}
