package msg

import (
	"io"
	"time"
)

// None is a request without parameters that the edge serves itself.
type None struct{}

// Health says that the server answers.
type Health struct {
	Status  string `json:"status"`
	Service string `json:"service"`
}

// GetStatus asks for the Status.
type GetStatus struct{}

// Status describes the running server.
type Status struct {
	Version   string    `json:"version"`
	Pid       int       `json:"pid"`
	URL       string    `json:"url,omitempty" doc:"Absent when the server listens on its Unix socket alone."`
	Home      string    `json:"home"`
	Services  []Service `json:"services"`
	StartedAt time.Time `json:"startedAt"`
}

// StopServer asks the server to end its browsers and shells, and exit.
type StopServer struct{}

// Notice is an answer that is one sentence.
type Notice struct {
	Message string `json:"message"`
}

// Shutdown is the last call that each service gets. It answers once it has
// released all that it holds.
type Shutdown struct {
	// KeepShells leaves local shells running for the next server.
	KeepShells bool
}

// ReleaseServer lets a server that exits when unused do so now, if it is.
type ReleaseServer struct{}

// ServerReleased answers ReleaseServer.
type ServerReleased struct {
	Exiting bool `json:"exiting"`
}

// Opaque is a request whose body the edge hands over as it is.
type Opaque struct {
	Body io.Reader `json:"-" body:"stream"`
}
