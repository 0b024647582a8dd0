// Setting cameras up, and their health.

import "./camera.js";
import "./list.js";
