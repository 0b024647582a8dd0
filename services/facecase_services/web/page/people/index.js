// Everyone enrolled, and one person.

import "./gallery.js";
import "./person.js";
