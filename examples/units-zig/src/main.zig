//! An Executa with no SDK, on Zig's standard library alone.

const std = @import("std");
const units = @import("units.zig");

const Allocator = std.mem.Allocator;
const Value = std.json.Value;
const Writer = std.Io.Writer;

const manifest = .{
    .name = "units-zig",
    .display_name = "Unit converter",
    .version = "1.0.0",
    .description = "Converts between units.",
    .host_capabilities = .{},
    .tools = .{.{
        .name = "convert",
        .description = "Converts a length, mass, volume, speed, time, temperature or amount of data to another unit.",
        .parameters = .{
            .{ .name = "value", .type = "number", .description = "The amount to convert." },
            .{ .name = "from", .type = "string", .@"enum" = units.symbols, .description = "The unit that it is in." },
            .{ .name = "to", .type = "string", .@"enum" = units.symbols, .description = "The unit of the answer." },
        },
    }},
};

const ErrorCode = enum(i32) {
    parse_error = -32700,
    invalid_request = -32600,
    method_not_found = -32601,
    invalid_params = -32602,
};

const Request = struct {
    id: Id = .{ .spelling = null },
    method: Value = .null,
    params: Value = .null,
};

/// Kept as it was spelled, since parsing would round a long number. A notification has none.
const Id = struct {
    spelling: ?[]const u8,

    pub fn jsonParse(_: Allocator, scanner: *std.json.Scanner, _: std.json.ParseOptions) !Id {
        _ = try scanner.peekNextTokenType(); // Moves the cursor past the colon.
        const start = scanner.cursor;
        try scanner.skipValue();
        return .{ .spelling = scanner.input[start..scanner.cursor] };
    }
};

const Reply = struct {
    arena: Allocator,
    stdout: *Writer,
    id: []const u8 = "null",

    fn result(reply: Reply, value: anytype) !void {
        try reply.send("result", value);
    }

    /// For a request that is wrong in itself.
    fn refuse(reply: Reply, code: ErrorCode, comptime format: []const u8, args: anytype) !void {
        try reply.send("error", .{ .code = @backingInt(code), .message = try std.fmt.allocPrint(reply.arena, format, args) });
    }

    /// For a sound request that the tool cannot carry out.
    fn fail(reply: Reply, comptime format: []const u8, args: anytype) !void {
        try reply.result(.{ .success = false, .@"error" = try std.fmt.allocPrint(reply.arena, format, args) });
    }

    fn send(reply: Reply, member: []const u8, value: anytype) !void {
        try reply.stdout.print("{{\"jsonrpc\":\"2.0\",\"id\":{s},\"{s}\":{f}}}\n", .{ reply.id, member, std.json.fmt(value, .{}) });
        try reply.stdout.flush();
    }
};

pub fn main(init: std.process.Init) !void {
    var stdin_buffer: [64 * 1024]u8 = undefined;
    var stdout_buffer: [4 * 1024]u8 = undefined;
    var stdin = std.Io.File.stdin().readerStreaming(init.io, &stdin_buffer);
    var stdout = std.Io.File.stdout().writerStreaming(init.io, &stdout_buffer);
    while (true) {
        var arena: std.heap.ArenaAllocator = .init(init.gpa);
        defer arena.deinit();
        const line = try readLine(arena.allocator(), &stdin.interface) orelse return;
        if (std.mem.trim(u8, line, " \t\r").len > 0) try answer(arena.allocator(), line, &stdout.interface);
    }
}

/// Unlike `takeDelimiter`, this reads a line that is longer than the reader's buffer.
fn readLine(arena: Allocator, stdin: *std.Io.Reader) !?[]const u8 {
    var line: Writer.Allocating = .init(arena);
    const length = try stdin.streamDelimiterEnding(&line.writer, '\n');
    const at_end = stdin.bufferedLen() == 0;
    if (at_end and length == 0) return null;
    if (!at_end) stdin.toss(1);
    return line.written();
}

fn answer(arena: Allocator, line: []const u8, stdout: *Writer) !void {
    var reply: Reply = .{ .arena = arena, .stdout = stdout };
    const options: std.json.ParseOptions = .{ .ignore_unknown_fields = true, .duplicate_field_behavior = .use_last };
    const request = std.json.parseFromSliceLeaky(Request, arena, line, options) catch {
        if (try std.json.validate(arena, line)) return reply.refuse(.invalid_request, "a request must be an object", .{});
        return reply.refuse(.parse_error, "the line is not JSON", .{});
    };
    reply.id = request.id.spelling orelse return;

    const method = asString(request.method) orelse return reply.refuse(.invalid_request, "`method` must be a string", .{});
    if (std.mem.eql(u8, method, "describe")) return reply.result(manifest);
    if (!std.mem.eql(u8, method, "invoke")) return reply.refuse(.method_not_found, "unknown method `{s}`", .{method});

    const tool = asString(get(request.params, "tool")) orelse return reply.refuse(.invalid_params, "`tool` must be a string", .{});
    if (std.mem.eql(u8, tool, "convert")) return convert(reply, get(request.params, "arguments"));
    return reply.refuse(.method_not_found, "unknown tool `{s}`", .{tool});
}

fn convert(reply: Reply, arguments: Value) !void {
    const not_a_unit = "`{s}` must be one of {f}";
    const symbols = std.json.fmt(units.symbols, .{});
    const value = asNumber(get(arguments, "value")) orelse return reply.refuse(.invalid_params, "`value` must be a finite number", .{});
    const from = asUnit(get(arguments, "from")) orelse return reply.refuse(.invalid_params, not_a_unit, .{ "from", symbols });
    const to = asUnit(get(arguments, "to")) orelse return reply.refuse(.invalid_params, not_a_unit, .{ "to", symbols });

    const converted = units.convert(value, from, to) catch |err| return switch (err) {
        error.DifferentQuantities => reply.fail("{s} measures {t}, but {s} measures {t}", .{ from.symbol, from.quantity, to.symbol, to.quantity }),
        error.BelowAbsoluteZero => reply.fail("{d} {s} is below absolute zero", .{ value, from.symbol }),
        error.TooLarge => reply.fail("the answer is too large to give in {s}", .{to.symbol}),
    };
    try reply.result(.{ .success = true, .data = .{ .value = converted, .unit = to.symbol, .quantity = to.quantity } });
}

fn get(object: Value, key: []const u8) Value {
    return if (object == .object) object.object.get(key) orelse .null else .null;
}

fn asString(value: Value) ?[]const u8 {
    return if (value == .string) value.string else null;
}

fn asUnit(value: Value) ?units.Unit {
    return .find(asString(value) orelse return null);
}

fn asNumber(value: Value) ?f64 {
    const number: f64 = switch (value) {
        .integer => |integer| @floatFromInt(integer),
        .float => |float| float,
        .number_string => |digits| std.fmt.parseFloat(f64, digits) catch return null,
        else => return null,
    };
    return if (std.math.isFinite(number)) number else null;
}
