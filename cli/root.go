// Package cli is tarn's commands. They parse arguments and print; the
// work is the engine's.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/kits"
	"tarn/lake"
)

// app is the options that every command takes, and where to print.
type app struct {
	dir         string
	format      format
	memoryLimit uint64
	readOnly    bool
	asOf        string

	out, messages io.Writer
	// started is true once the arguments are accepted; an error before that is one of usage.
	started bool
}

// usageError is a wrong use that only the command itself can see.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command in args and returns the exit code: 0 done, 1 failed, 2 wrong usage.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{format: tableFormat, out: os.Stdout, messages: os.Stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("cancelled; nothing was changed")
	}
	a.say("tarn: %v", err)
	if _, wrong := errors.AsType[usageError](err); wrong || !a.started {
		a.say("See `%s --help`.", command.CommandPath())
		return 2
	}
	return 1
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.workbenchCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Version = version()
	root.SetVersionTemplate("tarn {{.Version}}\n")
	root.Flags().BoolP("version", "v", false, "print tarn's version")
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "workspace", "C", "", "the workspace's `DIR` (default: the nearest one upward)")
	flags.Var(choice((*string)(&a.format), formats...), "format", "how to print results")
	flags.Func("memory-limit", "the `SIZE` past which work spills to disk, such as 2GB (default: half of memory)", func(text string) (err error) {
		const least = 64 << 20
		if a.memoryLimit, err = humanize.ParseBytes(text); err != nil || a.memoryLimit < least {
			return errors.New("give a size of at least 64MiB, such as 2GB")
		}
		return nil
	})
	flags.BoolVar(&a.readOnly, "read-only", false, "refuse every change")
	flags.StringVar(&a.asOf, "as-of", "", "see the objects as a `RUN` left them")
	addSection(root, "Starting", a.demoCommand(), a.initCommand(), a.kitCommand())
	addSection(root, "Objects", a.importCommand(), a.lsCommand(), a.describeCommand(), a.headCommand(), a.sqlCommand(), a.exportCommand(), a.objectCommand())
	addSection(root, "Transforms", a.checkCommand(), a.previewCommand(), a.traceCommand(), a.runCommand(), a.compileCommand(), a.transformCommand())
	addSection(root, "Deliveries and schedules", a.ingestCommand(), a.watchCommand())
	addSection(root, "History", a.runsCommand(), a.diffCommand(), a.undoCommand(), a.historyCommand(), a.restoreCommand())
	addSection(root, "Upkeep", a.compactCommand(), a.vacuumCommand(), a.repairCommand())
	help := helpCommand()
	addSection(root, "Setting up", a.completionCommand(), a.schemaCommand(), a.manCommand(), help)
	root.SetHelpCommand(help)
	root.SetHelpFunc(func(c *cobra.Command, _ []string) { fmt.Fprint(a.out, helpText(c, a.helpWidth())) })
	a.addCompletion(root)
	return root
}

// addSection adds commands that the help lists together.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
	}
	root.AddCommand(commands...)
}

// do adapts the body of a command.
func (a *app) do(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		a.started = true
		return body(c.Context(), args)
	}
}

// engineBody is the body of a command that works through the engine.
type engineBody func(ctx context.Context, e *engine.Engine, args []string) error

// inWorkspace adapts the body of a command that needs a workspace.
func (a *app) inWorkspace(body engineBody) func(*cobra.Command, []string) error {
	return a.withEngine(a.workspace, body)
}

// anywhere adapts the body of a command that also works outside a workspace, on loose files.
func (a *app) anywhere(body engineBody) func(*cobra.Command, []string) error {
	return a.withEngine(a.optionalWorkspace, body)
}

func (a *app) withEngine(find func() (*catalog.Workspace, error), body engineBody) func(*cobra.Command, []string) error {
	return a.do(func(ctx context.Context, args []string) error {
		workspace, err := find()
		if err != nil {
			return err
		}
		e, err := a.engine(workspace)
		if err != nil {
			return err
		}
		return body(ctx, e, args)
	})
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, RunE: func(c *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs one of: %s", name, strings.Join(commandNames(c), ", "))
		}
		return unknownCommand(c, args[0])
	}}
	c.AddCommand(commands...)
	for _, sub := range commands {
		first, _, _ := strings.Cut(sub.Example, "\n")
		c.Example = strings.TrimPrefix(c.Example+"\n"+first, "\n")
	}
	return c
}

func (a *app) workspace() (*catalog.Workspace, error) {
	if a.dir != "" {
		return catalog.Open(a.dir)
	}
	return catalog.Find(".")
}

// optionalWorkspace returns nil outside a workspace, for commands that also read loose files.
func (a *app) optionalWorkspace() (*catalog.Workspace, error) {
	workspace, err := a.workspace()
	if errors.Is(err, catalog.ErrNoWorkspace) && a.dir == "" {
		return nil, nil
	}
	return workspace, err
}

// engine returns the engine for a workspace, which may be nil.
func (a *app) engine(workspace *catalog.Workspace) (*engine.Engine, error) {
	e := &engine.Engine{Workspace: workspace, MemoryLimit: a.memoryLimit, ReadOnly: a.readOnly}
	if err := kits.Recover(e); err != nil {
		return nil, err
	}
	if a.asOf == "" || workspace == nil {
		return e, nil
	}
	run, err := workspace.Run(a.asOf)
	if err != nil {
		return nil, err
	}
	return e.After(run), nil
}

// say writes a message for a person. It may quote data, so it is made safe for a terminal.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.messages, printableLines(fmt.Sprintf(format, args...)))
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = lake.Printable(line)
	}
	return strings.Join(lines, "\n")
}
