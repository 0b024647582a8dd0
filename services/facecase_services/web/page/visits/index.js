// The timeline, and one visit.

import "./scene.js";
import "./timeline.js";
import "./visit.js";
