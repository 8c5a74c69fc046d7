package test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/test/harness"
)

const programsConfig = `
[[program]]
name = "greeter"
command = 'echo "$WORD from $PWD"; read status; exit $status'
terminal_id = 1
cwd = "/usr"
env = { WORD = "hello" }

[[program]]
name = "crasher"
command = "exit 9"
terminal_id = 2

[[program]]
name = "manual"
command = "read line"
terminal_id = 3
autostart = false
`

func TestProgramsRunInTheirTerminalsUnderARestartPolicy(t *testing.T) {
	t.Parallel()
	server := harness.New(t)
	require.NoError(t, os.WriteFile(filepath.Join(server.Home, "config.toml"), []byte(programsConfig), 0o600))
	server.Serve(t, terminalsOnly...)
	at := func(id int) shellAPI { return shellAPI{API: server.At(t, "terminal", id, "/api/v1/terminal")} }
	await := func(name, field, value string) (program gjson.Result) {
		t.Helper()
		harness.Eventually(t, name+" has "+field+" "+value, func() bool {
			program = server.API(t).Get("/api/v1/system/daemon").OK().Get(`programs.#(name=="` + name + `")`)
			return program.Get(field).String() == value
		})
		return program
	}
	at(1).awaitTranscript("hello from /usr")
	at(1).Post("/execute", JSON{"command": "true"}).Fails(409, "DAEMON_TERMINAL")
	at(1).write("1", true)
	await("greeter", "restarts", "1")
	at(1).awaitTranscript("hello from /usr")
	pid := await("greeter", "state", "running").Get("pid").Int()

	listed := at(3).session()
	assert.Equal(t, []string{"true", "manual", "stopped"}, []string{listed.Get("daemon_program").Raw, listed.Get("program_name").Str, listed.Get("program_state").Str})
	at(3).Post("/write", JSON{"input": "x"}).Fails(409, "PROGRAM_NOT_RUNNING")
	at(3).Post("/create", nil).OK()
	await("manual", "state", "running")
	at(3).Delete("/3").OK()
	await("manual", "state", "stopped")
	assert.Equal(t, "9", await("crasher", "state", "failed").Get("exit_code").Raw)

	server.Signal(syscall.SIGKILL)
	server.Serve(t, terminalsOnly...)
	assert.Equal(t, pid, await("greeter", "state", "running").Get("pid").Int())
	at(1).write("0", true)
	await("greeter", "state", "exited")
}

func TestBadProgramIsRefusedAtStart(t *testing.T) {
	for config, named := range map[string]string{
		"name = 'a'\ncommand = 'true'":                                   "terminal_id",
		"name = 'a'\ncommand = 'true'\nterminal_id = 1\nrestart = 'yes'": "on-failure",
		"name = 'a'\ncomand = 'true'":                                    `"comand"`,
	} {
		server := harness.New(t)
		require.NoError(t, os.WriteFile(filepath.Join(server.Home, "config.toml"), []byte("[[program]]\n"+config), 0o600))
		output, err := server.Command("serve").CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), named)
	}
}
