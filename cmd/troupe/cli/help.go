package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
)

func signature(function *drive.Function) string {
	var parts []string
	for _, p := range function.Parameters() {
		switch {
		case p.Required && p.List:
			parts = append(parts, p.Name+"...")
		case p.Required:
			parts = append(parts, p.Name)
		case p.Switch:
			parts = append(parts, p.Name+"="+cmp.Or(p.Default, "false"))
		default:
			parts = append(parts, p.Name+"="+cmp.Or(p.Default, "''"))
		}
	}
	return function.Name + "(" + strings.Join(parts, ", ") + ")"
}

func (f family) help() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s.\n\nUsage: troupe %s [FLAGS] FUNCTION [ARGUMENTS]\n\nFunctions:\n", f.summary, f.name)
	for _, function := range f.functions {
		fmt.Fprintf(&text, "  %s — %s\n", signature(function), function.Summary)
	}
	fmt.Fprintf(&text, "\nFlags:\n%s\nGive arguments in order, or as --name=value or --name value. `troupe %s help FUNCTION` describes them.\n%s",
		f.listFlags(f.options), f.name, f.footer)
	return text.String()
}

func (f family) describe(function *drive.Function) string {
	return fmt.Sprintf("usage: troupe %s %s\n\n%s\n\n%s", f.name, signature(function), function.Summary, f.listFlags(function.Parameters()))
}

func (f family) listFlags(parameters []drive.Parameter) string {
	var text strings.Builder
	for _, p := range parameters {
		flag := flagOf(p.Name)
		for short, name := range f.short {
			if name == p.Name {
				flag = short + ", " + flag
			}
		}
		text.WriteString(strings.TrimRight(fmt.Sprintf("  %-21s %s", flag, p.Doc), " ") + "\n")
	}
	return text.String()
}

// complete offers a shell the functions, and then their flags.
func (f family) complete(_ *cobra.Command, args []string, partial string) (offers []string, _ cobra.ShellCompDirective) {
	leading, _ := grammar{parameters: f.options, short: f.short, verbatim: true}.read(args)
	function, _ := f.choose(leading.positional)
	offer := func(word, summary string) {
		if strings.HasPrefix(word, partial) && !slices.ContainsFunc(offers, func(o string) bool { return strings.HasPrefix(o, word+"\t") }) {
			offers = append(offers, word+"\t"+summary)
		}
	}
	switch {
	case strings.HasPrefix(partial, "-"):
		flags := f.options
		if function != nil {
			flags = append(function.Parameters(), flags...)
		}
		for _, p := range flags {
			offer(flagOf(p.Name), p.Doc)
		}
	case function != nil:
		return nil, cobra.ShellCompDirectiveDefault
	default:
		for _, function := range f.functions {
			if name, at := strings.Fields(function.Name), len(leading.positional); at < len(name) && slices.Equal(name[:at], leading.positional) {
				offer(name[at], function.Summary)
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
