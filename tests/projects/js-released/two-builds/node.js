exports.build = "node";
