package msg

import "time"

// GetResources asks for the machine's Resources.
type GetResources struct{}

// Resources is how busy the machine is.
type Resources struct {
	CPU     CPUUsage  `json:"cpu"`
	Memory  Space     `json:"memory"`
	Disk    Space     `json:"disk" doc:"The disk that holds the server's home folder."`
	Network []Traffic `json:"network"`
}

// CPUUsage is the use of all cores together.
type CPUUsage struct {
	UsagePercent float64 `json:"usage_percent" doc:"0 to 100, over the 200 ms that the request takes."`
	Cores        int     `json:"cores"`
	Load1        float64 `json:"load_1min"`
	Load5        float64 `json:"load_5min"`
	Load15       float64 `json:"load_15min"`
}

// Space is the use of memory or of a disk.
type Space struct {
	TotalBytes     uint64  `json:"total_bytes"`
	UsedBytes      uint64  `json:"used_bytes"`
	AvailableBytes uint64  `json:"available_bytes"`
	UsedPercent    float64 `json:"used_percent"`
}

// Traffic is what one network interface has carried.
type Traffic struct {
	Interface     string `json:"interface"`
	ReceivedBytes uint64 `json:"rx_bytes"`
	SentBytes     uint64 `json:"tx_bytes"`
}

// ListProcesses asks for Processes.
type ListProcesses struct {
	Sort   string `json:"sort,omitempty" rule:"enum=pid|cpu|memory|name" doc:"Default: pid. cpu and memory put the largest first."`
	Limit  int    `json:"limit,omitempty" rule:"min=1" doc:"Default: all."`
	Filter string `json:"filter,omitempty" doc:"Text that the name or command line holds, in any letter case."`
}

// Processes answers ListProcesses.
type Processes struct {
	Processes []Process `json:"processes"`
	Total     int       `json:"total" doc:"How many match, whatever the limit."`
}

// Process is one process of the machine.
type Process struct {
	PID            int       `json:"pid"`
	ParentPID      int       `json:"ppid"`
	Name           string    `json:"name"`
	Command        string    `json:"command" doc:"The first 4,096 bytes of its command line."`
	User           string    `json:"user"`
	State          string    `json:"state" doc:"running, sleeping, blocked, idle, stopped or zombie."`
	CPUPercent     float64   `json:"cpu_percent" doc:"Of one core, over the process's whole life, as ps counts it."`
	MemoryPercent  float64   `json:"memory_percent"`
	MemoryBytes    uint64    `json:"memory_bytes" doc:"Resident memory."`
	Threads        int       `json:"threads"`
	StartTime      time.Time `json:"start_time"`
	StartTimeTicks int64     `json:"start_time_ticks,omitempty" doc:"What defer_start_time_ticks takes. Linux only."`
}

// GetProcess asks for a ProcessDetail.
type GetProcess struct {
	PID int `json:"-" path:"pid" rule:"min=1"`
}

// ProcessDetail is a Process with what costs too much to list.
type ProcessDetail struct {
	Process
	Executable string `json:"executable,omitempty"`
	Cwd        string `json:"cwd,omitempty"`
	OpenFiles  int32  `json:"open_files,omitempty"`
	Children   []int  `json:"children"`
}

// ListPorts asks for each Port that has all the given values.
type ListPorts struct {
	Port     int    `json:"port,omitempty" rule:"min=1,max=65535"`
	Protocol string `json:"protocol,omitempty" rule:"enum=tcp|udp"`
	IP       string `json:"ip,omitempty"`
	PID      int    `json:"pid,omitempty" rule:"min=1"`
	Program  string `json:"program,omitempty"`
	User     string `json:"user,omitempty"`
}

// Port is a listening socket.
type Port struct {
	Port     int    `json:"port"`
	Protocol string `json:"protocol"`
	IP       string `json:"ip"`
	PID      int    `json:"pid" doc:"0, with no program or user, when the server may not look into the process."`
	Program  string `json:"program"`
	User     string `json:"user"`
}

// ProcessChoice names processes by one of its fields.
type ProcessChoice struct {
	PID  int    `json:"pid,omitempty" rule:"min=1"`
	Name string `json:"name,omitempty" doc:"Every process whose whole name, or program's file name, is this."`
}

// SignalProcess sends a signal.
type SignalProcess struct {
	ProcessChoice
	Signal ID   `json:"signal,omitempty" doc:"A name, such as SIGHUP or hup, or a number. Default: SIGTERM."`
	Force  bool `json:"force,omitempty" doc:"Send SIGKILL instead."`
}

// ProcessFamily is a ProcessChoice that can reach further.
type ProcessFamily struct {
	ProcessChoice
	IncludeDescendants bool `json:"include_descendants,omitempty"`
}

// FreezeProcesses stops processes where they are.
type FreezeProcesses struct{ ProcessFamily }

// UnfreezeProcesses lets them run again.
type UnfreezeProcesses struct{ ProcessFamily }

// Signalled says which processes got a signal.
type Signalled struct {
	Success      bool  `json:"success" doc:"False when some were denied."`
	AffectedPIDs []int `json:"affected_pids"`
	DeniedPIDs   []int `json:"denied_pids,omitempty" doc:"Those of another user."`
}

// Reboot restarts the machine.
type Reboot struct{}

// PowerOff shuts the machine down.
type PowerOff struct{}

// PowerChanging says that the machine has accepted a Reboot or PowerOff.
type PowerChanging struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}
