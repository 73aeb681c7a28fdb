// The library draws a tree by running this in an embedded interpreter, whose arguments are in `dukpy`.
/* global dukpy */

import { draw } from "./editor/drawing.js";

globalThis.drawing = draw(dukpy.tree, { width: dukpy.width, plain: true });
