// Package sparktest gives tests the Spark server that TARN_SPARK names.
package sparktest

import (
	"os"
	"testing"

	"tarn/engine/duck"
	"tarn/engine/spark"
)

// Remote returns the server's URL, or skips the test.
func Remote(t testing.TB) string {
	t.Helper()
	remote := os.Getenv("TARN_SPARK")
	if remote == "" {
		t.Skip("TARN_SPARK names no Spark server; `.ci/spark go test ./...` starts one")
	}
	return remote
}

// Server is Remote, ready to connect to.
func Server(t testing.TB) *spark.Server {
	t.Helper()
	server, err := spark.ParseServer(Remote(t), os.Getenv(spark.TokenVariable))
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// Session returns a session that lasts as long as the test.
func Session(t testing.TB, local *duck.DB) *spark.Session {
	t.Helper()
	session, err := spark.Connect(t.Context(), Server(t), local)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}
