// Command tarn is a terminal workbench over a local Parquet lake.
package main

import (
	"os"

	"tarn/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
