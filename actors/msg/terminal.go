package msg

import (
	"regexp"
	"strings"
	"time"

	"github.com/troupe-project/troupe/internal/fault"
)

// SessionOptions say how a terminal's shell starts. A terminal that has a shell
// ignores them, unless Reset is set.
type SessionOptions struct {
	Reset         bool              `json:"reset,omitempty" doc:"End the terminal's shell and start a new one."`
	Ephemeral     bool              `json:"ephemeral,omitempty" doc:"Delete the terminal once it is idle. Without a terminal id, a free one from 40000 up is taken."`
	IdleTimeout   int               `json:"idle_timeout,omitempty" rule:"min=1,max=31536000" doc:"Delete the terminal after this many seconds without a request or a viewer, whatever runs in it."`
	Shell         string            `json:"shell,omitempty" doc:"bash (the default), zsh, fish, sh, tmux, or a path."`
	User          string            `json:"user,omitempty" doc:"The local user to run as. It needs a server that runs as root."`
	Cwd           string            `json:"cwd,omitempty" doc:"The directory to start in."`
	CwdAutoCreate bool              `json:"cwd_auto_create,omitempty" doc:"Make the starting directory if it is missing."`
	Env           map[string]string `json:"env,omitempty" doc:"Variables for the whole session."`
	Cols          int               `json:"cols,omitempty" rule:"min=1,max=1000" doc:"The default is 80."`
	Rows          int               `json:"rows,omitempty" rule:"min=1,max=1000" doc:"The default is 24."`
	StartupScript string            `json:"startup_script,omitempty" doc:"Shell text, or the path of a script to source, that runs as the first command."`
	Display       ID                `json:"display,omitempty" doc:"The number of the display that the shell's programs draw on."`
	Desktop       any               `json:"desktop,omitempty" doc:"Start the display now: true, or the name of a desktop."`
	SSHOptions
}

// SSHOptions put a terminal's shell on another machine.
type SSHOptions struct {
	SSHHost     string `json:"ssh_host,omitempty"`
	SSHPort     int    `json:"ssh_port,omitempty" rule:"min=1,max=65535" doc:"The default is 22."`
	SSHUser     string `json:"ssh_user,omitempty" doc:"The default is the server's user."`
	SSHPassword string `json:"ssh_password,omitempty" doc:"The password, or the passphrase of ssh_key."`
	SSHKey      string `json:"ssh_key,omitempty" doc:"A private key, in base64 or as it is. Without it or a password, the server user's agent and keys are tried."`
	SOCKS5Host  string `json:"socks5_host,omitempty" doc:"A SOCKS5 proxy through which to reach ssh_host."`
	SOCKS5Port  int    `json:"socks5_port,omitempty" rule:"min=1,max=65535" doc:"The default is 1080."`
	SOCKS5User  string `json:"socks5_user,omitempty"`
	SOCKS5Pass  string `json:"socks5_pass,omitempty"`
}

// Session returns the options. A request that embeds them may start a shell.
func (o SessionOptions) Session() SessionOptions { return o }

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	hostName     = regexp.MustCompile(`^([A-Za-z0-9_][A-Za-z0-9_.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(%\w+)?)?$`)
)

// Validate refuses options that no shell could start with.
func (o SessionOptions) Validate() error {
	for name, host := range map[string]string{"ssh_host": o.SSHHost, "socks5_host": o.SOCKS5Host} {
		if strings.Contains(host, "@") {
			return fault.Invalid(name, "must be a host alone; the user and password have parameters of their own")
		}
		if !hostName.MatchString(host) {
			return fault.Invalid(name, "%q is not a host name or an IP address; the port has a parameter of its own", host)
		}
	}
	if o.SSHHost == "" && o.SSHOptions != (SSHOptions{}) {
		return fault.Missing("ssh_host")
	}
	if o.SOCKS5Host == "" && (o.SOCKS5Port != 0 || o.SOCKS5User != "" || o.SOCKS5Pass != "") {
		return fault.Missing("socks5_host")
	}
	return checkShellText(o.Env, map[string]string{"shell": o.Shell, "cwd": o.Cwd, "startup_script": o.StartupScript})
}

