package fault

// Failures of a browser instance.
var (
	BrowserLaunch       = Code{"BROWSER_LAUNCH_ERROR", 500}
	BrowserDisconnected = Code{"BROWSER_DISCONNECTED", 502}
	BackendMismatch     = Code{"INSTANCE_BACKEND_MISMATCH", 409}
	InstanceChanged     = Code{"INSTANCE_CHANGED", 409}
	InstallInProgress   = Code{"INSTALL_IN_PROGRESS", 503}
	DisplayUnavailable  = Code{"DISPLAY_UNAVAILABLE", 503}
	ProfileInUse        = Code{"PROFILE_IN_USE", 409}
	RequiresRestart     = Code{"REQUIRES_RESTART", 409}
	CDPBadPath          = Code{"CDP_BAD_PATH", 400}
)

// Failures of a tab.
var (
	TabNotFound           = Code{"TAB_NOT_FOUND", 404}
	TabBusy               = Code{"TAB_BUSY", 409}
	TabClaimed            = Code{"TAB_CLAIMED", 409}
	TabLimit              = Code{"TAB_LIMIT", 429}
	PageCrashed           = Code{"PAGE_CRASHED", 502}
	PageNavigated         = Code{"PAGE_NAVIGATED", 409}
	Navigation            = Code{"NAVIGATION_ERROR", 502}
	ProxyAuth             = Code{"NAVIGATION_PROXY_AUTH_FAILED", 502}
	NavigationIsDownload  = Code{"NAVIGATION_IS_DOWNLOAD", 422}
	Eval                  = Code{"EVAL_ERROR", 422}
	ResultNotSerializable = Code{"RESULT_NOT_SERIALIZABLE", 422}
)
