package chromium

import "time"

func init() { workerIdleTime = 200 * time.Millisecond }
