package shell

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A command is never typed, since a line editor would act on its tabs, its
// exclamation marks and its length. It is staged in a file, and what is typed is
// a loader that sources the file.
const (
	commandFile    = "next"
	commandLoader  = ` . "$__troupe"`
	armFile        = "troupe"
	armLoaderStart = " . '/"
	// clearLine is Ctrl+E and Ctrl+U, for whatever is half typed. The space keeps
	// an empty line from ringing the bell.
	clearLine = "\x05 \x15"
	// rememberedLimit bounds the commands that enter the shell's own history.
	rememberedLimit = 4 << 10
)

// dialect is the syntax of the shell that showed the last prompt.
type dialect string

const (
	posix dialect = "posix"
	bash  dialect = "bash"
	zsh   dialect = "zsh"
	fish  dialect = "fish"
)

var (
	//go:embed init.sh
	initSh string
	//go:embed init.fish
	initFish string
)

// noPagers keeps programs from waiting for a key that nobody will press.
var noPagers = map[string]string{
	"PAGER": "cat", "GIT_PAGER": "cat", "MANPAGER": "cat", "SYSTEMD_PAGER": "cat", "GH_PAGER": "cat", "AWS_PAGER": "",
}

var quoting = strings.NewReplacer(`'`, `'"'"'`, `\`, `'"\\"'`)

// Quote returns a word that stands for text in POSIX shells and fish alike.
func Quote(text string) string { return "'" + quoting.Replace(text) + "'" }

// QuotePath is Quote, except that a leading ~ stands for the home directory.
func QuotePath(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return `"$HOME"` + Quote(path[1:])
	}
	return Quote(path)
}

// KillCommand lacks only whom to signal. A signal's name is portable, where its number is not.
func KillCommand(signal syscall.Signal) string {
	return "kill -s " + strings.TrimPrefix(unix.SignalName(signal), "SIG") + " -- "
}

// armScript puts the hooks into whichever shell sources it. Only in fish is a
// backslash special inside single quotes.
func armScript(nonce, commandPath, announcement string) []byte {
	path, osc := Quote(commandPath), Quote(markerCode+nonce)
	return fmt.Appendf(nil, "printf %%s %s\n"+`test '\\' != "\\" || eval %s`+"\n"+`test '\\' = "\\" || eval %s`+"\n",
		Quote(announcement), Quote("set -g __troupe "+path+"; set -g __troupe_osc "+osc+"\n"+initFish),
		Quote("__troupe="+path+" __troupe_osc="+osc+"\n"+initSh))
}

// Assignments returns NAME='value' for each variable, each with a space after it.
func Assignments(env map[string]string) string {
	var words strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		words.WriteString(name + "=" + Quote(env[name]) + " ")
	}
	return words.String()
}

// commandScript evaluates the job outside any function, so that what it declares
// stays. It is one compound command, which the shell reads whole before the file is emptied.
// The shell first prints announcement.
func commandScript(job *Job, d dialect, announcement string) []byte {
	shown := Quote(announcement)
	env := maps.Clone(noPagers)
	maps.Copy(env, job.Env)
	run := Assignments(env)
	if job.Dir != "" {
		run = `"cd" -- ` + QuotePath(job.Dir) + " && " + run // Quoted, it is no alias.
	}
	if d == fish {
		return fmt.Appendf(nil, "__troupe_begin %d %s\n%seval %s\n", job.ID, shown, run, Quote(job.Text))
	}
	if d == posix {
		run += "command " // Otherwise the assignments would outlast eval.
	}
	text := `"$__troupe_options"` + Quote(job.Text)
	const end = "{ __troupe_end; set +x; } 2>/dev/null" // In zsh a function cannot turn tracing off.
	if d == zsh {                                       // It does not export what is assigned for a builtin, and has a block that outlasts Ctrl+C.
		export := "__troupe_export " + strings.Join(slices.Sorted(maps.Keys(env)), " ") + " && :; "
		run = "{ " + run + "eval " + Quote(export) + text + " } always { " + end + " }"
	} else {
		run += "eval " + text + "\n" + end
	}
	remembered := job.Text
	if len(remembered) > rememberedLimit {
		remembered = ""
	}
	return fmt.Appendf(nil, "{ __troupe_begin %d %s %s && :\n%s\n__troupe_rearm && :; }\n", job.ID, shown, Quote(remembered), run)
}
