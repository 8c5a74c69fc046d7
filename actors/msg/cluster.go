package msg

// GetCluster asks for the Cluster.
type GetCluster struct{}

// Cluster is the nodes, as the one that answers knows them.
type Cluster struct {
	Nodes   []Node `json:"nodes"`
	Etcd    bool   `json:"etcd" doc:"Whether this node's lease is being renewed."`
	Serving bool   `json:"serving" doc:"False while this node cannot tell that its ids are still its own."`
}

// The states of a node.
const (
	NodeUp       = "up"
	NodeDraining = "draining"
	NodeCutOff   = "cut-off"
	NodeLost     = "lost"
)

// Node is one server of a cluster.
type Node struct {
	URL   string `json:"url"`
	Self  bool   `json:"self"`
	State string `json:"state" rule:"enum=up|draining|cut-off|lost" doc:"A node that is cut off from etcd serves what it has."`
	IDs   int    `json:"ids" doc:"How many ids it has claimed."`
	Load
}

// GetLoad asks the browsers for their Load.
type GetLoad struct{}

// Load is what decides where new work goes.
type Load struct {
	CPUs      int `json:"cpus"`
	Instances int `json:"instances"`
	Queued    int `json:"queued"`
	Room      int `json:"room" doc:"How many more browsers it would let in, counted up to 100."`
}

// DrainNode keeps new work from the node that is asked.
type DrainNode struct {
	Draining *bool `json:"draining,omitempty" doc:"false takes new work again."`
}

// Vouch asks a node to promise that it will not give away the asker's ids for one lease's time.
type Vouch struct {
	Run     string `json:"run" rule:"required" doc:"The asking process."`
	Witness int64  `json:"witness" rule:"required" doc:"The node that is meant, by the revision at which it joined."`
}

// Surrender tells a service to end a browser, terminal or display, because its id is now another node's.
type Surrender struct{ ID int }

// Subject is the terminal that the body names, if it does.
func (c CreateTerminal) Subject() (Kind, int) { return TerminalKind, c.TerminalID }

// Subject is the display to stop.
func (s StopDisplay) Subject() (Kind, int) { return DisplayKind, s.Number }

// Subject is the address to share. It has no kind if the target is not valid.
func (c CreateShare) Subject() (Kind, int) {
	kind, id, _ := ParseTarget(c.Target)
	return kind, id
}
