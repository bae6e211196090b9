self.twoBuilds = exports.build = "browser";
