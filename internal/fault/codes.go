package fault

// Failures that any operation can meet.
var (
	Validation       = Code{"VALIDATION_ERROR", 400}
	Unauthorized     = Code{"UNAUTHORIZED", 401}
	Forbidden        = Code{"FORBIDDEN", 403}
	NotFound         = Code{"NOT_FOUND", 404}
	MethodNotAllowed = Code{"METHOD_NOT_ALLOWED", 405}
	RequestTimeout   = Code{"REQUEST_TIMEOUT", 408}
	TooLarge         = Code{"PAYLOAD_TOO_LARGE", 413}
	Capacity         = Code{"CAPACITY", 429}
	Cancelled        = Code{"CANCELLED", 499}
	Internal         = Code{"INTERNAL_ERROR", 500}
	NotSupported     = Code{"NOT_SUPPORTED", 501}
	Unavailable      = Code{"UNAVAILABLE", 503}
	Timeout          = Code{"TIMEOUT", 504}
	Storage          = Code{"STORAGE_ERROR", 507}
)

// RetryAfter is the detail that says after how many seconds to try again.
const RetryAfter = "retryAfter"

// ErrShuttingDown answers what a server that is stopping will not begin or finish.
var ErrShuttingDown = Unavailable.New("the server is shutting down; try another, or this one once it is back").With(RetryAfter, 1)
