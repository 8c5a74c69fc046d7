package cli

import (
	"context"
	"fmt"
	"maps"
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
	f.options = append(f.options, commonOptions...)
	f.short["-h"] = "help"
	command := &cobra.Command{
		Use: f.name + " FUNCTION [ARGUMENTS]", Short: f.summary, DisableFlagParsing: true, ValidArgsFunction: f.complete,
		RunE: func(command *cobra.Command, args []string) error {
			asJSON := false
			err := f.run(command.Context(), args, &asJSON)
			return report(err, asJSON)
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

func (f family) run(ctx context.Context, args []string, asJSON *bool) error {
	leading, err := grammar{parameters: f.leadingFlags(), short: f.short, verbatim: true}.read(args)
	if err != nil {
		return fault.Usage.New("%w\nRun 'troupe %s help' to list functions and flags.", err, f.name)
	}
	args, help := leading.positional, leading.takeSwitch("help")
	if len(args) > 0 && args[0] == "help" {
		args, help = args[1:], true
	}
	function, args := f.choose(args)
	switch {
	case function == nil && len(args) == 0:
		printLine(os.Stdout, f.help())
		return nil
	case function == nil:
		return f.errUnknown(args[0])
	}
	w, err := grammar{parameters: append(function.Parameters(), f.options...), short: f.short, verbatim: function == f.verbatim}.read(args)
	if w.takeSwitch("help") || help {
		printLine(os.Stdout, f.describe(function))
		return nil
	}
	maps.Copy(leading.flags, w.flags)
	w.flags = leading.flags
	*asJSON = w.takeSwitch("json")
	if err != nil {
		return f.errUsage(function, err)
	}
	return f.call(ctx, function, w, *asJSON)
}

// leadingFlags may stand before the function's name.
func (f family) leadingFlags() []drive.Parameter {
	if f.otherwise == nil {
		return f.options
	}
	return append(taskFunction.Parameters(), f.options...)
}

func (f family) call(ctx context.Context, function *drive.Function, w words, asJSON bool) error {
	options := words{flags: maps.Clone(w.flags)}
	for name := range options.flags {
		if _, shared := (grammar{parameters: f.options}).find(name); shared {
			continue
		}
		if _, own := (grammar{parameters: function.Parameters()}).find(name); !own {
			return f.errUsage(function, fault.Usage.New("unknown flag %s", flagOf(name)))
		}
	}
	arguments, err := w.arguments(function)
	if err != nil {
		return f.errUsage(function, err)
	}
	server, err := link.Find()
	if err != nil {
		return err
	}
	session := &drive.Session{Server: server, Note: note}
	if f.prepare != nil {
		if err := f.prepare(ctx, session, function, options); err != nil {
			return err
		}
	}
	result, err := function.Call(context.WithValue(ctx, jsonKey{}, asJSON), session, arguments)
	if _, hasOwnCode := err.(Exit); err == nil || (hasOwnCode && result.Answer != nil) { //nolint:errorlint // An Exit is never wrapped.
		show(result, asJSON)
	}
	return err
}

// jsonKey marks a context whose function prints nothing but its result.
type jsonKey struct{}

func (f family) errUsage(function *drive.Function, err error) error {
	return fault.Usage.New("%s: %w\nusage: troupe %s %s", function.Name, err, f.name, signature(function))
}

func (f family) errUnknown(word string) error {
	var near []string
	for _, function := range f.functions {
		if len(word) >= 3 && strings.Contains(function.Name, snakeCase(word)) {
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