func checkShellText(env, parameters map[string]string) error {
	for name, value := range env {
		if !variableName.MatchString(name) {
			return fault.Invalid("env", "has the name %q; a name is letters, digits and _, and starts with no digit", name)
		}
		parameters["env."+name] = value
	}
	for name, value := range parameters {
		if strings.ContainsRune(value, 0) {
			return fault.Invalid(name, "holds a NUL character, which no shell can take")
		}
	}
	return nil
}

// CreateTerminal starts a shell, and waits for its prompt.
type CreateTerminal struct {
	TerminalID int `json:"terminal_id,omitempty" body:"only" rule:"min=0,max=65535" doc:"It wins over the address."`
	SessionOptions
}

// TerminalCreated says that a terminal has a shell.
type TerminalCreated struct {
	Status     string `json:"status"`
	TerminalID ID     `json:"terminal_id"`
	ShellReady bool   `json:"shell_ready" doc:"False if the shell has shown no prompt within 10 seconds, or is busy."`
}

// DeleteTerminal ends a terminal's shell and forgets its commands.
type DeleteTerminal struct {
	TerminalID int `json:"-" path:"terminal_id"`
}

// TerminalDone says that a terminal has done what it was asked.
type TerminalDone struct {
	Status     string `json:"status"`
	TerminalID ID     `json:"terminal_id,omitempty"`
}

// ListTerminals asks for every TerminalSession.
type ListTerminals struct{}

// TerminalSession describes a terminal.
type TerminalSession struct {
	TerminalID     ID             `json:"terminal_id"`
	Node           string         `json:"node,omitempty" doc:"In a cluster, the node that runs it."`
	Shell          string         `json:"shell"`
	Cwd            string         `json:"cwd"`
	User           string         `json:"user,omitempty"`
	Pid            int            `json:"pid,omitempty" doc:"Of a local shell."`
	Running        bool           `json:"running" doc:"False once the shell has ended. The next command starts another."`
	ExitCode       *int           `json:"exit_code,omitempty"`
	Ephemeral      bool           `json:"ephemeral"`
	IdleTimeout    int            `json:"idle_timeout,omitempty"`
	Cols           int            `json:"cols"`
	Rows           int            `json:"rows"`
	Clients        int            `json:"clients"`
	Display        ID             `json:"display,omitempty"`
	SSHHost        string         `json:"ssh_host,omitempty"`
	SSHUser        string         `json:"ssh_user,omitempty"`
	CreatedAt      time.Time      `json:"created_at,omitzero"`
	CommandHistory []CommandEntry `json:"command_history" doc:"The last ten commands."`
	DaemonProgram  bool           `json:"daemon_program,omitempty"`
	ProgramID      ID             `json:"program_id,omitempty"`
	ProgramName    string         `json:"program_name,omitempty"`
	ProgramState   string         `json:"program_state,omitempty"`
}

// WriteTerminal types into a terminal.
type WriteTerminal struct {
	Input string `json:"input" doc:"Sent as it is."`
	Enter *bool  `json:"enter,omitempty" doc:"Press Enter afterwards. The default is true."`
}

// ExportTerminal asks for the output that a terminal has retained.
type ExportTerminal struct {
	Format string `json:"format,omitempty" rule:"enum=download|text|html" doc:"The default, download, keeps escape sequences."`
	Tail   int    `json:"tail,omitempty" rule:"min=0" doc:"Only this many of the last lines."`
}

// ReportClientState is a web terminal's account of itself, for the server's log.
type ReportClientState struct {
	BuildID  string `json:"build_id,omitempty"`
	Renderer string `json:"renderer,omitempty"`
	Reason   string `json:"reason,omitempty"`
}
