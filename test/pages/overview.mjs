// The pages that share one server and one Chromium.
import './live.mjs';
import './dashboard.mjs';
import './reference.mjs';
