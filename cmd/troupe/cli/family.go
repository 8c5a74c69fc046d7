package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/cmd/troupe/link"
	"github.com/troupe-project/troupe/internal/fault"
)

// family is a command whose first word names a function.
type family struct {
	name, summary string
	functions     []*drive.Function
	// forDeputy are the functions that a server may run for the caller.
	forDeputy []*drive.Function
	// options are the flags that every function takes.
	options []drive.Parameter
	short   map[string]string
	// verbatim is the function whose last argument is a command line of its own.
	verbatim *drive.Function
	// otherwise takes a first word that names no function, and returns the function to give it to.
	otherwise func(word string) *drive.Function
	// prepare sets up the session from the options, which it takes from the words.
	prepare func(context.Context, *drive.Session, *drive.Function, words) error
	footer  string
}

var commonOptions = []drive.Parameter{
	{Name: "json", Switch: true, Doc: "Print the API's answer."},
	{Name: "stdin", Switch: true, Doc: "Read the text from standard input, to keep a secret out of the command line."},
	{Name: "help", Switch: true, Doc: "Describe the function."},
}

func (f family) command() *cobra.Command {
	command := &cobra.Command{
		Use: f.name + " FUNCTION [ARGUMENTS]", Short: f.summary, DisableFlagParsing: true, ValidArgsFunction: f.complete,
		RunE: func(command *cobra.Command, args []string) error {
			call, err := f.parse(args)
			if err == nil {
				err = f.run(command.Context(), call)
			}
			if _, told := errors.AsType[Exit](err); told || err == nil {
				return err
			}
			note(failureText(err, call.asJSON))
			return Exit(ExitCode(err))
		},
	}
	command.SetHelpFunc(func(*cobra.Command, []string) { printLine(os.Stdout, f.help()) })
	return command
}

// choose finds the function that the words name, and returns the words after its name.
func (f family) choose(args []string) (function *drive.Function, rest []string) {
	for length := min(2, len(args)); length > 0; length-- {
		if function := drive.Named(f.functions, snakeCase(strings.Join(args[:length], " "))); function != nil {
			return function, args[length:]
		}
	}
	if len(args) == 0 || f.otherwise == nil {
		return nil, args
	}
	return f.otherwise(args[0]), args
}

// invocation is a command line that has been understood. It asks for help, or else for a function.
type invocation struct {
	help     string
	function *drive.Function
	words    words
	asJSON   bool
}

func (f family) parse(args []string) (invocation, error) {
	leading, err := grammar{parameters: f.leadingFlags(), short: f.short, verbatim: true}.read(args)
	if err != nil {
		return invocation{}, fault.Usage.New("%w\nRun 'troupe %s help' to list functions and flags.", err, f.name)
	}
	args, help := leading.positional, leading.takeSwitch("help")
	if len(args) > 0 && args[0] == "help" {
		args, help = args[1:], true
	}
	function, args := f.choose(args)
	switch {
	case function == nil && len(args) == 0:
		return invocation{help: f.help()}, nil
	case function == nil:
		return invocation{}, f.errUnknown(args[0])
	}
	own := grammar{parameters: append(function.Parameters(), f.options...), short: f.short, verbatim: function == f.verbatim}
	w, err := own.read(args)
	if w.takeSwitch("help") || help {
		return invocation{help: f.describe(function)}, nil
	}
	for name, values := range leading.flags {
		if _, known := own.find(name); !known {
			err = fault.Usage.New("unknown flag %s", flagOf(name))
		} else if !w.flags.Has(name) {
			w.flags[name] = values
		}
	}
	call := invocation{function: function, words: w, asJSON: w.takeSwitch("json")}
	if err != nil {
		return call, f.errUsage(function, err)
	}
	return call, nil
}

// leadingFlags may stand before the function's name.
func (f family) leadingFlags() []drive.Parameter {
	if f.otherwise == nil {
		return f.options
	}
	return append(taskFunction.Parameters(), f.options...)
}

// run carries out an invocation in this process, and prints its result.
func (f family) run(ctx context.Context, call invocation) error {
	if call.function == nil {
		printLine(os.Stdout, call.help)
		return nil
	}
	server, err := link.Find()
	if err != nil {
		return err
	}
	if err := f.awaitDeputy(ctx, server, call); err != nil {
		return err
	}
	result, err := f.call(ctx, &drive.Session{Server: server, Who: os.Getenv("TROUPE_WHO"), Note: note}, call)
	if _, hasOwnCode := errors.AsType[Exit](err); err == nil || (hasOwnCode && result.Answer != nil) {
		printLine(os.Stdout, resultText(result, call.asJSON))
	}
	return err
}

func (f family) call(ctx context.Context, session *drive.Session, call invocation) (drive.Result, error) {
	arguments, err := call.words.arguments(call.function)
	if err != nil {
		return drive.Result{}, f.errUsage(call.function, err)
	}
	if f.prepare != nil {
		if err := f.prepare(ctx, session, call.function, call.words); err != nil {
			return drive.Result{}, err
		}
	}
	result, err := call.function.Call(context.WithValue(ctx, jsonKey{}, call.asJSON), session, arguments)
	session.Note(result.Note)
	return result, err
}

// jsonKey marks a context whose function prints nothing but its result.
type jsonKey struct{}

func (f family) errUsage(function *drive.Function, err error) error {
	return fault.Usage.New("%s: %w\nusage: troupe %s %s", function.Name, err, f.name, signature(function))
}

// otherNames are what other tools call some functions.
var otherNames = map[string]string{"open": "go_to", "navigate": "go_to", "visit": "go_to", "evaluate": "eval", "list": "ls", "exec": "run"}

func (f family) errUnknown(word string) error {
	var near []string
	letters := strings.NewReplacer("_", "", "-", "").Replace
	for _, function := range f.functions {
		if (len(word) >= 3 && strings.Contains(letters(function.Name), strings.ToLower(letters(word)))) || otherNames[word] == function.Name {
			near = append(near, function.Name)
		}
	}
	message := fmt.Sprintf("unknown command: %s\n", word)
	if near != nil {
		message += "Did you mean " + strings.Join(near, ", or ") + "?\n"
	}
	message += fmt.Sprintf("Run 'troupe %s help' to list functions", f.name)
	if f.otherwise != nil {
		message += fmt.Sprintf(`, or 'troupe %s "<task>"' for natural language`, f.name)
	}
	return fault.UnknownCommand.New("%s.", message)
}
