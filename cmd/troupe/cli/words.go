package cli

import (
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/fault"
)

// maxStdin bounds the text that --stdin takes.
const maxStdin = 8 << 20

// words is a command line, sorted into flags and the rest. A flag library would
// not do: a switch takes an optional true or false, and "-5" or "- item" is no flag.
type words struct {
	flags      url.Values
	positional []string
}

// grammar says how to read a command line.
type grammar struct {
	parameters []drive.Parameter
	// short has the name that each flag like -t stands for.
	short map[string]string
	// verbatim ends the flags at the first other word.
	verbatim bool
}

func snakeCase(word string) string { return strings.ReplaceAll(word, "-", "_") }

func flagOf(name string) string { return "--" + strings.ReplaceAll(name, "_", "-") }

func (g grammar) find(name string) (drive.Parameter, bool) {
	at := slices.IndexFunc(g.parameters, func(p drive.Parameter) bool { return p.Name == name })
	if at < 0 {
		return drive.Parameter{}, false
	}
	return g.parameters[at], true
}

func (g grammar) read(args []string) (words, error) {
	w := words{flags: url.Values{}}
	for len(args) > 0 {
		word := args[0]
		written, value, hasValue := strings.Cut(word, "=")
		name, isFlag := g.short[written]
		if long, ok := strings.CutPrefix(written, "--"); ok {
			name, isFlag = snakeCase(long), true
		}
		switch {
		case word == "--":
			w.positional = append(w.positional, args[1:]...)
			return w, nil
		case !isFlag && g.verbatim:
			w.positional = args
			return w, nil
		case !isFlag:
			w.positional, args = append(w.positional, word), args[1:]
			continue
		}
		args = args[1:]
		parameter, known := g.find(name)
		if opposite, ok := g.find(strings.TrimPrefix(name, "no_")); !known && ok && opposite.Switch && !hasValue {
			parameter, known, value, hasValue = opposite, true, "false", true
		}
		switch {
		case !known:
			return w, fault.Usage.New("unknown flag %.40s (put -- before text that begins with dashes)", written)
		case hasValue:
		case parameter.Switch && (len(args) == 0 || g.verbatim || !isTruthValue(args[0])):
			value = "true"
		case len(args) == 0:
			return w, fault.Usage.New("%s needs a value", written)
		default:
			value, args = args[0], args[1:]
		}
		w.flags.Add(parameter.Name, value)
	}
	return w, nil
}

func isTruthValue(word string) bool {
	return strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

// take removes a flag, and returns its last value.
func (w words) take(name string) string {
	values := w.flags[name]
	w.flags.Del(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

func (w words) takeSwitch(name string) bool {
	value := w.take(name)
	return strings.EqualFold(value, "true") || value == "1"
}

// arguments gives the words without a flag to the parameters that are left, in order.
func (w words) arguments(function *drive.Function) (any, error) {
	rest, parameters := w.positional, function.Parameters()
	stdin := slices.IndexFunc(parameters, func(p drive.Parameter) bool { return p.Stdin })
	if !w.takeSwitch("stdin") {
		stdin = -1
	} else if stdin < 0 || w.flags.Has(parameters[stdin].Name) {
		return nil, fault.Usage.New("--stdin has no argument to stand for")
	}
	for at, parameter := range parameters {
		switch given := at == stdin || w.flags.Has(parameter.Name); {
		case given || parameter.FlagOnly:
		case len(rest) > 0 && parameter.List:
			w.flags[parameter.Name], rest = []string{drive.JSON(rest)}, nil
		case len(rest) > 0:
			w.flags[parameter.Name], rest = rest[:1], rest[1:]
		case parameter.Required:
			return nil, fault.Usage.New("missing a required argument: '%s'", parameter.Name)
		}
	}
	if len(rest) > 0 {
		return nil, fault.Usage.New("too many arguments; put quotes around text that has spaces")
	}
	if stdin >= 0 {
		text, err := readSecret(parameters[stdin].Name)
		if err != nil {
			return nil, err
		}
		w.flags.Set(parameters[stdin].Name, text)
	}
	return function.Bind(w.flags, nil)
}

// readSecret reads standard input without showing it. The line end that echo or an editor adds is no part of it.
func readSecret(prompt string) (string, error) {
	if isTerminal(os.Stdin) {
		_, _ = os.Stderr.WriteString(prompt + " (not shown): ")
		defer os.Stderr.WriteString("\n")
		typed, err := term.ReadPassword(int(os.Stdin.Fd()))
		return string(typed), err
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxStdin+1))
	if len(data) > maxStdin {
		return "", fault.Usage.New("standard input is over the limit of %d bytes; send less at once", maxStdin)
	}
	text := strings.ReplaceAll(string(bom.Decode(data)), "\r\n", "\n")
	return strings.TrimSuffix(text, "\n"), err
}
