package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tarn/engine/formula"
	"tarn/engine/spark"
)

const duckEngine, sparkEngine = "duckdb", "spark"

var dialects = map[string]formula.Dialect{duckEngine: formula.DuckDB, sparkEngine: formula.Spark}

// engineChoice is --engine and --remote.
type engineChoice struct{ name, remote string }

func (e *engineChoice) addFlags(c *cobra.Command) {
	e.name = cmp.Or(os.Getenv("TARN_ENGINE"), duckEngine)
	c.Flags().Var(choice(&e.name, duckEngine, sparkEngine), "engine", "where to compute; $TARN_ENGINE sets the default")
	c.Flags().StringVar(&e.remote, "remote", "", "the Spark Connect server, as `sc://HOST:PORT`, or else $SPARK_REMOTE; a token goes in $"+spark.TokenVariable)
}

// server returns nil for DuckDB.
func (e *engineChoice) server() (*spark.Server, error) {
	switch remote := cmp.Or(e.remote, os.Getenv("SPARK_REMOTE")); {
	case e.name == duckEngine && e.remote != "":
		return nil, errors.New("--remote goes with --engine spark")
	case e.name == duckEngine:
		return nil, nil
	case e.name != sparkEngine:
		return nil, errors.New("TARN_ENGINE is duckdb or spark")
	case remote == "":
		return nil, errors.New("--engine spark needs --remote sc://HOST:PORT")
	default:
		return spark.ParseServer(remote, os.Getenv(spark.TokenVariable))
	}
}
