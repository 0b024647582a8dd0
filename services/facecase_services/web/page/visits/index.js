// The timeline, and one visit.

import "./timeline.js";
import "./visit.js";
