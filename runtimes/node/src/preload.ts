// The modules that nearly every tool uses are in the snapshot. Any other costs its evaluation at each start.

import "node:process";
import "node:crypto";
import "node:fs";
import "node:os";
import "node:path";
import "node:readline";
import "node:timers";
import "node:url";
import "node:util";

import "./stdio/streams";
