package fault

// Failures of a cluster. Their detail "outcome" is not-started or unknown.
var (
	NodeLost           = Code{"NODE_LOST", 503}
	ClusterUnavailable = Code{"CLUSTER_UNAVAILABLE", 503}
	OtherNode          = Code{"ON_OTHER_NODE", 409}
)
